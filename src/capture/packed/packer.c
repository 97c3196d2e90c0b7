#include "capture/packed/packed.h"

enum { MOST_VARINT_BYTES = 10, MOST_RECORD_HEAD_BYTES = 32 * MOST_VARINT_BYTES };

static char *put_u32(char *out, uint32_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = (char)(value | 0x80);
  *out++ = (char)value;
  return out;
}

// 64-bit shifts are slow in the JavaScript build, so they stop as soon as the rest fits 32 bits.
static inline char *put_u64(char *out, uint64_t value) {
  for (; value > UINT32_MAX; value >>= 7) *out++ = (char)(value | 0x80);
  return put_u32(out, (uint32_t)value);
}

static inline char *put_signed(char *out, int64_t value) {
  return put_u64(out, value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1);
}

static char *put_part(char *out, const lap_part *part) {
  return put_u64(put_u32(put_u32(out, part->name), part->calls), (uint64_t)part->duration_ns);
}

static void commit_up_to(lap_text *chunk, const char *end) {
  lap_text_commit(chunk, (size_t)(end - chunk->data) - chunk->size);
}

// Reserves room, and leaves the chunk usable after a failure.
static char *reserve(lap_text *chunk, size_t size) {
  char *out = lap_text_reserve(chunk, size);
  chunk->failed = false;
  return out;
}

static bool define_string(lap_packer *packer, const lap_strings *strings, lap_string_id id) {
  if (id == 0) return true;
  const lap_string_entry *entry = &strings->entries.items[id];
  if (packer->sent_serials.items[id] == entry->serial) return true;
  char *out = reserve(&packer->chunk, MOST_RECORD_HEAD_BYTES + entry->size);
  if (!out) return false;
  out = put_u32(put_u32(put_u32(out, LAP_PACKED_STRING), id), entry->size);
  memcpy(out, entry->text, entry->size);
  commit_up_to(&packer->chunk, out + entry->size);
  packer->sent_serials.items[id] = entry->serial;
  return true;
}

static bool has_same_names(const lap_packer *packer, uint32_t place, const lap_command *command) {
  if (place >= packer->previous.count) return false;
  const lap_command *before = &packer->previous.items[place];
  return before->name == command->name && before->pass == command->pass &&
         before->group == command->group && before->label == command->label &&
         before->calls == command->calls && before->device == command->device &&
         before->kind == command->kind;
}

static bool define_strings(lap_packer *packer, const lap_frame *frame, const lap_strings *strings) {
  if (!LAP_RESERVE(packer->sent_serials, strings->entries.count)) return false;
  bool defined = true;
  LAP_EACH (const lap_part, part, frame->cpu_parts)
    defined &= define_string(packer, strings, part->name);
  LAP_EACH (const lap_part, part, frame->shares)
    defined &= define_string(packer, strings, part->name);
  LAP_EACH (const lap_part, part, frame->measures)
    defined &= define_string(packer, strings, part->name);
  LAP_EACH (const lap_string_id, marker, frame->markers)
    defined &= define_string(packer, strings, *marker);
  LAP_EACH (const lap_rename, rename, frame->renames)
    defined &= define_string(packer, strings, rename->name) &&
               define_string(packer, strings, rename->former);
  LAP_EACH (const lap_cause, cause, frame->causes)
    defined &=
        define_string(packer, strings, cause->name) && define_string(packer, strings, cause->place);
  LAP_EACH (const lap_resource_group, group, frame->resources)
    defined &= define_string(packer, strings, group->label);
  LAP_EACH (const lap_dear_draw, draw, frame->draws.dearest)
    defined &=
        define_string(packer, strings, draw->part) && define_string(packer, strings, draw->label);
  LAP_EACH (const lap_pass_note, note, frame->draws.notes)
    defined &= define_string(packer, strings, note->pass);
  const bool ids_kept_their_text = packer->checked_serial == strings->last_serial;
  for (uint32_t place = 0; place < frame->commands.count; place++) {
    const lap_command *command = &frame->commands.items[place];
    if (ids_kept_their_text && has_same_names(packer, place, command)) continue;
    defined &= define_string(packer, strings, command->name) &&
               define_string(packer, strings, command->pass) &&
               define_string(packer, strings, command->group) &&
               define_string(packer, strings, command->label);
  }
  return defined;
}

static char *put_names(char *out, const lap_command *command) {
  const uint32_t fields[] = {command->name,  command->pass,   command->group, command->label,
                             command->calls, command->device, command->kind};
  for (size_t i = 0; i < LAP_COUNT_OF(fields); i++) out = put_u32(out, fields[i]);
  return out;
}

static char *put_commands(char *out, lap_packer *packer, const lap_frame *frame) {
  int64_t previous_end_ns = 0;
  out = put_u32(out, frame->commands.count);
  for (uint32_t place = 0; place < frame->commands.count; place++) {
    const lap_command *command = &frame->commands.items[place];
    char *head = out++;
    unsigned flags = command->timing;
    if (!has_same_names(packer, place, command)) {
      flags |= LAP_PACKED_NEW_NAMES;
      out = put_names(out, command);
      packer->previous.items[place] = *command;
    }
    if (lap_command_has_start(command)) {
      const int64_t span_ns = command->end_ns - command->begin_ns;
      out = put_u64(put_signed(out, command->begin_ns - previous_end_ns), (uint64_t)span_ns);
      previous_end_ns = command->end_ns;
      if (command->own_ns != span_ns) {
        flags |= LAP_PACKED_OVERLAPPED;
        out = put_u64(out, (uint64_t)command->own_ns);
      }
    } else if (command->timing == LAP_TIMED) {
      flags |= LAP_PACKED_LENGTH_ONLY;
      out = put_u64(out, (uint64_t)command->own_ns);
    }
    if (command->share_count) {
      flags |= LAP_PACKED_HAS_SHARES;
      out = put_u32(out, command->share_count);
      for (uint32_t i = 0; i < command->share_count; i++)
        out = put_part(out, &frame->shares.items[command->first_share + i]);
    }
    *head = (char)flags;
  }
  packer->previous.count = frame->commands.count;
  return out;
}

static char *put_times(char *out, const lap_frame *frame) {
  out = put_u32(put_u32(out, LAP_PACKED_TIMES), frame->submit_times.count);
  LAP_EACH (const lap_submit_time, submit, frame->submit_times)
    out = put_u32(put_signed(out, submit->began_ns - frame->start_ns), submit->command_count);
  out = put_u32(out, frame->spans.count);
  LAP_EACH (const lap_cpu_span, span, frame->spans) {
    out = put_signed(put_u32(out, span->name), span->start_ns - frame->start_ns);
    out = put_u64(out, (uint64_t)LAP_MAX(span->duration_ns, 0));
  }
  return out;
}

static char *put_notes(char *out, const lap_frame *frame) {
  out = put_u32(put_u32(out, LAP_PACKED_NOTES), frame->cut_off);
  out = put_u64(put_u64(out, (uint64_t)frame->idle_ns), (uint64_t)frame->latency_ns);
  out = put_u64(out, (uint64_t)frame->run_ns);
  out = put_u32(out, frame->measures.count);
  LAP_EACH (const lap_part, part, frame->measures) out = put_part(out, part);
  out = put_u32(out, frame->markers.count);
  LAP_EACH (const lap_string_id, marker, frame->markers) out = put_u32(out, *marker);
  out = put_u32(out, frame->renames.count);
  LAP_EACH (const lap_rename, rename, frame->renames)
    out = put_u32(put_u32(out, rename->name), rename->former);
  return out;
}

static char *put_amount(char *out, double amount) {
  return put_u64(out, amount > 0 && amount < 1e18 ? (uint64_t)(int64_t)amount : 0);
}

static char *put_evidence(char *out, const lap_frame *frame) {
  out = put_u32(put_u32(out, LAP_PACKED_EVIDENCE), frame->count_kinds);
  for (uint32_t kind = 0; kind < frame->count_kinds; kind++)
    out = put_amount(out, frame->counts[kind]);
  out = put_u32(out, frame->causes.count);
  LAP_EACH (const lap_cause, cause, frame->causes) {
    const uint32_t fields[] = {cause->kind, cause->site, cause->name, cause->place, cause->others};
    for (size_t i = 0; i < LAP_COUNT_OF(fields); i++) out = put_u32(out, fields[i]);
    out = put_signed(out, cause->start_ns - frame->start_ns);
    out = put_amount(put_u64(out, (uint64_t)cause->duration_ns), cause->bytes);
  }
  out = put_u32(out, frame->resources.count);
  LAP_EACH (const lap_resource_group, group, frame->resources) {
    out = put_u32(put_u32(put_u32(out, group->label), lap_memory_kind_of(group)), group->count);
    out = put_amount(out, group->bytes);
  }
  return out;
}

static char *put_draws(char *out, const lap_frame *frame) {
  if (!frame->share_triangles.count && lap_draw_list_is_empty(&frame->draws)) return out;
  out = put_u32(out, LAP_PACKED_DRAWS);
  // The shares were sent in the order of their commands.
  LAP_EACH (const lap_command, command, frame->commands)
    for (uint32_t i = 0; i < command->share_count; i++)
      out = put_amount(out, lap_share_triangles(frame, command->first_share + i));
  out = put_u32(out, frame->draws.dearest.count);
  LAP_EACH (const lap_dear_draw, draw, frame->draws.dearest) {
    const uint32_t fields[] = {draw->part,       draw->label,    draw->number,
                               draw->pass_draws, draw->vertices, draw->instances};
    for (size_t i = 0; i < LAP_COUNT_OF(fields); i++) out = put_u32(out, fields[i]);
    out = put_amount(out, draw->triangles);
    out = put_u64(put_u64(out, (uint64_t)draw->mean_ns), (uint64_t)draw->busy_ns);
  }
  out = put_u32(out, frame->draws.notes.count);
  LAP_EACH (const lap_pass_note, note, frame->draws.notes) {
    out = put_u32(put_u32(out, note->pass), note->kind);
    out = put_u64(put_u64(out, (uint64_t)note->whole_ns), (uint64_t)note->pieces_ns);
  }
  return out;
}

bool lap_pack_frame(lap_packer *packer, const lap_frame *frame, const lap_strings *strings) {
  if (!define_strings(packer, frame, strings) ||
      !LAP_RESERVE(packer->previous, frame->commands.count))
    return false;
  const size_t most_varints =
      ((size_t)frame->commands.count + frame->causes.count + frame->resources.count +
       frame->draws.dearest.count + frame->draws.notes.count) *
          8 +
      frame->shares.count + LAP_COUNT_KINDS +
      ((size_t)frame->cpu_parts.count + frame->shares.count + frame->submit_times.count +
       frame->spans.count + frame->measures.count + frame->markers.count + frame->renames.count) *
          2;
  char *out = reserve(&packer->chunk, MOST_RECORD_HEAD_BYTES + most_varints * MOST_VARINT_BYTES);
  if (!out) return false;

  const uint32_t fields[] = {LAP_PACKED_FRAME, frame->index,      frame->submits, frame->source,
                             frame->detail,    frame->gpu_status, frame->partial, frame->split};
  for (size_t i = 0; i < LAP_COUNT_OF(fields); i++) out = put_u32(out, fields[i]);
  out = put_u64(put_signed(out, frame->start_ns), (uint64_t)(frame->end_ns - frame->start_ns));
  out = put_u32(out, frame->cpu_parts.count);
  LAP_EACH (const lap_part, part, frame->cpu_parts) out = put_part(out, part);
  out = put_notes(put_times(put_commands(out, packer, frame), frame), frame);
  commit_up_to(&packer->chunk, put_draws(put_evidence(out, frame), frame));
  packer->checked_serial = strings->last_serial;
  return true;
}

bool lap_pack_clock(lap_packer *packer, const lap_clock_facts *clock) {
  char *out = reserve(&packer->chunk, MOST_RECORD_HEAD_BYTES);
  if (!out) return false;
  out = put_u32(put_u32(put_u32(put_u32(out, LAP_PACKED_CLOCK), clock->device), clock->resets),
                clock->wrong_rate);
  commit_up_to(&packer->chunk,
               put_u64(put_u64(out, clock->origin_ticks), (uint64_t)clock->step_ns));
  return true;
}

bool lap_pack_clock_sync(lap_packer *packer, const lap_clock_sync *sync) {
  char *out = reserve(&packer->chunk, MOST_RECORD_HEAD_BYTES);
  if (!out) return false;
  const int64_t fields[] = {sync->from_ns,
                            sync->to_ns,
                            sync->offset_ns,
                            sync->uncertainty_ns,
                            (int64_t)(sync->drift / LAP_PACKED_DRIFT_UNIT),
                            (int64_t)(sync->drift_uncertainty / LAP_PACKED_DRIFT_UNIT)};
  out = put_u32(put_u32(out, LAP_PACKED_CLOCK_SYNC), sync->device);
  for (size_t i = 0; i < LAP_COUNT_OF(fields); i++) out = put_signed(out, fields[i]);
  commit_up_to(&packer->chunk, out);
  return true;
}

void lap_packer_free(lap_packer *packer) {
  lap_text_free(&packer->chunk);
  LAP_RELEASE(packer->sent_serials);
  LAP_RELEASE(packer->previous);
}
