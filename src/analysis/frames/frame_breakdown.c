// What ran while one frame lasted: on the thread of its segment, and on that segment's GPUs.
#include "analysis/frames/explain.h"
#include "engine/store/walk.h"

enum { LEAST_PERCENT_OF_FRAME = 5 };

typedef struct {
  int64_t from_ns, to_ns;
  lap_activity_kind kind;
} stretch;

typedef struct {
  lap_frame_activity activity;
  // Of a pass: the run that fills most of the frame.
  int64_t longest_ns;
  int64_t longest_start_ns;
  uint32_t thread;
} candidate;

typedef struct {
  lap_explaining *work;
  const lap_table_frame *frame;
  int64_t from_ns, to_ns;
  lap_text process_id;
  bool *threads;
  LAP_ARRAY(stretch) pauses;       // collection and layout; in the end in order and apart
  LAP_ARRAY(candidate) candidates; // by name and kind
  bool failed;
} search;

static candidate *add(search *found, lap_activity_kind kind, lap_string_id name,
                      int64_t duration_ns) {
  if (kind == LAP_ACTIVITY_GC || kind == LAP_ACTIVITY_LAYOUT)
    name = lap_strings_intern(&found->work->summary->activity.names,
                              kind == LAP_ACTIVITY_GC ? LAP_STR("garbage collection")
                                                      : LAP_STR("layout"));
  const uint32_t index = name * LAP_ACTIVITY_KIND_COUNT + kind;
  if (!LAP_RESERVE(found->candidates, index + 1)) return found->failed = true, NULL;
  found->candidates.count = LAP_MAX(found->candidates.count, index + 1);
  candidate *own = &found->candidates.items[index];
  own->activity = (lap_frame_activity){
      kind, name,
      own->activity.duration_ns +
          LAP_MIN(duration_ns, found->frame->frame_ns - own->activity.duration_ns),
      LAP_UNKNOWN_NS};
  return own;
}

static stretch clip(const search *found, const lap_walk *row, lap_activity_kind kind) {
  return (stretch){LAP_MAX(row->start_ns, found->from_ns), LAP_MIN(row->end_ns, found->to_ns),
                   kind};
}

// LAP_ACTIVITY_FUNCTION for a span that is neither.
static lap_activity_kind kind_of_span(lap_str name) {
  static const char *const LAYOUT[] = {
      "Layout", "UpdateLayoutTree", "RecalculateStyles", "PrePaint", "Paint", "Layerize"};
  for (size_t i = 0; i < LAP_COUNT_OF(LAYOUT); i++)
    if (lap_str_is(name, LAYOUT[i])) return LAP_ACTIVITY_LAYOUT;
  return lap_str_is(name, "MinorGC") || lap_str_is(name, "MajorGC") ||
                 lap_str_starts_with(name, "V8.GC")
             ? LAP_ACTIVITY_GC
             : LAP_ACTIVITY_FUNCTION;
}

static bool is_own_pass(const search *found, const lap_walk *span) {
  const lap_trace *trace = found->work->trace;
  const lap_owner *thread = &trace->threads.items[span->lane->thread];
  // In Chrome JSON the id has become the name.
  return lap_str_starts_with(
             lap_texts_get(&trace->strings, thread->name ? thread->name : thread->id), "gpu ") &&
         lap_str_equal(lap_texts_get(&trace->strings, trace->processes.items[thread->process].id),
                       lap_text_view(&found->process_id));
}

static void add_pass(search *found, const lap_walk *span, lap_str name) {
  const stretch run = clip(found, span, LAP_ACTIVITY_PASS);
  candidate *own =
      add(found, run.kind, lap_strings_intern(&found->work->summary->activity.names, name),
          run.to_ns - run.from_ns);
  if (own && run.to_ns - run.from_ns > own->longest_ns)
    *own = (candidate){own->activity, run.to_ns - run.from_ns, span->start_ns, span->lane->thread};
}

static int compare_stretches(const void *left, const void *right) {
  const stretch *a = left, *b = right;
  if (a->from_ns != b->from_ns) return a->from_ns < b->from_ns ? -1 : 1;
  return a->to_ns != b->to_ns ? (a->to_ns > b->to_ns ? -1 : 1) : (int)a->kind - (int)b->kind;
}

static void add_spans(search *found) {
  const lap_trace *trace = found->work->trace;
  for (lap_walk span = lap_walk_between(trace, LAP_KIND_SYNC, found->from_ns, found->to_ns);
       lap_walk_next(&span);) {
    const lap_str name = lap_site_text(trace, span.site, LAP_BY_NAME);
    if (is_own_pass(found, &span)) add_pass(found, &span, name);
    const lap_activity_kind kind =
        found->threads[span.lane->thread] ? kind_of_span(name) : LAP_ACTIVITY_FUNCTION;
    if (kind != LAP_ACTIVITY_FUNCTION)
      found->failed |= !LAP_APPEND(found->pauses, clip(found, &span, kind));
  }
  if (found->pauses.count)
    qsort(found->pauses.items, found->pauses.count, sizeof(stretch), compare_stretches);
  int64_t covered_ns = found->from_ns;
  LAP_EACH (stretch, pause, found->pauses) {
    pause->from_ns = LAP_MAX(pause->from_ns, covered_ns);
    pause->to_ns = covered_ns = LAP_MAX(pause->to_ns, covered_ns);
    add(found, pause->kind, 0, pause->to_ns - pause->from_ns);
  }
}

// A function that forces a layout stays on the stack meanwhile, and that time is the layout's.
static int64_t time_outside_pauses_ns(const search *found, stretch run) {
  uint32_t first;
  LAP_BISECT(first, found->pauses.count, found->pauses.items[first].to_ns <= run.from_ns);
  int64_t duration_ns = run.to_ns - run.from_ns;
  for (; first < found->pauses.count && found->pauses.items[first].from_ns < run.to_ns; first++)
    duration_ns -= LAP_MIN(found->pauses.items[first].to_ns, run.to_ns) -
                   LAP_MAX(found->pauses.items[first].from_ns, run.from_ns);
  return duration_ns;
}

static void add_samples(search *found) {
  const lap_trace *trace = found->work->trace;
  for (lap_walk sample = lap_walk_between(trace, LAP_KIND_SAMPLES, found->from_ns, found->to_ns);
       lap_walk_next(&sample);) {
    const uint32_t owner =
        (uint64_t)sample.value < trace->stacks.count ? found->work->owners[sample.value] : 0;
    if (!owner || !found->threads[sample.lane->thread]) continue;
    const uint32_t site = trace->stacks.items[owner].site;
    const lap_activity_kind kind =
        lap_str_is(lap_site_text(trace, site, LAP_BY_CLASSIFICATION), "gc") ? LAP_ACTIVITY_GC
                                                                            : LAP_ACTIVITY_FUNCTION;
    add(found, kind, lap_function_name(found->work, site),
        time_outside_pauses_ns(found, clip(found, &sample, kind)));
  }
}

// A slow pass often holds up a later frame than its own. Its flow leads back to the submit.
static int64_t submitting_frame(const search *found, const candidate *pass) {
  const lap_trace *trace = found->work->trace;
  lap_walk end =
      lap_walk_between(trace, LAP_KIND_FLOWS, pass->longest_start_ns, pass->longest_start_ns);
  do {
    if (!lap_walk_next(&end)) return LAP_UNKNOWN_NS;
  } while (end.lane->thread != pass->thread);
  lap_walk start = lap_walk_between(trace, LAP_KIND_FLOWS, INT64_MIN, pass->longest_start_ns);
  do {
    if (!lap_walk_next(&start)) return LAP_UNKNOWN_NS;
  } while (start.value != end.value || start.lane->thread == pass->thread);
  for (const lap_table_frame *frame = found->frame + 1;
       frame-- != found->work->summary->table->frames.items;)
    if (frame->segment == found->frame->segment && frame->start_ns <= start.start_ns)
      return frame->engine_frame;
  return LAP_UNKNOWN_NS;
}

// A function that lasts about as long as a pass is most likely waiting for it.
static int64_t weight_of(const lap_frame_activity *activity) {
  return activity->duration_ns +
         (activity->kind == LAP_ACTIVITY_PASS ? activity->duration_ns / 4 : 0);
}

static void pick_largest(search *found, lap_frame_breakdown *breakdown) {
  while (breakdown->count < LAP_BREAKDOWN_ITEMS && found->candidates.count) {
    candidate *best = found->candidates.items;
    LAP_EACH (candidate, other, found->candidates)
      if (weight_of(&other->activity) > weight_of(&best->activity)) best = other;
    if (best->activity.duration_ns <= found->frame->frame_ns / 100 * LEAST_PERCENT_OF_FRAME) return;
    if (best->activity.kind == LAP_ACTIVITY_PASS)
      best->activity.submitted_frame = submitting_frame(found, best);
    breakdown->items[breakdown->count++] = best->activity;
    best->activity.duration_ns = 0;
  }
}

bool lap_break_frame_down(lap_explaining *work, lap_worst_frame *worst) {
  const lap_table_frame *frame = lap_summary_frame(work->summary, worst->frame);
  if (frame->start_ns == LAP_UNKNOWN_NS) return true;
  search found = {.work = work,
                  .frame = frame,
                  .from_ns = frame->start_ns,
                  .to_ns = frame->start_ns + frame->frame_ns,
                  .threads = calloc((size_t)work->trace->threads.count + 1, sizeof(bool))};
  if (!found.threads) return false;
  const lap_segment_info *segment = &work->summary->table->segments.items[frame->segment];
  lap_put_process_id(&found.process_id, segment->run,
                     lap_frame_table_name(work->summary->table, segment->label));
  lap_flag_threads(work, segment, found.threads);
  add_spans(&found);
  add_samples(&found);
  pick_largest(&found, &worst->breakdown);
  lap_text_free(&found.process_id);
  free(found.threads);
  free(found.pauses.items);
  free(found.candidates.items);
  return !found.failed;
}
