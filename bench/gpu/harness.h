// What the parts of the benchmark share. Every time is by the host's clock, from the call until the
// numbers are in the host's memory.
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include "engine/query/gpu/device.h"
#include "os/clock.h"
#include "spans.h"

#include <stdio.h>

enum { MOST_KEYS = 1000000, CPU_RUNS = 3, PEER_CASES = 6 };

typedef struct {
  lap_workers *workers;
  lap_gpu *gpu;
} bench;

// Ends the program with `what`, or NULL for a lack of memory, unless `is_met`.
void need(bool is_met, const char *what);
double since_ms(int64_t began_ns);
double median_ms(void (*work)(void *context), void *context, uint32_t runs);
// The median once the GPU has been kept busy for a while, as an idle one lowers its clocks.
double steady_ms(const bench *on, void (*work)(void *context), void *context);

// Bytes read and written in a nanosecond by a kernel that only copies.
double copy_bandwidth(const bench *on);
// `peer` is what peer.py printed, or NULL.
void time_all_groups(const bench *on, uint64_t row_count, char **peer);
void time_all_refreshes(const bench *on, uint64_t row_count);

#endif
