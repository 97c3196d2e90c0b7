// Turns a selection into a bit for each row, one test at a time. Operations that follow each other
// with the same selection share the bits.
#include "engine/query/gpu/graph.h"

static bool check(lap_gpu_operation *operation, const lap_gpu_selection *selection) {
  if (!selection || !selection->durations)
    return lap_operation_needs(operation, false, "a selection with durations");
  operation->rows = selection->durations->rows;
  const uint32_t tile_count = operation->rows->tiles.count;
  bool has_filters = !selection->filter_count || selection->filters;
  for (uint32_t i = 0; has_filters && i < selection->filter_count; i++)
    has_filters = selection->filters[i].keys.codes &&
                  (selection->filters[i].allowed || !selection->filters[i].key_count);
  return lap_operation_needs(operation, operation->rows->gpu == operation->gpu,
                             "rows on the graph's GPU") &&
         lap_operation_needs(operation,
                             selection->first_tile <= tile_count &&
                                 selection->tile_count <= tile_count - selection->first_tile,
                             "tiles that the rows have") &&
         lap_operation_needs(operation,
                             !selection->has_range ||
                                 (selection->starts && selection->from_ns <= selection->to_ns),
                             "starts, and a range that does not end before it begins") &&
         lap_operation_needs(operation, has_filters, "codes and allowed keys in each filter");
}

static void put_bytes(lap_text *out, const void *bytes, size_t size) {
  lap_text_append(out, (lap_str){bytes, size});
}

static void describe(const lap_gpu_operation *operation, const lap_gpu_selection *selection,
                     lap_text *out) {
  const uint64_t facts[] = {(uintptr_t)operation->rows,
                            operation->parameters.first_tile,
                            operation->parameters.end_tile,
                            (uintptr_t)selection->mask,
                            selection->has_range ? (uintptr_t)selection->starts : 0,
                            selection->has_range ? (uint64_t)selection->from_ns : 0,
                            selection->has_range ? (uint64_t)selection->to_ns : 0};
  put_bytes(out, facts, sizeof facts);
  for (uint32_t i = 0; i < selection->filter_count; i++) {
    const lap_gpu_filter *filter = &selection->filters[i];
    const uint64_t sizes[] = {(uintptr_t)filter->keys.codes, filter->key_count,
                              filter->keys.map ? filter->keys.map_count : UINT64_MAX};
    put_bytes(out, sizes, sizeof sizes);
    put_bytes(out, filter->allowed, filter->key_count);
    if (filter->keys.map)
      put_bytes(out, filter->keys.map, filter->keys.map_count * sizeof *filter->keys.map);
  }
}

static void add_test(lap_gpu_operation *operation, uint32_t mode, lap_reading reading,
                     const lap_gpu_column *column) {
  const lap_gpu_column *columns[LAP_READ_COUNT] = {0};
  columns[reading] = column;
  operation->parameters.mode |= mode;
  lap_operation_scan(operation, (lap_kernel){.name = LAP_KERNEL_CHOOSE}, columns);
  operation->parameters.mode = 0;
}

static void add_filter(lap_gpu_operation *operation, const lap_gpu_filter *filter) {
  const uint32_t *map = filter->keys.map,
                 code_count = map ? filter->keys.map_count : filter->key_count;
  uint32_t *bits = lap_operation_table(operation, code_count / 32 + 1);
  for (uint32_t code = 0; bits && code < code_count; code++) {
    const uint32_t key = map ? map[code] : code;
    bits[code / 32] |= (uint32_t)(key < filter->key_count && filter->allowed[key]) << code % 32;
  }
  operation->parameters.table_count = code_count;
  add_test(operation, 0, LAP_READ_CODES, filter->keys.codes);
}

// The range comes first, as most tiles pass or fail it without a read.
static void add_tests(lap_gpu_operation *operation, const lap_gpu_selection *selection) {
  operation->parameters.mode = LAP_CHOOSE_FIRST;
  operation->parameters.from_ns = (uint64_t)selection->from_ns;
  operation->parameters.width_ns = (uint64_t)selection->to_ns - (uint64_t)selection->from_ns;
  if (selection->has_range)
    add_test(operation, LAP_CHOOSE_BY_RANGE, LAP_READ_TIMES, selection->starts);
  if (selection->mask) add_test(operation, LAP_CHOOSE_BY_MASK, LAP_READ_CODES, selection->mask);
  for (uint32_t i = 0; i < selection->filter_count; i++)
    add_filter(operation, &selection->filters[i]);
}

void lap_operation_select(lap_gpu_operation *operation, const lap_gpu_selection *selection) {
  if (!check(operation, selection)) return;
  lap_gpu_graph *graph = operation->graph;
  lap_kernel_parameters *parameters = &operation->parameters;
  parameters->first_tile = selection->first_tile;
  parameters->end_tile = selection->tile_count ? selection->first_tile + selection->tile_count
                                               : operation->rows->tiles.count;
  parameters->choice_tile = LAP_KERNEL_NONE;
  if (!selection->has_range && !selection->mask && !selection->filter_count) return;
  parameters->choice_tile = parameters->first_tile;
  graph->choice_bytes =
      LAP_MAX(graph->choice_bytes,
              (uint64_t)(parameters->end_tile - parameters->first_tile) * LAP_TILE_CHOICE_BYTES);
  lap_text choice = {0};
  describe(operation, selection, &choice);
  if (choice.failed)
    lap_gpu_fail_for_host_memory(operation->gpu);
  else if (!lap_str_equal(lap_text_view(&choice), lap_text_view(&graph->choice)))
    add_tests(operation, selection);
  lap_text_free(&graph->choice);
  graph->choice = choice;
}
