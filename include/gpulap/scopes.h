// Groups, a histogram and time buckets for a scope of a trace: cached, and computed in steps that
// can be left and taken up again. See docs/gpu.md.
//
// Ownership: the caller owns a lap_scopes, which owns the arrays of its charts.
// Threads: it serves one at a time, as its back end does.
// Units: times are nanoseconds, on the clock of the rows.
// Failure: a step sets `failure`, and may be tried again.
#ifndef GPULAP_SCOPES_H
#define GPULAP_SCOPES_H

#include "gpulap/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lap_scopes lap_scopes;

typedef enum { LAP_SCOPE_TRACE, LAP_SCOPE_VIEWPORT, LAP_SCOPE_INTERVAL } lap_scope_kind;

// Two scopes are the same only if all four members are.
typedef struct {
  lap_scope_kind kind;
  // The buckets divide this range. Groups and histogram take the spans that start in it, or for
  // LAP_SCOPE_TRACE every span.
  int64_t from_ns, to_ns;
  // The caller changes this whenever the values behind a mask, filter, key column or map change.
  uint64_t selection_generation;
} lap_time_scope;

// What to compute. A count of 0 leaves a chart out.
typedef struct {
  lap_selection selection; // its range is not used
  lap_keys keys;
  const int64_t *edges_ns;
  uint32_t group_count, bin_count, bucket_count;
} lap_chart_request;

// Until `done_rows` is `total_rows`, the numbers are exact for the first `done_rows` rows.
typedef struct {
  uint32_t failure; // flags of LAP_STATUS_FAILED; with any, all else is zero
  uint64_t done_rows, total_rows;
  bool is_from_cache; // this step did no work
  const lap_group *groups;
  const uint64_t *bin_counts, *bucket_counts;
  const int64_t *bucket_durations_ns;
  lap_query_status groups_status, histogram_status, buckets_status;
} lap_charts;

// Keeps the `capacity` results that were used last, finished or not; 0 for 16. It borrows the back
// end. Returns NULL if memory runs out.
lap_scopes *lap_scopes_create(lap_backend *backend, uint32_t capacity);
// Takes NULL.
void lap_scopes_destroy(lap_scopes *scopes);

// Begins or resumes an analysis, and takes in up to `budget_rows` more rows: at least one tile, and
// all of them for 0. A result is reused only for the same scope and the same request. Its arrays
// last until the next call. After a failure, the next step tries the same rows again.
lap_charts lap_scopes_step(lap_scopes *scopes, const lap_time_scope *scope,
                           const lap_chart_request *request, uint64_t budget_rows,
                           const lap_workers *workers);
// Drops what was computed for a scope, finished or not; for every scope if it is NULL.
void lap_scopes_cancel(lap_scopes *scopes, const lap_time_scope *scope);

#ifdef __cplusplus
}
#endif
#endif
