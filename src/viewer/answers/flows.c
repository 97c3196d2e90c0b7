// Flows as arrows between spans. The points of one id are chained in order of time, and each is
// bound to the innermost span around it, or for an end that asks for that, to the next span.
#include "base/hash.h"
#include "base/sort.h"
#include "viewer/answers/state.h"

// More than a few arrows hide the spans, so a range with more points gets none.
enum { MOST_RANGE_POINTS = 80, MOST_POINTS = 600, MOST_SCANNED_POINTS = 200000 };

typedef struct {
  uint32_t lane;
  int64_t time_ns;
  lap_zoom_node span;
} bound_point;

static inline bool is_earlier(const lap_flow_point *a, const lap_flow_point *b) {
  return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->previous < b->previous;
}
LAP_DEFINE_SORT(sort_points, lap_flow_point, is_earlier)

enum { PART_START, PART_STEP, PART_END };

static uint32_t part_of(const lap_trace *trace, uint32_t site) {
  const lap_str class = lap_site_text(trace, site, LAP_BY_CLASSIFICATION);
  return lap_str_is(class, "flow_start")  ? PART_START
         : lap_str_is(class, "flow_step") ? PART_STEP
                                          : PART_END;
}

// Until the points are chained, `previous` holds their part, which breaks ties in time.
static bool collect_points(lap_view *view) {
  const lap_zoom *zoom = &view->zoom;
  LAP_EACH (const lap_zoom_track, track, zoom->tracks)
    for (uint32_t i = 0; track->kind == LAP_KIND_FLOWS && i < track->chunk_count; i++) {
      const lap_chunk *chunk = &zoom->chunks.items[track->first_chunk + i];
      for (uint32_t row = 0; row < chunk->row_count; row++) {
        const lap_zoom_node node = lap_zoom_row(zoom, track->first_chunk + i, row, false);
        const uint64_t id = (uint64_t)lap_packed_at(&chunk->columns[LAP_FIELD_VALUE], row);
        if (!LAP_APPEND(view->flow_points,
                        (lap_flow_point){node.start_ns, id, track->thread, node.site,
                                         part_of(view->trace, node.site), 0}))
          return false;
      }
    }
  return sort_points(view->flow_points.items, view->flow_points.count);
}

static bool chain_points(lap_view *view) {
  lap_index flows = {0};
  LAP_ARRAY(uint32_t) open_ends = {0}; // by flow: its latest point plus 1, or 0 once it has ended
  bool has_memory = collect_points(view);
  for (uint32_t i = 0; has_memory && i < view->flow_points.count; i++) {
    lap_flow_point *point = &view->flow_points.items[i];
    const uint32_t part = point->previous;
    uint32_t flow = open_ends.count;
    if (!lap_index_find(&flows, lap_hash_mix(0, point->id), &flow))
      has_memory =
          lap_index_add(&flows, lap_hash_mix(0, point->id), flow) && LAP_APPEND(open_ends, 0);
    if (!has_memory || !open_ends.items) break;
    point->previous = part == PART_START ? 0 : open_ends.items[flow];
    if (point->previous) view->flow_points.items[point->previous - 1].next = i + 1;
    open_ends.items[flow] = part == PART_END ? 0 : i + 1;
  }
  lap_index_free(&flows);
  free(open_ends.items);
  if (!has_memory) LAP_RELEASE(view->flow_points);
  return has_memory;
}

// A point with no span stays at its own time, in its thread's top lane.
static bool bind(const lap_view *view, const lap_flow_point *point, bound_point *bound) {
  const lap_zoom *zoom = &view->zoom;
  if (!view->sync_tracks[point->thread]) return false;
  const lap_zoom_track *track = &zoom->tracks.items[view->sync_tracks[point->thread] - 1];
  const bool takes_next =
      lap_str_is(lap_site_text(view->trace, point->site, LAP_BY_CLASSIFICATION), "flow_end_next");
  *bound = (bound_point){.lane = track->first_lane, .time_ns = point->time_ns};
  for (uint32_t lane = track->first_lane;
       lane < track->first_lane + LAP_MIN(track->lane_count, 256); lane++) {
    lap_zoom_node span;
    const bool is_better =
        takes_next ? lap_zoom_after(zoom, &zoom->lanes.items[lane], point->time_ns, &span) &&
                         (!bound->span.count || span.start_ns < bound->span.start_ns)
                   : lap_zoom_before(zoom, &zoom->lanes.items[lane], point->time_ns, &span) &&
                         span.end_ns >= point->time_ns && span.start_ns >= bound->span.start_ns;
    if (is_better) *bound = (bound_point){lane, LAP_MAX(point->time_ns, span.start_ns), span};
  }
  return track->lane_count > 0;
}

static void put_end(lap_asking *ask, const char *key, const bound_point *end) {
  lap_json_open_object(&ask->json, key);
  lap_json_put_int(&ask->json, "time", end->time_ns);
  if (end->span.count) {
    lap_put_place(ask, end->lane, &end->span);
    lap_put_label(ask, "name", lap_site_text(ask->view->trace, end->span.site, LAP_BY_NAME));
  } else {
    lap_json_put_int(&ask->json, "lane", end->lane);
  }
  lap_json_close_object(&ask->json);
}

// With a lane, only an arrow that touches the span that starts there at `start_ns`, with the
// request's "rank", is written.
static bool put_arrow(lap_asking *ask, const lap_flow_point *tail, int64_t lane, int64_t start_ns) {
  bound_point ends[2];
  if (!bind(ask->view, tail, &ends[0]) ||
      !bind(ask->view, &ask->view->flow_points.items[tail->next - 1], &ends[1]))
    return false;
  bool is_wanted = lane < 0;
  for (int i = 0; i < 2; i++)
    is_wanted |= ends[i].lane == lane && ends[i].span.count && ends[i].span.start_ns == start_ns &&
                 lap_span_rank(ask->view, ends[i].lane, &ends[i].span) ==
                     lap_asked_int(ask, "rank", 0, UINT32_MAX, 0);
  if (!is_wanted) return false;
  lap_json_open_object(&ask->json, NULL);
  put_end(ask, "tail", &ends[0]);
  put_end(ask, "head", &ends[1]);
  lap_json_close_object(&ask->json);
  return true;
}

static uint32_t points_before(const lap_view *view, int64_t time_ns) {
  uint32_t at;
  LAP_BISECT(at, view->flow_points.count, view->flow_points.items[at].time_ns < time_ns);
  return at;
}

// The arrows with an end in the range, if they are few; or with "lane", those of the span there.
void lap_answer_flows(lap_asking *ask) {
  lap_view *view = ask->view;
  if (!view->flow_points.count && !chain_points(view)) {
    ask->error = LAP_VIEW_NO_MEMORY;
    return;
  }
  const lap_view_range range = lap_asked_range(ask);
  const int64_t lane = lap_asked_int(ask, "lane", -1, (int64_t)view->zoom.lanes.count - 1, -1);
  lap_zoom_node earlier = {.start_ns = lane < 0 ? range.from_ns : 0};
  if (lane >= 0)
    lap_zoom_before(&view->zoom, &view->zoom.lanes.items[lane], range.from_ns - 1, &earlier);
  const uint32_t end = points_before(view, range.to_ns + 1),
                 inside = points_before(view, range.from_ns);
  uint32_t first = points_before(view, LAP_MIN(earlier.start_ns, range.from_ns)), written = 0;
  first = LAP_MAX(first, inside - LAP_MIN(inside, MOST_POINTS));
  const bool has_too_many = lane < 0 && end - first > MOST_RANGE_POINTS;
  lap_json_put_bool(&ask->json, "too_many", has_too_many);
  lap_json_open_array(&ask->json, "arrows");
  for (uint32_t i = first;
       !has_too_many && i < end && i - first < MOST_SCANNED_POINTS && written < 2 * MOST_POINTS;
       i++) {
    const lap_flow_point *point = &view->flow_points.items[i];
    const lap_flow_point *previous =
        point->previous ? &view->flow_points.items[point->previous - 1] : NULL;
    const uint32_t thread = lane < 0 ? point->thread : view->zoom.lanes.items[lane].thread;
    if (point->thread != thread) continue;
    if (previous && (point->previous <= first || (lane >= 0 && previous->thread != thread)))
      written += put_arrow(ask, previous, lane, range.from_ns);
    if (point->next) written += put_arrow(ask, point, lane, range.from_ns);
  }
  lap_json_close_array(&ask->json);
}
