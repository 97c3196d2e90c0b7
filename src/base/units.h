// Time is 64-bit integer nanoseconds throughout.
#ifndef LAP_BASE_UNITS_H
#define LAP_BASE_UNITS_H

#include <stdint.h>

#define LAP_US_NS INT64_C(1000)
#define LAP_MS_NS INT64_C(1000000)
#define LAP_SECOND_NS INT64_C(1000000000)

// A time that nobody measured. It is written as null, never as 0.
#define LAP_UNKNOWN_NS INT64_MIN

static inline double lap_ns_to_ms(int64_t ns) {
  return (double)ns / 1e6;
}

// Rounds to three significant digits, as the histograms of frame times do. `time_ns` is not
// negative.
static inline int64_t lap_to_three_digits(int64_t time_ns) {
  int64_t step_ns = 1;
  while (time_ns / step_ns >= 1000) step_ns *= 10;
  return (time_ns + step_ns / 2) / step_ns * step_ns;
}

#endif
