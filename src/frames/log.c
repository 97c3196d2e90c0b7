#include "frames/log.h"

const char *const lap_side_names[] = {"gpu", "cpu"};

void lap_viewport_join(lap_logged_viewport *into, const lap_logged_viewport *later) {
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

void lap_frame_log_free(lap_frame_log *log) {
  lap_strings_free(&log->names);
  LAP_RELEASE(log->frames);
  LAP_RELEASE(log->segments);
  LAP_RELEASE(log->parts);
  LAP_RELEASE(log->markers);
  LAP_RELEASE(log->counters);
  LAP_RELEASE(log->viewports);
  LAP_RELEASE(log->observations);
  LAP_RELEASE(log->gaps);
  LAP_RELEASE(log->bins);
  LAP_RELEASE(log->gap_markers);
  LAP_RELEASE(log->gap_counters);
  LAP_RELEASE(log->gpu_states);
  LAP_RELEASE(log->nestings);
  lap_program_errors_free(&log->errors);
  lap_warnings_free(&log->warnings);
}
