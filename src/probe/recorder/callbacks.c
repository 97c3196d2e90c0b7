// Frame callbacks, and the CPU time of the program's code. Until a tick submits work, it is not
// known whether it starts a frame or belongs to the open one, so its time is held apart.
#include "base/statistics.h"
#include "probe/recorder/state.h"

// Callbacks of one tick follow each other more closely than this.
#define TICK_GAP_NS (4 * LAP_MS_NS)
// The refresh of a display at 30 Hz, with some jitter.
#define LONGEST_REFRESH_NS (40 * LAP_MS_NS)
enum { MOST_FRAME_NOTES = 256, MOST_FRAME_SPANS = 4096 };

void lap_callbacks_waiting(lap_recorder *recorder, bool waiting) {
  recorder->callbacks.are_waiting = waiting;
}

double lap_recorder_tick_interval(const lap_recorder *recorder) {
  int64_t steps[LAP_TICK_STEPS];
  size_t count = 0;
  for (size_t i = 0; i < LAP_TICK_STEPS; i++)
    if (recorder->callbacks.tick_steps[i] > 0 && recorder->callbacks.tick_steps[i] < 1e9)
      steps[count++] = (int64_t)(recorder->callbacks.tick_steps[i] * 1e6);
  lap_sort_ns(steps, count);
  return count ? (double)lap_percentile_ns(steps, count, 50) / 1e6 : 0;
}

// Where CPU time goes now; NULL between frames.
static lap_frame *charged_frame(lap_recorder *recorder) {
  lap_callbacks *callbacks = &recorder->callbacks;
  if (callbacks->tick_is_undecided && callbacks->is_running && callbacks->runs_in_tick)
    return &callbacks->held;
  return recorder->open_frame ? &recorder->open_frame->frame : NULL;
}

static void add_span(lap_frame *frame, lap_cpu_span span) {
  if (frame->spans.count < MOST_FRAME_SPANS) (void)LAP_APPEND(frame->spans, span);
}

static void add_marker(lap_frame *frame, lap_string_id name) {
  LAP_EACH (const lap_string_id, known, frame->markers)
    if (*known == name) return;
  if (frame->markers.count < MOST_FRAME_NOTES) (void)LAP_APPEND(frame->markers, name);
}

void lap_callbacks_charge(lap_recorder *recorder) {
  lap_callbacks *callbacks = &recorder->callbacks;
  if (!callbacks->is_running) return;
  lap_frame *frame = charged_frame(recorder);
  const int64_t duration_ns = LAP_MAX(recorder->now_ns - callbacks->uncharged_ns, 0);
  if (frame && lap_parts_add(&frame->cpu_parts,
                             (lap_part){callbacks->name, !callbacks->is_counted, duration_ns}))
    add_span(frame, (lap_cpu_span){callbacks->name, LAP_SCRIPT_THREAD, callbacks->uncharged_ns,
                                   duration_ns});
  callbacks->is_counted = true;
  callbacks->uncharged_ns = recorder->now_ns;
}

static void add_cpu_time(lap_frame *frame, const lap_frame *more) {
  LAP_EACH (const lap_part, part, more->cpu_parts) lap_parts_add(&frame->cpu_parts, *part);
  LAP_EACH (const lap_part, part, more->measures)
    if (frame->measures.count < MOST_FRAME_NOTES) lap_parts_add(&frame->measures, *part);
  LAP_EACH (const lap_cpu_span, span, more->spans) add_span(frame, *span);
}

void lap_callbacks_release_held(lap_recorder *recorder) {
  lap_callbacks *callbacks = &recorder->callbacks;
  lap_pending_frame *open = recorder->open_frame;
  if (open) {
    const bool is_in_pause = open->answered_ns && callbacks->tick_began_ns >= open->answered_ns;
    add_cpu_time(is_in_pause ? &callbacks->paused : &open->frame, &callbacks->held);
    LAP_EACH (const lap_string_id, marker, callbacks->held.markers)
      add_marker(&open->frame, *marker);
  }
  lap_frame_clear(&callbacks->held);
}

void lap_callbacks_settle_tick(lap_recorder *recorder) {
  recorder->callbacks.tick_is_undecided = false;
  lap_callbacks_release_held(recorder);
}

void lap_callbacks_end_pause(lap_recorder *recorder, bool ends_run) {
  if (!ends_run) add_cpu_time(&recorder->open_frame->frame, &recorder->callbacks.paused);
  lap_frame_clear(&recorder->callbacks.paused);
}

// The time since a tick that drew nothing is the program's own choice, if this tick is on time and
// the program was not waiting for the GPU.
static void note_idle_time(lap_recorder *recorder) {
  const lap_callbacks *callbacks = &recorder->callbacks;
  if (!recorder->open_frame || callbacks->tick_saw_wait || recorder->boundaries.open_waits) return;
  const int64_t step_ns = recorder->now_ns - callbacks->tick_began_ns;
  if (step_ns > LONGEST_REFRESH_NS ||
      (step_ns > LAP_DEFAULT_BUDGET_NS &&
       (double)step_ns > 1.25e6 * lap_recorder_tick_interval(recorder)))
    return;
  const int64_t since_ns = LAP_MAX(callbacks->ended_ns, recorder->boundaries.last_activity_ns);
  recorder->open_frame->frame.idle_ns += LAP_MAX(recorder->now_ns - since_ns, 0);
}

static void begin_tick(lap_recorder *recorder, double tick) {
  lap_callbacks *callbacks = &recorder->callbacks;
  if (callbacks->tick_is_undecided) {
    note_idle_time(recorder);
    lap_callbacks_settle_tick(recorder);
  } else if (recorder->open_frame) {
    lap_graph_tick_ended(recorder);
    if (recorder->open_frame->frame.commands.count) lap_plan_next_frame(recorder);
  }
  if (callbacks->tick_count++)
    callbacks->tick_steps[callbacks->tick_count % LAP_TICK_STEPS] = tick - callbacks->tick;
  callbacks->tick = tick;
  callbacks->tick_began_ns = recorder->now_ns;
  callbacks->tick_is_undecided = recorder->is_recording;
  callbacks->tick_saw_wait = recorder->boundaries.open_waits > 0;
  // Without GPU work there is nothing else to go by.
  const bool has_no_work = !recorder->boundaries.has_worked ||
                           (lap_graph_takes_empty_frame(recorder) &&
                            (!recorder->open_frame || !recorder->open_frame->frame.submits));
  if (recorder->is_recording && has_no_work) lap_boundaries_open_at_tick(recorder);
}

static void begin_running(lap_recorder *recorder, lap_string_id name, bool is_in_tick) {
  lap_callbacks *callbacks = &recorder->callbacks;
  callbacks->is_running = true;
  callbacks->runs_in_tick = is_in_tick;
  callbacks->is_counted = false;
  callbacks->name = name;
  callbacks->uncharged_ns = recorder->now_ns;
}

void lap_callback_begin(lap_recorder *recorder, int64_t now_ns, int64_t requested_ns, double tick,
                        lap_string_id name) {
  lap_callbacks *callbacks = &recorder->callbacks;
  lap_callback_end(recorder, now_ns);
  // React Native gives each callback a timestamp of its own, and so does each window of a page.
  const bool is_same_tick =
      callbacks->tick_count &&
      (tick == callbacks->tick || tick == callbacks->last_timestamp ||
       (requested_ns < callbacks->tick_began_ns && now_ns - callbacks->ended_ns < TICK_GAP_NS));
  callbacks->last_timestamp = tick;
  if (!is_same_tick) begin_tick(recorder, tick);
  begin_running(recorder, name ? name : LAP_WORD_ANONYMOUS, true);
}

void lap_continuation_begin(lap_recorder *recorder, int64_t now_ns, lap_string_id name) {
  lap_callback_end(recorder, now_ns);
  lap_task_begin(recorder, now_ns);
  begin_running(recorder, name ? name : LAP_WORD_AFTER_WAIT, false);
  // The rest of a callback is no further call of it.
  recorder->callbacks.is_counted = name != 0;
}

bool lap_callback_end(lap_recorder *recorder, int64_t now_ns) {
  lap_callbacks *callbacks = &recorder->callbacks;
  recorder->now_ns = now_ns;
  recorder->boundaries.is_in_task = false;
  if (!callbacks->is_running) return false;
  lap_callbacks_charge(recorder);
  callbacks->is_running = false;
  if (callbacks->runs_in_tick) callbacks->ended_ns = now_ns;
  if (!callbacks->runs_in_tick || !callbacks->tick_is_undecided) {
    lap_boundaries_note_activity(recorder);
    lap_counts_move(recorder, recorder->loose_counts);
  }
  if (now_ns < recorder->may_end_until_ns) {
    lap_boundaries_close(recorder, now_ns, LAP_END_IDLE);
    return true;
  }
  return recorder->open_frame &&
         (recorder->needs_service ||
          now_ns - recorder->polled_ns > 2 * lap_recorder_poll_interval_ns(recorder));
}

void lap_program_marks(lap_recorder *recorder, lap_string_id name) {
  lap_frame *frame = charged_frame(recorder);
  if (frame && name) add_marker(frame, name);
}

void lap_program_measures(lap_recorder *recorder, lap_string_id name, int64_t start_ns,
                          int64_t end_ns) {
  lap_frame *frame = charged_frame(recorder);
  if (!frame || !name || frame->measures.count == MOST_FRAME_NOTES) return;
  // One that spans many frames, such as "loading", would dwarf the frame in which it ends.
  const lap_pending_frame *open = recorder->open_frame;
  const int64_t earliest_ns =
      frame == &recorder->callbacks.held ? recorder->callbacks.tick_began_ns : open->frame.start_ns;
  if (frame->source != LAP_FRAME_BURST) start_ns = LAP_MAX(start_ns, earliest_ns);
  if (end_ns >= start_ns && lap_parts_add(&frame->measures, (lap_part){name, 1, end_ns - start_ns}))
    add_span(frame, (lap_cpu_span){name, LAP_SCRIPT_THREAD, start_ns, end_ns - start_ns});
}
