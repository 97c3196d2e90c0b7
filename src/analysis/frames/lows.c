// The "1% low" of benchmark reviews: the frame rate over the slowest hundredth of the frames.
#include "analysis/frames/summary.h"

double lap_low_1_percent_fps(const lap_distribution *sorted) {
  uint64_t count = 0;
  LAP_EACH (const lap_frame_bin, bin, *sorted) count += bin->count;
  const uint64_t slow_count = count / 100 + (count % 100 > 0);
  double slow_ns = 0;
  uint64_t left = slow_count;
  for (uint32_t i = sorted->count; left && i-- > 0;) {
    const uint64_t taken = LAP_MIN(left, sorted->items[i].count);
    slow_ns += (double)taken * (double)sorted->items[i].frame_ns;
    left -= taken;
  }
  return 1e9 / lap_ratio(slow_ns, slow_ns > 0 ? slow_count : 0);
}
