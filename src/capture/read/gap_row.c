// Decodes a `gap` row.
#include "capture/read/values.h"

static uint32_t count_at(lap_json_value object, const char *key) {
  return lap_decode_count(lap_json_get(object, key), 0);
}

static double sum_at(lap_json_value object, const char *key) {
  const int64_t sum_ns = lap_json_scaled(lap_json_get(object, key), 0, 0);
  return (double)LAP_MAX(sum_ns, 0);
}

static void decode_histogram(lap_decoder *decoder, lap_json_value pairs) {
  lap_gap_totals *gap = &decoder->row.gap.totals;
  decoder->row.gap.bins.count = 0;
  LAP_JSON_EACH_ITEM (pair, pairs) {
    lap_json_iterator items = lap_json_items(pair);
    lap_json_value ms, count;
    if (!lap_json_next_item(&items, &ms) || !lap_json_next_item(&items, &count)) continue;
    // Rounding must not make a frame longer than the longest, or it could pass the budget.
    const lap_frame_bin bin = {LAP_MIN(lap_decode_duration_ns(ms, 6), gap->max_ns),
                               lap_decode_count(count, 0)};
    if (bin.frame_ns == LAP_UNKNOWN_NS || !bin.count) continue;
    LAP_DECODER_KEEP(decoder, decoder->row.gap.bins, bin);
    gap->measured += bin.count;
  }
}

static void decode_side(lap_decoder *decoder, lap_side side, lap_json_value sums) {
  lap_gap_totals *gap = &decoder->row.gap.totals;
  gap->total_frames[side] = LAP_MIN(count_at(sums, "frames"), gap->measured);
  gap->total_ns[side] = sum_at(sums, "sum_ns");
  decoder->row.gap.parts[side].count = 0;
  LAP_JSON_EACH_ITEM (item, lap_json_get(sums, "parts")) {
    lap_gap_part part = {{lap_decode_name_at(decoder, item, "name"), count_at(item, "calls"),
                          lap_decode_duration_ns(lap_json_get(item, "sum_ns"), 0)},
                         lap_decode_name_at(decoder, item, "pass"),
                         lap_decode_name_at(decoder, item, "group"),
                         lap_decode_name_at(decoder, item, "whole"),
                         count_at(item, "passes")};
    if (!part.pass) part.pass = part.sum.name;
    LAP_DECODER_KEEP(decoder, decoder->row.gap.parts[side], part);
  }
}

static void decode_events(lap_decoder *decoder, lap_json_value json) {
  lap_capture_row *row = &decoder->row;
  row->gap.markers.count = row->gap.counters.count = 0;
  LAP_JSON_EACH_ITEM (item, lap_json_get(json, "markers"))
    LAP_DECODER_KEEP(decoder, row->gap.markers,
                     (lap_gap_marker){row->segment, lap_decode_name_at(decoder, item, "name"),
                                      count_at(item, "frames"), count_at(item, "measured"),
                                      count_at(item, "over_budget"), sum_at(item, "measured_ns")});
  LAP_JSON_EACH_ITEM (item, lap_json_get(json, "counters")) {
    const lap_gap_counter counter = {
        row->segment, lap_decode_name_at(decoder, item, "name"), count_at(item, "frames"),
        lap_json_real(lap_json_get(item, "total")), lap_json_real(lap_json_get(item, "max"))};
    if (counter.frames && !__builtin_isnan(counter.total + counter.max))
      LAP_DECODER_KEEP(decoder, row->gap.counters, counter);
  }
}

static lap_readings decode_timer(lap_json_value timer) {
  return (lap_readings){count_at(timer, "readings"), sum_at(timer, "sum_ns"),
                        lap_decode_duration_ns(lap_json_get(timer, "max_ns"), 0),
                        count_at(timer, "requested_readings"), sum_at(timer, "requested_sum_ns")};
}

static void decode_viewports(lap_decoder *decoder, lap_json_value list) {
  decoder->row.gap.viewports.count = 0;
  LAP_JSON_EACH_ITEM (sums, list)
    LAP_DECODER_KEEP(decoder, decoder->row.gap.viewports,
                     (lap_viewport_totals){
                         .id = lap_decode_viewport_id(decoder, lap_json_get(sums, "viewport_id")),
                         .width = count_at(sums, "width"),
                         .height = count_at(sums, "height"),
                         .observations = count_at(sums, "observations"),
                         .draws_requested = count_at(sums, "draw_requested"),
                         .readings = {decode_timer(lap_json_get(sums, "gpu")),
                                      decode_timer(lap_json_get(sums, "cpu"))}});
}

bool lap_decode_gap(lap_decoder *decoder, lap_json_value row) {
  const lap_json_value gpu = lap_json_get(row, "gpu");
  lap_gap_totals *gap = &decoder->row.gap.totals;
  decoder->row.segment = lap_decode_segment_id(decoder, lap_json_get(row, "segment"));
  *gap = (lap_gap_totals){
      .segment = decoder->row.segment,
      .engine_frame = lap_json_scaled(lap_json_get(row, "engine_frame"), 0, LAP_UNKNOWN_NS),
      .start_ns = lap_decode_moment_ns(lap_json_get(row, "start_usec"), 3),
      .end_ns = lap_decode_moment_ns(lap_json_get(row, "end_usec"), 3),
      .budget_ns =
          lap_settled_budget_ns(decoder, lap_decode_duration_ns(lap_json_get(row, "budget_ms"), 6)),
      .partial = count_at(row, "partial"),
      .split = count_at(row, "split"),
      .bursts = count_at(row, "bursts"),
      .over_budget = count_at(row, "over_budget"),
      .duration_ns = sum_at(row, "duration_ns"),
      .measured_ns = sum_at(row, "measured_ns"),
      .max_ns = lap_decode_duration_ns(lap_json_get(row, "max_ms"), 6),
      .max_engine_frame = lap_json_scaled(lap_json_get(row, "max_engine_frame"), 0, LAP_UNKNOWN_NS),
      .bad_stamps = count_at(gpu, "bad_stamps"),
      .own_query_passes = count_at(gpu, "own_queries"),
      .estimated_frames = count_at(gpu, "estimated")};
  decode_histogram(decoder, lap_json_get(row, "histogram"));
  gap->frames = gap->measured + gap->partial + gap->split;
  if (!gap->frames || gap->frames != count_at(row, "frames") || gap->over_budget > gap->measured) {
    lap_warn(decoder->warnings, "damaged_gaps", 1,
             "Gap rows whose counts disagree were skipped, so totals lack their frames. The first "
             "is line %llu.",
             (unsigned long long)decoder->splitter.line_number);
    return false;
  }
  for (lap_gpu_status status = LAP_GPU_DROPPED; status < LAP_GPU_STATUS_COUNT; status++)
    gap->by_gpu_status[status] = count_at(gpu, lap_gpu_status_names[status]);
  decode_side(decoder, LAP_SIDE_GPU, gpu);
  decode_side(decoder, LAP_SIDE_CPU, lap_json_get(row, "cpu"));
  decode_events(decoder, row);
  decode_viewports(decoder, lap_json_get(row, "viewports"));
  return true;
}
