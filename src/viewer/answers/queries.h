// Runs the analysis's queries, on the CPU or on the view's back end.
#ifndef LAP_VIEWER_ANSWERS_QUERIES_H
#define LAP_VIEWER_ANSWERS_QUERIES_H

#include "viewer/answers/state.h"

#define LAP_STORED_OUTCOME ((lap_view_outcome){"stored", 0})

// Sets the request's error on failure.
lap_view_outcome lap_run_asked_query(lap_asking *ask, const lap_time_scope *scope, lap_query query);
void lap_put_outcome(lap_asking *ask, lap_view_outcome outcome);

// A sum that has overflowed is unknown.
static inline int64_t lap_view_sum(int64_t sum_ns) {
  return sum_ns == INT64_MAX ? LAP_UNKNOWN_NS : sum_ns;
}

#endif
