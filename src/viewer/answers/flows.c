// Flows as arrows between spans. The points of one id are chained in order of time, and each is
// bound to the innermost span around it, or for an end that asks for that, to the next span.
#include "viewer/answers/flow_points.h"
#include "viewer/answers/state.h"

// More than a few arrows hide the spans, so a range with more points gets none.
enum { MOST_RANGE_POINTS = 80, MOST_POINTS = 600, MOST_SCANNED_POINTS = 200000 };

typedef struct {
  uint32_t lane;
  int64_t time_ns;
  lap_zoom_node span;
} bound_point;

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
static bool put_arrow(lap_asking *ask, const lap_flow_points *found, const lap_flow_point *tail,
                      int64_t lane, int64_t start_ns) {
  bound_point ends[2];
  if (!bind(ask->view, tail, &ends[0]) ||
      !bind(ask->view, &found->points.items[tail->next - 1], &ends[1]))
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

static uint32_t points_before(const lap_flow_points *found, int64_t time_ns) {
  uint32_t at;
  LAP_BISECT(at, found->points.count, found->points.items[at].time_ns < time_ns);
  return at;
}

static void put_arrows(lap_asking *ask, const lap_flow_points *found, lap_view_range range,
                       int64_t lane, int64_t earliest_ns) {
  const uint32_t end = points_before(found, range.to_ns + 1),
                 inside = points_before(found, range.from_ns);
  uint32_t first = points_before(found, earliest_ns), written = 0;
  first = LAP_MAX(first, inside - LAP_MIN(inside, MOST_POINTS));
  for (uint32_t i = first; i < end && i - first < MOST_SCANNED_POINTS && written < 2 * MOST_POINTS;
       i++) {
    const lap_flow_point *point = &found->points.items[i];
    const lap_flow_point *previous =
        point->previous ? &found->points.items[point->previous - 1] : NULL;
    const uint32_t thread = lane < 0 ? point->thread : ask->view->zoom.lanes.items[lane].thread;
    if (point->thread != thread) continue;
    if (previous && (point->previous <= first || (lane >= 0 && previous->thread != thread)))
      written += put_arrow(ask, found, previous, lane, range.from_ns);
    if (point->next) written += put_arrow(ask, found, point, lane, range.from_ns);
  }
}

// The arrows with an end in the range, if they are few; or with "lane", those of the span there.
void lap_answer_flows(lap_asking *ask) {
  const lap_zoom *zoom = &ask->view->zoom;
  const lap_view_range range = lap_asked_range(ask);
  const int64_t lane = lap_asked_int(ask, "lane", -1, (int64_t)zoom->lanes.count - 1, -1);
  lap_zoom_node earlier = {.start_ns = lane < 0 ? range.from_ns : 0};
  if (lane >= 0) lap_zoom_before(zoom, &zoom->lanes.items[lane], range.from_ns - 1, &earlier);
  const int64_t earliest_ns = LAP_MIN(earlier.start_ns, range.from_ns);
  lap_flow_points found = {0};
  lap_flow_points_choose(&found, zoom, earliest_ns, range.from_ns - 1, MOST_POINTS, true);
  lap_flow_points_choose(&found, zoom, range.from_ns, range.to_ns,
                         lane < 0 ? MOST_RANGE_POINTS + 1 : MOST_SCANNED_POINTS, false);
  const bool has_too_many = lane < 0 && found.seen_count > MOST_RANGE_POINTS;
  if (!has_too_many) lap_flow_points_chain(&found, zoom);
  lap_json_put_bool(&ask->json, "too_many", has_too_many);
  lap_json_open_array(&ask->json, "arrows");
  if (found.failed)
    ask->error = LAP_VIEW_NO_MEMORY;
  else
    put_arrows(ask, &found, range, lane, earliest_ns);
  lap_json_close_array(&ask->json);
  lap_flow_points_free(&found);
}
