// Makes a small trace out of some rows of a large one.
#ifndef LAP_ENGINE_STORE_CUT_H
#define LAP_ENGINE_STORE_CUT_H

#include "engine/store/store.h"
#include "gpulap/query.h"

typedef struct {
  int64_t from_ns, to_ns;    // on the trace's clock; the rows that start in [from, to) are kept
  const lap_filter *filters; // whose keys come from lap_trace_keys
  uint32_t filter_count;
  bool clips; // also keep what began earlier and reaches into the range, and clip all to it
} lap_cut;

// The result has only the names, threads, stacks and arguments that its rows use, and does not
// borrow from `trace`. A flow that would lose all but one of its points is left out. Returns NULL
// if memory runs out.
lap_trace *lap_trace_cut(const lap_trace *trace, const lap_cut *cut, const lap_workers *workers);

#endif
