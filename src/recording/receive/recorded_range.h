// The part of a page's life that goes into the capture: after its set-up steps or its start mark,
// and before its stop mark. The probe runs from the start all the same, since it must see each
// device and pipeline being made. Times are on the capture's clock.
#ifndef LAP_RECORDING_RECEIVE_RECORDED_RANGE_H
#define LAP_RECORDING_RECEIVE_RECORDED_RANGE_H

#include "capture/frame.h"

// Zeroed keeps everything.
typedef struct {
  const char *start_mark, *stop_mark; // names for performance.mark, or NULL
  bool awaits_start;
  bool has_start, has_stop;
  int64_t start_ns, stop_ns;
} lap_recorded_range;

// Returns whether this started the range. Only the first start counts.
bool lap_range_start(lap_recorded_range *range, int64_t at_ns);
// The same for a mark of the page. A stop mark counts only after the start.
bool lap_range_take_mark(lap_recorded_range *range, lap_str name, int64_t at_ns);
// A frame is kept if it began in the range, and submitted nothing after the stop.
bool lap_range_has_frame(const lap_recorded_range *range, const lap_frame *frame);

static inline bool lap_range_is_open(const lap_recorded_range *range) {
  return !range->awaits_start && !range->has_stop;
}

#endif
