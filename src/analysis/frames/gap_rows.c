// Reads a `gap` row.
#include "analysis/frames/log_reader.h"

// Far above real use; it keeps a damaged file from overflowing a sum.
#define MOST_COUNT (INT64_C(1) << 31)

static uint64_t count_of(lap_json_value number) {
  const int64_t count = lap_json_scaled(number, 0, 0);
  return (uint64_t)LAP_MIN(LAP_MAX(count, 0), MOST_COUNT - 1);
}

static uint64_t count_at(lap_json_value object, const char *key) {
  return count_of(lap_json_get(object, key));
}

static double sum_at(lap_json_value object, const char *key) {
  const int64_t sum_ns = lap_json_scaled(lap_json_get(object, key), 0, 0);
  return (double)LAP_MAX(sum_ns, 0);
}

static lap_string_id name_at(lap_log_reader *reader, lap_json_value object) {
  return lap_log_intern(reader, lap_json_get(object, "name"));
}

// Returns how many frames it counts.
static uint64_t read_histogram(lap_log_reader *reader, lap_table_gap *gap, lap_json_value list) {
  lap_frame_table *table = reader->table;
  uint64_t frame_count = 0;
  gap->bins.first = table->bins.count;
  lap_json_iterator pairs = lap_json_items(list);
  for (lap_json_value pair, ms, count; lap_json_next_item(&pairs, &pair);) {
    lap_json_iterator items = lap_json_items(pair);
    if (!lap_json_next_item(&items, &ms) || !lap_json_next_item(&items, &count)) continue;
    // Rounding must not lift a frame above the longest, nor so over the budget.
    const lap_frame_bin bin = {LAP_MIN(lap_log_duration_ns(ms, 6), gap->max_ns), count_of(count)};
    if (bin.frame_ns == LAP_UNKNOWN_NS || !bin.count) continue;
    reader->is_out_of_memory |= !LAP_APPEND(table->bins, bin);
    frame_count += bin.count;
  }
  gap->bins.count = table->bins.count - gap->bins.first;
  return frame_count;
}

static void read_side(lap_log_reader *reader, lap_table_gap *gap, lap_side side,
                      lap_json_value sums) {
  const uint64_t total_frames = count_at(sums, "frames");
  gap->total_frames[side] = LAP_MIN(total_frames, gap->measured);
  gap->total_ns[side] = sum_at(sums, "sum_ns");
  gap->parts[side].first = reader->table->parts.count;
  const bool is_coarser = side == LAP_SIDE_GPU && reader->detail != LAP_DETAIL_DISPATCH;
  lap_json_iterator items = lap_json_items(lap_json_get(sums, "parts"));
  for (lap_json_value item; lap_json_next_item(&items, &item);) {
    const lap_json_value pass = lap_json_get(item, "pass"), group = lap_json_get(item, "group");
    const lap_json_value name = reader->detail == LAP_DETAIL_GROUP && group.type ? group
                                : is_coarser && pass.type                        ? pass
                                                          : lap_json_get(item, "name");
    lap_log_add_part(reader, &gap->parts[side],
                     (lap_part){lap_log_intern(reader, name),
                                (uint32_t)count_at(item, is_coarser ? "passes" : "calls"),
                                lap_log_duration_ns(lap_json_get(item, "sum_ns"), 0)});
  }
}

static void read_events(lap_log_reader *reader, uint32_t segment, lap_json_value row) {
  lap_frame_table *table = reader->table;
  lap_json_iterator items = lap_json_items(lap_json_get(row, "markers"));
  for (lap_json_value item; lap_json_next_item(&items, &item);)
    reader->is_out_of_memory |=
        !LAP_APPEND(table->gap_markers,
                    (lap_gap_marker){segment, name_at(reader, item), count_at(item, "frames"),
                                     count_at(item, "measured"), count_at(item, "over_budget"),
                                     sum_at(item, "measured_ns")});
  items = lap_json_items(lap_json_get(row, "counters"));
  for (lap_json_value item; lap_json_next_item(&items, &item);) {
    lap_gap_counter counter = {segment, name_at(reader, item), count_at(item, "frames"), 0, 0};
    if (counter.frames && lap_log_real(lap_json_get(item, "total"), &counter.total) &&
        lap_log_real(lap_json_get(item, "max"), &counter.max))
      reader->is_out_of_memory |= !LAP_APPEND(table->gap_counters, counter);
  }
}

static void read_viewport(lap_log_reader *reader, uint32_t segment, lap_json_value sums) {
  lap_table_viewport *viewport =
      lap_log_viewport(reader, segment, lap_json_get(sums, "viewport_id"));
  if (!viewport) return;
  lap_table_viewport more = {.width = (int64_t)count_at(sums, "width"),
                             .height = (int64_t)count_at(sums, "height"),
                             .observations = count_at(sums, "observations"),
                             .draws_requested = count_at(sums, "draw_requested")};
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++) {
    const lap_json_value timer = lap_json_get(sums, lap_side_names[side]);
    more.readings[side] =
        (lap_readings){count_at(timer, "readings"), sum_at(timer, "sum_ns"),
                       lap_log_duration_ns(lap_json_get(timer, "max_ns"), 0),
                       count_at(timer, "requested_readings"), sum_at(timer, "requested_sum_ns")};
  }
  lap_viewport_join(viewport, &more);
}

void lap_log_read_gap(lap_log_reader *reader, lap_json_value row) {
  lap_frame_table *table = reader->table;
  const lap_json_value gpu = lap_json_get(row, "gpu");
  lap_table_gap gap = {
      .segment =
          lap_log_segment_index(reader, lap_log_segment_id(reader, lap_json_get(row, "segment"))),
      .next_frame = table->frames.count,
      .engine_frame = lap_json_scaled(lap_json_get(row, "engine_frame"), 0, LAP_UNKNOWN_NS),
      .start_ns = lap_log_moment_ns(lap_json_get(row, "start_usec")),
      .end_ns = lap_log_moment_ns(lap_json_get(row, "end_usec")),
      .budget_ns =
          lap_log_budget_ns(reader, lap_log_duration_ns(lap_json_get(row, "budget_ms"), 6)),
      .partial = count_at(row, "partial"),
      .split = count_at(row, "split"),
      .bursts = count_at(row, "bursts"),
      .over_budget = count_at(row, "over_budget"),
      .duration_ns = sum_at(row, "duration_ns"),
      .measured_ns = sum_at(row, "measured_ns"),
      .max_ns = lap_log_duration_ns(lap_json_get(row, "max_ms"), 6),
      .max_engine_frame = lap_json_scaled(lap_json_get(row, "max_engine_frame"), 0, LAP_UNKNOWN_NS),
      .bad_stamps = count_at(gpu, "bad_stamps"),
      .own_query_passes = count_at(gpu, "own_queries"),
      .estimated_frames = reader->detail == LAP_DETAIL_DISPATCH ? count_at(gpu, "estimated") : 0};
  if (reader->is_out_of_memory) return;
  gap.measured = read_histogram(reader, &gap, lap_json_get(row, "histogram"));
  gap.frames = gap.measured + gap.partial + gap.split;
  if (!gap.frames || gap.frames != count_at(row, "frames") || gap.over_budget > gap.measured) {
    table->bins.count = gap.bins.first;
    lap_warn(&table->warnings, "damaged_gaps", 1,
             "Gap rows whose counts disagree were skipped, so totals lack their frames. The first "
             "is line %llu.",
             (unsigned long long)reader->lines.line_number);
    return;
  }
  for (lap_gpu_status status = LAP_GPU_DROPPED; status < LAP_GPU_STATUS_COUNT; status++)
    gap.by_gpu_status[status] = count_at(gpu, lap_gpu_status_names[status]);
  read_side(reader, &gap, LAP_SIDE_GPU, gpu);
  read_side(reader, &gap, LAP_SIDE_CPU, lap_json_get(row, "cpu"));
  read_events(reader, gap.segment, row);
  lap_json_iterator viewports = lap_json_items(lap_json_get(row, "viewports"));
  for (lap_json_value item; lap_json_next_item(&viewports, &item);)
    read_viewport(reader, gap.segment, item);
  reader->is_out_of_memory |= !LAP_APPEND(table->gaps, gap);
  table->keeps_only_spikes = true;
}
