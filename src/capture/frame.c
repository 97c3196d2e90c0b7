#include "capture/frame.h"

const char *const lap_detail_names[] = {"pass", "group", "dispatch", "draw"};
const char *const lap_command_kind_names[] = {"render", "compute", "copy", "upload"};
const char *const lap_timing_names[] = {"timed",     "no_timer", "no_slot", "own_queries",
                                        "bad_stamp", "lost",     "late",    "disjoint"};
const char *const lap_gpu_status_names[] = {"none", "complete", "dropped", "late", "lost"};
const char *const lap_frame_source_names[] = {"callback", "burst", "present", "mark"};

void lap_frame_clear(lap_frame *frame) {
  *frame = (lap_frame){.commands = frame->commands,
                       .shares = frame->shares,
                       .share_triangles = frame->share_triangles,
                       .draws = frame->draws,
                       .submit_times = frame->submit_times,
                       .renames = frame->renames,
                       .causes = frame->causes,
                       .resources = frame->resources,
                       .cpu_parts = frame->cpu_parts,
                       .measures = frame->measures,
                       .spans = frame->spans,
                       .markers = frame->markers,
                       .counters = frame->counters,
                       .observations = frame->observations};
  frame->commands.count = frame->shares.count = frame->submit_times.count = frame->cpu_parts.count =
      0;
  frame->renames.count = frame->measures.count = frame->causes.count = frame->resources.count = 0;
  frame->share_triangles.count = frame->draws.dearest.count = frame->draws.notes.count = 0;
  frame->spans.count = frame->markers.count = frame->counters.count = frame->observations.count = 0;
}

void lap_frame_free(lap_frame *frame) {
  free(frame->commands.items);
  free(frame->shares.items);
  free(frame->share_triangles.items);
  free(frame->draws.dearest.items);
  free(frame->draws.notes.items);
  free(frame->submit_times.items);
  free(frame->renames.items);
  free(frame->causes.items);
  free(frame->resources.items);
  free(frame->cpu_parts.items);
  free(frame->measures.items);
  free(frame->spans.items);
  free(frame->markers.items);
  free(frame->counters.items);
  free(frame->observations.items);
  *frame = (lap_frame){0};
}

bool lap_share_set_triangles(lap_frame *frame, uint32_t share, double triangles) {
  if (!LAP_RESERVE(frame->share_triangles, share + 1)) return false;
  while (frame->share_triangles.count <= share)
    frame->share_triangles.items[frame->share_triangles.count++] = 0;
  frame->share_triangles.items[share] = triangles;
  return true;
}

int64_t lap_frame_callbacks_ns(const lap_frame *frame) {
  return frame->has_scopes || !frame->cpu_parts.count ? LAP_UNKNOWN_NS
                                                      : lap_parts_total_ns(&frame->cpu_parts);
}

int64_t lap_parts_total_ns(const lap_parts *parts) {
  int64_t total_ns = 0;
  LAP_EACH (const lap_part, part, *parts) total_ns += part->duration_ns;
  return total_ns;
}

bool lap_parts_add(lap_parts *parts, lap_part part) {
  LAP_EACH (lap_part, known, *parts) {
    if (known->name != part.name) continue;
    known->calls += part.calls;
    known->duration_ns += part.duration_ns;
    return true;
  }
  return LAP_APPEND(*parts, part);
}

int64_t lap_frame_busy_ns(const lap_frame *frame) {
  if (frame->gpu_status != LAP_GPU_COMPLETE) return LAP_UNKNOWN_NS;
  int64_t busy_ns = 0;
  LAP_EACH (const lap_command, command, frame->commands) {
    if (command->timing == LAP_TIMED) busy_ns += command->own_ns;
  }
  return busy_ns;
}
