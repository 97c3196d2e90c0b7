#include "recording/receive/recorded_range.h"

bool lap_range_start(lap_recorded_range *range, int64_t at_ns) {
  if (!range->awaits_start) return false;
  range->awaits_start = false;
  range->has_start = true;
  range->start_ns = at_ns;
  return true;
}

bool lap_range_take_mark(lap_recorded_range *range, lap_str name, int64_t at_ns) {
  if (range->awaits_start)
    return range->start_mark && lap_str_is(name, range->start_mark) &&
           lap_range_start(range, at_ns);
  if (!range->has_stop && range->stop_mark && lap_str_is(name, range->stop_mark)) {
    range->has_stop = true;
    range->stop_ns = at_ns;
  }
  return false;
}

bool lap_range_has_frame(const lap_recorded_range *range, const lap_frame *frame) {
  // Where the GPU is behind, a frame starts after its submits.
  const int64_t submit_ns =
      frame->submit_times.count ? frame->submit_times.items->began_ns : INT64_MAX;
  const int64_t start_ns = LAP_MIN(frame->start_ns, submit_ns) + frame->clock_offset_ns;
  if (range->awaits_start || (range->has_start && start_ns < range->start_ns)) return false;
  if (!range->has_stop) return true;
  LAP_EACH (const lap_submit_time, submit, frame->submit_times)
    if (submit->began_ns + frame->clock_offset_ns > range->stop_ns) return false;
  return start_ns <= range->stop_ns;
}
