// Groups, histogram and buckets: the tables and kernels of each. The shaders give the records.
#include "engine/query/gpu/graph.h"
#include "engine/query/histogram.h"

enum { GROUP_WORDS = 16, BIN_WORDS = 2, BUCKET_WORDS = 8 };
// Each slice reads every row. Past this many it is faster to sort the rows by slice.
enum { MOST_SLICES = 8 };
// With fewer cells for a slot than 2 to this, a common key makes a warp's threads queue.
enum { MOST_COPIES_LOG2 = 5, ENOUGH_COPIES_LOG2 = 4 };

static uint32_t copies_log2(uint32_t cells, uint32_t count) {
  uint32_t log2 = 0;
  while (log2 < MOST_COPIES_LOG2 && (uint64_t)count << (log2 + 1) <= cells) log2++;
  return log2;
}

static uint32_t slices_of(uint32_t slot_count, uint32_t slice_slots) {
  return LAP_MAX((uint32_t)(lap_round_up(slot_count, slice_slots) / slice_slots), 1);
}

// For more slots than a few slices hold.
static lap_kernel plan_sorting(lap_gpu_operation *operation, lap_kernel kernel) {
  const lap_gpu *gpu = operation->gpu;
  lap_kernel_parameters *parameters = &operation->parameters;
  const uint32_t slice_slots = 1U << (31 - __builtin_clz(lap_kernel_cells(gpu, kernel))),
                 slice_count = slices_of(parameters->slot_count, slice_slots);
  kernel.holds_slot = true;
  kernel.is_direct =
      slice_count > gpu->threads || lap_sorted_block_bytes(gpu, kernel) > gpu->binding_bytes;
  if (!kernel.is_direct) kernel.name = LAP_KERNEL_ADD_SORTED;
  parameters->slice_slots = kernel.is_direct ? parameters->slot_count : slice_slots;
  parameters->slice_count = kernel.is_direct ? 1 : slice_count;
  return kernel;
}

static lap_kernel plan_slots(lap_gpu_operation *operation, const lap_gpu_keys *keys,
                             lap_kernel kernel) {
  lap_kernel_parameters *parameters = &operation->parameters;
  uint32_t cells = lap_kernel_cells(operation->gpu, kernel);
  parameters->slot_count = parameters->count;
  if (keys->map) {
    const bool is_by_code = keys->map_count <= LAP_MAX(cells, parameters->count);
    parameters->mode = is_by_code ? LAP_GROUPS_MAP_SLOTS : LAP_GROUPS_MAP_ROWS;
    if (is_by_code) parameters->slot_count = keys->map_count;
  }
  lap_kernel sliced = kernel;
  sliced.has_bounds = kernel.has_ends && parameters->slot_count > cells;
  cells = lap_kernel_cells(operation->gpu, sliced);
  parameters->slice_count = slices_of(parameters->slot_count, cells);
  if (parameters->slice_count > MOST_SLICES) return plan_sorting(operation, kernel);
  parameters->slice_slots =
      (parameters->slot_count + parameters->slice_count - 1) / parameters->slice_count;
  parameters->copies_log2 = copies_log2(cells, parameters->slice_slots);
  sliced.holds_slot = parameters->copies_log2 < ENOUGH_COPIES_LOG2;
  return sliced;
}

static void add_group_steps(lap_gpu_operation *operation, const lap_gpu_selection *selection,
                            const lap_gpu_keys *keys, bool has_ends) {
  if (keys->map) {
    uint32_t *map = lap_operation_table(operation, (uint64_t)keys->map_count + 1);
    if (!map) return;
    memcpy(map, keys->map, keys->map_count * sizeof *map);
    map[keys->map_count] = LAP_KERNEL_NONE;
    operation->parameters.table_count = keys->map_count;
  }
  const lap_gpu_column *columns[] = {selection->durations, selection->self_times, keys->codes};
  const lap_kernel kernel = {
      .name = LAP_KERNEL_GROUPS, .has_self = selection->self_times, .has_ends = has_ends};
  lap_operation_scan(operation, plan_slots(operation, keys, kernel), columns);
  operation->parameters.slice_count = 1;
  if (has_ends && selection->durations->has_large_values)
    lap_operation_scan(
        operation, (lap_kernel){.name = LAP_KERNEL_LONG_ROWS, .has_self = selection->self_times},
        columns);
  lap_operation_step(operation, LAP_KERNEL_SETTLE_GROUPS, operation->parameters.count);
}

uint32_t lap_gpu_add_groups(lap_gpu_graph *graph, const lap_gpu_selection *selection,
                            const lap_gpu_keys *keys, const lap_gpu_group_outputs *outputs) {
  const lap_gpu_group_outputs views = outputs ? *outputs : (lap_gpu_group_outputs){0};
  const lap_gpu_result results[] = {{&views.count, 0}, {&views.sum, 2}, {&views.self, 4},
                                    {&views.min, 6},   {&views.max, 8}, {&views.mean, 10}};
  lap_gpu_operation operation = {
      .graph = graph, .label = "gpulap groups", .parameters.record_words = GROUP_WORDS};
  if (lap_operation_begin(&operation, selection, results, LAP_COUNT_OF(results), &views.status)) {
    if (keys && keys->codes)
      add_group_steps(&operation, selection, keys, views.min.length || views.max.length);
    else
      lap_operation_needs(&operation, false, "a column of codes");
  }
  return lap_operation_end(&operation, results, LAP_COUNT_OF(results), &views.status);
}

static void put_classes(const int64_t *edges_ns, uint32_t bin_count, uint32_t *table) {
  uint32_t passed[LAP_DURATION_CLASSES + 1];
  lap_count_edges_by_class(edges_ns, bin_count, passed);
  for (uint32_t i = 0; i < LAP_SHORT_CLASSES; i++) {
    table[2 * i] = passed[i + 1] - passed[i] > 1 ? LAP_CLASS_CROWDED : passed[i];
    table[2 * i + 1] = passed[i] <= bin_count
                           ? (uint32_t)LAP_MIN(edges_ns[passed[i]] - 1, UINT32_MAX)
                           : UINT32_MAX;
  }
}

static void add_histogram_steps(lap_gpu_operation *operation, const lap_gpu_selection *selection,
                                const int64_t *edges_ns) {
  const uint32_t count = operation->parameters.count;
  if (!lap_operation_needs(operation, lap_edges_are_sound(edges_ns, count),
                           "bins, whose edges ascend from 0 or more"))
    return;
  uint32_t *table = lap_operation_table(operation, 2 * (LAP_SHORT_CLASSES + count + 1));
  if (!table) return;
  put_classes(edges_ns, count, table);
  memcpy(table + 2 * LAP_SHORT_CLASSES, edges_ns, (count + 1) * sizeof *edges_ns);
  const lap_kernel kernel = {.name = LAP_KERNEL_HISTOGRAM};
  operation->parameters.copies_log2 = copies_log2(lap_kernel_cells(operation->gpu, kernel), count);
  lap_operation_scan(operation, kernel,
                     (const lap_gpu_column *[]){selection->durations, NULL, NULL});
  lap_operation_step(operation, LAP_KERNEL_SETTLE_HISTOGRAM, count);
}

uint32_t lap_gpu_add_histogram(lap_gpu_graph *graph, const lap_gpu_selection *selection,
                               const int64_t *edges_ns, const lap_gpu_histogram_outputs *outputs) {
  const lap_gpu_histogram_outputs views = outputs ? *outputs : (lap_gpu_histogram_outputs){0};
  const lap_gpu_result result = {&views.count, 0};
  lap_gpu_operation operation = {
      .graph = graph, .label = "gpulap histogram", .parameters.record_words = BIN_WORDS};
  if (lap_operation_begin(&operation, selection, &result, 1, &views.status))
    add_histogram_steps(&operation, selection, edges_ns);
  return lap_operation_end(&operation, &result, 1, &views.status);
}

static void add_bucket_steps(lap_gpu_operation *operation, const lap_gpu_selection *selection,
                             lap_bucket_range range) {
  if (!lap_operation_needs(
          operation,
          selection->starts && range.count && range.count <= LAP_MOST_BUCKETS &&
              range.from_ns <= range.to_ns,
          "starts, 1 to 2^24 buckets, and a range that does not end before it begins"))
    return;
  uint32_t *table = lap_operation_table(operation, 2 * (range.count + 1));
  for (uint32_t i = 0; table && i <= range.count; i++)
    memcpy(table + 2 * i,
           &(uint64_t){(uint64_t)lap_bucket_edge_ns(&range, i) - (uint64_t)range.from_ns},
           sizeof(uint64_t));
  lap_kernel_parameters *parameters = &operation->parameters;
  parameters->from_ns = (uint64_t)range.from_ns;
  parameters->width_ns = (uint64_t)range.to_ns - (uint64_t)range.from_ns;
  parameters->buckets_per_ns = (float)(range.count / (double)LAP_MAX(parameters->width_ns, 1));
  lap_operation_scan(operation, (lap_kernel){.name = LAP_KERNEL_BUCKETS},
                     (const lap_gpu_column *[]){selection->durations, selection->starts, NULL});
  lap_operation_step(operation, LAP_KERNEL_SETTLE_BUCKETS, 1);
}

uint32_t lap_gpu_add_buckets(lap_gpu_graph *graph, const lap_gpu_selection *selection,
                             int64_t from_ns, int64_t to_ns,
                             const lap_gpu_bucket_outputs *outputs) {
  const lap_gpu_bucket_outputs views = outputs ? *outputs : (lap_gpu_bucket_outputs){0};
  const lap_gpu_result results[] = {{&views.count, 0}, {&views.duration, 2}};
  lap_gpu_operation operation = {
      .graph = graph, .label = "gpulap buckets", .parameters.record_words = BUCKET_WORDS};
  if (lap_operation_begin(&operation, selection, results, LAP_COUNT_OF(results), &views.status))
    add_bucket_steps(&operation, selection,
                     (lap_bucket_range){from_ns, to_ns, operation.parameters.count});
  return lap_operation_end(&operation, results, LAP_COUNT_OF(results), &views.status);
}
