// Walks the selected rows in batches, on several workers. Every operation is a visitor of batches.
#ifndef LAP_ENGINE_QUERY_SCAN_H
#define LAP_ENGINE_QUERY_SCAN_H

#include "base/array.h"
#include "engine/store/tasks.h"
#include "gpulap/query.h"

enum { LAP_BATCH_ROWS = 1024 };

// The rows are sound: no time is negative, and each key is below the scan's `key_count`.
typedef struct {
  uint32_t count;
  int64_t starts_ns[LAP_BATCH_ROWS], durations_ns[LAP_BATCH_ROWS], self_ns[LAP_BATCH_ROWS];
  int64_t keys[LAP_BATCH_ROWS];
} lap_batch;

// Rows [first, first + count) of one chunk.
typedef struct {
  uint32_t chunk, first, count;
} lap_stretch;

typedef struct {
  const lap_selection *selection;
  const lap_keys *keys; // NULL for key 0 throughout
  uint32_t key_count;
  bool needs_starts, needs_self;
  const lap_bucket_range *only_near; // chunks that cannot touch this range may be skipped
  void *context;
  void (*visit)(void *context, uint32_t worker, const lap_batch *batch);
  // Optional. It is offered stretches whose rows are all selected, and is true if it took one.
  bool (*visit_whole)(void *context, uint32_t worker, lap_stretch stretch);
} lap_scan;

bool lap_column_is_sound(const lap_column *column);
// Writes the values of rows [first, first + count).
void lap_column_decode(const lap_column *column, uint32_t first, uint32_t count,
                       int64_t *restrict out);
// `keys` may be NULL.
bool lap_selection_is_sound(const lap_selection *selection, const lap_keys *keys);
// Its two halves, for a caller with several selections of the same rows.
bool lap_rows_are_sound(lap_rows rows);
bool lap_tests_are_sound(const lap_selection *selection, const lap_keys *keys);
static inline const lap_column *lap_key_column(const lap_keys *keys, lap_rows rows,
                                               uint32_t chunk) {
  return keys->columns ? &keys->columns[chunk] : &rows.chunks[chunk].columns[keys->field];
}
// Whether the selection's range leaves none of a chunk's rows, or all.
bool lap_range_misses(const lap_selection *selection, const lap_chunk *chunk);
bool lap_range_covers(const lap_selection *selection, const lap_chunk *chunk);
// Whether no row of a chunk can touch a bucket.
bool lap_chunk_is_far(const lap_bucket_range *range, const lap_chunk *chunk);
// Sets `flags` from the counts.
lap_query_status lap_status_settled(lap_query_status status);
// The status counts what went through `visit`, and not what `visit_whole` took.
lap_query_status lap_scan_run(const lap_scan *scan, const lap_workers *workers);

// NULL if the work is too little to share, or would need too many outputs of `output_bytes` each.
const lap_workers *lap_workers_worth_using(const lap_workers *workers, lap_rows rows,
                                           uint64_t output_bytes);

// For values of 0 or more. Saturation keeps a sum the same in any order.
static inline int64_t lap_add_saturating(int64_t a, int64_t b) {
  return (int64_t)LAP_MIN((uint64_t)a + (uint64_t)b, (uint64_t)INT64_MAX);
}

// Adds `part` to `total`; the mean is left for lap_groups_settle.
void lap_group_merge(lap_group *total, const lap_group *part);
// Fills in the means, and adds the rows and any overflow to `status`.
void lap_groups_settle(lap_group *groups, uint32_t count, lap_query_status *status);

#endif
