#include "probe/panel/part_sums.h"

const char *const lap_live_side_names[LAP_LIVE_SIDES] = {"gpu", "cpu"};

lap_string_id lap_keep_name(lap_kept_names *names, const lap_strings *source, lap_string_id id) {
  if (source != names->source) LAP_RELEASE(names->known);
  names->source = source;
  if (id >= source->entries.count || !LAP_RESERVE(names->known, id + 1)) return 0;
  if (names->known.items[id].serial != source->entries.items[id].serial) {
    names->known.items[id].serial = source->entries.items[id].serial;
    names->known.items[id].name = lap_strings_intern(&names->strings, lap_strings_get(source, id));
  }
  return names->known.items[id].name;
}

void lap_kept_names_free(lap_kept_names *names) {
  lap_strings_free(&names->strings);
  LAP_RELEASE(names->known);
}

void lap_tally_clear(lap_tally *tally) {
  tally->frame_count = tally->cursor = tally->parts.count = 0;
  tally->own_ns = tally->span_ns = 0;
}

static void add_part(lap_tally *tally, lap_string_id name, uint32_t calls, double own_ns,
                     double span_ns) {
  uint32_t at = tally->cursor;
  uint32_t left = tally->parts.count;
  for (; left; left--, at++) {
    if (at >= tally->parts.count) at = 0;
    if (tally->parts.items[at].name == name) break;
  }
  if (!left && !LAP_APPEND(tally->parts, (lap_tally_part){.name = name})) return;
  lap_tally_part *part = &tally->parts.items[tally->cursor = left ? at : tally->parts.count - 1];
  part->calls += calls;
  part->own_ns += own_ns;
  part->span_ns += span_ns;
  tally->own_ns += own_ns;
  tally->span_ns += span_ns;
}

void lap_tally_frame(lap_tally *sides, lap_kept_names *names, const lap_frame *frame,
                     const lap_strings *strings) {
  sides[LAP_LIVE_CPU].frame_count += frame->cpu_parts.count > 0;
  LAP_EACH (const lap_part, part, frame->cpu_parts)
    add_part(&sides[LAP_LIVE_CPU], lap_keep_name(names, strings, part->name), part->calls,
             (double)part->duration_ns, (double)part->duration_ns);
  if (frame->gpu_status != LAP_GPU_COMPLETE) return;
  sides[LAP_LIVE_GPU].frame_count++;
  LAP_EACH (const lap_command, command, frame->commands) {
    if (command->timing != LAP_TIMED) continue;
    const double own_ns = (double)command->own_ns;
    const double span_ns = (double)lap_command_span_ns(command);
    if (!command->share_count)
      add_part(&sides[LAP_LIVE_GPU], lap_keep_name(names, strings, command->name), command->calls,
               own_ns, span_ns);
    for (uint32_t i = 0; i < command->share_count; i++) {
      const lap_part *share = &frame->shares.items[command->first_share + i];
      const double share_ns = (double)share->duration_ns;
      add_part(&sides[LAP_LIVE_GPU], lap_keep_name(names, strings, share->name), share->calls,
               share_ns, span_ns * (own_ns > 0 ? share_ns / own_ns : 1.0 / command->share_count));
    }
  }
}

void lap_tally_merge(lap_tally *sum, const lap_tally *added) {
  sum->frame_count += added->frame_count;
  LAP_EACH (const lap_tally_part, part, added->parts)
    add_part(sum, part->name, part->calls, part->own_ns, part->span_ns);
}

void lap_tally_rank(lap_tally *tally, uint32_t count, bool by_span) {
  lap_tally_part *parts = tally->parts.items;
  for (uint32_t rank = 0; rank < LAP_MIN(count, tally->parts.count); rank++) {
    uint32_t largest = rank;
    for (uint32_t i = rank + 1; i < tally->parts.count; i++)
      if (by_span ? parts[i].span_ns > parts[largest].span_ns
                  : parts[i].own_ns > parts[largest].own_ns)
        largest = i;
    const lap_tally_part displaced = parts[rank];
    parts[rank] = parts[largest];
    parts[largest] = displaced;
  }
}

void lap_put_counted_name(lap_text *text, lap_str name, double calls) {
  lap_text_append(text, name);
  if (calls >= 1.5) lap_text_printf(text, " ×%.0f", calls);
}

void lap_put_part_line(lap_text *text, lap_live_side side, lap_str name, double ms, double calls) {
  lap_text_printf(text, "\n%s %.2fms ", lap_live_side_names[side], ms);
  lap_put_counted_name(text, name, calls);
}
