#include "engine/store/frame_table.h"

const char *const lap_side_names[] = {"gpu", "cpu"};

void lap_viewport_join(lap_table_viewport *into, const lap_table_viewport *later) {
  into->width = later->width;
  into->height = later->height;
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
  LAP_RELEASE(table->markers);
  LAP_RELEASE(table->counters);
  LAP_RELEASE(table->viewports);
  LAP_RELEASE(table->observations);
  LAP_RELEASE(table->gaps);
  LAP_RELEASE(table->bins);
  LAP_RELEASE(table->gap_markers);
  LAP_RELEASE(table->gap_counters);
  LAP_RELEASE(table->gpu_states);
  LAP_RELEASE(table->nestings);
  lap_program_errors_free(&table->errors);
  lap_warnings_free(&table->warnings);
}
