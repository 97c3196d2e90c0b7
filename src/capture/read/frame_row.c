// Decodes a `frame` row. These are nearly all of a file, so each object is walked only once.
#include "capture/read/values.h"

static void decode_share(lap_decoder *decoder, lap_json_value json) {
  enum { NAME, CALLS, OWN, TRIANGLES, KEY_COUNT };
  static const char *const KEYS[KEY_COUNT] = {"name", "calls", "own_ns", "triangles"};
  lap_json_value values[KEY_COUNT];
  lap_json_get_many(json, KEYS, KEY_COUNT, values);
  lap_frame *frame = &decoder->row.frame;
  if (values[TRIANGLES].type)
    decoder->failed |=
        !lap_share_set_triangles(frame, frame->shares.count, lap_decode_amount(values[TRIANGLES]));
  LAP_DECODER_KEEP(decoder, frame->shares,
                   (lap_part){lap_decode_name(decoder, values[NAME]),
                              lap_decode_count(values[CALLS], 1),
                              lap_decode_duration_ns(values[OWN], 0)});
}

static void decode_command(lap_decoder *decoder, lap_json_value json) {
  enum { NAME, PASS, GROUP, KIND, DEVICE, CALLS, BEGIN, END, OWN, UNTIMED, SHARES, KEY_COUNT };
  static const char *const KEYS[KEY_COUNT] = {"name",   "pass",    "group",    "kind",
                                              "device", "calls",   "begin_ns", "end_ns",
                                              "own_ns", "untimed", "shares"};
  lap_json_value values[KEY_COUNT];
  lap_json_get_many(json, KEYS, KEY_COUNT, values);
  lap_frame *frame = &decoder->row.frame;
  lap_command command = {
      .name = lap_decode_name(decoder, values[NAME]),
      .pass = lap_decode_name(decoder, values[PASS]),
      .group = lap_decode_name(decoder, values[GROUP]),
      .calls = lap_decode_count(values[CALLS], 1),
      .first_share = frame->shares.count,
      .device = lap_decode_count(values[DEVICE], 1),
      .kind = lap_decode_choice(values[KIND], lap_command_kind_names, LAP_COMMAND_KIND_COUNT),
      .timing =
          lap_decode_choice(values[UNTIMED], lap_timing_names, LAP_TIMING_COUNT) % LAP_TIMING_COUNT,
      .begin_ns = lap_decode_moment_ns(values[BEGIN], 0),
      .end_ns = lap_decode_moment_ns(values[END], 0),
      .own_ns = lap_decode_duration_ns(values[OWN], 0)};
  if (!values[PASS].type) command.pass = command.name;
  LAP_JSON_EACH_ITEM (share, values[SHARES]) decode_share(decoder, share);
  command.share_count = frame->shares.count - command.first_share;
  LAP_DECODER_KEEP(decoder, frame->commands, command);
  LAP_DECODER_KEEP(decoder, decoder->row.command_sources, json.source);
}

static void decode_gpu(lap_decoder *decoder, lap_json_value gpu) {
  enum { STATUS, BUSY, LATENCY, COMMANDS, SUBMIT_TIMES, SUBMIT_COMMANDS, KEY_COUNT };
  static const char *const KEYS[KEY_COUNT] = {"status",   "busy_ms",   "latency_ms",
                                              "commands", "submit_ns", "submit_commands"};
  lap_json_value values[KEY_COUNT];
  lap_json_get_many(gpu, KEYS, KEY_COUNT, values);
  lap_frame *frame = &decoder->row.frame;
  frame->gpu_names = gpu.type ? decoder->names : NULL;
  frame->gpu_status =
      lap_decode_choice(values[STATUS], lap_gpu_status_names, LAP_GPU_STATUS_COUNT) %
      LAP_GPU_STATUS_COUNT;
  decoder->row.total_ns[LAP_SIDE_GPU] = frame->gpu_status == LAP_GPU_COMPLETE
                                            ? lap_decode_duration_ns(values[BUSY], 6)
                                            : LAP_UNKNOWN_NS;
  frame->latency_ns = LAP_MAX(lap_decode_duration_ns(values[LATENCY], 6), 0);
  LAP_JSON_EACH_ITEM (command, values[COMMANDS]) decode_command(decoder, command);

  // Without the counts, all that is known is that every command follows the first submit.
  lap_json_iterator counts = lap_json_items(values[SUBMIT_COMMANDS]);
  LAP_JSON_EACH_ITEM (time, values[SUBMIT_TIMES]) {
    lap_json_value count = {0};
    lap_json_next_item(&counts, &count);
    LAP_DECODER_KEEP(
        decoder, frame->submit_times,
        (lap_submit_time){lap_decode_moment_ns(time, 0), lap_decode_count(count, INT32_MAX)});
  }
}

static void decode_cpu(lap_decoder *decoder, lap_json_value parts, lap_json_value spans) {
  enum { NAME, THREAD, START, DURATION, KEY_COUNT };
  static const char *const KEYS[KEY_COUNT] = {"name", "thread", "start_ns", "duration_ns"};
  lap_frame *frame = &decoder->row.frame;
  LAP_JSON_EACH_MEMBER (name, part, parts)
    LAP_DECODER_KEEP(decoder, frame->cpu_parts,
                     (lap_part){lap_decode_name(decoder, name),
                                lap_decode_count(lap_json_get(part, "calls"), 1),
                                lap_decode_duration_ns(lap_json_get(part, "ms"), 6)});
  LAP_JSON_EACH_ITEM (span, spans) {
    lap_json_value values[KEY_COUNT];
    lap_json_get_many(span, KEYS, KEY_COUNT, values);
    LAP_DECODER_KEEP(decoder, frame->spans,
                     (lap_cpu_span){lap_decode_name(decoder, values[NAME]),
                                    lap_decode_thread_id(decoder, values[THREAD]),
                                    lap_decode_moment_ns(values[START], 0),
                                    lap_decode_duration_ns(values[DURATION], 0)});
  }
}

static void add_counter(lap_decoder *decoder, lap_str name, double value) {
  if (!__builtin_isnan(value))
    LAP_DECODER_KEEP(decoder, decoder->row.frame.counters,
                     (lap_counter){lap_strings_intern(decoder->names, name), value});
}

static void decode_events(lap_decoder *decoder, lap_json_value markers, lap_json_value counters,
                          double still_count) {
  LAP_JSON_EACH_ITEM (marker, markers) {
    const lap_string_id name = lap_decode_name(decoder, marker);
    if (name) LAP_DECODER_KEEP(decoder, decoder->row.frame.markers, name);
  }
  if (still_count > 0) add_counter(decoder, LAP_STR(LAP_STILL_COUNTER), still_count);
  LAP_JSON_EACH_MEMBER (name, value, counters)
    add_counter(decoder, lap_decode_scalar(decoder, name), lap_json_real(value));
}

// Any two of the start, the end and the length give the third.
static bool settle_times(lap_capture_row *row) {
  lap_frame *frame = &row->frame;
  const bool has_start = frame->start_ns != LAP_UNKNOWN_NS;
  const bool has_end = has_start && frame->end_ns >= frame->start_ns &&
                       frame->end_ns - frame->start_ns <= LAP_LONGEST_DURATION_NS;
  if (has_end && row->frame_ns == LAP_UNKNOWN_NS) row->frame_ns = frame->end_ns - frame->start_ns;
  if (row->frame_ns == LAP_UNKNOWN_NS) return false;
  if (!has_end) frame->end_ns = has_start ? frame->start_ns + row->frame_ns : LAP_UNKNOWN_NS;
  return true;
}

bool lap_decode_frame(lap_decoder *decoder, lap_json_value json) {
  enum {
    SEGMENT,
    NUMBER,
    START,
    END,
    LENGTH,
    PARTIAL,
    SPLIT,
    CUT_OFF,
    IDLE,
    SOURCE,
    BUDGET,
    MARKERS,
    STILLS,
    COUNTERS,
    CPU_TOTAL,
    CPU,
    SPANS,
    READINGS,
    GPU,
    EVIDENCE,
    SEGMENT_ID,
    RUN,
    KEY_COUNT
  };
  static const char *const KEYS[KEY_COUNT] = {
      "segment",    "engine_frame", "start_usec",      "end_usec", "frame_ms",
      "partial",    "split",        "cut_off",         "idle_ms",  "source",
      "budget_ms",  "markers",      LAP_STILL_COUNTER, "counters", "cpu_ms",
      "cpu",        "spans",        "render_passes",   "gpu",      "evidence",
      "segment_id", "run_ms"};
  lap_json_value values[KEY_COUNT];
  lap_json_get_many(json, KEYS, KEY_COUNT, values);
  lap_capture_row *row = &decoder->row;
  lap_frame *frame = &row->frame;
  lap_frame_clear(frame);
  row->command_sources.count = 0;

  frame->start_ns = lap_decode_moment_ns(values[START], 3);
  frame->end_ns = lap_decode_moment_ns(values[END], 3);
  row->frame_ns = lap_decode_duration_ns(values[LENGTH], 6);
  if (!settle_times(row)) {
    lap_warn(decoder->warnings, "frames_without_time", 1,
             "Frame rows with no usable frame_ms were skipped. The first is line %llu.",
             (unsigned long long)decoder->splitter.line_number);
    return false;
  }
  frame->segment = row->segment =
      lap_decode_segment_id(decoder, values[values[SEGMENT].type ? SEGMENT : SEGMENT_ID]);
  frame->engine_frame = lap_json_scaled(values[NUMBER], 0, LAP_UNKNOWN_NS);
  frame->partial = lap_json_is_true(values[PARTIAL]);
  frame->split = lap_json_is_true(values[SPLIT]);
  frame->cut_off = lap_json_is_true(values[CUT_OFF]);
  frame->idle_ns = LAP_MAX(lap_decode_duration_ns(values[IDLE], 6), 0);
  frame->run_ns = LAP_MAX(lap_decode_duration_ns(values[RUN], 6), 0);
  frame->source =
      lap_decode_choice(values[SOURCE], lap_frame_source_names, LAP_FRAME_SOURCE_COUNT) %
      LAP_FRAME_SOURCE_COUNT;
  frame->budget_ns = lap_decode_budget_ns(decoder, values[BUDGET]);
  frame->cpu_names = decoder->names;
  row->total_ns[LAP_SIDE_CPU] = lap_decode_duration_ns(values[CPU_TOTAL], 6);
  frame->has_scopes = row->total_ns[LAP_SIDE_CPU] == LAP_UNKNOWN_NS;

  decode_events(decoder, values[MARKERS], values[COUNTERS], lap_json_real(values[STILLS]));
  decode_cpu(decoder, values[CPU], values[SPANS]);
  lap_decode_readings(decoder, values[READINGS]);
  decode_gpu(decoder, values[GPU]);
  lap_decode_causes(decoder, values[EVIDENCE]);
  return true;
}
