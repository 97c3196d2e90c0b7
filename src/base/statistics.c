#include "base/statistics.h"

#include "base/units.h"

static void sift_down(int64_t *heap, size_t count, size_t at) {
  const int64_t value = heap[at];
  for (size_t child; (child = 2 * at + 1) < count; at = child) {
    child += child + 1 < count && heap[child + 1] > heap[child];
    if (heap[child] <= value) break;
    heap[at] = heap[child];
  }
  heap[at] = value;
}

// A heap sort, as the JavaScript build has no qsort.
void lap_sort_ns(int64_t *values_ns, size_t count) {
  for (size_t at = count / 2; at-- > 0;) sift_down(values_ns, count, at);
  while (count > 1) {
    const int64_t greatest_ns = values_ns[0];
    values_ns[0] = values_ns[--count];
    values_ns[count] = greatest_ns;
    sift_down(values_ns, count, 0);
  }
}

int64_t lap_percentile_ns(const int64_t *sorted_ns, size_t count, unsigned percent) {
  if (count == 0) return LAP_UNKNOWN_NS;
  const size_t rank = (count * percent + 99) / 100;
  return sorted_ns[rank ? rank - 1 : 0];
}
