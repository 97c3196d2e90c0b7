#include "capture/rows.h"

#include "base/version.h"

static const char *const SEMANTICS[][2] = {
    {"frame_ms", "Wall time from the start of this frame to the start of the next. With source "
                 "'callback' a frame starts at an animation or video frame callback, and with "
                 "'burst' at the first of a burst of submits."},
    {"partial", "The frame was cut short by the start or end of recording, a hidden page or an "
                "idle program. Leave it out of FPS, percentiles and overrun rates."},
    {"budget_ms", "A frame that is neither partial nor split, and is strictly longer than this, "
                  "has the marker frame_budget_exceeded."},
    {"cpu", "Time inside each frame callback, by name. Callbacks do not nest, and cpu_ms is their "
            "sum. Other tasks, layout and waiting are only in frame_ms."},
    {"null", "Unknown. It never means zero."},
};

static const char *const GPU_SEMANTICS[][2] = {
    {"split", "Compute passes were split to time each dispatch, which slows the frame. Leave it "
              "out of statistics."},
    {"gpu.status", "Only a 'complete' frame has GPU totals. In the others some times were dropped, "
                   "late or lost, or nothing was timed."},
    {"gpu.busy_ms", "The union of the timed commands' spans on each device, added over devices. It "
                    "equals the sum of own_ns."},
    {"gpu.commands",
     "Passes in submission order. begin_ns and end_ns count from the device's first stamp, on its "
     "own clock. own_ns is the part of the span that no earlier command of the frame covers."},
    {"gpu.commands.shares", "An estimate: the pass's own time, divided by the shares that its "
                            "dispatches had in the latest split frames."},
};

lap_json_writer lap_row_open(lap_text *out, const char *type, uint32_t segment) {
  lap_json_writer json = {.out = out};
  lap_json_open_object(&json, NULL);
  lap_json_put_string(&json, "type", type);
  if (segment) lap_json_put_int(&json, "segment", segment);
  return json;
}

void lap_row_close(lap_json_writer *json) {
  lap_json_close_object(json);
  lap_json_end_line(json);
}

void lap_row_put_adapter(lap_json_writer *json, const lap_adapter_facts *adapter) {
  lap_json_open_object(json, "adapter");
  lap_json_put_string(json, "vendor", adapter->vendor);
  lap_json_put_string(json, "architecture", adapter->architecture);
  lap_json_put_string(json, "device", adapter->device);
  lap_json_put_string(json, "description", adapter->description);
  lap_json_put_bool(json, "software", adapter->software);
  lap_json_put_bool(json, "timestamp_query", adapter->timestamp_query);
  lap_json_close_object(json);
}

void lap_row_put_gpu_semantics(lap_json_writer *json) {
  for (size_t i = 0; i < LAP_COUNT_OF(GPU_SEMANTICS); i++)
    lap_json_put_string(json, GPU_SEMANTICS[i][0], GPU_SEMANTICS[i][1]);
}

lap_json_writer lap_row_open_run(lap_text *out, const char *target, const char *started_utc,
                                 int64_t budget_ns) {
  lap_json_writer json = lap_row_open(out, "run", 0);
  lap_json_put_int(&json, "schema_version", LAP_SCHEMA_VERSION);
  lap_json_put_string(&json, "writer", "gpulap " LAP_VERSION);
  lap_json_put_string(&json, "target", target);
  lap_json_put_string(&json, "started_utc", started_utc);
  lap_json_put_ms(&json, "budget_ms", budget_ns);
  return json;
}

void lap_row_run(lap_text *out, const lap_run_facts *run) {
  lap_json_writer json = lap_row_open_run(out, run->target, run->started_utc, run->budget_ns);
  lap_json_put_string(&json, "detail", lap_detail_names[run->detail]);
  lap_row_put_adapter(&json, &run->adapter);
  lap_json_put_string(&json, "browser", run->browser);
  lap_json_put_string(&json, "user_agent", run->user_agent);
  lap_json_put_string(&json, "os", run->os);
  lap_json_put_string(&json, "cpu", run->cpu);
  lap_json_open_object(&json, "semantics");
  for (size_t i = 0; i < LAP_COUNT_OF(SEMANTICS); i++)
    lap_json_put_string(&json, SEMANTICS[i][0], SEMANTICS[i][1]);
  lap_row_put_gpu_semantics(&json);
  lap_json_close_object(&json);
  lap_row_close(&json);
}

void lap_row_segment(lap_text *out, const lap_segment_facts *segment) {
  lap_json_writer json = lap_row_open(out, "segment", segment->segment);
  lap_json_put_string(&json, "context", segment->context);
  lap_json_put_string(&json, "url", segment->url);
  lap_json_open_array(&json, "threads");
  lap_json_open_object(&json, NULL);
  lap_json_put_int(&json, "thread", LAP_SCRIPT_THREAD);
  lap_json_put_string(&json, "name", "JavaScript");
  lap_json_close_object(&json);
  lap_json_close_array(&json);
  lap_row_close(&json);
}

void lap_row_device(lap_text *out, uint32_t segment, uint32_t device, const char *label,
                    const lap_adapter_facts *adapter) {
  lap_json_writer json = lap_row_open(out, "device", segment);
  lap_json_put_int(&json, "device", device);
  lap_json_put_string(&json, "label", label);
  lap_row_put_adapter(&json, adapter);
  lap_row_close(&json);
}

void lap_row_clock(lap_text *out, uint32_t segment, const lap_clock_facts *clock) {
  char origin[24];
  char *digit = origin + sizeof origin - 1;
  uint64_t ticks = clock->origin_ticks;
  *digit = '\0';
  do *--digit = (char)('0' + ticks % 10);
  while (ticks /= 10);

  lap_json_writer json = lap_row_open(out, "clock", segment);
  lap_json_put_int(&json, "device", clock->device);
  lap_json_put_string(&json, "origin_ticks", digit);
  lap_json_put_int(&json, "step_ns", clock->step_ns ? clock->step_ns : LAP_UNKNOWN_NS);
  lap_json_put_int(&json, "resets", clock->resets);
  lap_json_put_bool(&json, "wrong_rate", clock->wrong_rate);
  lap_row_close(&json);
}

void lap_row_clock_sync(lap_text *out, uint32_t segment, const lap_clock_sync *sync,
                        int64_t clock_offset_ns) {
  lap_json_writer json = lap_row_open(out, "clock_sync", segment);
  lap_json_put_int(&json, "device", sync->device);
  lap_json_put_int(&json, "from_ns", sync->from_ns);
  lap_json_put_int(&json, "to_ns", sync->to_ns);
  lap_json_put_int(&json, "offset_ns",
                   (int64_t)((uint64_t)sync->offset_ns + (uint64_t)clock_offset_ns));
  lap_json_put_double(&json, "drift_ppm", sync->drift * 1e6, 9);
  lap_json_put_int(&json, "uncertainty_ns", sync->uncertainty_ns);
  lap_json_put_double(&json, "drift_uncertainty_ppm", sync->drift_uncertainty * 1e6, 3);
  lap_row_close(&json);
}

void lap_row_notice(lap_text *out, uint32_t segment, const char *code, const char *text) {
  lap_json_writer json = lap_row_open(out, "notice", segment);
  lap_json_put_string(&json, "code", code);
  lap_json_put_string(&json, "text", text);
  lap_row_close(&json);
}

void lap_row_surface(lap_text *out, uint32_t segment, int64_t width, int64_t height) {
  lap_json_writer json = lap_row_open(out, "surface", segment);
  lap_json_put_int(&json, "width", width);
  lap_json_put_int(&json, "height", height);
  lap_row_close(&json);
}

void lap_row_capture_end(lap_text *out, uint64_t frame_count, const char *reason) {
  lap_json_writer json = lap_row_open(out, "capture_end", 0);
  lap_json_put_int(&json, "frames", (int64_t)frame_count);
  lap_json_put_string(&json, "reason", reason);
  lap_row_close(&json);
}

// ---- The frame row ----

void lap_row_put_percent(lap_json_writer *json, const char *key, int64_t part_ns,
                         int64_t whole_ns) {
  if (whole_ns > 0 && part_ns != LAP_UNKNOWN_NS)
    lap_json_put_double(json, key, 100.0 * (double)part_ns / (double)whole_ns, 3);
  else
    lap_json_put_null(json, key);
}

void lap_row_put_cpu(lap_json_writer *json, const lap_parts *parts, const lap_strings *strings,
                     int64_t frame_ns, int64_t budget_ns) {
  lap_json_open_object(json, "cpu");
  LAP_EACH (const lap_part, part, *parts) {
    lap_json_put_key(json, lap_strings_get(strings, part->name));
    lap_json_open_object(json, NULL);
    lap_json_put_ms(json, "ms", part->duration_ns);
    lap_json_put_int(json, "calls", part->calls);
    lap_row_put_percent(json, "percent_frame", part->duration_ns, frame_ns);
    lap_row_put_percent(json, "percent_budget", part->duration_ns, frame_ns > 0 ? budget_ns : 0);
    lap_json_close_object(json);
  }
  lap_json_close_object(json);
}

void lap_row_put_span(lap_json_writer *json, lap_str name, uint32_t thread, int64_t start_ns,
                      int64_t duration_ns) {
  lap_json_open_object(json, NULL);
  lap_json_put_str(json, "name", name);
  lap_json_put_int(json, "thread", thread);
  lap_json_put_int(json, "start_ns", start_ns);
  lap_json_put_int(json, "duration_ns", duration_ns);
  lap_json_close_object(json);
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
      first_ns = last_ns = command->begin_ns;
    }
    busy_ns += command->own_ns;
    first_ns = LAP_MIN(first_ns, command->begin_ns);
    last_ns = LAP_MAX(last_ns, command->end_ns);
  }
  if (device == INT64_MAX) return -1;
  lap_json_open_object(json, NULL);
  lap_json_put_int(json, "device", device);
  lap_json_put_int(json, "busy_ns", busy_ns);
  lap_json_put_int(json, "span_ns", last_ns - first_ns);
  lap_json_close_object(json);
  return device + 1;
}

static void put_shares(lap_json_writer *json, const lap_part *shares, uint32_t count,
                       const lap_strings *strings) {
  lap_json_open_array(json, "shares");
  for (uint32_t i = 0; i < count; i++) {
    lap_json_open_object(json, NULL);
    lap_json_put_str(json, "name", lap_strings_get(strings, shares[i].name));
    lap_json_put_int(json, "calls", shares[i].calls);
    lap_json_put_int(json, "own_ns", shares[i].duration_ns);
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
  if (command->share_count)
    put_shares(json, &frame->shares.items[command->first_share], command->share_count, strings);
  lap_json_close_object(json);
}

void lap_row_open_gpu(lap_json_writer *json, const lap_frame *frame, const lap_strings *strings) {
  lap_json_open_object(json, "gpu");
  lap_json_put_string(json, "status", lap_gpu_status_names[frame->gpu_status]);
  lap_json_put_ms(json, "busy_ms", lap_frame_busy_ns(frame));
  lap_json_put_int(json, "submits", frame->submits);
  lap_json_open_array(json, "devices");
  for (int64_t least = 0; least >= 0 && frame->gpu_status == LAP_GPU_COMPLETE;)
    least = put_next_device(json, frame, least);
  lap_json_close_array(json);
  lap_json_open_array(json, "commands");
  LAP_EACH (const lap_command, command, frame->commands) put_command(json, frame, command, strings);
  lap_json_close_array(json);
}

lap_json_writer lap_row_open_frame(lap_text *out, const lap_frame_head *head) {
  const int64_t frame_ns = head->end_ns - head->start_ns;
  const bool over_budget =
      lap_is_over_budget(frame_ns, head->partial, head->split, head->budget_ns);
  lap_json_writer json = lap_row_open(out, "frame", head->segment);
  lap_json_put_int(&json, "engine_frame", head->engine_frame);
  lap_json_put_int(&json, "start_usec", head->start_ns / LAP_US_NS);
  lap_json_put_int(&json, "end_usec", head->end_ns / LAP_US_NS);
  lap_json_put_ms(&json, "frame_ms", frame_ns);
  lap_json_put_bool(&json, "partial", head->partial);
  lap_json_put_bool(&json, "split", head->split);
  lap_json_put_string(&json, "source", head->source);
  lap_json_put_ms(&json, "budget_ms", head->budget_ns);
  lap_json_put_ms(&json, "budget_excess_ms", over_budget ? frame_ns - head->budget_ns : 0);
  lap_json_open_array(&json, "markers");
  if (over_budget) lap_json_put_string(&json, NULL, LAP_OVER_BUDGET_MARKER);
  return json;
}

void lap_row_put_submits(lap_json_writer *json, const lap_frame_times *times,
                         int64_t clock_offset_ns) {
  lap_json_open_array(json, "submit_ns");
  LAP_EACH (const lap_submit_time, submit, times->submits)
    lap_json_put_int(json, NULL, submit->began_ns + clock_offset_ns);
  lap_json_close_array(json);
  lap_json_open_array(json, "submit_commands");
  LAP_EACH (const lap_submit_time, submit, times->submits)
    lap_json_put_int(json, NULL, submit->command_count);
  lap_json_close_array(json);
}

static void put_callback_spans(lap_json_writer *json, const lap_frame_times *times,
                               const lap_strings *strings, int64_t clock_offset_ns) {
  if (!times->callbacks.count) return;
  lap_json_open_array(json, "spans");
  LAP_EACH (const lap_callback_time, callback, times->callbacks) {
    lap_row_put_span(json, lap_strings_get(strings, callback->name), LAP_SCRIPT_THREAD,
                     callback->start_ns + clock_offset_ns, callback->end_ns - callback->start_ns);
  }
  lap_json_close_array(json);
}

lap_frame_head lap_head_of_frame(uint32_t segment, const lap_frame *frame, int64_t clock_offset_ns,
                                 int64_t budget_ns) {
  return (lap_frame_head){.segment = segment,
                          .engine_frame = frame->index,
                          .start_ns = frame->start_ns + clock_offset_ns,
                          .end_ns = frame->end_ns + clock_offset_ns,
                          .budget_ns = budget_ns,
                          .partial = frame->partial,
                          .split = frame->split,
                          .source = lap_frame_source_names[frame->source]};
}

void lap_row_frame(lap_text *out, uint32_t segment, const lap_frame *frame,
                   const lap_frame_times *times, const lap_strings *strings,
                   int64_t clock_offset_ns, int64_t budget_ns) {
  const lap_frame_head head = lap_head_of_frame(segment, frame, clock_offset_ns, budget_ns);
  lap_json_writer json = lap_row_open_frame(out, &head);
  lap_json_close_array(&json);
  // Keys of the schema that only a game's own log fills in.
  lap_json_put_int(&json, "still_count", 0);
  lap_json_put_raw(&json, "render_passes", LAP_STR("[]"));
  lap_json_put_null(&json, "recorder_cpu_ms");
  lap_json_put_ms(&json, "cpu_ms",
                  frame->callbacks.count ? lap_parts_total_ns(&frame->callbacks) : LAP_UNKNOWN_NS);
  lap_row_put_cpu(&json, &frame->callbacks, strings, frame->end_ns - frame->start_ns, budget_ns);
  put_callback_spans(&json, times, strings, clock_offset_ns);
  lap_row_open_gpu(&json, frame, strings);
  lap_row_put_submits(&json, times, clock_offset_ns);
  lap_json_close_object(&json);
  lap_row_close(&json);
}
