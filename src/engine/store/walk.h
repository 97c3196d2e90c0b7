// Goes through a trace's rows one by one, for work that is not worth a query.
#ifndef LAP_ENGINE_STORE_WALK_H
#define LAP_ENGINE_STORE_WALK_H

#include "engine/store/store.h"

// It gives the rows that touch [from_ns, to_ns].
typedef struct {
  const lap_trace *trace;
  lap_kind kind;
  int64_t from_ns, to_ns;
  uint32_t chunk, next_row;
  // The current row.
  int64_t start_ns, end_ns, self_ns, value;
  uint32_t site, lane_id, arguments;
  const lap_lane *lane;
} lap_walk;

static inline lap_walk lap_walk_between(const lap_trace *trace, lap_kind kind, int64_t from_ns,
                                        int64_t to_ns) {
  return (lap_walk){.trace = trace, .kind = kind, .from_ns = from_ns, .to_ns = to_ns};
}
static inline lap_walk lap_walk_all(const lap_trace *trace, lap_kind kind) {
  return lap_walk_between(trace, kind, INT64_MIN, INT64_MAX);
}
// Rows that name no site or lane, or have a negative time, are skipped.
bool lap_walk_next(lap_walk *walk);

#endif
