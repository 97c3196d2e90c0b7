// What all operations do alike: checks, dispatches over tiles, and writing the outputs.
#include "engine/query/gpu/graph.h"

enum { MOST_DISPATCH_TILES = 1 << 17, MOST_WORKGROUPS = 65535 };
// A batch of sorted rows takes at most this many times as many tiles as a team does, and these
// bytes.
enum { BATCH_TEAMS = 64, MOST_SORTED_BYTES = 1 << 29 };

bool lap_operation_needs(lap_gpu_operation *operation, bool is_met, const char *what) {
  if (!is_met)
    lap_gpu_fail(operation->gpu, LAP_STATUS_BAD_REQUEST, "%s needs %s", operation->label, what);
  return !operation->gpu->failure_flags;
}

static bool fits(lap_gpu_operation *operation, bool does_fit) {
  if (!does_fit)
    lap_gpu_fail(operation->gpu, LAP_STATUS_OUT_OF_MEMORY,
                 "%s has more keys, bins or buckets than this GPU can bind", operation->label);
  return !operation->gpu->failure_flags;
}

uint32_t *lap_operation_table(lap_gpu_operation *operation, uint64_t word_count) {
  lap_gpu_graph *graph = operation->graph;
  const uint64_t end = graph->tables.count + word_count;
  if (!fits(operation, end * sizeof(uint32_t) <= operation->gpu->binding_bytes)) return NULL;
  if (!LAP_RESERVE(graph->tables, end)) return lap_gpu_fail_for_host_memory(operation->gpu), NULL;
  operation->parameters.table = graph->tables.count;
  graph->tables.count = (uint32_t)end;
  return memset(graph->tables.items + operation->parameters.table, 0,
                word_count * sizeof(uint32_t));
}

lap_step *lap_operation_step(lap_gpu_operation *operation, lap_kernel_name name,
                             uint32_t thread_count) {
  const uint32_t workgroups =
      (uint32_t)(lap_round_up(thread_count, operation->gpu->threads) / operation->gpu->threads);
  if (!fits(operation, workgroups <= MOST_WORKGROUPS)) return NULL;
  lap_step *step = LAP_PUSH(operation->graph->steps);
  if (step)
    *step = (lap_step){.kernel.name = (uint8_t)name,
                       .parameters = operation->parameters,
                       .workgroups = {LAP_MAX(workgroups, 1), 1}};
  else
    lap_gpu_fail_for_host_memory(operation->gpu);
  return step;
}

// Whole waves of workgroups, as few as can take the tiles.
static uint32_t workgroups_for(const lap_gpu *gpu, uint32_t tile_count, uint32_t slice_count) {
  const uint32_t teams = gpu->threads / LAP_TEAM_THREADS,
                 wave = LAP_MAX(gpu->workgroups / slice_count, 1);
  const uint32_t most = (tile_count + teams - 1) / teams,
                 least = (most + gpu->team_tiles - 1) / gpu->team_tiles;
  return LAP_MIN((uint32_t)lap_round_up(least, wave), most) * slice_count;
}

static uint32_t most_tiles_of(const lap_gpu *gpu, lap_kernel kernel) {
  if (kernel.name != LAP_KERNEL_ADD_SORTED) return MOST_DISPATCH_TILES;
  const uint64_t blocks =
      LAP_MIN(gpu->binding_bytes, MOST_SORTED_BYTES) / lap_sorted_block_bytes(gpu, kernel);
  return LAP_MIN((uint32_t)blocks * (gpu->threads / LAP_TEAM_THREADS),
                 gpu->team_tiles * BATCH_TEAMS);
}

// Makes the last step sort its rows, and adds one that takes them from there.
static void sort_first(lap_gpu_operation *operation) {
  lap_gpu_graph *graph = operation->graph;
  const lap_gpu *gpu = operation->gpu;
  lap_step *sorting = &graph->steps.items[graph->steps.count - 1], adding = *sorting;
  const uint32_t teams = gpu->threads / LAP_TEAM_THREADS,
                 blocks = (adding.parameters.end_tile - adding.parameters.first_tile + teams - 1) /
                          teams;
  sorting->kernel.name = LAP_KERNEL_SORT_ROWS;
  sorting->kernel.holds_slot = false;
  sorting->workgroups[0] = blocks;
  adding.kernel.code_width_bytes = adding.kernel.is_ragged = 0;
  adding.workgroups[0] = adding.parameters.slice_count + gpu->workgroups;
  graph->sorted_bytes =
      LAP_MAX(graph->sorted_bytes, blocks * lap_sorted_block_bytes(gpu, adding.kernel));
  if (!LAP_APPEND(graph->steps, adding)) lap_gpu_fail_for_host_memory(operation->gpu);
}

void lap_operation_scan(lap_gpu_operation *operation, lap_kernel kernel,
                        const lap_gpu_column *const *columns) {
  const lap_column_run *runs[LAP_READ_COUNT] = {0};
  for (int i = 0; i < LAP_READ_COUNT; i++) {
    if (!columns[i]) continue;
    if (!lap_operation_needs(operation, columns[i]->rows == operation->rows,
                             "columns of the same rows"))
      return;
    operation->parameters.pieces[i] = lap_column_first_piece(columns[i]);
    kernel.is_ragged |= columns[i]->is_ragged;
    runs[i] = columns[i]->runs.items;
  }
  if (columns[LAP_READ_CODES] && !kernel.is_ragged && kernel.name != LAP_KERNEL_LONG_ROWS)
    kernel.code_width_bytes = (uint8_t)columns[LAP_READ_CODES]->code_width_bytes;
  for (uint32_t first = operation->parameters.first_tile, end;
       first < operation->parameters.end_tile; first = end) {
    lap_step *step = lap_operation_step(operation, (lap_kernel_name)kernel.name, 0);
    if (!step) return;
    end = LAP_MIN(operation->parameters.end_tile, first + most_tiles_of(operation->gpu, kernel));
    for (int i = 0; i < LAP_READ_COUNT; i++) {
      if (!runs[i]) continue;
      while (runs[i]->end_tile <= first) runs[i]++;
      end = LAP_MIN(end, runs[i]->end_tile);
      step->columns[i] = runs[i]->window;
    }
    step->kernel = kernel;
    step->directory = operation->rows->directory;
    step->parameters.first_tile = first;
    step->parameters.end_tile = end;
    step->workgroups[0] =
        workgroups_for(operation->gpu, end - first, operation->parameters.slice_count);
    if (kernel.name == LAP_KERNEL_ADD_SORTED) sort_first(operation);
  }
}

static bool is_wanted(const lap_gpu_view *view) {
  return view->buffer || view->length;
}

static uint64_t end_of(const lap_gpu_view *view) {
  return view->offset_bytes + lap_gpu_series_bytes(view->format, view->length);
}

static bool check_view(lap_gpu_operation *operation, const lap_gpu_view *view, bool is_status) {
  const lap_wgpu *wgpu = &operation->gpu->wgpu;
  return !is_wanted(view) ||
         (lap_operation_needs(operation, view->buffer && view->length,
                              "a buffer and a length in each output") &&
          lap_operation_needs(operation,
                              is_status ? view->format == LAP_GPU_STATUS && view->length == 1
                                        : (unsigned)view->format < LAP_GPU_STATUS,
                              "a format that suits each output") &&
          lap_operation_needs(operation, wgpu->BufferGetUsage(view->buffer) & WG_BUFFER_STORAGE,
                              "outputs in buffers with Storage usage") &&
          lap_operation_needs(operation,
                              view->offset_bytes % 4 == 0 && view->offset_bytes < end_of(view) &&
                                  end_of(view) <= wgpu->BufferGetSize(view->buffer),
                              "each output inside its buffer, at a multiple of 4 bytes"));
}

static uint64_t totals_bytes(const lap_gpu_operation *operation) {
  return (LAP_TOTALS_HEAD_WORDS +
          (uint64_t)operation->parameters.count * operation->parameters.record_words) *
         sizeof(uint32_t);
}

bool lap_operation_begin(lap_gpu_operation *operation, const lap_gpu_selection *selection,
                         const lap_gpu_result *results, uint32_t result_count,
                         const lap_gpu_view *status) {
  operation->gpu = operation->graph->gpu;
  operation->first_step = operation->graph->steps.count;
  operation->first_table = operation->graph->tables.count;
  operation->parameters.slice_count = 1;
  if (!lap_gpu_begin(operation->gpu) || !check_view(operation, status, true)) return false;
  for (uint32_t i = 0; i < result_count; i++) {
    const lap_gpu_view *view = results[i].view;
    if (!operation->parameters.count) operation->parameters.count = view->length;
    if (!check_view(operation, view, false) ||
        !lap_operation_needs(operation,
                             !is_wanted(view) || view->length == operation->parameters.count,
                             "outputs of one length"))
      return false;
  }
  if (!lap_operation_needs(operation, operation->parameters.count || is_wanted(status),
                           "an output") ||
      !fits(operation,
            totals_bytes(operation) + LAP_BINDING_ALIGNMENT <= operation->gpu->binding_bytes))
    return false;
  lap_operation_select(operation, selection);
  return !operation->gpu->failure_flags;
}

static lap_window window_around(const lap_gpu_view *view) {
  const uint64_t offset = view->offset_bytes - view->offset_bytes % LAP_BINDING_ALIGNMENT;
  return (lap_window){view->buffer, offset, end_of(view) - offset};
}

// Series that follow each other in one buffer share a dispatch.
static void write_output(lap_gpu_operation *operation, lap_step **shared, lap_gpu_result result) {
  const lap_gpu_view *view = result.view;
  uint32_t *entry = is_wanted(view) ? lap_operation_table(operation, 3) : NULL;
  if (!entry) return;
  lap_step *step = *shared;
  if (step && step->output.buffer == view->buffer &&
      step->output.offset_bytes <= view->offset_bytes &&
      end_of(view) - step->output.offset_bytes <= operation->gpu->binding_bytes) {
    step->output.size_bytes =
        LAP_MAX(step->output.size_bytes, end_of(view) - step->output.offset_bytes);
    step->workgroups[1]++;
  } else {
    step = *shared = lap_operation_step(operation,
                                        view->format == LAP_GPU_STATUS ? LAP_KERNEL_WRITE_STATUS
                                                                       : LAP_KERNEL_WRITE_SERIES,
                                        view->length);
    if (!step) return;
    step->output = window_around(view);
  }
  entry[0] = result.record_word;
  entry[1] = (uint32_t)((view->offset_bytes - step->output.offset_bytes) / sizeof(uint32_t));
  entry[2] = view->format;
}

uint32_t lap_operation_end(lap_gpu_operation *operation, const lap_gpu_result *results,
                           uint32_t result_count, const lap_gpu_view *status) {
  lap_gpu_graph *graph = operation->graph;
  lap_step *shared = NULL;
  for (uint32_t i = 0; i < result_count; i++) write_output(operation, &shared, results[i]);
  write_output(operation, &(lap_step *){NULL}, (lap_gpu_result){status, 0});
  if (operation->gpu->failure_flags) {
    lap_text_clear(&graph->choice);
    graph->steps.count = operation->first_step;
    graph->tables.count = operation->first_table;
    return operation->gpu->failure_flags;
  }
  graph->steps.items[operation->first_step].cleared_bytes = totals_bytes(operation);
  graph->steps.items[operation->first_step].label = operation->label;
  graph->totals_bytes = LAP_MAX(graph->totals_bytes, totals_bytes(operation));
  graph->is_compiled = false;
  return 0;
}
