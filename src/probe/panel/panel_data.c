// The columns, and the view and summary that come from them.
#include "probe/panel/panel_data.h"

enum { LEGEND_COLUMNS = 5, SUMMARY_COLUMNS = 10, MOST_SEGMENTS = 10, MOST_NAMES = 1 << 14 };

static void forget_frames(lap_live *live) {
  for (lap_live_column *column = live->columns; column < live->columns + LAP_LIVE_COLUMNS;
       column++) {
    column->index = 0;
    lap_text_free(&column->cause);
    LAP_RELEASE(column->sides[LAP_LIVE_GPU].parts);
    LAP_RELEASE(column->sides[LAP_LIVE_CPU].parts);
  }
  lap_kept_names_free(&live->names);
  live->names = (lap_kept_names){0};
  LAP_RELEASE(live->colours);
  LAP_RELEASE(live->spans);
}

void lap_live_free(lap_live *live) {
  forget_frames(live);
  LAP_RELEASE(live->scratch.parts);
  memset(live, 0, sizeof *live);
}

void lap_live_add(lap_live *live, const lap_frame *frame, const lap_strings *strings,
                  double clock_offset_ns) {
  // Only names that never repeat get this many, and then history is worth less than memory.
  if (live->names.strings.live_count > MOST_NAMES) forget_frames(live);
  if (!live->has_origin) live->origin_ns = (double)frame->start_ns + clock_offset_ns;
  live->has_origin = true;
  const double start_ns = LAP_MAX((double)frame->start_ns + clock_offset_ns - live->origin_ns, 0);
  const uint32_t index = (uint32_t)LAP_MIN(start_ns / LAP_COLUMN_NS, INT32_MAX) + 1;
  lap_live_column *column = &live->columns[index % LAP_LIVE_COLUMNS];
  live->latest_ns = LAP_MAX(live->latest_ns, start_ns);
  live->by_bursts = frame->source == LAP_FRAME_BURST;
  if (frame->commands.count)
    live->lacks_timer = frame->commands.items[0].timing == LAP_UNTIMED_NO_TIMER;
  lap_live_add_spans(live, frame, strings, start_ns);
  // A split frame is in no column. After a pause, the last frames before it stay on show.
  if (frame->split || column->index > index) return;
  live->last_column = LAP_MAX(live->last_column, index);
  if (column->index < index) {
    column->index = index;
    column->longest_ms = column->whole_ns = column->whole_count = 0;
    lap_tally_clear(&column->sides[LAP_LIVE_GPU]);
    lap_tally_clear(&column->sides[LAP_LIVE_CPU]);
  }
  column->whole_count += !frame->partial;
  if (!frame->partial) column->whole_ns += (double)(frame->end_ns - frame->start_ns);
  lap_live_note_length(column, frame, strings);
  lap_tally_frame(column->sides, &live->names, frame, strings);
}

// Sums one side of `count` columns that end at `last` into the scratch tally. Returns their FPS.
static double sum_columns(lap_live *live, lap_live_side side, uint32_t last, uint32_t count) {
  double whole_count = 0;
  double whole_ns = 0;
  lap_tally_clear(&live->scratch);
  for (uint32_t index = last; index && last - index < count; index--) {
    const lap_live_column *column = &live->columns[index % LAP_LIVE_COLUMNS];
    if (column->index != index) continue;
    whole_count += column->whole_count;
    whole_ns += column->whole_ns;
    lap_tally_merge(&live->scratch, &column->sides[side]);
  }
  return whole_ns > 0 ? whole_count * 1e9 / whole_ns : 0;
}

// A part gets the next colour when it is first shown. It keeps that unless a larger part of the
// legend looks the same. `taken` has a bit for each look in the legend, and is NULL for a column.
static uint32_t colour_of(lap_live *live, lap_live_side side, lap_string_id name, uint32_t *taken) {
  if (!LAP_RESERVE(live->colours, name + 1)) return 0;
  uint32_t *colour = &live->colours.items[name];
  while (!*colour || (taken && *taken >> *colour % LAP_LIVE_COLOURS & 1))
    *colour = ++live->colour_counts[side];
  if (taken) *taken |= 1U << *colour % LAP_LIVE_COLOURS;
  return *colour;
}

void lap_live_put_segment(lap_json_writer *json, const char *label, double ms, uint32_t colour) {
  lap_json_open_object(json, NULL);
  lap_json_put_string(json, "label", label);
  lap_json_put_double(json, "ms", ms, 4);
  lap_json_put_int(json, "colour", colour);
  lap_json_close_object(json);
}

static void put_stack(lap_live *live, lap_json_writer *json, lap_live_side side, bool by_span,
                      bool is_legend) {
  uint32_t taken = 0;
  lap_tally *tally = &live->scratch;
  const double ms_per_ns = tally->frame_count ? 1e-6 / tally->frame_count : 0;
  double rest_ms = (by_span ? tally->span_ns : tally->own_ns) * ms_per_ns;
  lap_text text = {0};
  lap_text_put(&text, lap_live_side_names[side]);
  if (tally->frame_count)
    lap_text_printf(&text, " %.2fms%s", rest_ms,
                    side == LAP_LIVE_CPU ? ""
                    : by_span            ? " of spans"
                    : live->by_bursts    ? " a burst"
                                         : " at vsync");
  else if (side == LAP_LIVE_GPU && live->lacks_timer)
    lap_text_put(&text, ": no timestamp-query on this device");
  else if (side == LAP_LIVE_GPU && live->last_column)
    lap_text_put(&text, ": no timed work in these frames");
  lap_json_open_object(json, lap_live_side_names[side]);
  lap_json_put_str(json, "title", lap_text_view(&text));
  lap_json_put_double(json, "ms", rest_ms, 4);
  lap_json_open_array(json, "segments");
  lap_tally_rank(tally, MOST_SEGMENTS, by_span);
  for (uint32_t i = 0; i < LAP_MIN(tally->parts.count, MOST_SEGMENTS); i++) {
    const lap_tally_part *part = &tally->parts.items[i];
    const double ms = (by_span ? part->span_ns : part->own_ns) * ms_per_ns;
    lap_text_clear(&text);
    lap_put_counted_name(&text, lap_strings_get(&live->names.strings, part->name),
                         (double)part->calls / tally->frame_count);
    lap_live_put_segment(json, lap_text_c_string(&text), ms,
                         colour_of(live, side, part->name, is_legend ? &taken : NULL));
    rest_ms -= ms;
  }
  if (tally->parts.count > MOST_SEGMENTS) {
    lap_text_clear(&text);
    lap_text_printf(&text, "%u others", tally->parts.count - MOST_SEGMENTS);
    lap_live_put_segment(json, lap_text_c_string(&text), rest_ms, 0);
  }
  lap_json_close_array(json);
  lap_json_close_object(json);
  lap_text_free(&text);
}

static void put_bar(lap_live *live, lap_json_writer *json, const char *key, uint32_t last,
                    uint32_t count, bool by_span) {
  double fps = 0;
  lap_json_open_object(json, key);
  for (lap_live_side side = 0; side < LAP_LIVE_SIDES; side++) {
    fps = sum_columns(live, side, last, count);
    put_stack(live, json, side, by_span, count > 1);
  }
  lap_live_put_longest(live, json, last, count);
  lap_json_put_int(json, "column", last);
  lap_json_put_double(json, "fps", fps, 0);
  lap_json_close_object(json);
}

void lap_live_view(lap_live *live, uint32_t since_column, bool by_span, lap_detail detail,
                   lap_text *out) {
  lap_json_writer json = {.out = out};
  lap_json_open_object(&json, NULL);
  lap_json_put_string(&json, "detail", lap_detail_names[detail]);
  put_bar(live, &json, "legend", live->last_column, LEGEND_COLUMNS, by_span);
  lap_json_open_array(&json, "bars");
  const uint32_t oldest = live->last_column - LAP_MIN(live->last_column, LAP_LIVE_COLUMNS) + 1;
  for (uint32_t index = LAP_MAX(since_column, oldest); index <= live->last_column; index++)
    if (live->columns[index % LAP_LIVE_COLUMNS].index == index)
      put_bar(live, &json, NULL, index, 1, by_span);
  lap_json_close_array(&json);
  lap_json_close_object(&json);
}

void lap_live_summary(lap_live *live, lap_text *text) {
  lap_tally *tally = &live->scratch;
  lap_text lines = {0};
  for (lap_live_side side = 0; side < LAP_LIVE_SIDES; side++) {
    const double fps = sum_columns(live, side, live->last_column, SUMMARY_COLUMNS);
    if (side == 0) lap_text_printf(text, "[gpu debug]\n%.0f fps", fps);
    if (!tally->frame_count) {
      lap_text_printf(text, " · %s not timed", lap_live_side_names[side]);
      continue;
    }
    lap_text_printf(text, " · %s %.2fms over %u frames", lap_live_side_names[side],
                    tally->own_ns / 1e6 / tally->frame_count, tally->frame_count);
    lap_tally_rank(tally, UINT32_MAX, false);
    LAP_EACH (const lap_tally_part, part, tally->parts)
      lap_put_part_line(&lines, side, lap_strings_get(&live->names.strings, part->name),
                        part->own_ns / 1e6 / tally->frame_count,
                        (double)part->calls / tally->frame_count);
  }
  lap_text_append(text, lap_text_view(&lines));
  lap_text_free(&lines);
}
