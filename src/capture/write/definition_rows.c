// Writes the `run` and `segment` rows, which say what the frames after them mean.
#include "base/version.h"
#include "capture/write/rows.h"

#include <stdio.h>

static const char *const SCRIPT_SEMANTICS[][2] = {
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
     "own clock. own_ns is the part of the span that no earlier command of the frame covers. WebGL "
     "gives a length and no start, so there only own_ns is known."},
    {"gpu.commands.shares", "An estimate: the pass's own time, divided by the shares that its "
                            "dispatches had in the latest split frames."},
};

static const char *const PROCESS_SEMANTICS[][2] = {
    {"frame_ms",
     "Wall time on a monotonic clock from one frame boundary to the next, with all work "
     "and waiting in it. engine_frame numbers the opening boundary."},
    {"partial", "Opening or closing the segment cut the frame short. Its events count, but leave "
                "it out of FPS, percentiles and overrun rates."},
    {"budget_ms", "A frame that is not partial, and is strictly longer than this, has the marker "
                  "frame_budget_exceeded. The budget does not pace the program."},
    {"cpu",
     "Wall time inside each named scope during this frame, added over calls and threads. A scope "
     "that crosses a boundary is divided at it, and an absent one did not run. Scopes are "
     "inclusive: "
     "never add them up, and never take what is left of the frame for GPU time."},
    {"still_count",
     "Requests for a still image in this frame, which also give the marker still_generated. It "
     "says when they were submitted, not when the GPU was done."},
    {"render_passes",
     "Each viewport's latest timer readings, as read during this frame. A reading may be several "
     "frames old and may repeat, and its source frame is unknown: compute no percentiles from "
     "them. percent_observed_frame divides by the frame in which it was read."},
    {"draw_requested", "The viewport was set to draw. It is no proof that it did, and an idle "
                       "viewport's readings are no proof of new work."},
    {"viewport_id", "Defined in the row of this frame's segment. It means nothing in another "
                    "process, and nor does engine_frame."},
    {"recorder_cpu_ms", "Time spent on frame boundaries, registering viewports and reading their "
                        "timers. frame_ms includes it. It leaves out scopes, any overlay and the "
                        "engine's own timers, so subtracting it does not give an unprofiled time."},
    {"null", "Unknown, or a percentage of a frame of no length. It never means zero."},
};

// A program's own fact never hides one of these: it gets a prefix instead.
static const char *const RESERVED_KEYS[] = {
    "type",      "schema_version", "writer",  "target", "started_utc",
    "budget_ms", "budget_fps",     "pid",     "os",     "cpu",
    "cpu_count", "semantics",      "adapter", "detail", "segment",
    "context",   "viewports",      "threads"};

static void put_facts(lap_json_writer *json, const lap_program_facts *facts,
                      const lap_strings *strings) {
  LAP_EACH (const lap_program_fact, fact, *facts) {
    lap_str key = lap_strings_get(strings, fact->key);
    char prefixed[32];
    for (size_t i = 0; i < LAP_COUNT_OF(RESERVED_KEYS); i++)
      if (lap_str_is(key, RESERVED_KEYS[i]))
        key = (lap_str){
            prefixed, (size_t)snprintf(prefixed, sizeof prefixed, "program_%s", RESERVED_KEYS[i])};
    lap_json_put_key(json, key);
    if (fact->is_text)
      lap_json_put_str(json, NULL, lap_strings_get(strings, fact->text));
    else
      lap_row_put_number(json, NULL, fact->number);
  }
}

static void put_semantics(lap_json_writer *json, const char *const (*sentences)[2], size_t count) {
  for (size_t i = 0; i < count; i++) lap_json_put_string(json, sentences[i][0], sentences[i][1]);
}

void lap_row_run_on(lap_text *out, const lap_run_facts *run, const lap_machine_facts *machine) {
  lap_json_writer json = lap_row_open(out, "run", 0);
  lap_json_put_int(&json, "schema_version", LAP_SCHEMA_VERSION);
  lap_json_put_string(&json, "writer", "gpulap " LAP_VERSION);
  lap_json_put_string(&json, "target", run->target);
  lap_json_put_string(&json, "started_utc", machine->started_utc);
  lap_json_put_ms(&json, "budget_ms", run->budget_ns);
  if (run->adapter) {
    lap_json_put_string(&json, "detail", lap_detail_names[run->detail]);
    lap_row_put_adapter(&json, run->adapter);
  }
  lap_json_put_string(&json, "os", machine->os);
  lap_json_put_string(&json, "cpu", machine->cpu);
  if (run->pid) {
    lap_json_put_double(&json, "budget_fps", 1e9 / (double)run->budget_ns, 3);
    lap_json_put_int(&json, "pid", run->pid);
    lap_json_put_int(&json, "cpu_count", machine->cpu_count);
    put_facts(&json, &run->facts, run->fact_names);
  } else {
    lap_json_put_string(&json, "browser", run->browser);
    lap_json_put_string(&json, "user_agent", run->user_agent);
  }
  lap_json_open_object(&json, "semantics");
  if (run->pid)
    put_semantics(&json, PROCESS_SEMANTICS, LAP_COUNT_OF(PROCESS_SEMANTICS));
  else
    put_semantics(&json, SCRIPT_SEMANTICS, LAP_COUNT_OF(SCRIPT_SEMANTICS));
  if (run->adapter) put_semantics(&json, GPU_SEMANTICS, LAP_COUNT_OF(GPU_SEMANTICS));
  lap_json_close_object(&json);
  lap_row_close(&json);
}

static void put_thread(lap_json_writer *json, int64_t thread, lap_str name) {
  lap_json_open_object(json, NULL);
  lap_json_put_int(json, "thread", thread);
  lap_json_put_str(json, "name", name);
  lap_json_close_object(json);
}

void lap_row_script_segment(lap_text *out, uint32_t segment, const char *context, const char *url) {
  lap_json_writer json = lap_row_open(out, "segment", segment);
  lap_json_put_string(&json, "context", context);
  lap_json_put_string(&json, "url", url);
  lap_json_open_array(&json, "threads");
  put_thread(&json, LAP_SCRIPT_THREAD, LAP_STR("JavaScript"));
  lap_json_close_array(&json);
  lap_row_close(&json);
}

void lap_row_process_segment(lap_text *out, const lap_segment *segment, const lap_strings *names) {
  lap_json_writer json = lap_row_open(out, "segment", segment->id);
  lap_json_put_string(&json, "context", "process");
  put_facts(&json, &segment->facts, names);
  lap_json_open_array(&json, "viewports");
  LAP_EACH (const lap_viewport_definition, viewport, segment->viewports) {
    lap_json_open_object(&json, NULL);
    lap_row_put_unsigned(&json, "viewport_id", viewport->id);
    lap_json_put_str(&json, "path", lap_strings_get(names, viewport->path));
    lap_json_put_str(&json, "name", lap_strings_get(names, viewport->name));
    lap_json_put_int(&json, "engine_frame", viewport->engine_frame);
    lap_json_close_object(&json);
  }
  lap_json_close_array(&json);
  lap_json_open_array(&json, "threads");
  LAP_EACH (const lap_thread_definition, thread, segment->threads)
    put_thread(&json, thread->thread, lap_strings_get(names, thread->name));
  lap_json_close_array(&json);
  lap_row_close(&json);
}
