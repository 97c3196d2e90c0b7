// How one frame differs from a typical one.
#include "base/hash.h"
#include "base/sort.h"
#include "base/statistics.h"
#include "viewer/answers/state.h"

enum { MOST_SHOWN_PARTS = 200 };

typedef struct {
  lap_str name;
  uint32_t side;
  int64_t duration_ns, typical_ns;
} compared_part;

// Column 0 of `times_ns` is the chosen frame, and the others are the sampled ones, or the mean
// frame of the gaps.
typedef struct {
  lap_asking *ask;
  LAP_ARRAY(const lap_view_frame *) frames;
  LAP_ARRAY(compared_part) parts;
  LAP_ARRAY(int64_t) times_ns; // by part, then by column
  lap_index index;
  bool failed;
} comparing;

static void add_time(comparing *work, uint32_t column, lap_str name, uint32_t side,
                     int64_t duration_ns) {
  const uint64_t hash = lap_hash_mix(lap_hash_bytes(name.data, name.size), side);
  uint32_t part = work->parts.count;
  if (!lap_index_find(&work->index, hash, &part)) {
    if (part == LAP_VIEW_MOST_PARTS) return;
    work->failed |= !LAP_RESERVE(work->times_ns, (size_t)(part + 1) * work->frames.count) ||
                    !LAP_APPEND(work->parts, (compared_part){name, side, 0, 0}) ||
                    !lap_index_add(&work->index, hash, part);
  }
  if (work->failed || !work->times_ns.items) return;
  int64_t *time_ns = &work->times_ns.items[part * work->frames.count + column];
  *time_ns = lap_zoom_bounded(*time_ns + lap_zoom_bounded(duration_ns));
}

static lap_view_range range_of(const lap_view *view, const lap_view_frame *frame) {
  const int64_t start_ns = lap_zoom_time(&view->zoom, frame->start_ns);
  return (lap_view_range){start_ns, start_ns + lap_zoom_bounded(frame->frame_ns)};
}

// Where frames were found in a trace, a part is the self time of a name within the frame.
static void add_spans(comparing *work, uint32_t column) {
  const lap_view *view = work->ask->view;
  const lap_trace *trace = view->trace;
  const lap_view_range range = range_of(view, work->frames.items[column]);
  const lap_keys sites = {.field = LAP_FIELD_SITE};
  lap_selection selection = {.rows = lap_trace_rows(trace, LAP_KIND_SYNC),
                             .has_range = true,
                             .from_ns = lap_view_clock_ns(view, range.from_ns),
                             .to_ns = lap_view_clock_ns(view, range.to_ns)};
  lap_group *groups = calloc((size_t)trace->sites.count + 1, sizeof *groups);
  lap_derived_rows clipped = {0};
  work->failed |=
      !groups || !lap_clip_rows(&clipped, trace, &selection) ||
      lap_query_groups(&selection, &sites, groups, trace->sites.count, view->options.workers)
              .flags &
          LAP_STATUS_FAILED;
  for (uint32_t site = 0; groups && site < trace->sites.count; site++) {
    if (!groups[site].count || lap_str_is(lap_site_text(trace, site, LAP_BY_CATEGORY), "frame") ||
        lap_site_is_gap(trace, site))
      continue;
    const lap_str class = lap_site_text(trace, site, LAP_BY_CLASSIFICATION);
    const bool is_gpu = lap_str_is(class, "render") || lap_str_is(class, "compute");
    add_time(work, column, lap_site_text(trace, site, LAP_BY_NAME),
             is_gpu ? LAP_PART_GPU : LAP_PART_CPU, groups[site].self_ns);
  }
  lap_derived_rows_free(&clipped);
  free(groups);
}

static int64_t median_ns(int64_t *times_ns, size_t count) {
  lap_sort_ns(times_ns, count);
  return lap_percentile_ns(times_ns, count, 50);
}

static int64_t change_ns(const compared_part *part) {
  return part->duration_ns - LAP_MAX(part->typical_ns, 0);
}

static inline bool changed_more(const compared_part *a, const compared_part *b) {
  return LAP_MAX(change_ns(a), -change_ns(a)) > LAP_MAX(change_ns(b), -change_ns(b));
}
LAP_DEFINE_SORT(sort_parts, compared_part, changed_more)

// A frame that lacks a part counts as 0 for it, unless its GPU times are unknown.
static void find_typical_times(comparing *work, bool has_logged_parts) {
  uint32_t kept = 0;
  for (uint32_t part = 0; part < work->parts.count; part++) {
    compared_part each = work->parts.items[part];
    int64_t *times_ns = &work->times_ns.items[part * work->frames.count];
    const bool may_be_unknown = has_logged_parts && each.side == LAP_PART_GPU;
    each.duration_ns = times_ns[0];
    size_t count = 0;
    for (uint32_t column = 1; column < work->frames.count; column++)
      if (!may_be_unknown || work->frames.items[column]->gpu_ns >= 0)
        times_ns[count++] = times_ns[column];
    each.typical_ns = median_ns(times_ns, count);
    if ((each.duration_ns || each.typical_ns > 0) &&
        (!may_be_unknown || work->frames.items[0]->gpu_ns >= 0))
      work->parts.items[kept++] = each;
  }
  work->parts.count = kept;
  work->failed |= !sort_parts(work->parts.items, kept);
}

static void put_typical_totals(comparing *work) {
  static const char *const KEYS[] = {"typical", "typical_gpu", "typical_cpu"};
  work->failed |= !LAP_RESERVE(work->times_ns, work->frames.count);
  for (int key = 0; key < 3 && !work->failed; key++) {
    size_t count = 0;
    for (uint32_t column = 1; column < work->frames.count; column++) {
      const lap_view_frame *frame = work->frames.items[column];
      const int64_t time_ns = (int64_t[]){frame->frame_ns, frame->gpu_ns, frame->cpu_ns}[key];
      if (time_ns >= 0) work->times_ns.items[count++] = time_ns;
    }
    lap_json_put_int(&work->ask->json, KEYS[key], median_ns(work->times_ns.items, count));
  }
}

static void put_comparison(comparing *work, const lap_view_frame *chosen) {
  lap_asking *ask = work->ask;
  const lap_view *view = ask->view;
  const bool has_logged_parts = lap_notes_find(view->options.notes, LAP_NOTE_PARTS, 0).data;
  const bool has_parts = has_logged_parts ? chosen->part_count || !view->is_shortened
                                          : lap_view_has_all_rows(view, range_of(view, chosen));
  work->failed = !LAP_APPEND(work->frames, chosen);
  LAP_EACH (const lap_view_frame, mean, view->means)
    if (mean->segment == chosen->segment) work->failed |= !LAP_APPEND(work->frames, mean);
  const bool has_gaps = work->frames.count > 1;
  LAP_EACH (const lap_view_frame, frame, view->frames)
    if (frame->flags & LAP_FRAME_SAMPLED && frame->segment == chosen->segment &&
        (has_logged_parts || lap_view_has_all_rows(view, range_of(view, frame))))
      work->failed |= !LAP_APPEND(work->frames, frame);
  for (uint32_t column = 0; has_parts && !work->failed && column < work->frames.count; column++) {
    if (!has_logged_parts && !(has_gaps && column)) add_spans(work, column);
    for (uint32_t i = 0; i < LAP_MIN(work->frames.items[column]->part_count, LAP_VIEW_MOST_PARTS);
         i++) {
      lap_str name;
      const lap_view_part part = lap_frame_part(view, work->frames.items[column], i, &name);
      if (part.side < LAP_PART_MARKER) add_time(work, column, name, part.side, part.duration_ns);
    }
  }
  if (!work->failed) find_typical_times(work, has_logged_parts);
  put_typical_totals(work);
  lap_json_put_bool(&ask->json, "has_parts", has_parts);
  lap_json_put_bool(&ask->json, "typical_is_of_gaps", has_gaps);
  lap_json_open_array(&ask->json, "parts");
  for (uint32_t i = 0; i < LAP_MIN(work->parts.count, MOST_SHOWN_PARTS); i++) {
    const compared_part *part = &work->parts.items[i];
    lap_json_open_object(&ask->json, NULL);
    lap_put_label(ask, "name", part->name);
    lap_json_put_string(&ask->json, "side", part->side == LAP_PART_GPU ? "GPU" : "CPU");
    lap_json_put_int(&ask->json, "duration", part->duration_ns);
    // The gaps of a converted capture have no parts.
    lap_json_put_int(&ask->json, "typical",
                     has_gaps && !has_logged_parts ? LAP_UNKNOWN_NS : part->typical_ns);
    lap_json_close_object(&ask->json);
  }
  lap_json_close_array(&ask->json);
}

// What "worst" goes by: the time of the "part" of that name, or of the "side", or of the whole
// frame.
static int64_t weight_ns(lap_asking *ask, const lap_view_frame *frame) {
  const lap_json_value side = lap_json_get(ask->request, "side");
  const lap_str wanted = lap_json_str(lap_json_get(ask->request, "part"), &ask->scratch);
  const bool is_gpu = lap_json_is(side, "gpu");
  if (!wanted.size)
    return is_gpu ? frame->gpu_ns : lap_json_is(side, "cpu") ? frame->cpu_ns : frame->frame_ns;
  for (uint32_t i = 0; i < LAP_MIN(frame->part_count, LAP_VIEW_MOST_PARTS); i++) {
    lap_str name;
    const lap_view_part part = lap_frame_part(ask->view, frame, i, &name);
    if (part.side == (is_gpu ? LAP_PART_GPU : LAP_PART_CPU) && lap_str_equal(name, wanted))
      return part.duration_ns;
  }
  return LAP_UNKNOWN_NS;
}

// It leaves out the first "skip" frames.
static const lap_view_frame *find_worst(lap_asking *ask) {
  const int64_t segment = lap_asked_segment(ask);
  const lap_view_frame *worst = NULL;
  const int64_t skipped_count = lap_asked_int(ask, "skip", 0, UINT32_MAX, 0);
  int64_t worst_ns = -1;
  LAP_EACH (const lap_view_frame, frame, ask->view->frames) {
    if (frame - ask->view->frames.items < skipped_count ||
        (segment >= 0 && frame->segment != segment) ||
        frame->flags & (LAP_FRAME_PARTIAL | LAP_FRAME_SPLIT) ||
        (worst && weight_ns(ask, frame) <= worst_ns))
      continue;
    worst_ns = weight_ns(ask, frame);
    if (worst_ns >= 0) worst = frame;
  }
  return worst;
}

// The last frame that starts by "time", or with "step" its neighbour.
static const lap_view_frame *choose_frame(const lap_asking *ask) {
  const lap_view *view = ask->view;
  const int64_t time_ns = lap_asked_int(ask, "time", 0, LAP_ZOOM_MOST_NS, 0),
                step = lap_asked_int(ask, "step", -1, 1, 0);
  const int64_t segment = lap_asked_segment(ask);
  const lap_view_frame *chosen = NULL;
  LAP_EACH (const lap_view_frame, frame, view->frames) {
    const int64_t start_ns = lap_zoom_time(&view->zoom, frame->start_ns);
    if (segment >= 0 && frame->segment != segment) continue;
    if (step > 0 ? !chosen && start_ns > time_ns : start_ns <= time_ns + step) chosen = frame;
  }
  return chosen;
}

static void put_causes(lap_asking *ask, const lap_view_frame *frame) {
  lap_json_open_array(&ask->json, "causes");
  for (uint32_t i = 0; i < LAP_MIN(frame->part_count, LAP_VIEW_MOST_PARTS); i++) {
    lap_str text;
    const lap_view_part part = lap_frame_part(ask->view, frame, i, &text);
    if (part.side != LAP_PART_CAUSE) continue;
    lap_json_open_object(&ask->json, NULL);
    lap_put_label(ask, "text", text);
    lap_json_put_int(&ask->json, "duration", part.duration_ns);
    lap_json_close_object(&ask->json);
  }
  lap_json_close_array(&ask->json);
}

void lap_answer_frame(lap_asking *ask) {
  const lap_view_frame *chosen = lap_asked_flag(ask, "worst") ? find_worst(ask) : choose_frame(ask);
  if (!chosen) return;
  comparing work = {.ask = ask};
  lap_json_open_object(&ask->json, "frame");
  lap_put_frame(ask, chosen, chosen->flags);
  lap_json_put_int(&ask->json, "cpu", chosen->cpu_ns);
  lap_put_markers(ask, chosen);
  put_causes(ask, chosen);
  lap_put_frame_passes(ask, chosen);
  put_comparison(&work, chosen);
  lap_json_close_object(&ask->json);
  if (work.failed) ask->error = LAP_VIEW_NO_MEMORY;
  free(work.frames.items);
  free(work.parts.items);
  free(work.times_ns.items);
  lap_index_free(&work.index);
}
