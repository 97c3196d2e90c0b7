// Made-up spans in the layout of a loaded trace: an hour of 64 threads, in chunks of 32,768 rows.
#ifndef BENCH_SPANS_H
#define BENCH_SPANS_H

#include "gpulap/query.h"

#define HOUR_NS INT64_C(3600000000000)

typedef struct {
  uint64_t row_count;
  uint32_t key_count;
  uint32_t hot_tenths; // of the rows, which have one key
  bool is_whole_trace; // with starts, self times, and a span of 5 to 20 s in every ten million
} span_shape;

typedef struct {
  lap_rows rows;
  span_shape shape;
  uint32_t *durations_ns, *selves_ns;
  int64_t *starts_ns;
  char *keys;
  uint32_t key_bytes; // as few as hold them
} spans;

// Durations are spread evenly over the powers of two from 64 ns to 8 ms. It aborts without memory.
spans make_spans(span_shape shape, const lap_workers *workers);
void free_spans(const spans *made);

#endif
