// Where frames begin and end. A frame lasts until the next one starts: at a tick of frame callbacks
// that submits work, or else at the first submit of a burst.
#include "probe/recorder/native_host.h"
#include "probe/recorder/state.h"

// A burst that never pauses is cut, so that its times are still delivered.
#define LONGEST_BURST_NS (2 * LAP_SECOND_NS)
// A program that renders on demand does not have long frames; it has pauses between frames.
#define CALLBACK_IDLE_NS (250 * LAP_MS_NS)
#define BURST_IDLE_NS LAP_SECOND_NS
// A loop that skips ticks for longer than this has paused, and is not merely capped.
#define LONGEST_CAP_NS (1500 * LAP_MS_NS)

void lap_boundaries_note_activity(lap_recorder *recorder) {
  recorder->boundaries.last_activity_ns = recorder->now_ns;
  recorder->boundaries.quiet_ns = 0;
}

void lap_boundaries_close(lap_recorder *recorder, int64_t end_ns, lap_frame_end end) {
  lap_pending_frame *pending = recorder->open_frame;
  if (!pending) return;
  const bool may_be_last = end == LAP_END_IDLE || end == LAP_END_INTERRUPTED;
  if (may_be_last) lap_counts_move(recorder, recorder->loose_counts);
  // An interruption may have found the program stuck in a callback.
  lap_callbacks_end_pause(recorder, end == LAP_END_NEXT_FRAME || end == LAP_END_IDLE);
  recorder->open_frame = NULL;
  pending->frame.end_ns = LAP_MAX(end_ns, pending->frame.start_ns);
  // A program that has a device, and has not used it yet, is loading.
  const bool is_loading = !recorder->boundaries.has_worked && recorder->devices.count;
  const bool is_filler = recorder->boundaries.has_worked && !pending->frame.submits;
  pending->end = pending->frame.source == LAP_FRAME_CALLBACK && (is_loading || is_filler)
                     ? LAP_END_NO_FRAME
                     : end;
  pending->closed_ns = recorder->now_ns;
  lap_counts_close_frame(recorder, &pending->frame);
  lap_memory_list(recorder, &pending->frame, may_be_last);
  lap_frames_observe_names(recorder, pending);
  lap_graph_frame_closed(recorder, &pending->frame);
  if (pending->frame.commands.count) lap_plan_next_frame(recorder);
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
  *pending = (lap_pending_frame){.frame = pending->frame, .drawing = pending->drawing};
  pending->drawing.draws.count = pending->drawing.passes.count = 0;
  lap_frame *frame = &pending->frame;
  lap_frame_clear(frame);
  frame->index = recorder->frames_opened++;
  frame->start_ns = recorder->now_ns;
  frame->source = source;
  frame->detail = recorder->detail;
  frame->partial = partial;
  recorder->open_frame = recorder->pending[frame->index % LAP_MOST_PENDING_FRAMES] = pending;
  recorder->boundaries.burst_ended = recorder->splits.next_is_planned = false;
}

static bool open_frame_is(const lap_recorder *recorder, lap_frame_source source) {
  return recorder->open_frame && recorder->open_frame->frame.source == source;
}

void lap_boundaries_open_at_tick(lap_recorder *recorder) {
  // A burst that ends in a callback was set-up work, not a frame of the loop.
  const lap_frame_end end =
      open_frame_is(recorder, LAP_FRAME_CALLBACK) ? LAP_END_NEXT_FRAME : LAP_END_NO_FRAME;
  const int64_t start_ns =
      LAP_MAX(recorder->callbacks.tick_began_ns,
              recorder->open_frame ? recorder->open_frame->frame.start_ns : INT64_MIN);
  lap_boundaries_close(recorder, start_ns, end);
  lap_boundaries_open(recorder, LAP_FRAME_CALLBACK, false);
  if (recorder->open_frame) recorder->open_frame->frame.start_ns = start_ns;
  lap_callbacks_settle_tick(recorder);
}

static bool is_in_callback(const lap_callbacks *callbacks) {
  return callbacks->is_running && callbacks->runs_in_tick;
}

// A loop that asks for its next callback only after its work may submit long after the callback. A
// callback that has already asked for the next, as a spinner does, has no claim on later submits.
static bool starts_frame_at_tick(const lap_recorder *recorder) {
  const lap_callbacks *callbacks = &recorder->callbacks;
  if (!callbacks->tick_is_undecided) return false;
  return is_in_callback(callbacks) ||
         (!callbacks->are_waiting && recorder->now_ns - callbacks->ended_ns < CALLBACK_IDLE_NS &&
          recorder->boundaries.last_submit_ns < callbacks->tick_began_ns);
}

// Whether a submit is more work for a frame that a tick, a present or a mark started.
static bool joins_open_frame(const lap_recorder *recorder) {
  const lap_callbacks *callbacks = &recorder->callbacks;
  if (!recorder->open_frame || open_frame_is(recorder, LAP_FRAME_BURST)) return false;
  if (!open_frame_is(recorder, LAP_FRAME_CALLBACK) || is_in_callback(callbacks)) return true;
  const lap_frame *frame = &recorder->open_frame->frame;
  if (!frame->submits && callbacks->are_waiting) return false;
  if (callbacks->tick_is_undecided) return recorder->now_ns - frame->start_ns < CALLBACK_IDLE_NS;
  return callbacks->are_waiting || callbacks->is_running ||
         recorder->now_ns - callbacks->ended_ns < CALLBACK_IDLE_NS;
}

void lap_task_begin(lap_recorder *recorder, int64_t now_ns) {
  recorder->boundaries.is_in_task = true;
  recorder->boundaries.preparing_ns = now_ns;
}

void lap_program_prepares(lap_recorder *recorder, int64_t now_ns) {
  lap_boundaries *boundaries = &recorder->boundaries;
  if (boundaries->preparing_ns <= boundaries->last_activity_ns ||
      now_ns - boundaries->prepared_ns > BURST_IDLE_NS)
    boundaries->preparing_ns = now_ns;
  boundaries->prepared_ns = now_ns;
}

void lap_pipeline_ready(lap_recorder *recorder, int64_t requested_ns, int64_t now_ns) {
  lap_boundaries *boundaries = &recorder->boundaries;
  if (!boundaries->compiled_ns || requested_ns - boundaries->compiled_ns > BURST_IDLE_NS)
    boundaries->compiling_ns = requested_ns;
  boundaries->compiled_ns = now_ns;
}

bool lap_boundaries_note_answer(lap_recorder *recorder, int64_t asked_ns, int64_t answered_ns) {
  if (!open_frame_is(recorder, LAP_FRAME_BURST) || asked_ns < recorder->open_frame->last_submit_ns)
    return false;
  recorder->open_frame->answered_ns = answered_ns;
  recorder->boundaries.last_activity_ns =
      LAP_MAX(recorder->boundaries.last_activity_ns, answered_ns);
  return true;
}

static void place_in_burst(lap_recorder *recorder) {
  const lap_boundaries *boundaries = &recorder->boundaries;
  lap_pending_frame *before = recorder->open_frame;
  const int64_t now_ns = recorder->now_ns;
  const bool was_prepared = boundaries->preparing_ns > boundaries->last_submit_ns;
  int64_t run_began_ns = was_prepared ? LAP_MIN(boundaries->preparing_ns, now_ns) : now_ns;
  const int64_t start_ns = LAP_MAX(boundaries->is_in_task ? run_began_ns : now_ns,
                                   before ? before->frame.start_ns : INT64_MIN);
  if (boundaries->compiled_ns > boundaries->last_activity_ns &&
      run_began_ns - boundaries->compiled_ns < BURST_IDLE_NS)
    run_began_ns =
        LAP_MIN(run_began_ns, LAP_MAX(boundaries->compiling_ns, boundaries->last_activity_ns));
  int64_t end_ns = start_ns;
  lap_frame_end end = LAP_END_NO_FRAME;
  bool is_piece = false;
  if (open_frame_is(recorder, LAP_FRAME_BURST)) {
    const bool is_same_task = boundaries->is_in_task && !was_prepared;
    if (boundaries->burst_ended ||
        (!is_same_task && now_ns - boundaries->last_submit_ns > LAP_BURST_GAP_NS)) {
      end = LAP_END_NEXT_FRAME;
      // The program had its result, and took its time to ask for the next.
      if (before->answered_ns && run_began_ns - boundaries->last_activity_ns >= LAP_LEAST_PAUSE_NS)
        end_ns = boundaries->last_activity_ns;
    } else if (now_ns - before->frame.start_ns > LONGEST_BURST_NS) {
      is_piece = true;
      run_began_ns = before->run_began_ns;
    } else {
      return;
    }
  }
  // Code that is running gets its time in the frame that it began in.
  if (start_ns == now_ns) lap_callbacks_charge(recorder);
  lap_callbacks_release_held(recorder);
  lap_boundaries_close(recorder, end_ns, end);
  lap_boundaries_open(recorder, LAP_FRAME_BURST, is_piece);
  if (!recorder->open_frame) return;
  recorder->open_frame->frame.start_ns = start_ns;
  recorder->open_frame->run_began_ns = run_began_ns;
}

void lap_boundaries_submit(lap_recorder *recorder) {
  lap_boundaries *boundaries = &recorder->boundaries;
  const lap_callbacks *callbacks = &recorder->callbacks;
  // The recording began inside a callback, or after a native program's last present.
  const bool missed_start =
      !recorder->open_frame && (is_in_callback(callbacks) || boundaries->is_paced_natively);
  if (starts_frame_at_tick(recorder))
    lap_boundaries_open_at_tick(recorder);
  else if (missed_start)
    lap_boundaries_open(recorder, LAP_FRAME_CALLBACK, true);
  else if (!joins_open_frame(recorder))
    place_in_burst(recorder);
  if (recorder->open_frame) recorder->open_frame->frame.submits++;
  lap_counts_move(recorder, recorder->loose_counts);
  boundaries->has_worked = boundaries->submit_is_placed = true;
  boundaries->last_submit_ns = recorder->now_ns;
  lap_boundaries_note_activity(recorder);
}

bool lap_burst_end(lap_recorder *recorder) {
  if (!recorder->callbacks.tick_is_undecided) lap_counts_move(recorder, recorder->loose_counts);
  if (!open_frame_is(recorder, LAP_FRAME_BURST) || recorder->boundaries.burst_ended) return false;
  recorder->boundaries.burst_ended = true;
  lap_plan_next_frame(recorder);
  return true;
}

bool lap_program_waits(lap_recorder *recorder) {
  if (!lap_burst_end(recorder)) return false;
  // The program may destroy its device as soon as it has its answer.
  recorder->wants_stamps_now = true;
  return true;
}

void lap_program_open_waits(lap_recorder *recorder, uint32_t count) {
  recorder->boundaries.open_waits = count;
}

void lap_frames_interrupted(lap_recorder *recorder, int64_t now_ns) {
  const lap_callbacks *callbacks = &recorder->callbacks;
  recorder->now_ns = now_ns;
  const bool is_under_way =
      callbacks->is_running || callbacks->are_waiting || recorder->boundaries.open_waits;
  lap_callbacks_charge(recorder);
  lap_callbacks_settle_tick(recorder);
  if (is_under_way)
    lap_boundaries_close(recorder, now_ns, LAP_END_INTERRUPTED);
  else
    lap_boundaries_close(recorder, recorder->boundaries.last_activity_ns, LAP_END_IDLE);
}

void lap_boundaries_poll(lap_recorder *recorder, int64_t elapsed_ns) {
  lap_boundaries *boundaries = &recorder->boundaries;
  const lap_callbacks *callbacks = &recorder->callbacks;
  const lap_pending_frame *pending = recorder->open_frame;
  if (!pending || pending->awaited_stamps || callbacks->is_running) return;
  if (pending->frame.idle_ns > LONGEST_CAP_NS) {
    lap_boundaries_close(recorder, recorder->now_ns, LAP_END_IDLE);
    return;
  }
  const bool is_burst = pending->frame.source == LAP_FRAME_BURST;
  if (!is_burst && callbacks->are_waiting) return;
  // A poll that comes late was kept waiting by a long task, and that is no idleness.
  boundaries->quiet_ns +=
      LAP_MIN(LAP_MIN(elapsed_ns, recorder->now_ns - boundaries->last_activity_ns),
              lap_recorder_poll_interval_ns(recorder));
  if (boundaries->quiet_ns < (is_burst ? BURST_IDLE_NS : CALLBACK_IDLE_NS)) return;
  recorder->open_frame->frame.idle_ns = 0; // it came after the last activity
  lap_boundaries_close(recorder, boundaries->last_activity_ns, LAP_END_IDLE);
}
