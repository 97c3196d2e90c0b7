// A graph is a list of dispatches. Operations append to it through lap_gpu_operation.
#ifndef LAP_ENGINE_QUERY_GPU_GRAPH_H
#define LAP_ENGINE_QUERY_GPU_GRAPH_H

#include "engine/query/gpu/rows.h"

typedef struct {
  lap_kernel kernel;
  lap_kernel_parameters parameters;
  lap_window directory, columns[LAP_READ_COUNT];
  lap_window output; // without a buffer, the step gets the graph's bits of the selection
  uint32_t workgroups[2];
  uint64_t cleared_bytes; // of the totals, before it runs; not 0 in an operation's first step
  const char *label;      // likewise
  wg_handle pipeline, bindings;
} lap_step;

struct lap_gpu_graph {
  lap_gpu *gpu;
  LAP_ARRAY(lap_step) steps;
  LAP_ARRAY(uint32_t) tables;                        // maps, filters and edges
  uint64_t totals_bytes, choice_bytes, sorted_bytes; // the most that one operation needs
  lap_text choice; // stands for the selection whose bits the last step left
  lap_gpu_store inputs, totals, choices, sorted;
  bool is_compiled;
};

// One operation while it is being added. After a failure each function does nothing.
typedef struct {
  lap_gpu_graph *graph;
  lap_gpu *gpu;
  const char *label;
  const lap_gpu_rows *rows;
  lap_kernel_parameters parameters; // of the next step
  uint32_t first_step, first_table;
} lap_gpu_operation;

static inline uint64_t lap_gpu_series_bytes(lap_gpu_format format, uint32_t length) {
  return (uint64_t)length * (format == LAP_GPU_STATUS   ? sizeof(lap_query_status)
                             : format == LAP_GPU_UINT64 ? 8
                                                        : 4);
}

// A series that an operation can write, and its word in a settled record.
typedef struct {
  const lap_gpu_view *view;
  uint32_t record_word;
} lap_gpu_result;

// Checks the outputs, whose length becomes the parameters' `count`, and adds the selection's steps.
// False after a failure; lap_operation_end comes in any case.
bool lap_operation_begin(lap_gpu_operation *operation, const lap_gpu_selection *selection,
                         const lap_gpu_result *results, uint32_t result_count,
                         const lap_gpu_view *status);
// Adds the steps that write the outputs, or takes the whole operation back. Returns the flags.
uint32_t lap_operation_end(lap_gpu_operation *operation, const lap_gpu_result *results,
                           uint32_t result_count, const lap_gpu_view *status);
// Fails the operation unless `is_met`, and returns whether all is well.
bool lap_operation_needs(lap_gpu_operation *operation, bool is_met, const char *what);
// Zeroed words, which become the parameters' `table`. They stay where they are until the next call.
uint32_t *lap_operation_table(lap_gpu_operation *operation, uint64_t word_count);
// Runs a kernel over the selected tiles. `columns` has LAP_READ_COUNT, each NULL if it is not read.
// For LAP_KERNEL_ADD_SORTED it first sorts them, a batch at a time.
void lap_operation_scan(lap_gpu_operation *operation, lap_kernel kernel,
                        const lap_gpu_column *const *columns);
// The bytes that one workgroup's tiles take when they are sorted.
static inline uint64_t lap_sorted_block_bytes(const lap_gpu *gpu, lap_kernel kernel) {
  return (uint64_t)gpu->threads * LAP_SORTED_THREAD_ENTRIES * lap_kernel_sorted_words(kernel) * 4;
}
// Runs a kernel with a thread for each of `thread_count`. NULL after a failure.
lap_step *lap_operation_step(lap_gpu_operation *operation, lap_kernel_name name,
                             uint32_t thread_count);
// Part of lap_operation_begin.
void lap_operation_select(lap_gpu_operation *operation, const lap_gpu_selection *selection);

#endif
