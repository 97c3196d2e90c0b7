// Gives each frame the evidence of what held it up. Hosts report stretches of time, which may
// overlap, and may reach into later frames than the one that began them. A moment of a frame goes
// to the first of these that covers it: a timed call or layout, the frame's callbacks, another
// task, the frame's passes, and work in the queue.
#include "probe/recorder/state.h"

enum { MOST_NOTES = 512, NOTES_LOOKED_BACK = 4 };
#define LEAST_CAUSE_NS (LAP_MS_NS / 2)
#define SHORT_CALL_NS (2 * LAP_MS_NS)
#define CALL_GAP_NS (5 * LAP_MS_NS)
// Answers that come within this were sent together, so the work before them cannot be told apart.
#define SAME_ANSWER_NS (2 * LAP_MS_NS)
// Browsers report tasks in frames of 50 ms or more, once they have shown the next frame.
#define LEAST_REPORTED_FRAME_NS (45 * LAP_MS_NS)
#define REPORT_DELAY_NS (120 * LAP_MS_NS)

lap_cause_site lap_recorder_site(const lap_recorder *recorder) {
  return recorder->callbacks.is_running ? LAP_IN_CALLBACK : LAP_IN_TASK;
}

void lap_expect_late_causes(lap_recorder *recorder) {
  recorder->notes.come_late = true;
}

bool lap_causes_may_come(const lap_recorder *recorder, const lap_pending_frame *pending) {
  return recorder->notes.come_late && recorder->is_recording &&
         pending->frame.end_ns - pending->frame.start_ns > LEAST_REPORTED_FRAME_NS &&
         recorder->now_ns - pending->closed_ns < REPORT_DELAY_NS;
}

// A rough cost in nanoseconds. It only picks the name for work that cannot be told apart.
static double weight_of(const lap_cause *cause) {
  if (cause->site != LAP_IN_QUEUE)
    return cause->site == LAP_IN_PASS ? 0 : (double)cause->duration_ns;
  if (cause->kind == LAP_CAUSE_COMPILE) return 1 + cause->bytes * 5000;
  return cause->kind == LAP_CAUSE_UPLOAD ? cause->bytes : cause->bytes / 4;
}

static bool joins(const lap_cause_note *known, const lap_cause_note *next) {
  const lap_cause *a = &known->cause, *b = &next->cause;
  if (b->site == LAP_IN_QUEUE)
    return a->kind != LAP_CAUSE_READBACK && b->kind != LAP_CAUSE_READBACK &&
           next->end_ns - known->end_ns < SAME_ANSWER_NS;
  // A run of short calls adds up, as do calls on one resource.
  return a->kind == b->kind && b->site < LAP_IN_QUEUE && b->kind < LAP_CAUSE_SCRIPT &&
         b->start_ns - known->end_ns < CALL_GAP_NS &&
         (a->name == b->name || LAP_MAX(known->weight, next->weight) < (double)SHORT_CALL_NS);
}

static void join(lap_cause_note *known, const lap_cause_note *next) {
  lap_cause *cause = &known->cause;
  const lap_cause *more = &next->cause;
  if (cause->kind == more->kind) {
    // A shader module has no bytes, and is part of the pipeline that follows it.
    cause->others += (cause->name != more->name || cause->kind == LAP_CAUSE_COMPILE) &&
                     cause->bytes > 0 && more->bytes > 0;
    cause->bytes += more->bytes;
  } else if (next->weight > known->weight) {
    cause->kind = more->kind;
    cause->bytes = more->bytes;
    cause->others = 0;
  }
  if (next->weight > known->weight) cause->name = more->name;
  known->weight = LAP_MAX(known->weight, next->weight);
  cause->duration_ns += more->duration_ns;
  known->end_ns = next->end_ns;
}

void lap_note_cause(lap_recorder *recorder, lap_cause cause, int64_t end_ns) {
  lap_cause_notes *notes = &recorder->notes;
  if (!recorder->is_recording && !lap_recorder_pending_frames(recorder)) return;
  cause.duration_ns = end_ns - cause.start_ns;
  const lap_cause_note note = {cause, end_ns, weight_of(&cause)};
  for (uint32_t back = 1; back <= LAP_MIN(notes->all.count, NOTES_LOOKED_BACK); back++) {
    lap_cause_note *known = &notes->all.items[notes->all.count - back];
    if (known->cause.site != cause.site) continue;
    if (!joins(known, &note)) break;
    join(known, &note);
    return;
  }
  if (notes->all.count == MOST_NOTES) {
    notes->all.count /= 2;
    memcpy(notes->all.items, notes->all.items + notes->all.count, notes->all.count * sizeof note);
  }
  (void)LAP_APPEND(notes->all, note);
}

// Adds to the open frame's note of that kind and name, which claims no time.
static void add_to_note(lap_recorder *recorder, lap_cause_kind kind, const char *name,
                        int64_t duration_ns) {
  if (!recorder->open_frame || !recorder->boundaries.is_paced_natively) return;
  lap_frame *frame = &recorder->open_frame->frame;
  const lap_string_id id = *name ? lap_recorder_name(recorder, lap_str_of(name)) : 0;
  LAP_EACH (lap_cause, known, frame->causes) {
    if (known->kind != kind || known->name != id) continue;
    known->duration_ns += duration_ns;
    return;
  }
  (void)LAP_APPEND(frame->causes, (lap_cause){kind, LAP_IN_PASS, id, .start_ns = frame->start_ns,
                                              .duration_ns = duration_ns});
}

// A native program blocks while it waits, so its scopes include that time.
void lap_note_blocked(lap_recorder *recorder, lap_wait_kind kind, int64_t start_ns,
                      int64_t end_ns) {
  if (recorder->open_frame) start_ns = LAP_MAX(start_ns, recorder->open_frame->frame.start_ns);
  add_to_note(recorder, LAP_CAUSE_GPU, lap_wait_names[kind], LAP_MAX(end_ns - start_ns, 0));
}

void lap_note_running(lap_recorder *recorder, int64_t duration_ns) {
  add_to_note(recorder, LAP_CAUSE_SCRIPT, LAP_RUNNING_NOTE, duration_ns);
}

void lap_note_wait(lap_recorder *recorder, lap_string_id name, double bytes, int64_t start_ns,
                   int64_t end_ns) {
  const bool ends_run = lap_boundaries_note_answer(recorder, start_ns, end_ns);
  if (recorder->callbacks.are_waiting && !recorder->boundaries.is_paced_natively && !ends_run)
    return;
  if (recorder->open_frame) recorder->open_frame->frame.counts[LAP_COUNT_GPU_WAITS]++;
  lap_note_blocked(recorder, LAP_WAIT_GPU, start_ns, end_ns);
  lap_note_cause(
      recorder,
      (lap_cause){LAP_CAUSE_READBACK, LAP_IN_QUEUE, name, .start_ns = start_ns, .bytes = bytes},
      end_ns);
}

// Returns the time of the frame in that stretch which nothing has claimed before.
static int64_t claim(lap_cover *claimed, const lap_frame *frame, int64_t from_ns, int64_t to_ns) {
  from_ns = LAP_MAX(from_ns, frame->start_ns);
  to_ns = LAP_MIN(to_ns, frame->end_ns);
  return from_ns < to_ns && LAP_RESERVE(*claimed, claimed->count + 1)
             ? lap_cover_add(claimed, from_ns, to_ns)
             : 0;
}

static void add_cause(lap_frame *frame, lap_cause cause, int64_t duration_ns) {
  cause.duration_ns = duration_ns;
  if (cause.kind == LAP_CAUSE_COMPILE) cause.bytes = 0;
  if (frame->causes.count < LAP_MOST_FRAME_CAUSES &&
      (duration_ns >= LEAST_CAUSE_NS || cause.site == LAP_IN_PASS))
    (void)LAP_APPEND(frame->causes, cause);
}

typedef enum { CALLS, TASKS, QUEUE, WAITS, NO_TURN } claim_turn;

static claim_turn turn_of(const lap_cause *cause) {
  if (cause->site == LAP_IN_QUEUE) return cause->kind == LAP_CAUSE_READBACK ? WAITS : QUEUE;
  return cause->site == LAP_IN_PASS ? NO_TURN : cause->kind == LAP_CAUSE_SCRIPT ? TASKS : CALLS;
}

static void claim_notes(lap_cause_notes *notes, lap_frame *frame, claim_turn turn) {
  LAP_EACH (const lap_cause_note, note, notes->all) {
    if (turn_of(&note->cause) != turn) continue;
    const int64_t own_ns = claim(&notes->claimed, frame, note->cause.start_ns, note->end_ns);
    add_cause(frame, note->cause,
              turn == CALLS ? LAP_MIN(own_ns, note->cause.duration_ns) : own_ns);
  }
}

// The GPU starts on a frame only when the uploads and compiles before it are done, and a driver may
// put those off until they are first used. So the largest of them gets the frame's time in the
// queue.
static void claim_submitted_work(lap_cause_notes *notes, lap_pending_frame *pending) {
  lap_frame *frame = &pending->frame;
  const lap_cause_note *largest = NULL;
  LAP_EACH (const lap_cause_note, note, notes->all) {
    const lap_cause *cause = &note->cause;
    if (cause->start_ns <= notes->submitted_ns || cause->start_ns > pending->last_submit_ns)
      continue;
    if (cause->site == LAP_IN_PASS) add_cause(frame, *cause, 0);
    if (cause->site >= LAP_IN_QUEUE && cause->kind <= LAP_CAUSE_ALLOCATION &&
        (!largest || note->weight > largest->weight))
      largest = note;
  }
  if (!largest || frame->gpu_status != LAP_GPU_COMPLETE) return;
  // Without starts, the time in the queue cannot be told from that in passes.
  LAP_EACH (const lap_command, command, frame->commands)
    if (command->timing == LAP_TIMED && !lap_command_has_start(command)) return;
  lap_cause cause = largest->cause;
  cause.site = LAP_IN_QUEUE;
  const int64_t own_ns = claim(&notes->claimed, frame, pending->last_submit_ns, pending->done_ns);
  if (own_ns < LEAST_CAUSE_NS) return;
  LAP_EACH (lap_cause, known, frame->causes) {
    if (known->site != LAP_IN_QUEUE || known->start_ns != cause.start_ns) continue;
    known->duration_ns += own_ns;
    return;
  }
  add_cause(frame, cause, own_ns);
}

static void drop_old_notes(lap_cause_notes *notes, const lap_frame *frame) {
  uint32_t kept = 0;
  LAP_EACH (const lap_cause_note, note, notes->all)
    if (note->end_ns > frame->end_ns ||
        (note->cause.site >= LAP_IN_QUEUE && note->cause.start_ns > notes->submitted_ns))
      notes->all.items[kept++] = *note;
  notes->all.count = kept;
}

void lap_causes_find(lap_recorder *recorder, lap_pending_frame *pending) {
  lap_cause_notes *notes = &recorder->notes;
  lap_frame *frame = &pending->frame;
  if (!notes->all.count) return;
  notes->claimed.count = 0;
  claim_notes(notes, frame, CALLS);
  // The other spans are the program's own measures, which may hold anything.
  LAP_EACH (const lap_cpu_span, span, frame->spans)
    LAP_EACH (const lap_part, callback, frame->cpu_parts)
      if (callback->name == span->name)
        claim(&notes->claimed, frame, span->start_ns, span->start_ns + span->duration_ns);
  claim_notes(notes, frame, TASKS);
  LAP_EACH (const lap_command, command, frame->commands) {
    const int64_t offset_ns = lap_device_of(recorder, command->device)->offset_ns;
    if (lap_command_has_start(command))
      claim(&notes->claimed, frame, command->begin_ns + offset_ns, command->end_ns + offset_ns);
  }
  claim_notes(notes, frame, QUEUE);
  claim_submitted_work(notes, pending);
  claim_notes(notes, frame, WAITS);
  notes->submitted_ns = LAP_MAX(notes->submitted_ns, pending->last_submit_ns);
  drop_old_notes(notes, frame);
}

void lap_causes_keep_names(lap_recorder *recorder) {
  LAP_EACH (const lap_cause_note, note, recorder->notes.all) {
    lap_names_keep(&recorder->names, note->cause.name);
    lap_names_keep(&recorder->names, note->cause.place);
  }
}
