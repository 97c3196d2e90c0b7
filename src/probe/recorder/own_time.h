// Works out a pass's own time: the part of its span that no earlier span covers. If A runs from 0
// to 4 ms and B from 3 to 6 ms, A's own time is 4 ms and B's is 2 ms.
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

// Drops the intervals that end before `until_ns`.
void lap_cover_forget(lap_cover *cover, int64_t until_ns);

#endif
