// The strip of frames, and the gaps in it.
#include "viewer/answers/state.h"

void lap_put_frame(lap_asking *ask, const lap_view_frame *frame, uint32_t flags) {
  lap_json_put_int(&ask->json, "segment", frame->segment);
  lap_json_put_int(&ask->json, "number", frame->number);
  lap_json_put_int(&ask->json, "start", lap_zoom_time(&ask->view->zoom, frame->start_ns));
  lap_json_put_int(&ask->json, "duration", frame->frame_ns);
  lap_json_put_int(&ask->json, "gpu", frame->gpu_ns);
  lap_json_put_int(&ask->json, "budget", frame->budget_ns);
  lap_json_put_int(&ask->json, "flags", flags);
}

lap_view_part lap_frame_part(const lap_view *view, const lap_view_frame *frame, uint32_t index,
                             lap_str *name) {
  const lap_str parts = lap_notes_find(
      view->options.notes, frame->flags & LAP_FRAME_MEAN ? LAP_NOTE_MEAN_PARTS : LAP_NOTE_PARTS, 0);
  index += frame->first_part;
  const lap_str names = lap_notes_find(view->options.notes, LAP_NOTE_PART_NAMES, 0);
  lap_view_part part = {0};
  if (index < parts.size / sizeof part)
    part = ((const lap_view_part *)(const void *)parts.data)[index];
  const bool is_inside = names.data && (uint64_t)part.name_offset + part.name_bytes <= names.size;
  *name = is_inside ? (lap_str){names.data + part.name_offset, part.name_bytes} : LAP_STR("");
  return part;
}

uint32_t lap_row_colour(const lap_view *view, const lap_zoom_node *node) {
  const uint32_t colour = lap_view_colour(view, node->site);
  if (colour != LAP_COLOUR_WITHIN_BUDGET && colour != LAP_COLOUR_OVER_BUDGET) return colour;
  const int64_t start_ns = lap_zoom_field(&view->zoom, node->row, LAP_FIELD_START);
  uint32_t at;
  LAP_BISECT(at, view->frames.count, view->frames.items[at].start_ns < start_ns);
  if (at == view->frames.count || view->frames.items[at].start_ns != start_ns) return colour;
  const uint32_t flags = view->frames.items[at].flags;
  return flags & (LAP_FRAME_PARTIAL | LAP_FRAME_SPLIT) ? LAP_COLOUR_MUTED
         : flags & LAP_FRAME_OVER_BUDGET               ? LAP_COLOUR_OVER_BUDGET
                                                       : LAP_COLOUR_WITHIN_BUDGET;
}

void lap_put_markers(lap_asking *ask, const lap_view_frame *frame) {
  lap_json_open_array(&ask->json, "markers");
  lap_str name;
  for (uint32_t i = 0; i < LAP_MIN(frame->part_count, LAP_VIEW_MOST_PARTS); i++)
    if (lap_frame_part(ask->view, frame, i, &name).side == LAP_PART_MARKER)
      lap_put_label(ask, NULL, name);
  lap_json_close_array(&ask->json);
}

static void put_gap(lap_asking *ask, const lap_view_gap *gap, int64_t frame_count, double sum_ns) {
  lap_json_open_object(&ask->json, NULL);
  lap_json_put_int(&ask->json, "start", gap->start_ns);
  lap_json_put_int(&ask->json, "end", gap->end_ns);
  lap_json_put_int(&ask->json, "count", frame_count);
  lap_json_put_int(&ask->json, "mean",
                   gap->max_ns < 0 ? LAP_UNKNOWN_NS
                                   : (int64_t)(sum_ns / (double)LAP_MAX(frame_count, 1)));
  lap_json_put_int(&ask->json, "max", gap->max_ns);
  lap_json_close_object(&ask->json);
}

// A gap that is narrower than a column is joined to the next.
static void put_gaps(lap_asking *ask, lap_view_range range, double columns_per_ns) {
  const lap_view *view = ask->view;
  const int64_t segment = lap_asked_segment(ask);
  lap_view_gap joined = {0};
  int64_t frame_count = 0;
  double sum_ns = 0;
  lap_json_open_array(&ask->json, "gaps");
  LAP_EACH (const lap_view_gap, gap, view->gaps) {
    const int64_t start_ns = lap_zoom_time(&view->zoom, gap->start_ns),
                  end_ns = lap_zoom_time(&view->zoom, gap->end_ns);
    if ((segment >= 0 && gap->segment != segment) || start_ns > range.to_ns ||
        end_ns < range.from_ns)
      continue;
    if (frame_count && (double)(start_ns - joined.start_ns) * columns_per_ns >= 1) {
      put_gap(ask, &joined, frame_count, sum_ns);
      sum_ns = (double)(frame_count = 0);
    }
    if (!frame_count) joined = (lap_view_gap){start_ns, end_ns, .max_ns = gap->max_ns};
    joined.end_ns = LAP_MAX(joined.end_ns, end_ns);
    joined.max_ns = LAP_MAX(joined.max_ns, gap->max_ns);
    frame_count += gap->frame_count;
    sum_ns += (double)lap_zoom_bounded(LAP_MAX(gap->mean_ns, 0)) * gap->frame_count;
  }
  if (frame_count) put_gap(ask, &joined, frame_count, sum_ns);
  lap_json_close_array(&ask->json);
}

// For each column, the longest frame that starts in it, and the markers of the first that has any.
void lap_answer_frames(lap_asking *ask) {
  const lap_view *view = ask->view;
  const lap_view_range range = lap_asked_range(ask);
  const double columns_per_ns = (double)lap_asked_int(ask, "width", 1, LAP_VIEW_MOST_PX, 1000) /
                                (double)(range.to_ns - range.from_ns);
  const int64_t segment = lap_asked_segment(ask);
  const lap_view_frame *longest = NULL, *marked = NULL;
  int64_t column = 0, count = 0, end_ns = 0;
  lap_json_open_array(&ask->json, "bars");
  for (uint32_t i = 0; i <= view->frames.count; i++) {
    const lap_view_frame *frame = i < view->frames.count ? &view->frames.items[i] : NULL;
    const int64_t start_ns = frame ? lap_zoom_time(&view->zoom, frame->start_ns) : 0;
    if (frame && ((segment >= 0 && frame->segment != segment) || start_ns > range.to_ns ||
                  start_ns + lap_zoom_bounded(frame->frame_ns) < range.from_ns))
      continue;
    const int64_t here = (int64_t)((double)LAP_MAX(start_ns - range.from_ns, 0) * columns_per_ns);
    if (longest && (!frame || here > column)) {
      lap_json_open_object(&ask->json, NULL);
      lap_put_frame(ask, longest, longest->flags | (marked ? LAP_FRAME_MARKED : 0));
      lap_json_put_int(&ask->json, "count", count);
      lap_json_put_int(&ask->json, "end", end_ns);
      if (marked) lap_put_markers(ask, marked);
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
  put_gaps(ask, range, columns_per_ns);
}
