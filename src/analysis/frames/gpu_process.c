// Looks in a Chrome trace for what the browser's GPU process did in a frame's unexplained time.
#include "analysis/frames/explain.h"
#include "engine/store/walk.h"

static bool is_compile(lap_str name) {
  return lap_str_contains(name, "CreateRenderPipeline") ||
         lap_str_contains(name, "CreateShaderModule") ||
         lap_str_contains(name, "CreateComputePipeline") ||
         lap_str_contains(name, "shader_compile");
}

static bool is_gpu_main_thread(const lap_trace *trace, const lap_walk *span) {
  return lap_str_is(lap_texts_get(&trace->strings, trace->threads.items[span->lane->thread].name),
                    "CrGpuMain");
}

void lap_explain_by_gpu_process(const lap_explaining *work, lap_worst_frame *worst) {
  const lap_table_frame *frame = lap_summary_frame(work->summary, worst->frame);
  lap_cause *rest = NULL;
  int64_t known_ns = 0; // that the causes so far may have in that process
  bool has_compile = false;
  for (lap_cause *cause = worst->causes; cause < worst->causes + worst->cause_count; cause++) {
    if (cause->kind == LAP_CAUSE_UNEXPLAINED)
      rest = cause;
    else if (cause->kind < LAP_CAUSE_SCRIPT || cause->kind == LAP_CAUSE_GPU)
      known_ns += cause->duration_ns;
    has_compile |= cause->kind == LAP_CAUSE_COMPILE;
  }
  if (!rest || frame->start_ns == LAP_UNKNOWN_NS) return;
  const int64_t from_ns = frame->start_ns, to_ns = from_ns + frame->frame_ns;
  int64_t busy_ns = 0, compile_ns = 0;
  for (lap_walk span = lap_walk_between(work->trace, LAP_KIND_SYNC, from_ns, to_ns);
       lap_walk_next(&span);) {
    if (!is_gpu_main_thread(work->trace, &span)) continue;
    const int64_t inside_ns = LAP_MIN(span.end_ns, to_ns) - LAP_MAX(span.start_ns, from_ns);
    if (!span.lane->depth) busy_ns = LAP_MIN(busy_ns + inside_ns, frame->frame_ns);
    if (is_compile(lap_site_text(work->trace, span.site, LAP_BY_NAME)))
      compile_ns = LAP_MAX(compile_ns, inside_ns);
  }
  // It may be busy for as long as a usual frame lasts.
  busy_ns -= known_ns + LAP_MAX(work->summary->frames.p50_ns, 0);
  const lap_cause found = {!has_compile && compile_ns > busy_ns / 2 ? LAP_CAUSE_COMPILE
                                                                    : LAP_CAUSE_GPU,
                           LAP_IN_QUEUE, .duration_ns = LAP_MIN(busy_ns, rest->duration_ns)};
  if (found.duration_ns < LAP_MAX(rest->duration_ns / 2, 1)) return;
  lap_cause left = *rest;
  left.duration_ns -= found.duration_ns;
  worst->cause_count--;
  memmove(rest, rest + 1, (size_t)(worst->causes + worst->cause_count - rest) * sizeof *rest);
  lap_worst_frame_add_cause(worst, found);
  if (left.duration_ns > frame->frame_ns / 10) lap_worst_frame_add_cause(worst, left);
}
