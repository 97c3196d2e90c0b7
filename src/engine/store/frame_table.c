#include "engine/store/frame_table.h"

const char *const lap_side_names[] = {"gpu", "cpu"};

void lap_viewport_join(lap_viewport_totals *into, const lap_viewport_totals *later) {
  if (later->width || later->height) into->width = later->width, into->height = later->height;
  into->observations += later->observations;
  into->draws_requested += later->draws_requested;
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++) {
    lap_readings *sum = &into->readings[side];
    const lap_readings *more = &later->readings[side];
    *sum = (lap_readings){sum->count + more->count, sum->sum_ns + more->sum_ns,
                          LAP_MAX(sum->max_ns, more->max_ns),
                          sum->requested_count + more->requested_count,
                          sum->requested_sum_ns + more->requested_sum_ns};
  }
}

bool lap_is_nested(const lap_nestings *nestings, lap_string_id outer, lap_string_id inner) {
  LAP_EACH (const lap_nesting, nesting, *nestings)
    if (nesting->outer == outer && nesting->inner == inner) return true;
  return false;
}

void lap_frame_table_free(lap_frame_table *table) {
  lap_strings_free(&table->names);
  LAP_RELEASE(table->frames);
  LAP_RELEASE(table->segments);
  LAP_RELEASE(table->parts);
  LAP_RELEASE(table->part_triangles);
  LAP_RELEASE(table->dearest_draws);
  LAP_RELEASE(table->pass_notes);
  LAP_RELEASE(table->markers);
  LAP_RELEASE(table->causes);
  LAP_RELEASE(table->memory);
  LAP_RELEASE(table->resources);
  LAP_RELEASE(table->counters);
  LAP_RELEASE(table->viewports);
  LAP_RELEASE(table->observations);
  LAP_RELEASE(table->gaps);
  LAP_RELEASE(table->bins);
  LAP_RELEASE(table->gap_markers);
  LAP_RELEASE(table->gap_counters);
  LAP_RELEASE(table->gpu_states);
  LAP_RELEASE(table->nestings);
  LAP_RELEASE(table->renames);
  lap_text_free(&table->frame_graphs);
  lap_program_errors_free(&table->errors);
  lap_warnings_free(&table->warnings);
}

void lap_frame_table_coarsen(lap_frame_table *table, lap_detail detail) {
  if (detail >= LAP_DETAIL_DRAW) return;
  table->dearest_draws.count = table->pass_notes.count = table->part_triangles.count = 0;
  // Only frames that have draws need, and have, parts of their own for the detail `dispatch`.
  const bool has_dispatches = detail == LAP_DETAIL_DISPATCH;
  LAP_EACH (lap_table_frame, frame, table->frames) {
    if (has_dispatches && !frame->coarser_parts[detail].count) continue;
    frame->parts[LAP_SIDE_GPU] = frame->coarser_parts[detail];
    frame->has_estimates &= has_dispatches;
  }
  LAP_EACH (lap_gap_totals, gap, table->gaps) {
    if (has_dispatches && !gap->coarser_parts[detail].count) continue;
    gap->parts[LAP_SIDE_GPU] = gap->coarser_parts[detail];
    if (!has_dispatches) gap->estimated_frames = 0;
  }
}

void lap_put_process_id(lap_text *out, uint32_t run, lap_str segment_label) {
  if (run > 1) lap_text_printf(out, "run %u%s", run, segment_label.size ? " segment " : "");
  lap_text_append(out, segment_label);
}
