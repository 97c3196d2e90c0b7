// Own time: the part of a span that no span added earlier covers.
#ifndef LAP_PROBE_RECORDER_OWN_TIME_H
#define LAP_PROBE_RECORDER_OWN_TIME_H

#include "base/array.h"

typedef struct {
  int64_t begin_ns;
  int64_t end_ns;
} lap_interval;

// The union of the spans so far, as sorted intervals that do not touch.
typedef LAP_ARRAY(lap_interval) lap_cover;

// Adds a span and returns its own time. Constant time for spans that come in order. The caller
// reserves room for one more interval.
int64_t lap_cover_add(lap_cover *cover, int64_t begin_ns, int64_t end_ns);

#endif
