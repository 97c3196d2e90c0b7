// Settles how long a frame took, once its GPU times are known. A frame lasts until the GPU has
// finished it; a pause is no part of it; and a stall counts even in a frame that was split or cut
// short.
#include "probe/recorder/state.h"

// Two clocks drift apart by less than one part in this many.
enum { DRIFT_DIVISOR = 4096 };
// The GPU's times are placed no more exactly than this.
#define PLACEMENT_NS (2 * LAP_MS_NS)
// With nothing to compare it with, a frame of this length has stalled.
#define SURE_STALL_NS (100 * LAP_MS_NS)
// More than any GPU needs to begin one more pass.
#define MOST_PIECE_COST_NS (200 * LAP_US_NS)
#define SILENT_GPU_NS (2 * LAP_SECOND_NS)

// GPU work begins after its submit. The least delay so far is taken for none, which gives the
// offset between the clocks. An old bound is loosened by as much as the clocks can have drifted.
void lap_frame_learn_offset(lap_device *device, const lap_pending_frame *pending,
                            const lap_command *command) {
  const bool is_of_last = command >= pending->frame.commands.items + pending->last_submit_command;
  const int64_t submit_ns = is_of_last ? pending->last_submit_ns : pending->first_submit_ns;
  const int64_t bound_ns = submit_ns - command->begin_ns;
  if (submit_ns > device->offset_at_ns) {
    device->offset_ns -= (submit_ns - device->offset_at_ns) / DRIFT_DIVISOR;
    device->offset_at_ns = submit_ns;
  }
  if (!device->has_offset || bound_ns > device->offset_ns) device->offset_ns = bound_ns;
  device->has_offset = true;
}

static void find_latency(const lap_recorder *recorder, lap_pending_frame *pending) {
  int64_t began_ns = INT64_MAX, done_ns = INT64_MIN;
  LAP_EACH (const lap_command, command, pending->frame.commands) {
    if (command->timing != LAP_TIMED) continue;
    lap_device *device = lap_device_of(recorder, command->device);
    if (device->gives_lengths) {
      began_ns =
          LAP_MIN(began_ns, LAP_MAX(pending->first_submit_ns, recorder->history.delivered_ns));
      done_ns = LAP_MAX(done_ns, device->earliest_done_ns);
      continue;
    }
    if (device->clock.facts.wrong_rate) { // so it cannot tell when the work was done
      pending->done_ns = pending->frame.start_ns;
      return;
    }
    // The work was done before its timestamps were read, even if its clock runs too fast.
    device->offset_ns = LAP_MIN(device->offset_ns, pending->read_back_ns - command->end_ns);
    began_ns = LAP_MIN(began_ns, command->begin_ns + device->offset_ns);
    done_ns = LAP_MAX(done_ns, command->end_ns + device->offset_ns);
  }
  pending->done_ns = done_ns;
  pending->gpu_span_ns = LAP_MAX(done_ns - began_ns, 0);
  pending->frame.latency_ns = LAP_MAX(done_ns - pending->last_submit_ns, 1);
}

// When the GPU had finished the frame, or its start if that is not known.
static int64_t find_done_time(lap_recorder *recorder, lap_pending_frame *pending) {
  lap_frame_history *history = &recorder->history;
  lap_frame *frame = &pending->frame;
  if (frame->gpu_status == LAP_GPU_COMPLETE) {
    history->gpu_span_ns = pending->gpu_span_ns;
    // It would take up the error of the estimates before it.
    frame->partial |= history->is_estimated || history->has_lost_sight;
    history->has_lost_sight = false;
    return LAP_MAX(frame->start_ns, pending->done_ns);
  }
  if (frame->gpu_status == LAP_GPU_NONE) return frame->start_ns;
  const bool is_silent = pending->awaited_stamps && history->unanswered_ns > SILENT_GPU_NS;
  if (!history->has_lost_sight && !history->is_behind) {
    history->has_lost_sight = is_silent;
    if (is_silent) pending->end = LAP_END_INTERRUPTED;
    return frame->start_ns + (is_silent ? history->unanswered_ns : 0);
  }
  const int64_t estimate_ns = frame->start_ns + history->gpu_span_ns;
  if (!history->has_lost_sight && !pending->awaited_stamps && estimate_ns < recorder->now_ns)
    return estimate_ns;
  frame->partial = history->has_lost_sight = true;
  return frame->start_ns;
}

// For a frame whose length is only a lower bound.
static bool is_sure_stall(const lap_frame_history *history, int64_t length_ns) {
  return length_ns >= SURE_STALL_NS + 2 * LAP_MAX(history->whole_ns[0], history->whole_ns[1]);
}

// Moves the frame's end to when the GPU had finished it, if that is later.
static void wait_for_gpu(lap_recorder *recorder, lap_pending_frame *pending) {
  lap_frame_history *history = &recorder->history;
  lap_frame *frame = &pending->frame;
  const int64_t cpu_end_ns = frame->end_ns;
  if (history->is_behind) frame->start_ns = LAP_MAX(frame->start_ns, history->delivered_ns);
  const bool was_partial = frame->partial;
  const int64_t done_ns = find_done_time(recorder, pending);
  // The program stalled, whenever the GPU finished.
  if (is_sure_stall(history, cpu_end_ns - frame->start_ns - frame->idle_ns))
    frame->partial = was_partial;
  history->is_behind = done_ns > cpu_end_ns + (history->is_behind ? 0 : PLACEMENT_NS);
  history->is_estimated = history->is_behind && frame->gpu_status > LAP_GPU_COMPLETE;
  if (history->is_behind) frame->end_ns = done_ns;
  history->delivered_ns = frame->end_ns;
  // The program had nothing to gain from drawing while the GPU was still at work.
  frame->idle_ns = LAP_MAX(LAP_MIN(frame->idle_ns, frame->end_ns - done_ns), 0);
}

static void remember(int64_t last_ns[2], int64_t length_ns) {
  last_ns[1] = last_ns[0] ? last_ns[0] : length_ns;
  last_ns[0] = length_ns;
}

// Of two frames, so that one stall does not become the norm.
static int64_t usual_of(const int64_t last_ns[2]) {
  return LAP_MIN(last_ns[0], last_ns[1]);
}

// A cap makes every frame wait about equally long, and a pause stands out.
static void take_out_pause(lap_frame_history *history, lap_pending_frame *pending) {
  lap_frame *frame = &pending->frame;
  const int64_t length_ns = frame->end_ns - frame->start_ns;
  const bool is_pause = frame->idle_ns >= LAP_LEAST_PAUSE_NS &&
                        length_ns > 2 * LAP_MAX(history->intervals_ns[0], history->intervals_ns[1]);
  remember(history->intervals_ns, length_ns);
  if (is_pause && pending->end == LAP_END_NEXT_FRAME) pending->end = LAP_END_IDLE;
  if (pending->end == LAP_END_NEXT_FRAME) return;
  frame->end_ns -= LAP_MIN(frame->idle_ns, length_ns);
  frame->idle_ns = 0;
}

static bool is_stall(int64_t length_ns, int64_t usual_ns) {
  return length_ns > LAP_DEFAULT_BUDGET_NS && length_ns > usual_ns + usual_ns / 2;
}

// Splitting slows a frame, so a split frame is held against the split frames before it.
static void judge_split_frame(lap_recorder *recorder, lap_frame *frame) {
  lap_frame_history *history = &recorder->history;
  const int64_t length_ns = frame->end_ns - frame->start_ns;
  const int64_t most_cost_ns = frame->commands.count * MOST_PIECE_COST_NS;
  const int64_t whole_ns = usual_of(history->whole_ns), split_ns = usual_of(history->split_ns);
  const int64_t cost_ns =
      split_ns && whole_ns ? LAP_MIN(LAP_MAX(split_ns - whole_ns, 0), most_cost_ns) : 0;
  remember(history->split_ns, length_ns);
  if (whole_ns ? !is_stall(length_ns - (split_ns ? cost_ns : most_cost_ns), whole_ns)
               : length_ns - most_cost_ns < SURE_STALL_NS)
    return;
  frame->split = false;
  frame->end_ns -= cost_ns;
  if (whole_ns) lap_split_rarely(recorder);
}

// A run lasts until the program has its result, or else until the GPU has finished.
static void settle_run(lap_pending_frame *pending) {
  lap_frame *frame = &pending->frame;
  const bool is_cut = pending->end == LAP_END_NO_FRAME ||
                      (pending->end == LAP_END_INTERRUPTED && !pending->answered_ns);
  const int64_t end_ns = pending->answered_ns ? pending->answered_ns
                         : frame->latency_ns  ? pending->done_ns
                                              : pending->run_began_ns;
  if (frame->source != LAP_FRAME_BURST || is_cut) return;
  frame->run_ns = LAP_MAX(end_ns - pending->run_began_ns, 0);
  // With its result in hand it is whole, even if no other run follows.
  if (pending->answered_ns && pending->end == LAP_END_IDLE) pending->end = LAP_END_NEXT_FRAME;
}

void lap_frame_settle_length(lap_recorder *recorder, lap_pending_frame *pending) {
  lap_frame_history *history = &recorder->history;
  lap_frame *frame = &pending->frame;
  if (frame->gpu_status == LAP_GPU_COMPLETE) find_latency(recorder, pending);
  settle_run(pending);
  // The SDK's frames are the program's own, and the GPU's work is joined to them.
  if (frame->source != LAP_FRAME_MARK) wait_for_gpu(recorder, pending);
  take_out_pause(history, pending);

  const int64_t length_ns = frame->end_ns - frame->start_ns;
  if (pending->end != LAP_END_NEXT_FRAME) {
    // A native program's last frame lasts while the program shuts down.
    const bool may_stall = pending->end != LAP_END_NO_FRAME && frame->source <= LAP_FRAME_BURST;
    frame->partial |= !may_stall || !is_sure_stall(history, length_ns);
    frame->cut_off = !frame->partial && pending->end == LAP_END_INTERRUPTED;
  }
  if (frame->partial) return;
  if (frame->split) {
    judge_split_frame(recorder, frame);
    return;
  }
  // A heavy pass that runs only now and then is going to fall on a split frame too.
  if (history->whole_commands && frame->commands.count > history->whole_commands &&
      is_stall(length_ns, usual_of(history->whole_ns)))
    lap_split_rarely(recorder);
  history->whole_commands = frame->commands.count;
  remember(history->whole_ns, length_ns);
}
