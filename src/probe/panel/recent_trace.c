// The spans of the latest frames, and their Chrome trace.
#include "probe/panel/panel_data.h"

#define TRACE_NS 2e9
enum { CPU_PROCESS = 1, GPU_PROCESS, LANES_PER_DEVICE = 16, MOST_DEVICES = 8 };

static void add_span(lap_live *live, lap_live_span span, double begin_ns, double duration_ns) {
  span.begin_ns = begin_ns;
  span.duration_ns = duration_ns;
  (void)LAP_APPEND(live->spans, span);
}

static bool is_recent(const lap_live *live, const lap_live_span *span) {
  return span->frame_ns > live->latest_ns - TRACE_NS;
}

static void drop_old_spans(lap_live *live) {
  if (!live->spans.count || is_recent(live, &live->spans.items[live->spans.count / 2])) return;
  const uint32_t dropped = live->spans.count / 2;
  live->spans.count -= dropped;
  memmove(live->spans.items, live->spans.items + dropped,
          live->spans.count * sizeof *live->spans.items);
}

void lap_live_add_spans(lap_live *live, const lap_frame *frame, const lap_strings *strings,
                        double start_ns) {
  lap_live_span span = {.frame = frame->index, .frame_ns = start_ns};
  drop_old_spans(live);
  add_span(live, span, start_ns, (double)(frame->end_ns - frame->start_ns));
  // Callbacks of one timestamp run one after the other, from the frame's start.
  LAP_EACH (const lap_part, part, frame->cpu_parts) {
    span.name = lap_keep_name(&live->names, strings, part->name);
    add_span(live, span, start_ns, (double)part->duration_ns);
    start_ns += (double)part->duration_ns;
  }
  LAP_EACH (const lap_command, command, frame->commands) {
    if (!lap_command_has_start(command)) continue;
    if (!live->has_gpu_origin) live->gpu_origin_ns = (double)command->begin_ns;
    live->has_gpu_origin = true;
    span.device = command->device;
    // Earlier commands cover the start of its span. Its shares have no times of their own, and are
    // laid end to end.
    double begin_ns = (double)(command->end_ns - command->own_ns) - live->gpu_origin_ns;
    const lap_part whole = {.name = command->name, .duration_ns = command->own_ns};
    for (uint32_t i = 0; i < LAP_MAX(command->share_count, 1); i++) {
      const lap_part *part =
          command->share_count ? &frame->shares.items[command->first_share + i] : &whole;
      span.name = lap_keep_name(&live->names, strings, part->name);
      add_span(live, span, begin_ns, (double)part->duration_ns);
      begin_ns += (double)part->duration_ns;
    }
  }
}

// Viewers lose spans that overlap in part on one track, so each takes the first lane that is free.
static uint32_t lane_of(const lap_live_span *span, double *lane_ends_ns) {
  uint32_t lane = (span->device - 1) % MOST_DEVICES * LANES_PER_DEVICE;
  while (lane_ends_ns[lane] > span->begin_ns && (lane + 1) % LANES_PER_DEVICE) lane++;
  lane_ends_ns[lane] = span->begin_ns + span->duration_ns;
  return lane;
}

void lap_live_trace(const lap_live *live, lap_text *out) {
  double lane_ends_ns[MOST_DEVICES * LANES_PER_DEVICE] = {0};
  lap_json_writer json = {.out = out, .needs_comma = true};
  lap_text_put(
      out,
      "{\"displayTimeUnit\":\"ms\",\"traceEvents\":["
      "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"tid\":1,\"args\":{\"name\":\"CPU\"}},"
      "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":2,\"tid\":1,\"args\":{\"name\":\"GPU, on "
      "its own clock\"}}");
  LAP_EACH (const lap_live_span, span, live->spans) {
    if (!is_recent(live, span)) continue;
    lap_json_open_object(&json, NULL);
    lap_json_put_string(&json, "ph", "X");
    lap_json_put_str(&json, "name",
                     span->name ? lap_strings_get(&live->names.strings, span->name)
                                : LAP_STR("frame"));
    lap_json_put_string(&json, "cat", span->device ? "gpu" : span->name ? "cpu" : "frame");
    lap_json_put_int(&json, "pid", span->device ? GPU_PROCESS : CPU_PROCESS);
    lap_json_put_int(&json, "tid",
                     1 + (span->device ? lane_of(span, lane_ends_ns) : span->name != 0));
    lap_json_put_double(&json, "ts", span->begin_ns / 1e3, 3);
    lap_json_put_double(&json, "dur", span->duration_ns / 1e3, 3);
    lap_text_printf(out, ",\"args\":{\"frame\":%u}", span->frame);
    lap_json_close_object(&json);
  }
  lap_text_put(out, "]}");
}
