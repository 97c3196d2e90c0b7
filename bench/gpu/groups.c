// A compiled graph over resident columns, as a renderer would keep.
#include "harness.h"

enum { ROW_BYTES = 8 };

typedef struct {
  const bench *on;
  spans made;
  lap_group *groups; // the CPU's
  lap_gpu_selection all;
  lap_gpu_keys keys;
  lap_gpu_graph *graph;
  wg_handle output;
  size_t size_bytes;
  void *bytes;
  double unread_ms; // of the last graph, without its readback
} grouping;

static void group_on_gpu(void *context) {
  const grouping *work = context;
  need(!lap_gpu_run_and_read(work->on->gpu, work->graph, work->output, work->bytes,
                             work->size_bytes),
       lap_gpu_failure(work->on->gpu));
}

static void group_on_cpu(void *context) {
  const grouping *work = context;
  need(!lap_query_groups(&(lap_selection){.rows = work->made.rows},
                         &(lap_keys){.field = LAP_FIELD_SITE}, work->groups,
                         work->made.shape.key_count, work->on->workers)
            .flags,
       "the CPU failed");
}

// Times the first `series_count` of count, sum, min and max, and holds them to the CPU's.
static double time_on_gpu(grouping *work, uint32_t series_count) {
  lap_gpu *gpu = work->on->gpu;
  const uint32_t keys = work->made.shape.key_count;
  const lap_gpu_series series[] = {{"count", LAP_GPU_UINT64, keys},
                                   {"sum", LAP_GPU_UINT64, keys},
                                   {"min", LAP_GPU_UINT64, keys},
                                   {"max", LAP_GPU_UINT64, keys}};
  const lap_gpu_layout layout = {series, series_count};
  work->size_bytes = lap_gpu_layout_size_bytes(layout);
  work->output = lap_gpu_create_buffer(gpu, "output", WG_BUFFER_STORAGE | WG_BUFFER_COPY_SOURCE,
                                       work->size_bytes);
  need((work->graph = lap_gpu_graph_create(gpu)) && (work->bytes = malloc(work->size_bytes)), NULL);
  lap_gpu_group_outputs outputs = {0};
  lap_gpu_view *views[] = {&outputs.count, &outputs.sum, &outputs.min, &outputs.max};
  for (uint32_t i = 0; i < series_count; i++)
    *views[i] = lap_gpu_layout_view(layout, work->output, series[i].name);
  need(!lap_gpu_add_groups(work->graph, &work->all, &work->keys, &outputs) &&
           !lap_gpu_graph_compile(work->graph),
       lap_gpu_failure(gpu));
  const double time_ms = steady_ms(work->on, group_on_gpu, work);
  for (uint32_t i = 0; i < series_count; i++) {
    const uint64_t *found =
        lap_gpu_layout_uint64(layout, work->bytes, work->size_bytes, series[i].name);
    for (const lap_group *group = work->groups; group < work->groups + keys; group++)
      need((int64_t)*found++ ==
               (int64_t[]){(int64_t)group->count, group->sum_ns, group->min_ns, group->max_ns}[i],
           "the GPU and the CPU differ");
  }
  work->size_bytes = sizeof(uint64_t);
  work->unread_ms = median_ms(group_on_gpu, work, CPU_RUNS);
  lap_gpu_graph_destroy(work->graph);
  LAP_GPU_RELEASE(gpu, Buffer, work->output);
  free(work->bytes);
  return time_ms;
}

// `peer` is torch's milliseconds and checksum, or NULL.
static void time_groups(const bench *on, const char *name, span_shape shape,
                        double copy_bytes_per_ns, char **peer) {
  grouping work = {on, make_spans(shape, on->workers),
                   .groups = calloc(shape.key_count, sizeof(lap_group))};
  need(work.groups, NULL);
  const double cpu_ms = median_ms(group_on_cpu, &work, CPU_RUNS);
  uint64_t checksum = 0;
  for (uint32_t key = 0; key < shape.key_count; key++)
    checksum += (key % 7 + 1) * (work.groups[key].count + (uint64_t)work.groups[key].sum_ns);
  need(!peer || strtoull(peer[1], NULL, 10) == checksum, "torch had other rows");

  const int64_t began_ns = lap_monotonic_ns();
  lap_gpu_rows *rows = lap_gpu_rows_create(on->gpu, work.made.rows);
  need(rows, lap_gpu_failure(on->gpu));
  work.all.durations =
      lap_gpu_column_upload(rows, work.made.rows, LAP_FIELD_DURATION, NULL, on->workers);
  work.keys.codes = lap_gpu_column_upload(rows, work.made.rows, LAP_FIELD_SITE, NULL, on->workers);
  need(work.all.durations && work.keys.codes && lap_gpu_wait(on->gpu), lap_gpu_failure(on->gpu));
  const double upload_ms = since_ms(began_ns), all_ms = time_on_gpu(&work, 4);
  const double unread_ms = work.unread_ms, sums_ms = time_on_gpu(&work, 2);

  printf("%-26s %8.1f %9.1f %8.3f %7.0f%% %7.3f %13.3f", name, cpu_ms, upload_ms, all_ms,
         (double)shape.row_count * ROW_BYTES / 1e4 / all_ms / copy_bytes_per_ns, unread_ms,
         sums_ms);
  if (peer) printf(" %9.2f %6.1fx", strtod(peer[0], NULL), strtod(peer[0], NULL) / sums_ms);
  puts("");
  lap_gpu_rows_destroy(rows);
  free(work.groups);
  free_spans(&work.made);
}

void time_all_groups(const bench *on, uint64_t row_count, char **peer) {
  const double own_copy = copy_bandwidth(on), torch_copy = peer ? strtod(peer[0], NULL) : 0;
  printf("Copy, bytes read and written: %.0f GB/s through WebGPU", own_copy);
  if (peer) printf(", %.0f GB/s through PyTorch; the faster counts", torch_copy);
  const struct {
    const char *name;
    span_shape shape;
  } cases[PEER_CASES] = {{"64 keys", {row_count, .key_count = 64}},
                         {"4,096 keys", {row_count, .key_count = 4096}},
                         {"64 keys, 9 in 10 on one", {row_count, 64, .hot_tenths = 9}},
                         {"4,096 keys, 9 in 10 on one", {row_count, 4096, .hot_tenths = 9}},
                         {"1,000,000 keys", {row_count, .key_count = MOST_KEYS}},
                         {"1,000,000, 9 in 10 on one", {row_count, MOST_KEYS, .hot_tenths = 9}}};
  printf("\n\nCount, sum, min and max of %.0f million resident spans, at %d bytes a row\n",
         (double)row_count / 1e6, ROW_BYTES);
  printf("%26s   CPU ms upload ms   GPU ms  of copy  unread count and sum  torch ms\n", "");
  for (size_t i = 0; i < LAP_COUNT_OF(cases); i++)
    time_groups(on, cases[i].name, cases[i].shape, LAP_MAX(own_copy, torch_copy),
                peer ? peer + 1 + 2 * i : NULL);
}
