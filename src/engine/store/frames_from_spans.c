#include "engine/store/frames_from_spans.h"

#include "base/json_value.h"
#include "engine/store/zoom.h"

typedef bool site_test(const lap_trace *trace, uint64_t site);

static bool is_frame_span(const lap_trace *trace, uint64_t site) {
  const lap_str name = lap_site_text(trace, site, LAP_BY_NAME);
  return lap_site_is_gap(trace, site) ||
         (lap_str_is(lap_site_text(trace, site, LAP_BY_CATEGORY), "frame") &&
          (lap_str_starts_with(name, "Frame") || lap_str_starts_with(name, "frame")));
}

static bool is_drawn_frame(const lap_trace *trace, uint64_t site) {
  return lap_str_is(lap_site_text(trace, site, LAP_BY_NAME), "DrawFrame");
}

static bool has_site(const lap_trace *trace, site_test *test) {
  for (uint32_t site = 0; site < trace->sites.count; site++)
    if (test(trace, site)) return true;
  return false;
}

static lap_json_value arguments_at(const lap_trace *trace, const lap_column *columns,
                                   uint32_t row) {
  const uint32_t id = (uint32_t)lap_packed_at(&columns[LAP_FIELD_ARGUMENTS], row);
  lap_json_value arguments;
  lap_json_fault fault;
  return lap_json_parse(lap_texts_get(&trace->arguments, id), &arguments, &fault)
             ? arguments
             : (lap_json_value){0};
}

// A converted capture keeps only the number of a gap's frames and the longest. They are taken to
// be equal, which is good for the strip's scale and not for a percentile.
static bool add_gap(lap_frame_table *table, const lap_table_frame *span, lap_json_value arguments) {
  const int64_t count =
      LAP_MAX(1, LAP_MIN(lap_json_scaled(lap_json_get(arguments, "frames"), 0, 1), INT32_MAX));
  const lap_gap_totals gap = {
      .segment = span->segment,
      .start_ns = span->start_ns,
      .end_ns = (int64_t)((uint64_t)span->start_ns + (uint64_t)span->frame_ns),
      .budget_ns = span->budget_ns,
      .frames = (uint64_t)count,
      .measured = (uint64_t)count,
      .duration_ns = (double)span->frame_ns,
      .measured_ns = (double)span->frame_ns,
      .max_ns = lap_json_scaled(lap_json_get(arguments, "max_ms"), 6, LAP_UNKNOWN_NS),
      .bins = {table->bins.count, 1}};
  return LAP_APPEND(table->bins, (lap_frame_bin){span->frame_ns / count, gap.frames}) &&
         LAP_APPEND(table->gaps, gap);
}

static lap_table_frame frame_at(const lap_trace *trace, const lap_column *columns, uint32_t row) {
  const lap_json_value arguments = arguments_at(trace, columns, row);
  const lap_str class = lap_site_text(trace, (uint64_t)lap_packed_at(&columns[LAP_FIELD_SITE], row),
                                      LAP_BY_CLASSIFICATION);
  lap_table_frame frame = {
      .engine_frame = lap_json_scaled(lap_json_get(arguments, "engine_frame"), 0, LAP_UNKNOWN_NS),
      .start_ns = lap_packed_at(&columns[LAP_FIELD_START], row),
      .frame_ns = lap_zoom_bounded(lap_packed_at(&columns[LAP_FIELD_DURATION], row)),
      .budget_ns = LAP_DEFAULT_BUDGET_NS,
      .total_ns = {LAP_UNKNOWN_NS, LAP_UNKNOWN_NS},
      .partial = lap_str_is(class, "partial"),
      .split = lap_str_is(class, "split")};
  // A converted capture keeps its verdict on each frame, and not its budget.
  if (lap_str_is(class, "over_budget"))
    frame.budget_ns = LAP_MIN(frame.budget_ns, frame.frame_ns - 1);
  if (lap_str_is(class, "within_budget"))
    frame.budget_ns = LAP_MAX(frame.budget_ns, frame.frame_ns);
  return frame;
}

// Each thread is a segment.
static bool add_rows(const lap_trace *trace, lap_kind kind, site_test *test,
                     lap_frame_table *table) {
  uint8_t *is_wanted = calloc((size_t)trace->sites.count + 1, 1);
  bool has_memory = is_wanted;
  for (uint32_t site = 0; has_memory && site < trace->sites.count; site++)
    is_wanted[site] = test(trace, site);
  int64_t last_track = -1;
  LAP_EACH (const lap_chunk, chunk, trace->chunks[kind])
    for (uint32_t row = 0; has_memory && row < chunk->row_count; row++) {
      const uint64_t site = (uint64_t)lap_packed_at(&chunk->columns[LAP_FIELD_SITE], row);
      if (site >= trace->sites.count || !is_wanted[site]) continue;
      if (chunk->columns[LAP_FIELD_LANE].base != last_track)
        has_memory =
            LAP_APPEND(table->segments, (lap_segment_info){.id = table->segments.count + 1});
      last_track = chunk->columns[LAP_FIELD_LANE].base;
      lap_table_frame frame = frame_at(trace, chunk->columns, row);
      frame.segment = table->segments.count - 1;
      has_memory =
          has_memory && (lap_site_is_gap(trace, site)
                             ? add_gap(table, &frame, arguments_at(trace, chunk->columns, row))
                             : LAP_APPEND(table->frames, frame));
    }
  free(is_wanted);
  return has_memory;
}

static bool find_frames(const lap_trace *trace, lap_frame_table *table) {
  if (has_site(trace, is_frame_span)) return add_rows(trace, LAP_KIND_SYNC, is_frame_span, table);
  if (!has_site(trace, is_drawn_frame)) return true;
  if (!add_rows(trace, LAP_KIND_INSTANTS, is_drawn_frame, table)) return false;
  uint32_t kept = 0;
  for (uint32_t i = 0; i + 1 < table->frames.count; i++) {
    lap_table_frame frame = table->frames.items[i];
    const lap_table_frame *next = &table->frames.items[i + 1];
    frame.frame_ns =
        lap_zoom_bounded((int64_t)((uint64_t)next->start_ns - (uint64_t)frame.start_ns));
    frame.engine_frame = kept;
    if (next->segment == frame.segment) table->frames.items[kept++] = frame;
  }
  table->frames.count = kept;
  return true;
}

bool lap_trace_find_frames(lap_trace *trace) {
  if (trace->frames) return true;
  lap_frame_table *table = trace->frames = calloc(1, sizeof *table);
  if (!table) return false;
  table->is_from_spans = true;
  table->origin_ns = trace->origin_ns;
  if (!find_frames(trace, table)) return false;
  lap_warnings_copy(&table->warnings, &trace->warnings);
  lap_warn(
      &table->warnings, "frames_from_spans", has_site(trace, is_frame_span),
      "This file has no frame table, so its frames have no parts, and frames that gpulap slowed "
      "down to time each dispatch may be counted. If you have the capture, use that, or convert it "
      "again in full.");
  return !table->warnings.failed;
}
