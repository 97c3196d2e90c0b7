// One submit and one readback for a list of queries. In the output buffer, each query has its
// status and then its series, all of 64 bits.
#include "engine/query/planner/resident.h"

enum { STATUS_WORDS = sizeof(lap_query_status) / 8, GROUP_SERIES = 6 };

typedef struct {
  lap_resident *resident;
  lap_resident_rows *set;
  const lap_workers *workers;
  lap_tiles tiles;
  uint64_t next_word; // of the output
} gpu_run;

static uint64_t words_of(const lap_query *query) {
  return STATUS_WORDS + (uint64_t)query->count * (query->operation == LAP_GROUPS    ? GROUP_SERIES
                                                  : query->operation == LAP_BUCKETS ? 2
                                                                                    : 1);
}

static lap_gpu_view next_view(gpu_run *run, lap_gpu_format format, uint32_t length) {
  const lap_gpu_view view = {length ? run->resident->output.buffer : NULL, run->next_word * 8,
                             format, length};
  run->next_word += format == LAP_GPU_STATUS ? STATUS_WORDS : length;
  return view;
}

static const lap_gpu_column *field_column(const gpu_run *run, lap_field field) {
  return lap_resident_column_for(run->resident, run->set, (lap_column_source){.field = field},
                                 run->workers);
}

static lap_gpu_keys keys_of(const gpu_run *run, const lap_query *query, const lap_keys *keys) {
  return (lap_gpu_keys){lap_resident_column_for(run->resident, run->set,
                                                lap_source_of_keys(query, keys), run->workers),
                        keys->map, keys->map_count};
}

static uint32_t add_operation(gpu_run *run, const lap_query *query,
                              const lap_gpu_selection *selection, const lap_gpu_keys *keys) {
  lap_gpu_graph *graph = run->resident->graph;
  const lap_gpu_view status = next_view(run, LAP_GPU_STATUS, 1),
                     count = next_view(run, LAP_GPU_UINT64, query->count);
  if (query->operation == LAP_HISTOGRAM)
    return lap_gpu_add_histogram(graph, selection, query->edges_ns,
                                 &(lap_gpu_histogram_outputs){count, status});
  const lap_gpu_view sum = next_view(run, LAP_GPU_UINT64, query->count);
  if (query->operation == LAP_BUCKETS)
    return lap_gpu_add_buckets(graph, selection, query->from_ns, query->to_ns,
                               &(lap_gpu_bucket_outputs){count, sum, status});
  lap_gpu_group_outputs outputs = {.count = count, .sum = sum, .status = status};
  lap_gpu_view *rest[] = {&outputs.self, &outputs.min, &outputs.max, &outputs.mean};
  for (size_t i = 0; i < LAP_COUNT_OF(rest); i++)
    *rest[i] = next_view(run, LAP_GPU_UINT64, query->count);
  return lap_gpu_add_groups(graph, selection, keys, &outputs);
}

static void add_query(gpu_run *run, const lap_query *query) {
  const lap_selection *host = query->selection;
  lap_gpu_filter *filters = calloc((size_t)host->filter_count + 1, sizeof *filters);
  if (!filters) lap_gpu_fail_for_host_memory(run->resident->gpu);
  for (uint32_t i = 0; filters && i < host->filter_count; i++)
    filters[i] = (lap_gpu_filter){keys_of(run, query, &host->filters[i].keys),
                                  host->filters[i].allowed, host->filters[i].key_count};
  lap_gpu_selection selection = {.durations = field_column(run, LAP_FIELD_DURATION),
                                 .filters = filters,
                                 .filter_count = host->filter_count,
                                 .has_range = host->has_range,
                                 .from_ns = host->from_ns,
                                 .to_ns = host->to_ns,
                                 .first_tile = run->tiles.first,
                                 .tile_count = run->tiles.count};
  if (lap_query_reads_starts(query)) selection.starts = field_column(run, LAP_FIELD_START);
  if (lap_query_reads_self(query)) selection.self_times = field_column(run, LAP_FIELD_SELF);
  if (host->masks) selection.mask = keys_of(run, query, &(lap_keys){.columns = host->masks}).codes;
  const lap_gpu_keys keys =
      query->operation == LAP_GROUPS ? keys_of(run, query, query->keys) : (lap_gpu_keys){0};
  if (!run->resident->gpu->failure_flags && add_operation(run, query, &selection, &keys))
    run->resident->needs_too_much = true;
  free(filters);
}

static void take_results(lap_query *query, const int64_t *words) {
  const size_t count = query->count;
  memcpy(&query->status, words, sizeof query->status);
  words += STATUS_WORDS;
  for (size_t i = 0; query->operation == LAP_GROUPS && i < count; i++)
    query->groups[i] =
        (lap_group){(uint64_t)words[i],   words[count + i],     words[2 * count + i],
                    words[3 * count + i], words[4 * count + i], words[5 * count + i]};
  if (query->operation != LAP_GROUPS) memcpy(query->counts, words, count * sizeof *words);
  if (query->operation == LAP_BUCKETS)
    memcpy(query->durations_ns, words + count, count * sizeof *words);
}

static void run_graph(lap_resident *resident, lap_queries queries, size_t size_bytes) {
  int64_t *words = malloc(size_bytes);
  if (!words)
    lap_gpu_fail_for_host_memory(resident->gpu);
  else if (!lap_gpu_graph_compile(resident->graph) &&
           !lap_gpu_run_and_read(resident->gpu, resident->graph, resident->output.buffer, words,
                                 size_bytes)) {
    const int64_t *next = words;
    LAP_EACH (lap_query, query, queries) {
      take_results(query, next);
      next += words_of(query);
    }
  }
  free(words);
}

uint32_t lap_resident_run(lap_resident *resident, lap_queries queries, lap_tiles tiles,
                          const lap_workers *workers) {
  lap_gpu *gpu = resident->gpu;
  if (!lap_gpu_begin(gpu)) return gpu->failure_flags;
  resident->run_count++;
  size_t size_bytes = sizeof(int64_t);
  LAP_EACH (const lap_query, query, queries) size_bytes += words_of(query) * sizeof(int64_t);
  if (!resident->graph && !(resident->graph = lap_gpu_graph_create(gpu)))
    return lap_gpu_fail_for_host_memory(gpu);
  resident->needs_too_much = size_bytes > gpu->buffer_bytes;
  if (resident->needs_too_much)
    return lap_gpu_fail(gpu, LAP_STATUS_OUT_OF_MEMORY,
                        "the results are larger than a buffer of this GPU");
  if (!lap_gpu_store_reserve(gpu, &resident->output, "gpulap results",
                             WG_BUFFER_STORAGE | WG_BUFFER_COPY_SOURCE, size_bytes))
    return gpu->failure_flags;
  gpu_run run = {resident, lap_resident_rows_for(resident, lap_queries_rows(queries)), workers,
                 tiles, 0};
  if (!run.set) return gpu->failure_flags;
  LAP_EACH (const lap_query, query, queries) add_query(&run, query);
  if (!gpu->failure_flags) run_graph(resident, queries, size_bytes);
  lap_gpu_graph_reset(resident->graph);
  lap_resident_end_run(run.set);
  return gpu->failure_flags;
}
