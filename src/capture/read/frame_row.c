// Decodes a `frame` row. These are nearly all of a file, so they are read through their shapes.
#include "capture/read/values.h"

// These are the readers of values.h, for a node. A string is the same in every row of a shape, so
// its node remembers the answer, plus 1.

static inline int64_t duration_ns(const lap_shape *shape, lap_node_id number, int scale) {
  return lap_checked_duration_ns(lap_shape_scaled(shape, number, scale, LAP_UNKNOWN_NS));
}

// 0 if it is unknown.
static inline int64_t optional_ms_as_ns(const lap_shape *shape, lap_node_id number) {
  const int64_t ns = duration_ns(shape, number, 6);
  return LAP_MAX(ns, 0);
}

static inline int64_t moment_ns(const lap_shape *shape, lap_node_id number, int scale) {
  return lap_checked_moment_ns(lap_shape_scaled(shape, number, scale, LAP_UNKNOWN_NS));
}

static inline uint32_t count_of(const lap_shape *shape, lap_node_id number, uint32_t fallback) {
  return lap_checked_count(lap_shape_scaled(shape, number, 0, LAP_UNKNOWN_NS), fallback);
}

static inline lap_string_id name_of(lap_decoder *decoder, lap_shape *shape, lap_node_id id) {
  lap_shape_node *node = &shape->nodes.items[id];
  if (node->type != LAP_JSON_STRING)
    return id ? lap_decode_name(decoder, lap_shape_value(shape, id)) : 0;
  if (!node->memo) node->memo = 1 + lap_decode_name(decoder, lap_shape_value(shape, id));
  return node->memo - 1;
}

static inline unsigned choice_of(lap_shape *shape, lap_node_id id, const char *const *names,
                                 unsigned count) {
  lap_shape_node *node = &shape->nodes.items[id];
  if (node->type != LAP_JSON_STRING) return count;
  if (!node->memo) node->memo = 1 + lap_decode_choice(lap_shape_value(shape, id), names, count);
  return node->memo - 1;
}

static inline bool is_true(const lap_shape *shape, lap_node_id id) {
  return id && lap_json_is_true(lap_shape_value(shape, id));
}

static void decode_share(lap_decoder *decoder, lap_shape *shape, lap_node_id json) {
  enum { NAME, CALLS, OWN, TRIANGLES, KEY_COUNT };
  static const char *const KEYS[KEY_COUNT] = {"name", "calls", "own_ns", "triangles"};
  lap_node_id values[KEY_COUNT];
  lap_shape_members(shape, json, KEYS, KEY_COUNT, values);
  lap_frame *frame = &decoder->row.frame;
  if (values[TRIANGLES])
    decoder->failed |= !lap_share_set_triangles(
        frame, frame->shares.count, lap_decode_amount(lap_shape_value(shape, values[TRIANGLES])));
  LAP_DECODER_KEEP(decoder, frame->shares,
                   (lap_part){name_of(decoder, shape, values[NAME]),
                              count_of(shape, values[CALLS], 1),
                              duration_ns(shape, values[OWN], 0)});
}

static void decode_command(lap_decoder *decoder, lap_shape *shape, lap_node_id json) {
  enum { NAME, PASS, GROUP, KIND, DEVICE, CALLS, BEGIN, END, OWN, UNTIMED, SHARES, KEY_COUNT };
  static const char *const KEYS[KEY_COUNT] = {"name",   "pass",    "group",    "kind",
                                              "device", "calls",   "begin_ns", "end_ns",
                                              "own_ns", "untimed", "shares"};
  lap_node_id values[KEY_COUNT];
  lap_shape_members(shape, json, KEYS, KEY_COUNT, values);
  lap_frame *frame = &decoder->row.frame;
  lap_command command = {
      .name = name_of(decoder, shape, values[NAME]),
      .pass = name_of(decoder, shape, values[PASS]),
      .group = name_of(decoder, shape, values[GROUP]),
      .calls = count_of(shape, values[CALLS], 1),
      .first_share = frame->shares.count,
      .device = count_of(shape, values[DEVICE], 1),
      .kind = choice_of(shape, values[KIND], lap_command_kind_names, LAP_COMMAND_KIND_COUNT),
      .timing =
          choice_of(shape, values[UNTIMED], lap_timing_names, LAP_TIMING_COUNT) % LAP_TIMING_COUNT,
      .begin_ns = moment_ns(shape, values[BEGIN], 0),
      .end_ns = moment_ns(shape, values[END], 0),
      .own_ns = duration_ns(shape, values[OWN], 0)};
  if (!values[PASS]) command.pass = command.name;
  LAP_SHAPE_EACH_ITEM (share, shape, values[SHARES]) decode_share(decoder, shape, share);
  command.share_count = frame->shares.count - command.first_share;
  LAP_DECODER_KEEP(decoder, frame->commands, command);
  LAP_DECODER_KEEP(decoder, decoder->row.command_sources, lap_shape_value(shape, json).source);
}

static void decode_gpu(lap_decoder *decoder, lap_shape *shape, lap_node_id gpu) {
  enum { STATUS, BUSY, LATENCY, COMMANDS, SUBMIT_TIMES, SUBMIT_COMMANDS, KEY_COUNT };
  static const char *const KEYS[KEY_COUNT] = {"status",   "busy_ms",   "latency_ms",
                                              "commands", "submit_ns", "submit_commands"};
  lap_node_id values[KEY_COUNT];
  lap_shape_members(shape, gpu, KEYS, KEY_COUNT, values);
  lap_frame *frame = &decoder->row.frame;
  frame->gpu_names = gpu ? decoder->names : NULL;
  frame->gpu_status = choice_of(shape, values[STATUS], lap_gpu_status_names, LAP_GPU_STATUS_COUNT) %
                      LAP_GPU_STATUS_COUNT;
  decoder->row.total_ns[LAP_SIDE_GPU] =
      frame->gpu_status == LAP_GPU_COMPLETE ? duration_ns(shape, values[BUSY], 6) : LAP_UNKNOWN_NS;
  frame->latency_ns = optional_ms_as_ns(shape, values[LATENCY]);
  LAP_SHAPE_EACH_ITEM (command, shape, values[COMMANDS]) decode_command(decoder, shape, command);

  // Without the counts, all that is known is that every command follows the first submit.
  LAP_SHAPE_EACH_ITEM (time, shape, values[SUBMIT_TIMES])
    LAP_DECODER_KEEP(decoder, frame->submit_times,
                     (lap_submit_time){moment_ns(shape, time, 0), INT32_MAX});
  uint32_t submit = 0;
  LAP_SHAPE_EACH_ITEM (count, shape, values[SUBMIT_COMMANDS])
    if (submit < frame->submit_times.count)
      frame->submit_times.items[submit++].command_count = count_of(shape, count, INT32_MAX);
}

static void decode_cpu_part(lap_decoder *decoder, lap_shape *shape, lap_node_id key) {
  enum { MS, CALLS, KEY_COUNT };
  static const char *const KEYS[KEY_COUNT] = {"ms", "calls"};
  lap_node_id values[KEY_COUNT];
  lap_shape_members(shape, key + 1, KEYS, KEY_COUNT, values);
  LAP_DECODER_KEEP(decoder, decoder->row.frame.cpu_parts,
                   (lap_part){name_of(decoder, shape, key), count_of(shape, values[CALLS], 1),
                              duration_ns(shape, values[MS], 6)});
}

static void decode_span(lap_decoder *decoder, lap_shape *shape, lap_node_id json) {
  enum { NAME, THREAD, START, DURATION, KEY_COUNT };
  static const char *const KEYS[KEY_COUNT] = {"name", "thread", "start_ns", "duration_ns"};
  lap_node_id values[KEY_COUNT];
  lap_shape_members(shape, json, KEYS, KEY_COUNT, values);
  const lap_string_id name = name_of(decoder, shape, values[NAME]);
  const int64_t thread = lap_shape_scaled(shape, values[THREAD], 0, -1);
  LAP_DECODER_KEEP(
      decoder, decoder->row.frame.spans,
      (lap_cpu_span){name,
                     thread >= 0
                         ? thread
                         : lap_decode_thread_id(decoder, lap_shape_value(shape, values[THREAD])),
                     moment_ns(shape, values[START], 0), duration_ns(shape, values[DURATION], 0)});
}

static void decode_events(lap_decoder *decoder, lap_shape *shape, lap_node_id markers,
                          lap_node_id counters, double still_count) {
  lap_frame *frame = &decoder->row.frame;
  LAP_SHAPE_EACH_ITEM (marker, shape, markers) {
    const lap_string_id name = name_of(decoder, shape, marker);
    if (name) LAP_DECODER_KEEP(decoder, frame->markers, name);
  }
  if (still_count > 0)
    LAP_DECODER_KEEP(
        decoder, frame->counters,
        (lap_counter){lap_strings_intern(decoder->names, LAP_STR(LAP_STILL_COUNTER)), still_count});
  LAP_SHAPE_EACH_KEY (key, shape, counters) {
    const double value = lap_shape_real(shape, key + 1);
    if (!__builtin_isnan(value))
      LAP_DECODER_KEEP(decoder, frame->counters,
                       (lap_counter){name_of(decoder, shape, key), value});
  }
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

bool lap_decode_frame(lap_decoder *decoder, lap_shape *shape) {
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
  lap_node_id values[KEY_COUNT];
  lap_shape_members(shape, LAP_SHAPE_ROOT, KEYS, KEY_COUNT, values);
  lap_capture_row *row = &decoder->row;
  lap_frame *frame = &row->frame;
  lap_frame_clear(frame);
  row->command_sources.count = 0;

  frame->start_ns = moment_ns(shape, values[START], 3);
  frame->end_ns = moment_ns(shape, values[END], 3);
  row->frame_ns = duration_ns(shape, values[LENGTH], 6);
  if (!settle_times(row)) return false;
  frame->segment = lap_decode_id(
      decoder, lap_shape_value(shape, values[values[SEGMENT] ? SEGMENT : SEGMENT_ID]));
  frame->engine_frame = lap_shape_scaled(shape, values[NUMBER], 0, LAP_UNKNOWN_NS);
  frame->partial = is_true(shape, values[PARTIAL]);
  frame->split = is_true(shape, values[SPLIT]);
  frame->cut_off = is_true(shape, values[CUT_OFF]);
  frame->idle_ns = optional_ms_as_ns(shape, values[IDLE]);
  frame->run_ns = optional_ms_as_ns(shape, values[RUN]);
  frame->source = choice_of(shape, values[SOURCE], lap_frame_source_names, LAP_FRAME_SOURCE_COUNT) %
                  LAP_FRAME_SOURCE_COUNT;
  frame->budget_ns = duration_ns(shape, values[BUDGET], 6);
  frame->cpu_names = decoder->names;
  row->total_ns[LAP_SIDE_CPU] = duration_ns(shape, values[CPU_TOTAL], 6);
  frame->has_scopes = row->total_ns[LAP_SIDE_CPU] == LAP_UNKNOWN_NS;

  decode_events(decoder, shape, values[MARKERS], values[COUNTERS],
                lap_shape_real(shape, values[STILLS]));
  LAP_SHAPE_EACH_KEY (key, shape, values[CPU]) decode_cpu_part(decoder, shape, key);
  LAP_SHAPE_EACH_ITEM (span, shape, values[SPANS]) decode_span(decoder, shape, span);
  lap_decode_readings(decoder, lap_shape_value(shape, values[READINGS]));
  decode_gpu(decoder, shape, values[GPU]);
  lap_decode_causes(decoder, lap_shape_value(shape, values[EVIDENCE]));
  decoder->failed |= shape->failed;
  return true;
}
