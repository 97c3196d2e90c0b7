// Writes a gap's row.
#include "capture/spikes/gap.h"

typedef void put_function(lap_json_writer *json, lap_str name, const lap_gap_sum *sum);

static void put_count(lap_json_writer *json, const char *key, uint64_t count) {
  lap_json_put_int(json, key, (int64_t)LAP_MIN(count, INT64_MAX));
}

static void put_if_any(lap_json_writer *json, const char *key, uint64_t count) {
  if (count) put_count(json, key, count);
}

static void open_named(lap_json_writer *json, lap_str name) {
  lap_json_open_object(json, NULL);
  lap_json_put_str(json, "name", name);
}

static void put_cpu_part(lap_json_writer *json, lap_str name, const lap_gap_sum *sum) {
  open_named(json, name);
  put_count(json, "calls", sum->part.calls);
  put_count(json, "sum_ns", sum->part.duration_ns);
}

static void put_gpu_part(lap_json_writer *json, lap_str key, const lap_gap_sum *sum) {
  const char *name = key.data, *pass = name + strlen(name) + 1, *group = pass + strlen(pass) + 1;
  put_cpu_part(json, lap_str_of(name), sum);
  put_count(json, "passes", sum->part.passes);
  if (!lap_str_is(lap_str_of(name), pass)) lap_json_put_string(json, "pass", pass);
  if (*group) lap_json_put_string(json, "group", group);
  const char *whole = group + strlen(group) + 1;
  if (*whole) lap_json_put_string(json, "whole", whole);
}

static void put_marker(lap_json_writer *json, lap_str name, const lap_gap_sum *sum) {
  open_named(json, name);
  put_count(json, "frames", sum->marker.frames);
  put_count(json, "measured", sum->marker.measured);
  put_count(json, "measured_ns", sum->marker.measured_ns);
  put_if_any(json, "over_budget", sum->marker.over_budget);
}

static void put_counter(lap_json_writer *json, lap_str name, const lap_gap_sum *sum) {
  open_named(json, name);
  put_count(json, "frames", sum->counter.frames);
  lap_row_put_number(json, "total", sum->counter.total);
  lap_row_put_number(json, "max", sum->counter.max);
}

static void put_readings(lap_json_writer *json, const char *key, const lap_gap_readings *readings) {
  lap_json_open_object(json, key);
  put_count(json, "readings", readings->count);
  put_count(json, "sum_ns", readings->sum_ns);
  lap_json_put_int(json, "max_ns", readings->count ? readings->max_ns : LAP_UNKNOWN_NS);
  put_count(json, "requested_readings", readings->requested_count);
  put_count(json, "requested_sum_ns", readings->requested_sum_ns);
  lap_json_close_object(json);
}

static void put_viewport(lap_json_writer *json, lap_str key, const lap_gap_sum *sum) {
  uint64_t id;
  memcpy(&id, key.data, sizeof id);
  lap_json_open_object(json, NULL);
  lap_row_put_unsigned(json, "viewport_id", id);
  put_count(json, "width", sum->viewport.width);
  put_count(json, "height", sum->viewport.height);
  put_count(json, "observations", sum->viewport.observations);
  put_count(json, "draw_requested", sum->viewport.draws_requested);
  put_readings(json, "cpu", &sum->viewport.cpu);
  put_readings(json, "gpu", &sum->viewport.gpu);
}

// An array with no items is left out.
static void put_sums(lap_json_writer *json, const lap_gap *gap, const char *member, char kind,
                     put_function *open_item) {
  bool is_open = false;
  for (lap_string_id id = 1; id < gap->sums.count; id++) {
    const lap_str key = lap_strings_get(&gap->keys, id);
    if (*key.data != kind) continue;
    if (!is_open) lap_json_open_array(json, member);
    is_open = true;
    open_item(json, (lap_str){key.data + 1, key.size - 1}, &gap->sums.items[id]);
    lap_json_close_object(json);
  }
  if (is_open) lap_json_close_array(json);
}

static void put_frames(lap_json_writer *json, const lap_gap *gap) {
  const lap_gap_frame_sums *totals = &gap->totals;
  lap_json_put_int(json, "engine_frame", totals->engine_frame);
  lap_json_put_int(json, "start_usec", totals->start_ns / LAP_US_NS);
  lap_json_put_int(json, "end_usec", totals->end_ns / LAP_US_NS);
  lap_json_put_ms(json, "budget_ms", totals->budget_ns);
  put_count(json, "frames", totals->frames);
  put_count(json, "duration_ns", totals->duration_ns);
  put_if_any(json, "partial", totals->partial);
  put_if_any(json, "split", totals->split);
  put_if_any(json, "bursts", totals->bursts);
  put_if_any(json, "over_budget", totals->over_budget);
  put_count(json, "measured_ns", totals->measured_ns);
  lap_json_put_ms(json, "max_ms", gap->histogram.count ? totals->max_ns : LAP_UNKNOWN_NS);
  lap_json_put_int(json, "max_engine_frame",
                   gap->histogram.count ? totals->max_engine_frame : LAP_UNKNOWN_NS);
  lap_json_open_array(json, "histogram");
  LAP_EACH (const lap_gap_bin, bin, gap->histogram) {
    lap_json_open_array(json, NULL);
    lap_json_put_ms(json, NULL, bin->frame_ns);
    put_count(json, NULL, bin->count);
    lap_json_close_array(json);
  }
  lap_json_close_array(json);
}

static void put_sides(lap_json_writer *json, const lap_gap *gap) {
  const lap_gap_frame_sums *totals = &gap->totals;
  lap_json_open_object(json, "cpu");
  put_count(json, "frames", totals->callback_frames);
  put_count(json, "sum_ns", totals->callbacks_ns);
  put_sums(json, gap, "parts", LAP_KEY_CPU, put_cpu_part);
  lap_json_close_object(json);
  lap_json_open_object(json, "gpu");
  put_count(json, "frames", totals->timed_frames);
  put_count(json, "sum_ns", totals->busy_ns);
  for (lap_gpu_status status = LAP_GPU_DROPPED; status < LAP_GPU_STATUS_COUNT; status++)
    put_if_any(json, lap_gpu_status_names[status], totals->by_gpu_status[status]);
  put_if_any(json, "bad_stamps", totals->bad_stamps);
  put_if_any(json, "own_queries", totals->own_query_passes);
  put_if_any(json, "estimated", totals->estimated_frames);
  put_sums(json, gap, "parts", LAP_KEY_GPU, put_gpu_part);
  lap_json_close_object(json);
}

void lap_gap_write(lap_gap *gap, lap_text *out) {
  if (!gap->totals.frames) return;
  lap_json_writer json = lap_row_open(out, "gap", gap->totals.segment);
  put_frames(&json, gap);
  put_sides(&json, gap);
  put_sums(&json, gap, "markers", LAP_KEY_MARKER, put_marker);
  put_sums(&json, gap, "counters", LAP_KEY_COUNTER, put_counter);
  put_sums(&json, gap, "viewports", LAP_KEY_VIEWPORT, put_viewport);
  lap_row_close(&json);
  lap_gap_free(gap);
  *gap = (lap_gap){0};
}
