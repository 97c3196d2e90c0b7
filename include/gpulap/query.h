// Exact aggregation over rows of spans, on the CPU. See docs/trace-api.md.
//
// Ownership: the caller owns inputs and outputs. A call clears its outputs first, and keeps
// nothing. Threads: calls may run side by side, each with its own outputs and workers. The integers
// are the same for any number of workers. Units: times are nanoseconds, on the clock of the rows.
// Failure: the status has a flag of LAP_STATUS_FAILED, and the outputs then mean nothing.
#ifndef GPULAP_QUERY_H
#define GPULAP_QUERY_H

#include "gpulap/columns.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  LAP_STATUS_BAD_REQUEST = 1,   // a malformed column, range or length: there is no result
  LAP_STATUS_OUT_OF_MEMORY = 2, // there is no result
  LAP_STATUS_OVERFLOW = 4,      // a sum reached INT64_MAX, and stands at that
  LAP_STATUS_IGNORED_KEYS = 8,  // selected rows had keys past the output's length
  LAP_STATUS_BAD_ROWS = 16,     // selected rows had a negative time, and were left out
  LAP_STATUS_NO_DEVICE = 32,    // the GPU is missing or was lost: there is no result
  LAP_STATUS_CLIPPED = 64, // a value did not fit a GPU output of 32 bits, and stands at its most
  LAP_STATUS_FAILED = LAP_STATUS_BAD_REQUEST | LAP_STATUS_OUT_OF_MEMORY | LAP_STATUS_NO_DEVICE,
};

typedef struct {
  uint32_t flags;        // 0 if all is well
  uint64_t rows;         // that went into the result
  uint64_t ignored_rows; // for their key, or for a duration outside a histogram's edges
  uint64_t bad_rows;
} lap_query_status;

// Passes the rows whose key is below `key_count` and has a byte other than 0 in `allowed`.
typedef struct {
  lap_keys keys;
  const uint8_t *allowed;
  uint32_t key_count;
} lap_filter;

// The rows that pass every test. Zeroed, with `rows` set, is all of them.
typedef struct {
  lap_rows rows;
  const lap_column *masks; // one column for each chunk; rows with 0 are left out
  const lap_filter *filters;
  uint32_t filter_count;
  bool has_range; // take the spans that start in [from_ns, to_ns), whole
  int64_t from_ns, to_ns;
} lap_selection;

// All zero for a key with no rows.
typedef struct {
  uint64_t count;
  int64_t sum_ns, self_ns, min_ns, max_ns;
  int64_t mean_ns; // to the nearest, ties up; INT64_MAX if the sum overflowed
} lap_group;

lap_query_status lap_query_groups(const lap_selection *selection, const lap_keys *keys,
                                  lap_group *groups, uint32_t group_count,
                                  const lap_workers *workers);

// Nearest-rank percentiles of duration, so each is one that occurred; 0 for a key with no rows.
// `permilles` ascend from 0 to 1000, and key k's results start at values_ns[k * permille_count].
// With NULL `keys` every row has key 0. Takes 8 bytes a selected row while it runs.
lap_query_status lap_query_percentiles(const lap_selection *selection, const lap_keys *keys,
                                       uint32_t key_count, const uint32_t *permilles,
                                       uint32_t permille_count, int64_t *values_ns,
                                       const lap_workers *workers);

// Bin i counts durations in [edges_ns[i], edges_ns[i + 1]). The `bin_count + 1` edges ascend
// strictly from 0 or more.
lap_query_status lap_query_histogram(const lap_selection *selection, const int64_t *edges_ns,
                                     uint64_t *counts, uint32_t bin_count,
                                     const lap_workers *workers);

enum { LAP_DECADE_BINS = 58 };
// Writes 0, 1, 2, 5, 10, 20, 50 and so on, and last INT64_MAX.
void lap_decade_edges(int64_t edges_ns[LAP_DECADE_BINS + 1]);

enum { LAP_MOST_BUCKETS = 1 << 24 };

// Divides [from_ns, to_ns] into `count` buckets. Each holds its left edge and not its right.
typedef struct {
  int64_t from_ns, to_ns;
  uint32_t count;
} lap_bucket_range;

// from_ns + floor(index * (to_ns - from_ns) / count), for an index from 0 to `count`.
int64_t lap_bucket_edge_ns(const lap_bucket_range *range, uint32_t index);

// A span counts once in each bucket that it overlaps, with its duration clipped to the bucket. One
// of no length counts where it starts, or in the last bucket if that is `to_ns`. The cost is spans
// plus buckets.
lap_query_status lap_query_buckets(const lap_selection *selection, const lap_bucket_range *range,
                                   uint64_t *counts, int64_t *durations_ns,
                                   const lap_workers *workers);

// The first start and the last end of the selected rows; both 0 if there are none.
lap_query_status lap_query_extent(const lap_selection *selection, int64_t *from_ns, int64_t *to_ns,
                                  const lap_workers *workers);

#ifdef __cplusplus
}
#endif
#endif
