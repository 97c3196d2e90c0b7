#include "base/statistics.h"

#include "base/array.h"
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

static size_t place_of(size_t count, unsigned percent) {
  const size_t rank = (count * percent + 99) / 100;
  return rank ? rank - 1 : 0;
}

int64_t lap_percentile_ns(const int64_t *sorted_ns, size_t count, unsigned percent) {
  return count ? sorted_ns[place_of(count, percent)] : LAP_UNKNOWN_NS;
}

// Each round divides the range into bins, and goes on with the values of the one that has the
// place.
int64_t lap_select_ns(int64_t *values_ns, size_t count, unsigned percent) {
  enum { BIN_COUNT = 256 };
  if (count == 0) return LAP_UNKNOWN_NS;
  for (size_t place = place_of(count, percent);;) {
    int64_t least_ns = values_ns[0], most_ns = least_ns;
    for (size_t i = 1; i < count; i++) {
      least_ns = LAP_MIN(least_ns, values_ns[i]);
      most_ns = LAP_MAX(most_ns, values_ns[i]);
    }
    if (least_ns == most_ns) return least_ns;
    const uint64_t base = (uint64_t)least_ns;
    unsigned shift = 0;
    while (((uint64_t)most_ns - base) >> shift >= BIN_COUNT) shift++;
    size_t counts[BIN_COUNT] = {0}, bin = 0, kept = 0;
    for (size_t i = 0; i < count; i++) counts[((uint64_t)values_ns[i] - base) >> shift]++;
    while (place >= counts[bin]) place -= counts[bin++];
    for (size_t i = 0; i < count; i++) {
      const int64_t value_ns = values_ns[i];
      if (((uint64_t)value_ns - base) >> shift != bin) continue;
      values_ns[i] = values_ns[kept];
      values_ns[kept++] = value_ns;
    }
    count = kept;
  }
}
