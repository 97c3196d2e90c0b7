// Runs queries over rows in the host's memory, on the CPU or the GPU, with the same integers from
// both. See docs/gpu.md.
//
// Ownership: the caller owns the back end, the rows and the outputs. Columns that a query reads
// stay on the GPU for the next one. They are known by the address of their chunks, so call
// lap_backend_forget before changing or freeing rows that it has seen.
// Threads: a back end serves one at a time.
// Units: times are nanoseconds, on the clock of the rows.
// Failure: as in query.h. lap_backend_problem says why the GPU failed.
#ifndef GPULAP_BACKEND_H
#define GPULAP_BACKEND_H

#include "gpulap/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lap_backend lap_backend;

typedef enum {
  LAP_BACKEND_AUTO, // a hardware GPU once it wins, start-up and upload counted; the CPU if it fails
  LAP_BACKEND_CPU,
  LAP_BACKEND_GPU, // any adapter, or a failure
} lap_backend_choice;

// Zeroed is the default.
typedef struct {
  lap_backend_choice choice;
  lap_gpu_options gpu;       // opened at its first use; the path is borrowed
  uint64_t gpu_memory_bytes; // columns past this go through in parts; 0 for as much as there is
  uint32_t expected_runs;    // how many like the first will follow, if that is known
  uint64_t reserved[4];
} lap_backend_options;

// Returns NULL if memory runs out. `options` may be NULL.
lap_backend *lap_backend_create(const lap_backend_options *options);
// Takes NULL.
void lap_backend_destroy(lap_backend *backend);
// Frees every column on the GPU.
void lap_backend_forget(lap_backend *backend);
// "cpu" or "gpu": the one that finished the last run.
const char *lap_backend_name(const lap_backend *backend);
// Why the GPU last failed, or NULL if it never has. With LAP_BACKEND_AUTO this is a warning, and
// the CPU does all further work.
const char *lap_backend_problem(const lap_backend *backend);

typedef enum { LAP_GROUPS, LAP_HISTOGRAM, LAP_BUCKETS } lap_operation;

// The arguments of one lap_query function.
typedef struct {
  lap_operation operation;
  const lap_selection *selection;
  uint32_t count;          // of groups, bins or buckets
  const lap_keys *keys;    // groups
  const int64_t *edges_ns; // histogram
  int64_t from_ns, to_ns;  // buckets
  // The caller's own masks and key columns stay on the GPU for as long as their address and this
  // are the same. With 0 they are uploaded for each run.
  uint64_t generation;

  lap_group *groups;     // groups
  uint64_t *counts;      // histogram and buckets
  int64_t *durations_ns; // buckets
  lap_query_status status;
} lap_query;

// Runs queries over the same rows with one submit and one readback, and sets each one's status.
// Returns the flags of LAP_STATUS_FAILED that any has; then none has a result.
uint32_t lap_backend_run(lap_backend *backend, lap_query *queries, uint32_t query_count,
                         const lap_workers *workers);

// As the lap_query functions of the same names.
lap_query_status lap_backend_groups(lap_backend *backend, const lap_selection *selection,
                                    const lap_keys *keys, lap_group *groups, uint32_t group_count,
                                    const lap_workers *workers);
lap_query_status lap_backend_histogram(lap_backend *backend, const lap_selection *selection,
                                       const int64_t *edges_ns, uint64_t *counts,
                                       uint32_t bin_count, const lap_workers *workers);
lap_query_status lap_backend_buckets(lap_backend *backend, const lap_selection *selection,
                                     const lap_bucket_range *range, uint64_t *counts,
                                     int64_t *durations_ns, const lap_workers *workers);

#ifdef __cplusplus
}
#endif
#endif
