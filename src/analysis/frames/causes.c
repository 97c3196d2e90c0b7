// Divides a long frame's time among its causes. The probe's evidence comes first. What the frame's
// callbacks and passes took beyond that, and beyond the usual, is theirs. The rest is unexplained.
#include "analysis/frames/usual_times.h"

#define LEAST_CAUSE_NS (2 * LAP_MS_NS)
enum { LEAST_PERCENT_OF_EXCESS = 5, MOST_CANDIDATES = 2 * LAP_MOST_FRAME_CAUSES, FRAMES_AHEAD = 3 };

typedef struct {
  const lap_usual_times *usual;
  const lap_frame_table *table;
  const lap_table_frame *frame;
  bool stands_out;
  int64_t least_ns;
  int64_t explained_ns[LAP_IN_QUEUE]; // of the script time at a site, by other kinds of cause
  uint32_t count;
  lap_cause found[MOST_CANDIDATES];
} search;

bool lap_stands_out(const lap_summary *summary, const lap_table_frame *frame) {
  const int64_t usual_ns = LAP_MAX(summary->frames.p50_ns, 0);
  return usual_ns <= lap_summary_budget_ns(summary, frame) ||
         frame->frame_ns > usual_ns + usual_ns / 2;
}

static const lap_cause *cause_at(const search *work, lap_part_run run, uint32_t index) {
  return &work->table->causes.items[run.first + index];
}

// An upload is seen twice, in its call and in the queue, and has its bytes only once.
static void add(search *work, lap_cause cause) {
  for (lap_cause *known = work->found; known < work->found + work->count; known++) {
    if (known->kind != cause.kind || known->name != cause.name) continue;
    known->duration_ns += cause.duration_ns;
    known->bytes = known->site == cause.site && cause.site < LAP_IN_QUEUE
                       ? known->bytes + cause.bytes
                       : LAP_MAX(known->bytes, cause.bytes);
    known->others = LAP_MAX(known->others, cause.others);
    return;
  }
  if (work->count < MOST_CANDIDATES) work->found[work->count++] = cause;
}

static void add_evidence(search *work) {
  for (uint32_t i = 0; i < work->frame->evidence.count; i++) {
    const lap_cause *cause = cause_at(work, work->frame->evidence, i);
    if (cause->site == LAP_IN_PASS && cause->kind == LAP_CAUSE_GPU)
      work->explained_ns[LAP_IN_CALLBACK] += LAP_MAX(
          cause->duration_ns - (work->stands_out ? lap_usual_evidence_ns(work->usual, cause) : 0),
          0);
    if (cause->site == LAP_IN_PASS) continue;
    add(work, *cause);
    if (cause->site == LAP_IN_CALLBACK) work->explained_ns[cause->site] += cause->duration_ns;
  }
  for (lap_cause *cause = work->found; work->stands_out && cause < work->found + work->count;
       cause++) {
    const int64_t usual_ns = LAP_MIN(lap_usual_evidence_ns(work->usual, cause), cause->duration_ns);
    cause->duration_ns -= usual_ns;
    if (cause->site == LAP_IN_CALLBACK) work->explained_ns[cause->site] -= usual_ns;
  }
  for (uint32_t i = 0; i < work->frame->samples.count; i++) {
    const lap_cause *cause = cause_at(work, work->frame->samples, i);
    if (cause->kind == LAP_CAUSE_SCRIPT || cause->site >= LAP_IN_QUEUE) continue;
    add(work, *cause);
    work->explained_ns[cause->site] += cause->duration_ns;
  }
}

// NULL if the sampler saw no script there.
static const lap_cause *sampled_script(const search *work, lap_cause_site site) {
  for (uint32_t i = 0; i < work->frame->samples.count; i++) {
    const lap_cause *cause = cause_at(work, work->frame->samples, i);
    if (cause->kind == LAP_CAUSE_SCRIPT && cause->site == site) return cause;
  }
  return NULL;
}

// The clock gives a script's time, and the sampler its function.
static void name_script(const search *work, lap_cause *script) {
  const lap_cause *sampled = sampled_script(work, script->site);
  // If the script grew only a little, most samples are of its usual work.
  if (!sampled || script->duration_ns < sampled->duration_ns / 2) return;
  if (sampled->name) script->name = sampled->name;
  if (sampled->place) script->place = sampled->place;
  script->inner = sampled->inner;
}

static void add_task(search *work) {
  lap_cause *longest = NULL;
  for (lap_cause *cause = work->found; cause < work->found + work->count; cause++)
    if (cause->kind == LAP_CAUSE_SCRIPT && cause->site == LAP_IN_TASK &&
        (!longest || cause->duration_ns > longest->duration_ns))
      longest = cause;
  const lap_cause *sampled = sampled_script(work, LAP_IN_TASK);
  if (longest) longest->duration_ns -= work->explained_ns[LAP_IN_TASK];
  if (longest)
    name_script(work, longest);
  else if (sampled && sampled->place)
    add(work, *sampled);
}

static int64_t growth_of(const search *work, lap_side side, const lap_part *part) {
  if (part->duration_ns < work->least_ns) return 0;
  return part->duration_ns -
         (work->stands_out ? lap_usual_part_ns(work->usual, side, part->name) : 0);
}

// What other causes explain lies in any part that is long enough to hold it.
static int64_t own_growth_of(const search *work, const lap_part *part) {
  const int64_t explained_ns = work->explained_ns[LAP_IN_CALLBACK];
  return growth_of(work, LAP_SIDE_CPU, part) -
         (part->duration_ns >= explained_ns / 2 ? explained_ns : 0);
}

// Scopes nest, so only one part counts: the innermost of those that grew about as much as any.
static void add_callback(search *work) {
  const lap_part_run run = work->frame->parts[LAP_SIDE_CPU];
  if (!run.count) return;
  const lap_part *first = &work->table->parts.items[run.first], *chosen = NULL;
  int64_t most_ns = 0;
  for (const lap_part *part = first; part < first + run.count; part++)
    most_ns = LAP_MAX(most_ns, own_growth_of(work, part));
  for (const lap_part *part = first; most_ns && part < first + run.count; part++)
    if (own_growth_of(work, part) >= most_ns - most_ns / 4 &&
        (!chosen || part->duration_ns <= chosen->duration_ns))
      chosen = part;
  if (!chosen) return;
  lap_cause script = {LAP_CAUSE_SCRIPT, LAP_IN_CALLBACK, chosen->name,
                      .duration_ns = own_growth_of(work, chosen)};
  name_script(work, &script);
  add(work, script);
}

// Where no scope explains it, the thread's CPU time shows that the program itself was busy.
static void add_running(search *work) {
  const lap_cause *note =
      lap_frame_note(work->table, work->frame, LAP_CAUSE_SCRIPT, LAP_RUNNING_NOTE);
  if (!note) return;
  lap_cause script = *note;
  script.site = LAP_IN_CALLBACK;
  script.duration_ns -= work->explained_ns[LAP_IN_CALLBACK] +
                        (work->stands_out ? lap_usual_evidence_ns(work->usual, note) : 0);
  for (const lap_cause *known = work->found; known < work->found + work->count; known++)
    if (known->kind == LAP_CAUSE_SCRIPT) script.duration_ns -= known->duration_ns;
  if (script.duration_ns > 0) add(work, script);
}

// Sums the frame's notes of one kind on its passes. With a `name`, only the notes that have it.
static lap_cause notes_of(const search *work, lap_cause_kind kind, lap_string_id name) {
  lap_cause sum = {kind, LAP_IN_PASS, .name = name};
  for (uint32_t i = 0; i < work->frame->evidence.count; i++) {
    const lap_cause *note = cause_at(work, work->frame->evidence, i);
    if (note->site != LAP_IN_PASS || note->kind != kind || (name && note->name != name)) continue;
    sum.others += !name && sum.name && sum.name != note->name;
    if (!sum.name) sum.name = note->name;
    sum.bytes += note->bytes;
  }
  return sum;
}

// Returns the most that the part grew in the next frame that has it, or -1 if none is near.
static int64_t later_growth_ns(const search *work, const lap_part *part) {
  const lap_table_frame *end = work->table->frames.items + work->table->frames.count;
  for (const lap_table_frame *next = work->frame + 1;
       next < end && next - work->frame <= FRAMES_AHEAD; next++) {
    const lap_part later = {part->name, 1,
                            lap_frame_part_ns(work->table, next, LAP_SIDE_GPU, part->name)};
    if (next->segment == work->frame->segment && later.duration_ns)
      return LAP_MAX(growth_of(work, LAP_SIDE_GPU, &later), 0);
  }
  return -1;
}

// A software GPU compiles a pipeline inside the first pass that uses it. That shows where the pass
// is quick again in the next frame.
static int64_t take_out_compile(search *work, const lap_part *part, int64_t growth_ns) {
  lap_cause compile = notes_of(work, LAP_CAUSE_COMPILE, 0);
  const int64_t later_ns =
      work->table->is_software && compile.name ? later_growth_ns(work, part) : -1;
  if (later_ns < 0 || later_ns > growth_ns / 2) return growth_ns;
  for (const lap_cause *known = work->found; known < work->found + work->count; known++)
    if (known->kind == LAP_CAUSE_COMPILE && compile.others) compile.name = known->name;
  compile.duration_ns = growth_ns - later_ns;
  add(work, compile);
  return later_ns;
}

static void add_passes(search *work) {
  const lap_part_run run = work->frame->parts[LAP_SIDE_GPU];
  for (uint32_t i = run.first; i < run.first + run.count; i++) {
    const lap_part *part = &work->table->parts.items[i];
    const int64_t growth_ns = growth_of(work, LAP_SIDE_GPU, part);
    if (growth_ns < work->least_ns) continue;
    lap_cause cause = notes_of(work, LAP_CAUSE_COPY, part->name);
    if (!(cause.bytes > 0)) cause.kind = LAP_CAUSE_GPU;
    cause.duration_ns = cause.bytes > 0 ? growth_ns : take_out_compile(work, part, growth_ns);
    add(work, cause);
  }
}

// A WebGL call such as getError waits for the passes before it. If those grew, they are the cause.
static void shorten_waits(search *work) {
  int64_t grown_ns = 0;
  for (const lap_cause *cause = work->found; cause < work->found + work->count; cause++)
    if (cause->kind == LAP_CAUSE_GPU) grown_ns += cause->duration_ns;
  for (lap_cause *cause = work->found; cause < work->found + work->count; cause++) {
    if (cause->kind != LAP_CAUSE_READBACK) continue;
    const int64_t shared_ns = LAP_MIN(cause->duration_ns, grown_ns);
    cause->duration_ns -= shared_ns;
    grown_ns -= shared_ns;
  }
}

// The end of work in the queue is seen late if the thread is busy, so that gives way to the rest.
static int by_certainty(const void *left, const void *right) {
  const lap_cause *a = left, *b = right;
  if ((a->site == LAP_IN_QUEUE) != (b->site == LAP_IN_QUEUE))
    return a->site == LAP_IN_QUEUE ? 1 : -1;
  if (a->duration_ns != b->duration_ns) return a->duration_ns > b->duration_ns ? -1 : 1;
  return a->kind != b->kind ? (int)a->kind - (int)b->kind
                            : (a->name > b->name) - (a->name < b->name);
}

void lap_worst_frame_add_cause(lap_worst_frame *worst, lap_cause cause) {
  uint32_t at = worst->cause_count;
  for (; at > 0 && worst->causes[at - 1].duration_ns < cause.duration_ns; at--)
    if (at < LAP_MOST_CAUSES) worst->causes[at] = worst->causes[at - 1];
  if (at == LAP_MOST_CAUSES) return;
  worst->causes[at] = cause;
  worst->cause_count += worst->cause_count < LAP_MOST_CAUSES;
}

void lap_find_causes(const lap_usual_times *usual, lap_worst_frame *worst) {
  const lap_summary *summary = usual->summary;
  const lap_table_frame *frame = lap_summary_frame(summary, worst->frame);
  const int64_t budget_ns = lap_summary_budget_ns(summary, frame);
  int64_t left_ns = frame->frame_ns - frame->idle_ns;
  worst->is_paced = left_ns <= budget_ns;
  if (worst->is_paced) return;
  search work = {usual, summary->table, frame, lap_stands_out(summary, frame), .count = 0};
  const int64_t median_ns = LAP_MAX(summary->frames.p50_ns, 0);
  // That much of the frame needs no cause.
  const int64_t usual_ns = work.stands_out && median_ns < left_ns ? median_ns : 0;
  work.least_ns = LAP_MAX(LEAST_CAUSE_NS, (left_ns - usual_ns) / 100 * LEAST_PERCENT_OF_EXCESS);
  add_evidence(&work);
  add_task(&work);
  add_callback(&work);
  add_running(&work);
  add_passes(&work);
  if (summary->table->lacks_gpu_starts) shorten_waits(&work);
  qsort(work.found, work.count, sizeof *work.found, by_certainty);
  for (lap_cause *cause = work.found; cause < work.found + work.count; cause++) {
    cause->duration_ns = LAP_MIN(cause->duration_ns, left_ns);
    if (cause->duration_ns < work.least_ns || worst->cause_count == LAP_MOST_CAUSES - 1) continue;
    lap_worst_frame_add_cause(worst, *cause);
    left_ns -= cause->duration_ns;
  }
  // A frame that is slow throughout also waits for the display's next refresh.
  left_ns -= usual_ns || !worst->cause_count ? usual_ns : LAP_MIN(budget_ns, LAP_SECOND_NS / 60);
  if (worst->cause_count && left_ns < 2 * work.least_ns) return;
  int64_t queued_ns = frame->latency_ns - LAP_MAX(frame->total_ns[LAP_SIDE_GPU], 0);
  for (uint32_t i = 0; i < worst->cause_count; i++)
    if (worst->causes[i].kind < LAP_CAUSE_COPY) queued_ns -= worst->causes[i].duration_ns;
  const lap_cause_site site = queued_ns > left_ns - left_ns / 4 ? LAP_IN_QUEUE : LAP_IN_TASK;
  lap_worst_frame_add_cause(worst,
                            (lap_cause){LAP_CAUSE_UNEXPLAINED, site, .duration_ns = left_ns});
}
