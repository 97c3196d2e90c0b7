// Writes a `frame` row.
#include "capture/write/rows.h"

static void put_percent(lap_json_writer *json, const char *key, int64_t part_ns, int64_t whole_ns) {
  if (whole_ns > 0 && part_ns != LAP_UNKNOWN_NS)
    lap_json_put_double(json, key, 100.0 * (double)part_ns / (double)whole_ns, 3);
  else
    lap_json_put_null(json, key);
}

static void put_cpu_parts(lap_json_writer *json, const lap_frame *frame, const lap_parts *parts,
                          int64_t frame_ns) {
  LAP_EACH (const lap_part, part, *parts) {
    lap_json_put_key(json, lap_strings_get(frame->cpu_names, part->name));
    lap_json_open_object(json, NULL);
    lap_json_put_ms(json, "ms", part->duration_ns);
    lap_json_put_int(json, "calls", part->calls);
    put_percent(json, "percent_frame", part->duration_ns, frame_ns);
    put_percent(json, "percent_budget", part->duration_ns, frame_ns > 0 ? frame->budget_ns : 0);
    lap_json_close_object(json);
  }
}

static void put_cpu(lap_json_writer *json, const lap_frame *frame, int64_t frame_ns) {
  lap_json_put_ms(json, "cpu_ms", lap_frame_callbacks_ns(frame));
  lap_json_open_object(json, "cpu");
  put_cpu_parts(json, frame, &frame->cpu_parts, frame_ns);
  put_cpu_parts(json, frame, &frame->measures, frame_ns);
  lap_json_close_object(json);
  if (!frame->spans.count) return;
  lap_json_open_array(json, "spans");
  LAP_EACH (const lap_cpu_span, span, frame->spans) {
    lap_json_open_object(json, NULL);
    lap_json_put_str(json, "name", lap_strings_get(frame->cpu_names, span->name));
    lap_json_put_int(json, "thread", span->thread);
    lap_json_put_int(json, "start_ns", span->start_ns + frame->clock_offset_ns);
    lap_json_put_int(json, "duration_ns", span->duration_ns);
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
}

// Writes the totals of the lowest-numbered device from `least` on, and returns the next `least`.
static int64_t put_next_device(lap_json_writer *json, const lap_frame *frame, int64_t least) {
  int64_t device = INT64_MAX;
  int64_t busy_ns = 0;
  int64_t first_ns = 0;
  int64_t last_ns = 0;
  LAP_EACH (const lap_command, command, frame->commands) {
    if (command->timing != LAP_TIMED || command->device < least || command->device > device)
      continue;
    if (command->device < device) {
      device = command->device;
      busy_ns = 0;
      first_ns = INT64_MAX;
      last_ns = INT64_MIN;
    }
    busy_ns += command->own_ns;
    if (!lap_command_has_start(command)) continue;
    first_ns = LAP_MIN(first_ns, command->begin_ns);
    last_ns = LAP_MAX(last_ns, command->end_ns);
  }
  if (device == INT64_MAX) return -1;
  lap_json_open_object(json, NULL);
  lap_json_put_int(json, "device", device);
  lap_json_put_int(json, "busy_ns", busy_ns);
  lap_json_put_int(json, "span_ns", first_ns <= last_ns ? last_ns - first_ns : LAP_UNKNOWN_NS);
  lap_json_close_object(json);
  return device + 1;
}

static void put_shares(lap_json_writer *json, const lap_frame *frame, const lap_command *command) {
  lap_json_open_array(json, "shares");
  for (uint32_t i = command->first_share; i < command->first_share + command->share_count; i++) {
    const lap_part *share = &frame->shares.items[i];
    lap_json_open_object(json, NULL);
    lap_json_put_str(json, "name", lap_strings_get(frame->gpu_names, share->name));
    lap_json_put_int(json, "calls", share->calls);
    lap_json_put_int(json, "own_ns", share->duration_ns);
    if (lap_share_triangles(frame, i) > 0)
      lap_row_put_number(json, "triangles", lap_share_triangles(frame, i));
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
}

static void put_command(lap_json_writer *json, const lap_frame *frame, const lap_command *command,
                        const lap_strings *strings) {
  const bool timed = command->timing == LAP_TIMED;
  lap_json_open_object(json, NULL);
  lap_json_put_str(json, "name", lap_strings_get(strings, command->name));
  if (command->pass != command->name)
    lap_json_put_str(json, "pass", lap_strings_get(strings, command->pass));
  if (command->group) lap_json_put_str(json, "group", lap_strings_get(strings, command->group));
  if (command->label) lap_json_put_str(json, "label", lap_strings_get(strings, command->label));
  lap_json_put_string(json, "kind", lap_command_kind_names[command->kind]);
  if (command->device != 1) lap_json_put_int(json, "device", command->device);
  if (command->calls != 1) lap_json_put_int(json, "calls", command->calls);
  lap_json_put_int(json, "begin_ns", timed ? command->begin_ns : LAP_UNKNOWN_NS);
  lap_json_put_int(json, "end_ns", timed ? command->end_ns : LAP_UNKNOWN_NS);
  lap_json_put_int(json, "own_ns", timed ? command->own_ns : LAP_UNKNOWN_NS);
  if (!timed) lap_json_put_string(json, "untimed", lap_timing_names[command->timing]);
  if (command->share_count) put_shares(json, frame, command);
  lap_json_close_object(json);
}

static void put_gpu(lap_json_writer *json, const lap_frame *frame) {
  lap_json_open_object(json, "gpu");
  lap_json_put_string(json, "status", lap_gpu_status_names[frame->gpu_status]);
  lap_json_put_ms(json, "busy_ms", lap_frame_busy_ns(frame));
  if (frame->latency_ns) lap_json_put_ms(json, "latency_ms", frame->latency_ns);
  lap_json_put_int(json, "submits", frame->submits);
  lap_json_open_array(json, "devices");
  for (int64_t least = 0; least >= 0 && frame->gpu_status == LAP_GPU_COMPLETE;)
    least = put_next_device(json, frame, least);
  lap_json_close_array(json);
  lap_json_open_array(json, "commands");
  LAP_EACH (const lap_command, command, frame->commands)
    put_command(json, frame, command, frame->gpu_names);
  lap_json_close_array(json);
  lap_json_open_array(json, "submit_ns");
  LAP_EACH (const lap_submit_time, submit, frame->submit_times)
    lap_json_put_int(json, NULL, submit->began_ns + frame->clock_offset_ns);
  lap_json_close_array(json);
  lap_json_open_array(json, "submit_commands");
  LAP_EACH (const lap_submit_time, submit, frame->submit_times)
    lap_json_put_int(json, NULL, submit->command_count);
  lap_json_close_array(json);
  lap_json_close_object(json);
}

static bool is_still_counter(const lap_frame *frame, const lap_counter *counter) {
  return lap_str_is(lap_strings_get(frame->cpu_names, counter->name), LAP_STILL_COUNTER);
}

double lap_frame_still_count(const lap_frame *frame) {
  double count = 0;
  LAP_EACH (const lap_counter, counter, frame->counters)
    if (is_still_counter(frame, counter)) count = counter->value;
  LAP_EACH (const lap_string_id, marker, frame->markers)
    if (lap_str_is(lap_strings_get(frame->cpu_names, *marker), LAP_STILL_MARKER))
      count = LAP_MAX(count, 1);
  return count;
}

bool lap_frame_gives_count(const lap_frame *frame, uint32_t kind) {
  LAP_EACH (const lap_counter, counter, frame->counters)
    if (lap_str_is(lap_strings_get(frame->cpu_names, counter->name), lap_count_names[kind]))
      return false;
  return kind < frame->count_kinds;
}

static void put_markers_and_counters(lap_json_writer *json, const lap_frame *frame,
                                     bool is_over_budget) {
  const double still_count = lap_frame_still_count(frame);
  lap_json_open_array(json, "markers");
  if (is_over_budget) lap_json_put_string(json, NULL, LAP_OVER_BUDGET_MARKER);
  LAP_EACH (const lap_string_id, marker, frame->markers) {
    const lap_str name = lap_strings_get(frame->cpu_names, *marker);
    if (!lap_is_derived_marker(name)) lap_json_put_str(json, NULL, name);
  }
  if (still_count > 0) lap_json_put_string(json, NULL, LAP_STILL_MARKER);
  lap_json_close_array(json);
  lap_row_put_number(json, LAP_STILL_COUNTER, still_count);
  bool is_open = frame->count_kinds;
  if (is_open) lap_json_open_object(json, "counters");
  for (uint32_t kind = 0; kind < frame->count_kinds; kind++)
    if (lap_frame_gives_count(frame, kind))
      lap_row_put_number(json, lap_count_names[kind], frame->counts[kind]);
  LAP_EACH (const lap_counter, counter, frame->counters) {
    if (is_still_counter(frame, counter)) continue;
    if (!is_open) lap_json_open_object(json, "counters");
    is_open = true;
    lap_json_put_key(json, lap_strings_get(frame->cpu_names, counter->name));
    lap_row_put_number(json, NULL, counter->value);
  }
  if (is_open) lap_json_close_object(json);
}

static void put_reading(lap_json_writer *json, const char *key, int64_t reading_ns,
                        int64_t frame_ns) {
  lap_json_open_object(json, key);
  lap_json_put_ms(json, "ms", reading_ns);
  put_percent(json, "percent_observed_frame", reading_ns, frame_ns);
  lap_json_close_object(json);
}

static void put_observations(lap_json_writer *json, const lap_frame *frame, int64_t frame_ns) {
  lap_json_open_array(json, "render_passes");
  LAP_EACH (const lap_viewport_reading, seen, frame->observations) {
    lap_json_open_object(json, NULL);
    lap_row_put_unsigned(json, "viewport_id", seen->viewport_id);
    lap_json_put_int(json, "width", seen->width);
    lap_json_put_int(json, "height", seen->height);
    lap_json_put_int(json, "observed_usec",
                     (seen->observed_ns + frame->clock_offset_ns) / LAP_US_NS);
    lap_json_put_bool(json, "draw_requested", seen->draw_requested);
    put_reading(json, "cpu", seen->cpu_ns, frame_ns);
    put_reading(json, "gpu", seen->gpu_ns, frame_ns);
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
}

void lap_row_frame(lap_text *out, const lap_frame *frame) {
  const int64_t frame_ns = frame->end_ns - frame->start_ns;
  const bool is_over_budget = LAP_IS_OVER_BUDGET(frame, frame_ns, frame->budget_ns);
  lap_json_writer json = lap_row_open(out, "frame", frame->segment);
  lap_json_put_int(&json, "engine_frame", frame->engine_frame);
  lap_json_put_int(&json, "start_usec", (frame->start_ns + frame->clock_offset_ns) / LAP_US_NS);
  lap_json_put_int(&json, "end_usec", (frame->end_ns + frame->clock_offset_ns) / LAP_US_NS);
  lap_json_put_ms(&json, "frame_ms", frame_ns);
  lap_json_put_bool(&json, "partial", frame->partial);
  lap_json_put_bool(&json, "split", frame->split);
  if (frame->cut_off) lap_json_put_bool(&json, "cut_off", true);
  if (frame->idle_ns) lap_json_put_ms(&json, "idle_ms", frame->idle_ns);
  if (frame->run_ns) lap_json_put_ms(&json, "run_ms", frame->run_ns);
  lap_json_put_string(&json, "source", lap_frame_source_names[frame->source]);
  lap_json_put_ms(&json, "budget_ms", frame->budget_ns);
  lap_json_put_ms(&json, "budget_excess_ms", is_over_budget ? frame_ns - frame->budget_ns : 0);
  put_markers_and_counters(&json, frame, is_over_budget);
  put_cpu(&json, frame, frame_ns);
  put_observations(&json, frame, frame_ns);
  lap_json_put_ms(&json, "recorder_cpu_ms", frame->recorder_ns);
  if (frame->gpu_names) put_gpu(&json, frame);
  if (frame->causes.count) lap_row_put_causes(&json, "evidence", &frame->causes, frame->gpu_names);
  lap_row_close(&json);
}
