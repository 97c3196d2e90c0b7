#include "capture/frame.h"

const char *const lap_detail_names[] = {"pass", "group", "dispatch"};
const char *const lap_command_kind_names[] = {"render", "compute", "copy", "upload"};
const char *const lap_timing_names[] = {"timed",     "no_timer", "no_slot", "own_queries",
                                        "bad_stamp", "lost",     "late"};
const char *const lap_gpu_status_names[] = {"none", "complete", "dropped", "late", "lost"};
const char *const lap_frame_source_names[] = {"callback", "burst", "present", "mark"};

void lap_frame_clear(lap_frame *frame) {
  *frame = (lap_frame){
      .callbacks = frame->callbacks, .commands = frame->commands, .shares = frame->shares};
  frame->callbacks.count = frame->commands.count = frame->shares.count = 0;
}

void lap_frame_free(lap_frame *frame) {
  LAP_RELEASE(frame->callbacks);
  LAP_RELEASE(frame->commands);
  LAP_RELEASE(frame->shares);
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
