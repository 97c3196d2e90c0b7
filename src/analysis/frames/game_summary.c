// Markers against overruns, and viewport readings.
#include "analysis/frames/summary.h"

static int compare_markers(const void *left, const void *right) {
  const lap_marker_summary *a = left;
  const lap_marker_summary *b = right;
  if (a->over_budget != b->over_budget) return a->over_budget > b->over_budget ? -1 : 1;
  return lap_str_compare(a->name, b->name);
}

bool lap_summarize_markers(lap_summary *summary) {
  const lap_frame_table *table = summary->table;
  if (!table->markers.count && !table->gap_markers.count) return true;
  // First by name id.
  if (!LAP_RESERVE(summary->markers, table->names.entries.count + 1)) return false;
  lap_marker_summary *markers = summary->markers.items;
  LAP_EACH (const uint32_t, index, summary->chosen) {
    const lap_table_frame *frame = lap_summary_frame(summary, *index);
    const bool is_measured = LAP_IS_MEASURED(frame);
    const bool has_next = *index + 1 < table->frames.count && frame[1].segment == frame->segment;
    for (uint32_t i = 0; i < frame->markers.count; i++) {
      const lap_string_id name = table->markers.items[frame->markers.first + i];
      lap_marker_summary *marker = &markers[name];
      if (marker->last_frame == *index + 1) continue;
      marker->last_frame = *index + 1;
      marker->name = lap_frame_table_name(table, name);
      marker->frames++;
      marker->measured += is_measured;
      marker->measured_ns += is_measured ? (double)frame->frame_ns : 0;
      marker->over_budget += lap_summary_is_over_budget(summary, frame);
      marker->next_over_budget += has_next && lap_summary_is_over_budget(summary, frame + 1);
    }
  }
  LAP_EACH (const lap_gap_marker, sum, table->gap_markers) {
    if (!lap_summary_has_segment(summary, sum->segment)) continue;
    lap_marker_summary *marker = &markers[sum->name];
    marker->name = lap_frame_table_name(table, sum->name);
    marker->frames += sum->frames;
    marker->measured += sum->measured;
    marker->measured_ns += sum->measured_ns;
    marker->over_budget += sum->over_budget;
  }
  for (uint32_t id = 0; id < table->names.entries.count; id++)
    if (markers[id].frames) markers[summary->markers.count++] = markers[id];
  qsort(markers, summary->markers.count, sizeof *markers, compare_markers);
  return true;
}

static int compare_viewports(const void *left, const void *right) {
  const lap_viewport_totals *pair[] = {left, right};
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++) {
    double means_ns[2];
    for (int i = 0; i < 2; i++)
      means_ns[i] =
          pair[i]->readings[side].sum_ns / (double)LAP_MAX(pair[i]->readings[side].count, 1);
    if (means_ns[0] != means_ns[1]) return means_ns[0] > means_ns[1] ? -1 : 1;
  }
  if (pair[0]->segment != pair[1]->segment) return pair[0]->segment < pair[1]->segment ? -1 : 1;
  return (pair[0]->id > pair[1]->id) - (pair[0]->id < pair[1]->id);
}

bool lap_summarize_viewports(lap_summary *summary) {
  const lap_frame_table *table = summary->table;
  if (table->viewports.count == 0) return true;
  // By the string id of a viewport's id: one more than the index of its latest summary.
  uint32_t *places = calloc(table->names.entries.count + 1, sizeof *places);
  if (!places || !LAP_RESERVE(summary->viewports, table->viewports.count)) {
    free(places);
    return false;
  }
  LAP_EACH (const lap_viewport_totals, viewport, table->viewports) {
    if (!viewport->observations || !lap_summary_has_segment(summary, viewport->segment)) continue;
    lap_viewport_totals *known =
        places[viewport->id] ? &summary->viewports.items[places[viewport->id] - 1] : NULL;
    if (known && known->name == viewport->name &&
        table->segments.items[known->segment].run == table->segments.items[viewport->segment].run) {
      lap_viewport_join(known, viewport);
    } else {
      summary->viewports.items[summary->viewports.count++] = *viewport;
      places[viewport->id] = summary->viewports.count;
    }
  }
  free(places);
  qsort(summary->viewports.items, summary->viewports.count, sizeof *summary->viewports.items,
        compare_viewports);
  return true;
}
