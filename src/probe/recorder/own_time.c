#include "probe/recorder/own_time.h"

#include <string.h>

int64_t lap_cover_add(lap_cover *cover, int64_t begin_ns, int64_t end_ns) {
  lap_interval *intervals = cover->items;
  int64_t own_ns = end_ns - begin_ns;
  if (cover->count == 0 || intervals[cover->count - 1].end_ns < begin_ns) {
    intervals[cover->count++] = (lap_interval){begin_ns, end_ns};
    return own_ns;
  }

  // Intervals [first, past) touch the span, and merge with it.
  uint32_t past = cover->count;
  while (past > 0 && intervals[past - 1].begin_ns > end_ns) past--;
  uint32_t first = past;
  lap_interval merged = {begin_ns, end_ns};
  for (; first > 0 && intervals[first - 1].end_ns >= begin_ns; first--) {
    const lap_interval touched = intervals[first - 1];
    own_ns -= LAP_MIN(touched.end_ns, end_ns) - LAP_MAX(touched.begin_ns, begin_ns);
    merged.begin_ns = LAP_MIN(merged.begin_ns, touched.begin_ns);
    merged.end_ns = LAP_MAX(merged.end_ns, touched.end_ns);
  }
  memmove(&intervals[first + 1], &intervals[past], (cover->count - past) * sizeof *intervals);
  intervals[first] = merged;
  cover->count = cover->count - (past - first) + 1;
  return own_ns;
}

void lap_cover_forget(lap_cover *cover, int64_t until_ns) {
  uint32_t gone = 0;
  while (gone < cover->count && cover->items[gone].end_ns < until_ns) gone++;
  cover->count -= gone;
  if (gone) memmove(cover->items, cover->items + gone, cover->count * sizeof *cover->items);
}
