// Order statistics over durations.
#ifndef LAP_BASE_STATISTICS_H
#define LAP_BASE_STATISTICS_H

#include <stddef.h>
#include <stdint.h>

void lap_sort_ns(int64_t *values_ns, size_t count);

// The nearest-rank percentile, so always a value that occurred. LAP_UNKNOWN_NS for no values.
int64_t lap_percentile_ns(const int64_t *sorted_ns, size_t count, unsigned percent);
// The same of values in any order, in linear time. It reorders them.
int64_t lap_select_ns(int64_t *values_ns, size_t count, unsigned percent);

#endif
