// The GPU's spans that belong to a frame. They often run after it has ended, so they are found by
// the frame number in their arguments, and not by time.
#include "viewer/answers/state.h"

// Later frames' spans end the search of a lane. It is made in steps of this many frame times.
enum { MOST_PASSES = 2000, STEP_FRAMES = 4, MOST_STEPS = 256 };

typedef struct {
  lap_asking *ask;
  int64_t number, from_ns;
  uint32_t lane, count;
  bool is_past;
} finding;

static void put_pass(void *context, const lap_zoom_node *span) {
  finding *work = context;
  const lap_view *view = work->ask->view;
  if (work->is_past || span->start_ns < work->from_ns) return;
  const int64_t number = lap_span_argument(view, span, "gpu", "engine_frame");
  work->is_past = number > work->number || work->count == MOST_PASSES;
  if (number != work->number || work->is_past) return;
  work->count++;
  lap_json_open_object(&work->ask->json, NULL);
  lap_put_label(work->ask, "name", lap_site_text(view->trace, span->site, LAP_BY_NAME));
  lap_put_place(work->ask, work->lane, span);
  lap_json_close_object(&work->ask->json);
}

static bool has_category(const lap_view *view, const lap_zoom_lane *lane, const char *category) {
  return lane->kind == LAP_KIND_SYNC &&
         lap_str_is(lap_site_text(view->trace, lap_zoom_root(lane).site, LAP_BY_CATEGORY),
                    category);
}

// The lane of the frame's own span; NULL if it has none.
static const lap_zoom_lane *lane_of(const lap_view *view, const lap_view_frame *frame) {
  const int64_t start_ns = lap_zoom_time(&view->zoom, frame->start_ns);
  lap_zoom_node span;
  LAP_EACH (const lap_zoom_lane, lane, view->zoom.lanes)
    if (has_category(view, lane, "frame") && lap_zoom_before(&view->zoom, lane, start_ns, &span) &&
        span.start_ns == start_ns &&
        lap_span_argument(view, &span, "frame", "engine_frame") == frame->number)
      return lane;
  return NULL;
}

void lap_put_frame_passes(lap_asking *ask, const lap_view_frame *frame) {
  const lap_view *view = ask->view;
  const lap_zoom *zoom = &view->zoom;
  const lap_zoom_lane *own = lane_of(view, frame);
  if (!own) return;
  const lap_owner *threads = view->trace->threads.items;
  const int64_t frame_ns =
      LAP_MIN(lap_zoom_bounded(frame->frame_ns), LAP_ZOOM_MOST_NS / STEP_FRAMES);
  finding work = {.ask = ask, .number = frame->number};
  lap_json_put_int(&ask->json, "lane", own - zoom->lanes.items);
  lap_json_open_array(&ask->json, "passes");
  for (; frame->number >= 0 && work.lane < zoom->lanes.count; work.lane++) {
    const lap_zoom_lane *lane = &zoom->lanes.items[work.lane];
    if (!has_category(view, lane, "gpu") ||
        threads[lane->thread].process != threads[own->thread].process)
      continue;
    // The two clocks may disagree a little, so it starts early.
    work.from_ns = lap_zoom_time(zoom, frame->start_ns) - frame_ns;
    work.is_past = false;
    lap_zoom_node next;
    for (int step = 0;
         step < MOST_STEPS && !work.is_past && lap_zoom_after(zoom, lane, work.from_ns, &next);
         step++) {
      const int64_t to_ns = next.start_ns + STEP_FRAMES * frame_ns;
      lap_zoom_walk(zoom, lane, next.start_ns, to_ns, -1, put_pass, &work);
      work.from_ns = to_ns + 1;
    }
  }
  lap_json_close_array(&ask->json);
}
