// Where frames begin and end. A frame lasts until the next one starts: at a frame callback, or in
// a program without them at the first submit of a burst.
#include "base/statistics.h"
#include "probe/recorder/state.h"

#define BURST_GAP_NS (5 * LAP_MS_NS)
// A burst that never pauses is cut, so that its times are still delivered.
#define LONGEST_BURST_NS (2 * LAP_SECOND_NS)
// A program that renders on demand does not have long frames; it has pauses between frames.
#define CALLBACK_IDLE_NS (250 * LAP_MS_NS)
#define BURST_IDLE_NS LAP_SECOND_NS

static void note_activity(lap_recorder *recorder) {
  recorder->boundaries.last_activity_ns = recorder->now_ns;
  recorder->boundaries.idle_ns = 0;
}

// Decides, once between two frames, whether the encoders begun from now on are split.
static void plan_next_frame(lap_recorder *recorder) {
  if (recorder->boundaries.next_is_planned) return;
  recorder->boundaries.next_is_planned = true;
  if (recorder->missed_split) {
    recorder->missed_split = false;
    return;
  }
  if (recorder->frames_until_split > 0) {
    recorder->frames_until_split--;
    return;
  }
  // A pass that runs on every second frame could miss every split frame, so the phase shifts.
  recorder->frames_until_split = LAP_SPLIT_INTERVAL_FRAMES - 1 + recorder->missed_shares;
  recorder->missed_shares = false;
}

void lap_boundaries_close(lap_recorder *recorder, int64_t end_ns, bool partial) {
  lap_pending_frame *pending = recorder->open_frame;
  if (!pending) return;
  recorder->open_frame = NULL;
  pending->frame.end_ns = LAP_MAX(end_ns, pending->frame.start_ns);
  pending->frame.partial |= partial;
  pending->closed_ns = recorder->now_ns;
  lap_frames_observe_names(recorder, pending);
  lap_graph_frame_closed(recorder, &pending->frame);
  if (pending->frame.commands.count) plan_next_frame(recorder);
}

void lap_boundaries_open(lap_recorder *recorder, lap_frame_source source, bool partial) {
  const uint32_t pending_count = lap_recorder_pending_frames(recorder);
  recorder->needs_service |= pending_count > LAP_MOST_PENDING_FRAMES / 2;
  // The index is spent only on a frame that exists, as the ring has no holes.
  if (pending_count == LAP_MOST_PENDING_FRAMES) return;
  lap_pending_frame *pending = recorder->spare_frames.count
                                   ? recorder->spare_frames.items[--recorder->spare_frames.count]
                                   : lap_counted(calloc(1, sizeof *pending));
  if (!pending) return;
  *pending = (lap_pending_frame){.frame = pending->frame};
  lap_frame *frame = &pending->frame;
  lap_frame_clear(frame);
  frame->index = recorder->frames_opened++;
  frame->start_ns = recorder->now_ns;
  frame->source = source;
  frame->detail = recorder->detail;
  frame->partial = partial;
  recorder->open_frame = recorder->pending[frame->index % LAP_MOST_PENDING_FRAMES] = pending;
  recorder->boundaries.burst_ended = recorder->boundaries.next_is_planned = false;
}

static bool open_frame_is(const lap_recorder *recorder, lap_frame_source source) {
  return recorder->open_frame && recorder->open_frame->frame.source == source;
}

void lap_callbacks_waiting(lap_recorder *recorder, bool waiting) {
  recorder->boundaries.callbacks_waiting = waiting;
}

void lap_callback_begin(lap_recorder *recorder, int64_t now_ns, double tick, lap_string_id name) {
  lap_boundaries *boundaries = &recorder->boundaries;
  if (boundaries->callback_depth++) return;
  recorder->now_ns = boundaries->callback_began_ns = now_ns;
  boundaries->callback_name = name ? name : LAP_WORD_ANONYMOUS;
  const bool is_new_tick = tick != boundaries->tick;
  if (is_new_tick && boundaries->tick_count++)
    boundaries->tick_steps[boundaries->tick_count % LAP_TICK_STEPS] = tick - boundaries->tick;
  boundaries->tick = tick;
  if (!recorder->is_recording) return;
  const bool follows_callback = open_frame_is(recorder, LAP_FRAME_CALLBACK);
  if (follows_callback && !is_new_tick) return;
  // A burst that ends in a callback was set-up work, not a frame of the loop.
  lap_boundaries_close(recorder, now_ns, !follows_callback);
  lap_boundaries_open(recorder, LAP_FRAME_CALLBACK, !is_new_tick);
}

static void charge_callback(lap_recorder *recorder, int64_t since_ns, int64_t now_ns,
                            uint32_t calls) {
  recorder->now_ns = recorder->boundaries.callback_ended_ns = now_ns;
  note_activity(recorder);
  if (!recorder->open_frame) return;
  lap_frame *frame = &recorder->open_frame->frame;
  const int64_t duration_ns = now_ns - LAP_MAX(since_ns, frame->start_ns);
  lap_parts_add(&frame->cpu_parts,
                (lap_part){recorder->boundaries.callback_name, calls, LAP_MAX(duration_ns, 0)});
}

static bool wants_service(const lap_recorder *recorder) {
  return recorder->open_frame &&
         (recorder->needs_service ||
          recorder->now_ns - recorder->polled_ns > 2 * lap_recorder_poll_interval_ns(recorder));
}

void lap_callback_end(lap_recorder *recorder, int64_t now_ns) {
  lap_boundaries *boundaries = &recorder->boundaries;
  if (boundaries->callback_depth == 0 || --boundaries->callback_depth) return;
  charge_callback(recorder, boundaries->callback_began_ns, now_ns, 1);
}

bool lap_callback_extend(lap_recorder *recorder, int64_t now_ns) {
  if (recorder->boundaries.callback_depth || !recorder->open_frame ||
      !recorder->open_frame->frame.cpu_parts.count)
    return false;
  charge_callback(recorder, recorder->boundaries.callback_ended_ns, now_ns, 0);
  return wants_service(recorder);
}

double lap_recorder_tick_interval(const lap_recorder *recorder) {
  int64_t steps[LAP_TICK_STEPS];
  size_t count = 0;
  for (size_t i = 0; i < LAP_TICK_STEPS; i++)
    if (recorder->boundaries.tick_steps[i] > 0 && recorder->boundaries.tick_steps[i] < 1e9)
      steps[count++] = (int64_t)(recorder->boundaries.tick_steps[i] * 1e6);
  lap_sort_ns(steps, count);
  return count ? (double)lap_percentile_ns(steps, count, 50) / 1e6 : 0;
}

static bool callbacks_are_running(const lap_recorder *recorder) {
  const lap_boundaries *boundaries = &recorder->boundaries;
  return boundaries->callback_depth || boundaries->callbacks_waiting ||
         recorder->now_ns - boundaries->callback_ended_ns < CALLBACK_IDLE_NS;
}

void lap_boundaries_submit(lap_recorder *recorder) {
  lap_boundaries *boundaries = &recorder->boundaries;
  const int64_t now_ns = recorder->now_ns;
  const bool by_callbacks = callbacks_are_running(recorder);
  if (open_frame_is(recorder, LAP_FRAME_BURST)) {
    if (boundaries->burst_ended || now_ns - boundaries->last_submit_ns > BURST_GAP_NS)
      lap_boundaries_close(recorder, now_ns, by_callbacks);
    else if (now_ns - recorder->open_frame->frame.start_ns > LONGEST_BURST_NS) {
      lap_boundaries_close(recorder, now_ns, true);
      lap_boundaries_open(recorder, LAP_FRAME_BURST, true);
    }
  } else if (!by_callbacks) {
    lap_boundaries_close(recorder, now_ns, true);
  }
  if (!recorder->open_frame)
    lap_boundaries_open(recorder, by_callbacks ? LAP_FRAME_CALLBACK : LAP_FRAME_BURST,
                        by_callbacks);
  if (recorder->open_frame) recorder->open_frame->frame.submits++;
  boundaries->last_submit_ns = now_ns;
  note_activity(recorder);
}

bool lap_program_waits(lap_recorder *recorder) {
  if (!open_frame_is(recorder, LAP_FRAME_BURST) || recorder->boundaries.burst_ended) return false;
  recorder->boundaries.burst_ended = true;
  plan_next_frame(recorder);
  // The program may destroy its device as soon as it has its answer.
  recorder->wants_stamps_now = true;
  return true;
}

void lap_frames_interrupted(lap_recorder *recorder, int64_t now_ns) {
  recorder->now_ns = now_ns;
  lap_boundaries_close(recorder, now_ns, true);
}

void lap_boundaries_poll(lap_recorder *recorder, int64_t elapsed_ns) {
  lap_boundaries *boundaries = &recorder->boundaries;
  const lap_pending_frame *pending = recorder->open_frame;
  if (!pending || pending->awaited_stamps || boundaries->callback_depth) return;
  const bool is_burst = pending->frame.source == LAP_FRAME_BURST;
  if (!is_burst && boundaries->callbacks_waiting) return;
  // A poll that comes late was kept waiting by a long task, and that is no idleness.
  boundaries->idle_ns +=
      LAP_MIN(LAP_MIN(elapsed_ns, recorder->now_ns - boundaries->last_activity_ns),
              lap_recorder_poll_interval_ns(recorder));
  if (boundaries->idle_ns >= (is_burst ? BURST_IDLE_NS : CALLBACK_IDLE_NS))
    lap_boundaries_close(recorder, boundaries->last_activity_ns, true);
}
