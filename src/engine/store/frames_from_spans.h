// Finds frames in a trace that has no frame table: a Chrome trace, a cut of a capture, or a .lap
// file from a version that stored none. Such frames have a start and a length, and no parts.
#ifndef LAP_ENGINE_STORE_FRAMES_FROM_SPANS_H
#define LAP_ENGINE_STORE_FRAMES_FROM_SPANS_H

#include "engine/store/store.h"

// The span that stands for frames that a capture did not keep.
#define LAP_GAP_SPAN_NAME "Frames not kept"

static inline bool lap_site_is_gap(const lap_trace *trace, uint64_t site) {
  return lap_str_is(lap_site_text(trace, site, LAP_BY_CATEGORY), "gap") &&
         lap_str_is(lap_site_text(trace, site, LAP_BY_NAME), LAP_GAP_SPAN_NAME);
}

// Makes sure that `trace->frames` is set. A new table comes from the spans called "Frame", or else
// from the intervals between Chrome's DrawFrame events, and may be empty. Returns false if memory
// runs out.
bool lap_trace_find_frames(lap_trace *trace);

#endif
