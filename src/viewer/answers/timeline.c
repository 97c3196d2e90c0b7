// The marks that the timeline draws, and the overview of activity. Both are in pixels.
#include "base/hash.h"
#include "viewer/answers/state.h"

enum { MOST_LANES = 512, LABELLED_PX = 18, MOST_LABELS = 0xFFFF };
enum {
  MARK_MERGED = 1 << 5,
  MARK_UNMATCHED = 1 << 6,
  MARK_CLIPPED = 1 << 7,
  FILL_SHIFT = 8,
  LABEL_SHIFT = 16
};

typedef struct {
  float left_px, right_px;
  uint32_t style; // colour, flags, how full it is out of 255, and a label's index plus 1
  float own_px;   // where a GPU command's own time starts
} span_mark;

typedef struct {
  float x_px, least, most, last;
} counter_mark;

typedef struct {
  lap_asking *ask;
  lap_view_range range;
  double px_per_ns, width_px;
  bool shows_own_time;
  bool labels_all; // on this lane, so that the page can name a run of narrow marks
  lap_str search;
  uint8_t *matches; // by site: 0 until it is known, then 1 for no and 2 for yes
  lap_argument_reader reader;
  lap_index labels; // by name
} marking;

static float px_at(const marking *work, int64_t time_ns) {
  const double px = (double)(time_ns - work->range.from_ns) * work->px_per_ns;
  return (float)LAP_MAX(-work->width_px, LAP_MIN(px, 2 * work->width_px));
}

static bool matches(marking *work, const lap_zoom_node *node) {
  const uint32_t site = node->site;
  const lap_trace *trace = work->ask->view->trace;
  if (site >= trace->sites.count) return false;
  if (!work->matches[site])
    work->matches[site] =
        1 + lap_text_contains(lap_site_text(trace, site, LAP_BY_NAME), work->search);
  return work->matches[site] == 2 ||
         lap_arguments_match(
             &work->reader, trace,
             (uint32_t)lap_zoom_field(&work->ask->view->zoom, node->row, LAP_FIELD_ARGUMENTS),
             work->search);
}

// The reply's array of labels is open meanwhile. A frame's label is its number, where it has one.
static uint32_t label_of(marking *work, const lap_zoom_node *node) {
  const lap_trace *trace = work->ask->view->trace;
  if (node->site >= trace->sites.count) return 0;
  const int64_t number = lap_span_argument(work->ask->view, node, "frame", "engine_frame");
  const uint64_t hash = number < 0
                            ? lap_hash_mix(0, trace->sites.items[node->site].strings[LAP_BY_NAME])
                            : lap_hash_mix(UINT64_MAX, (uint64_t)number);
  uint32_t index = (uint32_t)work->labels.count;
  if (lap_index_find(&work->labels, hash, &index)) return index + 1;
  if (index == MOST_LABELS || !lap_index_add(&work->labels, hash, index)) return 0;
  if (number < 0)
    lap_put_label(work->ask, NULL, lap_site_text(trace, node->site, LAP_BY_NAME));
  else
    lap_json_put_int(&work->ask->json, NULL, number);
  return index + 1;
}

// Earlier commands cover the start of a command's span, so its own time is the end of it.
static int64_t own_start_ns(const lap_view *view, const lap_zoom_node *node) {
  const int64_t own_ns = lap_span_argument(view, node, "gpu", "own_ns");
  return own_ns < 0 ? node->start_ns : LAP_MAX(node->start_ns, node->end_ns - own_ns);
}

static void mark_span(void *context, const lap_zoom_node *node) {
  marking *work = context;
  const lap_view *view = work->ask->view;
  span_mark mark = {px_at(work, node->start_ns), px_at(work, node->end_ns),
                    lap_row_colour(view, node), 0};
  const float width_px = mark.right_px - mark.left_px;
  // How full a shortened report's merged row is, is not known. It is drawn pale, unlike a span.
  const bool is_coarse = lap_view_merged_count(view, node->row);
  const float fill = is_coarse ? 0 : node->busy_ns * (float)work->px_per_ns / LAP_MAX(width_px, 1);
  mark.style |= (fill > 0 ? (uint32_t)(LAP_MIN(fill, 1) * 255) : 0) << FILL_SHIFT;
  mark.own_px = mark.left_px;
  if (mark.left_px <= -work->width_px || mark.right_px >= 2 * work->width_px)
    mark.style |= MARK_CLIPPED;
  if (work->matches && !matches(work, node)) mark.style |= MARK_UNMATCHED;
  const bool is_merged = node->count > 1 || is_coarse;
  if (is_merged) mark.style |= MARK_MERGED;
  if (work->labels_all || (!is_merged && width_px >= LABELLED_PX))
    mark.style |= label_of(work, node) << LABEL_SHIFT;
  if (!is_merged && work->shows_own_time && width_px >= 2)
    mark.own_px = px_at(work, own_start_ns(view, node));
  lap_put_words(work->ask, &mark, sizeof mark);
}

static void mark_counter(void *context, const lap_zoom_node *node) {
  marking *work = context;
  counter_mark mark = {px_at(work, node->start_ns), node->least, node->most, node->most};
  if (node->least < node->most) {
    const double last =
        lap_counter_value(lap_zoom_field(&work->ask->view->zoom, node->row, LAP_FIELD_VALUE));
    if (last >= node->least && last <= node->most) mark.last = (float)last;
    if (last < node->least) mark.last = node->least;
  }
  lap_put_words(work->ask, &mark, sizeof mark);
}

// A counter's marks come after its range over the whole trace, and the value from before the view.
static void mark_lane(marking *work, const lap_zoom_lane *lane, int cell_bits) {
  const lap_zoom *zoom = &work->ask->view->zoom;
  const bool is_counter = lane->kind == LAP_KIND_COUNTERS;
  lap_zoom_node before;
  work->labels_all = lane->kind == LAP_KIND_STACKS;
  if (is_counter) {
    const lap_zoom_node root = lap_zoom_root(lane);
    lap_put_words(work->ask, &(counter_mark){px_at(work, root.end_ns), root.least, root.most, 0},
                  sizeof(counter_mark));
    if (lap_zoom_before(zoom, lane, work->range.from_ns - 1, &before)) mark_counter(work, &before);
  }
  lap_zoom_walk(zoom, lane, work->range.from_ns, work->range.to_ns, cell_bits,
                is_counter ? mark_counter : mark_span, work);
}

void lap_answer_timeline(lap_asking *ask) {
  const lap_view *view = ask->view;
  const int64_t width_px = lap_asked_int(ask, "width", 1, LAP_VIEW_MOST_PX, 1000);
  marking work = {.ask = ask,
                  .range = lap_asked_range(ask),
                  .width_px = (double)width_px,
                  .shows_own_time = lap_json_is_true(lap_json_get(ask->request, "own")),
                  .search = lap_asked_search(ask, "search")};
  const int64_t range_ns = work.range.to_ns - work.range.from_ns;
  work.px_per_ns = work.width_px / (double)range_ns;
  if (work.search.size) work.matches = calloc((size_t)view->trace->sites.count + 1, 1);
  uint32_t ends[MOST_LANES], lane_count = 0;
  lap_json_open_array(&ask->json, "labels");
  lap_json_iterator lanes = lap_json_items(lap_json_get(ask->request, "lanes"));
  for (lap_json_value item; lane_count < MOST_LANES && lap_json_next_item(&lanes, &item);) {
    const uint64_t lane = (uint64_t)lap_json_scaled(item, 0, -1);
    if (lane < view->zoom.lanes.count)
      mark_lane(&work, &view->zoom.lanes.items[lane], lap_zoom_cell_bits(range_ns, width_px));
    ends[lane_count++] = (uint32_t)(ask->words.size / sizeof(span_mark));
  }
  lap_json_close_array(&ask->json);
  lap_json_open_array(&ask->json, "ends");
  for (uint32_t i = 0; i < lane_count; i++) lap_json_put_int(&ask->json, NULL, ends[i]);
  lap_json_close_array(&ask->json);
  lap_index_free(&work.labels);
  free(work.matches);
  lap_argument_reader_free(&work.reader);
}

typedef struct {
  marking scale;
  float *busy; // by pixel: how many lanes are busy there
} summing;

static void add_activity(void *context, const lap_zoom_node *node) {
  const summing *work = context;
  const float left_px = px_at(&work->scale, node->start_ns),
              right_px = px_at(&work->scale, node->end_ns);
  if (right_px <= left_px) return;
  const float density =
      node->count == 1 ? 1 : node->busy_ns / (float)(node->end_ns - node->start_ns);
  for (int32_t x = LAP_MAX((int32_t)left_px, 0); (float)x < right_px && x < work->scale.width_px;
       x++)
    work->busy[x] += density * (LAP_MIN(right_px, (float)x + 1) - LAP_MAX(left_px, (float)x));
}

// Every depth counts, so that a thread with one span around all its work still has a shape.
void lap_answer_activity(lap_asking *ask) {
  const lap_zoom *zoom = &ask->view->zoom;
  const int64_t width_px = lap_asked_int(ask, "width", 1, LAP_VIEW_MOST_PX, 1000);
  const lap_view_range range = lap_asked_range(ask);
  const int64_t range_ns = range.to_ns - range.from_ns;
  summing work = {{.range = range,
                   .px_per_ns = (double)width_px / (double)range_ns,
                   .width_px = (double)width_px},
                  calloc((size_t)width_px, sizeof(float))};
  if (!work.busy) {
    ask->error = LAP_VIEW_NO_MEMORY;
    return;
  }
  const bool has_work =
      zoom->trace->chunks[LAP_KIND_SYNC].count || zoom->trace->chunks[LAP_KIND_SAMPLES].count;
  LAP_EACH (const lap_zoom_lane, lane, zoom->lanes)
    if (has_work ? lane->kind == LAP_KIND_SYNC || lane->kind == LAP_KIND_STACKS
                 : lane->kind == LAP_KIND_ASYNC)
      lap_zoom_walk(zoom, lane, range.from_ns, range.to_ns, lap_zoom_cell_bits(range_ns, width_px),
                    add_activity, &work);
  lap_put_words(ask, work.busy, (size_t)width_px * sizeof(float));
  free(work.busy);
}
