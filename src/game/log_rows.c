#include "game/log_rows.h"

#include "os/clock.h"
#include "os/machine.h"

#include <stdio.h>
#include <unistd.h>

static const char *const SEMANTICS[][2] = {
    {"frame_ms", "Wall time on a monotonic clock from one frame border to the next, with all work "
                 "and waiting in it. engine_frame numbers the opening border."},
    {"partial", "Opening or closing the segment cut the frame short. Its events count, but leave "
                "it out of FPS, percentiles and overrun rates."},
    {"budget_ms", "A frame that is not partial, and is strictly longer than this, has the marker "
                  "frame_budget_exceeded. The budget does not pace the program."},
    {"cpu",
     "Wall time inside each named scope during this frame, added over calls and threads. A scope "
     "that crosses a border is divided at it, and an absent one did not run. Scopes are inclusive: "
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
    {"recorder_cpu_ms", "Time spent on frame borders, registering viewports and reading their "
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

// Six decimals serve, but for numbers so large that only an exponent can show them.
void lap_row_put_number(lap_json_writer *json, const char *key, double number) {
  char digits[400];
  const double size = number < 0 ? -number : number;
  if (size >= 1e12 && size - size == 0)
    lap_json_put_raw(json, key,
                     (lap_str){digits, (size_t)snprintf(digits, sizeof digits, "%.0f", number)});
  else
    lap_json_put_double(json, key, number, size < 1e-3 ? 15 : size < 1e9 ? 6 : 3);
}

void lap_row_put_unsigned(lap_json_writer *json, const char *key, uint64_t value) {
  char digits[24];
  if (value <= INT64_MAX)
    lap_json_put_int(json, key, (int64_t)value);
  else
    lap_json_put_raw(json, key,
                     (lap_str){digits, (size_t)snprintf(digits, sizeof digits, "%llu",
                                                        (unsigned long long)value)});
}

static void put_facts(lap_json_writer *json, const lap_facts *facts, const lap_strings *strings) {
  LAP_EACH (const lap_fact, fact, *facts) {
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

static void put_described(lap_json_writer *json, const char *key, void (*describe)(lap_text *)) {
  lap_text text = {0};
  describe(&text);
  lap_json_put_string(json, key, text.data);
  lap_text_free(&text);
}

void lap_row_game_run(lap_text *out, const lap_process_facts *process,
                      const lap_game_reader *reader) {
  lap_text started = {0};
  lap_text_put_utc(&started, process->started_wall_ns, "%Y-%m-%dT%H:%M:%SZ");
  lap_json_writer json = lap_row_open_run(out, process->target, started.data, process->budget_ns);
  lap_text_free(&started);
  lap_json_put_double(&json, "budget_fps", 1e9 / (double)process->budget_ns, 3);
  lap_json_put_int(&json, "pid", process->pid);
  put_described(&json, "os", lap_describe_os);
  put_described(&json, "cpu", lap_describe_cpu);
  lap_json_put_int(&json, "cpu_count", sysconf(_SC_NPROCESSORS_ONLN));
  if (process->adapter) {
    lap_json_put_string(&json, "detail", lap_detail_names[process->detail]);
    lap_row_put_adapter(&json, process->adapter);
  }
  put_facts(&json, &reader->run_facts, &reader->strings);
  lap_json_open_object(&json, "semantics");
  for (size_t i = 0; i < LAP_COUNT_OF(SEMANTICS); i++)
    lap_json_put_string(&json, SEMANTICS[i][0], SEMANTICS[i][1]);
  if (process->adapter) lap_row_put_gpu_semantics(&json);
  lap_json_close_object(&json);
  lap_row_close(&json);
}

void lap_row_game_segment(lap_text *out, uint32_t id, const lap_game_reader *reader) {
  const lap_game_segment none = {0};
  const lap_game_segment *segment = id == reader->segment.id ? &reader->segment : &none;
  lap_json_writer json = lap_row_open(out, "segment", id);
  lap_json_put_string(&json, "context", "process");
  put_facts(&json, &segment->facts, &reader->strings);
  lap_json_open_array(&json, "viewports");
  LAP_EACH (const lap_viewport_definition, viewport, segment->viewports) {
    lap_json_open_object(&json, NULL);
    lap_row_put_unsigned(&json, "viewport_id", viewport->id);
    lap_json_put_str(&json, "path", lap_strings_get(&reader->strings, viewport->path));
    lap_json_put_str(&json, "name", lap_strings_get(&reader->strings, viewport->name));
    lap_json_put_int(&json, "engine_frame", viewport->engine_frame);
    lap_json_close_object(&json);
  }
  lap_json_close_array(&json);
  lap_json_open_array(&json, "threads");
  LAP_EACH (const lap_thread_definition, thread, segment->threads) {
    lap_json_open_object(&json, NULL);
    lap_json_put_int(&json, "thread", thread->thread);
    lap_json_put_str(&json, "name", lap_strings_get(&reader->strings, thread->name));
    lap_json_close_object(&json);
  }
  lap_json_close_array(&json);
  lap_row_close(&json);
}

void lap_row_game_losses(lap_text *out, const lap_game_reader *reader) {
  if (!reader->segment.lost_records) return;
  char text[100];
  snprintf(text, sizeof text, "The program ran out of memory, and %llu records are missing.",
           (unsigned long long)reader->segment.lost_records);
  lap_row_notice(out, reader->segment.id, "lost_records", text);
}

// ---- The frame row ----

static bool is_still_counter(const lap_strings *strings, const lap_game_counter *counter) {
  return lap_str_is(lap_strings_get(strings, (lap_string_id)counter->name), LAP_STILL_COUNTER);
}

double lap_interval_still_count(const lap_interval *interval, const lap_strings *strings) {
  double count = 0;
  LAP_EACH (const lap_game_counter, counter, interval->counters)
    if (is_still_counter(strings, counter)) count = counter->value;
  LAP_EACH (const lap_string_id, marker, interval->markers)
    if (lap_str_is(lap_strings_get(strings, *marker), LAP_STILL_MARKER)) count = LAP_MAX(count, 1);
  return count;
}

// Ends the array of markers, which is open.
static void put_events(lap_json_writer *json, const lap_game_row *row) {
  const lap_interval *interval = row->interval;
  const double still_count = lap_interval_still_count(interval, row->interval_strings);
  uint32_t other_count = 0;
  LAP_EACH (const lap_game_counter, counter, interval->counters)
    other_count += !is_still_counter(row->interval_strings, counter);
  LAP_EACH (const lap_string_id, marker, interval->markers) {
    const lap_str name = lap_strings_get(row->interval_strings, *marker);
    if (!lap_is_derived_marker(name)) lap_json_put_str(json, NULL, name);
  }
  if (still_count > 0) lap_json_put_string(json, NULL, LAP_STILL_MARKER);
  lap_json_close_array(json);
  lap_row_put_number(json, LAP_STILL_COUNTER, still_count);
  if (other_count == 0) return;
  lap_json_open_object(json, "counters");
  LAP_EACH (const lap_game_counter, counter, interval->counters) {
    if (is_still_counter(row->interval_strings, counter)) continue;
    lap_json_put_key(json, lap_strings_get(row->interval_strings, (lap_string_id)counter->name));
    lap_row_put_number(json, NULL, counter->value);
  }
  lap_json_close_object(json);
}

static void put_reading(lap_json_writer *json, const char *key, int64_t reading_ns,
                        int64_t frame_ns) {
  lap_json_open_object(json, key);
  lap_json_put_ms(json, "ms", reading_ns);
  lap_row_put_percent(json, "percent_observed_frame", reading_ns, frame_ns);
  lap_json_close_object(json);
}

static void put_observations(lap_json_writer *json, const lap_game_row *row, int64_t frame_ns) {
  lap_json_open_array(json, "render_passes");
  LAP_EACH (const lap_game_observation, seen, row->interval->observations) {
    lap_json_open_object(json, NULL);
    lap_row_put_unsigned(json, "viewport_id", seen->viewport_id);
    lap_json_put_int(json, "width", seen->width);
    lap_json_put_int(json, "height", seen->height);
    lap_json_put_int(json, "observed_usec", (seen->observed_ns + row->clock_offset_ns) / LAP_US_NS);
    lap_json_put_bool(json, "draw_requested", seen->draw_requested);
    put_reading(json, "cpu", seen->cpu_ns, frame_ns);
    put_reading(json, "gpu", seen->gpu_ns, frame_ns);
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
}

static void put_spans(lap_json_writer *json, const lap_game_row *row) {
  if (row->interval->spans.count == 0) return;
  lap_json_open_array(json, "spans");
  LAP_EACH (const lap_scope_span, span, row->interval->spans)
    lap_row_put_span(json, lap_strings_get(row->interval_strings, span->name), span->thread,
                     span->start_ns + row->clock_offset_ns, span->duration_ns);
  lap_json_close_array(json);
}

static void put_gpu(lap_json_writer *json, const lap_game_row *row) {
  lap_row_open_gpu(json, row->gpu_frame, row->gpu_strings);
  lap_row_put_submits(json, row->times, row->clock_offset_ns);
  lap_json_close_object(json);
}

lap_frame_head lap_head_of_game_row(const lap_game_row *row) {
  const lap_game_frame *frame = &row->interval->frame;
  const lap_frame *gpu_frame = row->gpu_frame;
  return (lap_frame_head){
      .segment = row->segment,
      .engine_frame = frame->engine_frame,
      .start_ns = frame->start_ns + row->clock_offset_ns,
      .end_ns = frame->end_ns + row->clock_offset_ns,
      .budget_ns = frame->budget_ns,
      .partial = frame->partial,
      .split = gpu_frame && gpu_frame->split,
      .source = lap_frame_source_names[gpu_frame ? gpu_frame->source : LAP_FRAME_MARK]};
}

void lap_row_game_frame(lap_text *out, const lap_game_row *row) {
  const lap_game_frame *frame = &row->interval->frame;
  const int64_t frame_ns = frame->end_ns - frame->start_ns;
  const lap_frame_head head = lap_head_of_game_row(row);
  lap_json_writer json = lap_row_open_frame(out, &head);
  put_events(&json, row);
  lap_json_put_null(&json, "cpu_ms");
  lap_row_put_cpu(&json, &row->interval->scopes, row->interval_strings, frame_ns, frame->budget_ns);
  put_spans(&json, row);
  put_observations(&json, row, frame_ns);
  lap_json_put_ms(&json, "recorder_cpu_ms", frame->recorder_ns);
  if (row->gpu_frame) put_gpu(&json, row);
  lap_row_close(&json);
}
