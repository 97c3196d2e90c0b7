// The strip of frames, and how one frame differs from a typical one.
#include "base/statistics.h"
#include "trace/index.h"
#include "trace/sort.h"
#include "view/state.h"

enum { MOST_PARTS = 2000, MOST_SHOWN_PARTS = 200 };

static bool is_in_segment(const lap_view_frame *frame, int64_t segment) {
  return segment < 0 || frame->segment == segment;
}

static void put_frame(lap_asking *ask, const lap_view_frame *frame, uint32_t flags) {
  lap_json_put_int(&ask->json, "segment", frame->segment);
  lap_json_put_int(&ask->json, "number", frame->number);
  lap_json_put_int(&ask->json, "start", lap_zoom_time(&ask->view->zoom, frame->start_ns));
  lap_json_put_int(&ask->json, "duration", frame->frame_ns);
  lap_json_put_int(&ask->json, "gpu", frame->gpu_ns);
  lap_json_put_int(&ask->json, "budget", frame->budget_ns);
  lap_json_put_int(&ask->json, "flags", flags);
}

static lap_view_part part_at(const lap_view *view, uint32_t index, lap_str *name) {
  const lap_str parts = lap_notes_find(view->options.notes, LAP_NOTE_PARTS, 0);
  const lap_str names = lap_notes_find(view->options.notes, LAP_NOTE_PART_NAMES, 0);
  lap_view_part part = {0};
  if (index < parts.size / sizeof part)
    part = ((const lap_view_part *)(const void *)parts.data)[index];
  const bool is_inside = names.data && (uint64_t)part.name_offset + part.name_bytes <= names.size;
  *name = is_inside ? (lap_str){names.data + part.name_offset, part.name_bytes} : LAP_STR("");
  return part;
}

static void put_markers(lap_asking *ask, const lap_view_frame *frame) {
  lap_json_open_array(&ask->json, "markers");
  lap_str name;
  for (uint32_t i = 0; i < LAP_MIN(frame->part_count, MOST_PARTS); i++)
    if (part_at(ask->view, frame->first_part + i, &name).side == LAP_PART_MARKER)
      lap_put_label(ask, NULL, name);
  lap_json_close_array(&ask->json);
}

// For each column, the longest frame that starts in it, and the markers of the first that has any.
void lap_answer_frames(lap_asking *ask) {
  const lap_view *view = ask->view;
  const lap_view_range range = lap_asked_range(ask);
  const double columns_per_ns = (double)lap_asked_int(ask, "width", 1, LAP_VIEW_MOST_PX, 1000) /
                                (double)(range.to_ns - range.from_ns);
  const int64_t segment = lap_asked_int(ask, "segment", -1, UINT32_MAX, -1);
  const lap_view_frame *longest = NULL, *marked = NULL;
  int64_t column = 0, count = 0, end_ns = 0;
  lap_json_open_array(&ask->json, "bars");
  for (uint32_t i = 0; i <= view->frames.count; i++) {
    const lap_view_frame *frame = i < view->frames.count ? &view->frames.items[i] : NULL;
    const int64_t start_ns = frame ? lap_zoom_time(&view->zoom, frame->start_ns) : 0;
    if (frame && (!is_in_segment(frame, segment) || start_ns > range.to_ns ||
                  start_ns + lap_zoom_bounded(frame->frame_ns) < range.from_ns))
      continue;
    const int64_t here = (int64_t)((double)LAP_MAX(start_ns - range.from_ns, 0) * columns_per_ns);
    if (longest && (!frame || here > column)) {
      lap_json_open_object(&ask->json, NULL);
      put_frame(ask, longest, longest->flags | (marked ? LAP_FRAME_MARKED : 0));
      lap_json_put_int(&ask->json, "count", count);
      lap_json_put_int(&ask->json, "end", end_ns);
      if (marked) put_markers(ask, marked);
      lap_json_close_object(&ask->json);
      longest = marked = NULL;
      count = end_ns = 0;
    }
    if (!frame) break;
    if (!longest || frame->frame_ns > longest->frame_ns) longest = frame;
    if (!marked && frame->flags & LAP_FRAME_MARKED) marked = frame;
    end_ns = LAP_MAX(end_ns, start_ns + lap_zoom_bounded(frame->frame_ns));
    column = LAP_MAX(column, here);
    count++;
  }
  lap_json_close_array(&ask->json);
}

typedef struct {
  lap_str name;
  uint32_t side;
  int64_t duration_ns, typical_ns;
} compared_part;

// Column 0 of `times_ns` is the chosen frame, and the others are the sampled ones.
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
    if (part == MOST_PARTS) return;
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

// Where frames were found in a trace, a part is the self time of a name that starts in the frame.
static void add_spans(comparing *work, uint32_t column) {
  const lap_view *view = work->ask->view;
  const lap_trace *trace = view->trace;
  const lap_view_range range = range_of(view, work->frames.items[column]);
  const lap_keys sites = {.field = LAP_FIELD_SITE};
  const lap_selection selection = {.rows = lap_trace_rows(trace, LAP_KIND_SYNC),
                                   .has_range = true,
                                   .from_ns = lap_view_clock_ns(view, range.from_ns),
                                   .to_ns = lap_view_clock_ns(view, range.to_ns)};
  lap_group *groups = calloc((size_t)trace->sites.count + 1, sizeof *groups);
  work->failed |= !groups || lap_query_groups(&selection, &sites, groups, trace->sites.count,
                                              view->options.workers)
                                     .flags &
                                 LAP_STATUS_FAILED;
  for (uint32_t site = 0; groups && site < trace->sites.count; site++) {
    if (!groups[site].count || lap_str_is(lap_site_text(trace, site, LAP_BY_CATEGORY), "frame"))
      continue;
    const lap_str class = lap_site_text(trace, site, LAP_BY_CLASSIFICATION);
    const bool is_gpu = lap_str_is(class, "render") || lap_str_is(class, "compute");
    add_time(work, column, lap_site_text(trace, site, LAP_BY_NAME),
             is_gpu ? LAP_PART_GPU : LAP_PART_CPU, groups[site].self_ns);
  }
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
  LAP_EACH (const lap_view_frame, frame, view->frames)
    if (frame->flags & LAP_FRAME_SAMPLED && frame->segment == chosen->segment &&
        (has_logged_parts || lap_view_has_all_rows(view, range_of(view, frame))))
      work->failed |= !LAP_APPEND(work->frames, frame);
  for (uint32_t column = 0; has_parts && !work->failed && column < work->frames.count; column++) {
    if (!has_logged_parts) add_spans(work, column);
    for (uint32_t i = 0; i < LAP_MIN(work->frames.items[column]->part_count, MOST_PARTS); i++) {
      lap_str name;
      const lap_view_part part = part_at(view, work->frames.items[column]->first_part + i, &name);
      if (part.side != LAP_PART_MARKER) add_time(work, column, name, part.side, part.duration_ns);
    }
  }
  if (!work->failed) find_typical_times(work, has_logged_parts);
  put_typical_totals(work);
  lap_json_put_bool(&ask->json, "has_parts", has_parts);
  lap_json_open_array(&ask->json, "parts");
  for (uint32_t i = 0; i < LAP_MIN(work->parts.count, MOST_SHOWN_PARTS); i++) {
    const compared_part *part = &work->parts.items[i];
    lap_json_open_object(&ask->json, NULL);
    lap_put_label(ask, "name", part->name);
    lap_json_put_string(&ask->json, "side", part->side == LAP_PART_GPU ? "GPU" : "CPU");
    lap_json_put_int(&ask->json, "duration", part->duration_ns);
    lap_json_put_int(&ask->json, "typical", part->typical_ns);
    lap_json_close_object(&ask->json);
  }
  lap_json_close_array(&ask->json);
}

// The last frame that starts by "time", or with "step" its neighbour; with "worst", the longest.
static const lap_view_frame *choose_frame(const lap_asking *ask) {
  const lap_view *view = ask->view;
  const int64_t time_ns = lap_asked_int(ask, "time", 0, LAP_ZOOM_MOST_NS, 0),
                step = lap_asked_int(ask, "step", -1, 1, 0);
  const int64_t segment = lap_asked_int(ask, "segment", -1, UINT32_MAX, -1);
  const bool wants_worst = lap_json_is_true(lap_json_get(ask->request, "worst"));
  const lap_view_frame *chosen = NULL;
  LAP_EACH (const lap_view_frame, frame, view->frames) {
    const int64_t start_ns = lap_zoom_time(&view->zoom, frame->start_ns);
    if (!is_in_segment(frame, segment)) continue;
    if (wants_worst ? !(frame->flags & (LAP_FRAME_PARTIAL | LAP_FRAME_SPLIT)) &&
                          (!chosen || frame->frame_ns > chosen->frame_ns)
        : step > 0 ? !chosen && start_ns > time_ns
                   : start_ns <= time_ns + step)
      chosen = frame;
  }
  return chosen;
}

void lap_answer_frame(lap_asking *ask) {
  const lap_view_frame *chosen = choose_frame(ask);
  if (!chosen) return;
  comparing work = {.ask = ask};
  lap_json_open_object(&ask->json, "frame");
  put_frame(ask, chosen, chosen->flags);
  lap_json_put_int(&ask->json, "cpu", chosen->cpu_ns);
  put_markers(ask, chosen);
  put_comparison(&work, chosen);
  lap_json_close_object(&ask->json);
  if (work.failed) ask->error = LAP_VIEW_NO_MEMORY;
  free(work.frames.items);
  free(work.parts.items);
  free(work.times_ns.items);
  lap_index_free(&work.index);
}
