// Frames, GPU commands and CPU scopes with start times are spans. Totals and observations have no
// start, and are counters.
#include "capture/format.h"
#include "engine/import/capture/reading.h"

static void warn_of_no_times(const lap_capture_reading *work) {
  warn(work, "no_timestamp", "A frame or scope with no usable times was skipped.");
}

static void read_command(lap_capture_reading *work, lap_json_value command, int64_t submit_ns) {
  const int64_t begin_ns = time_at(command, "begin_ns", 0), end_ns = time_at(command, "end_ns", 0);
  if (begin_ns == LAP_UNKNOWN_NS || end_ns < begin_ns) {
    warn(work, "untimed", "A GPU command has no usable timestamps, and was skipped.");
    return;
  }
  const uint32_t index = gpu_thread(work, command);
  const uint32_t name = text_at(work, command, "name"), group = text_at(work, command, "group"),
                 kind = text_at(work, command, "kind");
  const lap_row row = {begin_ns, end_ns - begin_ns, 0, site(work, name, "gpu", group, kind),
                       lap_builder_arguments(work->builder, command.source)};
  lap_gpu_placement_add(
      &work->gpu, (lap_gpu_span){row, submit_ns, work->frame_start_ns, index, work->frame_thread});
}

// Without counts, all that is known is that each command follows the first submit.
static void read_commands(lap_capture_reading *work, lap_json_value gpu) {
  lap_json_iterator commands = {0}, times = {0}, counts = {0}, members = lap_json_members(gpu);
  for (lap_json_value key, value; lap_json_next_member(&members, &key, &value);) {
    if (lap_json_is(key, "commands")) commands = lap_json_items(value);
    if (lap_json_is(key, "submit_ns")) times = lap_json_items(value);
    if (lap_json_is(key, "submit_commands")) counts = lap_json_items(value);
  }
  int64_t submit_ns = LAP_UNKNOWN_NS, left = 0;
  for (lap_json_value command, item; lap_json_next_item(&commands, &command); left -= left > 0) {
    while (left <= 0 && lap_json_next_item(&times, &item)) {
      submit_ns = time_of(item, 0);
      left = lap_json_next_item(&counts, &item) ? lap_json_scaled(item, 0, 0) : INT64_MAX;
    }
    read_command(work, command, submit_ns);
  }
}

static void read_scope(lap_capture_reading *work, lap_json_value scope) {
  const int64_t start_ns = time_at(scope, "start_ns", 0),
                duration_ns = time_at(scope, "duration_ns", 0);
  if (start_ns == LAP_UNKNOWN_NS || duration_ns < 0) {
    warn_of_no_times(work);
    return;
  }
  const uint32_t name = text_at(work, scope, "name"),
                 index = thread(work, text_at(work, scope, "thread"));
  lap_builder_add(
      work->builder, LAP_KIND_SYNC, index,
      (lap_row){start_ns, duration_ns, 0, site(work, name, "cpu", 0, string(work, "scope")), 0});
}

static void add_counter(lap_capture_reading *work, uint32_t name, const char *category,
                        const char *series, const char *classification, lap_json_value value) {
  double number;
  if (value.type != LAP_JSON_NUMBER) return;
  lap_text_set(&work->scratch, value.source);
  if (!lap_builder_check(work->builder, lap_text_reserve(&work->scratch, LAP_SCAN_PADDING_BYTES)) ||
      !lap_real_number(lap_text_view(&work->scratch), &number))
    return;
  lap_row row = {
      .start_ns = work->frame_start_ns,
      .site = site(work, name, category, string(work, series), string(work, classification))};
  memcpy(&row.value, &number, sizeof number);
  lap_builder_add(work->builder, LAP_KIND_COUNTERS, work->frame_thread, row);
}

static void read_observation(lap_capture_reading *work, lap_json_value pass) {
  const uint32_t name = lap_viewport_name(work, pass);
  add_counter(work, name, "cpu", "cpu_ms", "observation",
              lap_json_get(lap_json_get(pass, "cpu"), "ms"));
  const lap_json_value gpu_ms = lap_json_get(lap_json_get(pass, "gpu"), "ms");
  if (lap_json_scaled(gpu_ms, 9, 0) > 0)
    add_counter(work, name, "gpu", "gpu_ms", "observation", gpu_ms);
}

static void read_frame_member(lap_capture_reading *work, lap_json_value key, lap_json_value value) {
  lap_json_value name, item;
  lap_json_iterator items = lap_json_items(value), members = lap_json_members(value);
  if (lap_json_is(key, "gpu")) {
    if (lap_json_is(lap_json_get(value, "status"), "dropped"))
      warn(work, "dropped_frames", "A frame's GPU timing was dropped while it was recorded.");
    read_commands(work, value);
    add_counter(work, string(work, "GPU busy"), "gpu", "ms", "total",
                lap_json_get(value, "busy_ms"));
  } else if (lap_json_is(key, "spans")) {
    while (lap_json_next_item(&items, &item)) read_scope(work, item);
  } else if (lap_json_is(key, "render_passes")) {
    while (lap_json_next_item(&items, &item)) read_observation(work, item);
  } else if (lap_json_is(key, "cpu")) {
    while (lap_json_next_member(&members, &name, &item))
      add_counter(work, text_of(work, name), "cpu", "ms", "total", lap_json_get(item, "ms"));
  } else if (lap_json_is(key, "counters")) {
    while (lap_json_next_member(&members, &name, &item))
      add_counter(work, text_of(work, name), "counter", "value", "counter", item);
  } else if (lap_json_is(key, "markers")) {
    while (lap_json_next_item(&items, &item))
      lap_builder_add(
          work->builder, LAP_KIND_INSTANTS, work->frame_thread,
          (lap_row){.start_ns = work->frame_start_ns,
                    .site = site(work, text_of(work, item), "frame", 0, string(work, "marker"))});
  }
}

void lap_read_frame_row(lap_capture_reading *work, lap_json_value row) {
  const int64_t start_ns = work->frame_start_ns = time_at(row, "start_usec", 3),
                end_ns = time_at(row, "end_usec", 3);
  int64_t duration_ns = time_at(row, "frame_ms", 6), budget_ns = time_at(row, "budget_ms", 6);
  if (start_ns != LAP_UNKNOWN_NS && end_ns >= start_ns) duration_ns = end_ns - start_ns;
  if (start_ns == LAP_UNKNOWN_NS || duration_ns < 0) {
    warn_of_no_times(work);
    return;
  }
  if (budget_ns <= 0) budget_ns = work->run_budget_ns > 0 ? work->run_budget_ns : 25 * LAP_MS_NS;
  lap_choose_segment(work, row);
  work->frame_thread = thread(work, string(work, "frames"));
  const char *classification = lap_json_is_true(lap_json_get(row, "partial")) ? "partial"
                               : duration_ns > budget_ns                      ? "over_budget"
                                                                              : "within_budget";
  const lap_json_value number = lap_json_get(row, "engine_frame");
  lap_text_clear(&work->scratch);
  if (number.type == LAP_JSON_NUMBER)
    lap_text_printf(&work->scratch, "{\"engine_frame\":%.*s}", LAP_STR_ARGS(number.source));
  const uint32_t arguments = lap_builder_arguments(work->builder, lap_text_view(&work->scratch));
  lap_builder_add(
      work->builder, LAP_KIND_SYNC, work->frame_thread,
      (lap_row){start_ns, duration_ns, 0,
                site(work, string(work, "Frame"), "frame", 0, string(work, classification)),
                arguments});
  lap_json_value key, value;
  for (lap_json_iterator members = lap_json_members(row);
       lap_json_next_member(&members, &key, &value);)
    read_frame_member(work, key, value);
}

void lap_read_gap_row(lap_capture_reading *work, lap_json_value row) {
  const int64_t start_ns = time_at(row, "start_usec", 3), end_ns = time_at(row, "end_usec", 3);
  if (start_ns == LAP_UNKNOWN_NS || end_ns < start_ns) {
    warn_of_no_times(work);
    return;
  }
  lap_choose_segment(work, row);
  const uint32_t frames = thread(work, string(work, "frames"));
  lap_json_writer json = {.out = &work->scratch};
  lap_text_clear(json.out);
  lap_json_open_object(&json, NULL);
  lap_json_put_int(&json, "frames", time_at(row, "frames", 0));
  lap_json_put_ms(&json, "max_ms", time_at(row, "max_ms", 6));
  lap_json_close_object(&json);
  const uint32_t arguments = lap_builder_arguments(work->builder, lap_text_view(json.out));
  lap_builder_add(
      work->builder, LAP_KIND_SYNC, frames,
      (lap_row){start_ns, end_ns - start_ns, 0,
                site(work, string(work, "Frames not kept"), "gap", 0, string(work, "gap")),
                arguments});
}
