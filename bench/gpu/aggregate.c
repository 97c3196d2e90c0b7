// The GPU back end beside a plain copy, the CPU back end and torch.bincount, with results checked.
// Usage: bench_gpu GROUP_ROWS REFRESH_ROWS [what peer.py printed]
// Every time is the median by the host's clock, from the call until the numbers are in its memory.
#include "base/statistics.h"
#include "gpu/device.h"
#include "gpulap/scopes.h"
#include "os/clock.h"
#include "spans.h"

#include <stdio.h>

enum {
  GPU_RUNS = 21,
  CPU_RUNS = 3,
  BUCKETS = 1024,
  MOST_KEYS = 1000000,
  ROW_BYTES = 8,
  PEER_CASES = 4
};

static lap_workers *workers;
static lap_backend *cpu, *gpu;
static lap_gpu *device;

static void need(bool is_met, const char *what) {
  if (is_met) return;
  fprintf(stderr, "bench_gpu: %s\n", what ? what : "out of memory");
  exit(1);
}

static double since_ms(int64_t began_ns) {
  return lap_ns_to_ms(lap_monotonic_ns() - began_ns);
}

static double median_ms(void (*work)(void *context), void *context, uint32_t runs) {
  int64_t times_ns[GPU_RUNS];
  for (uint32_t run = 0; run < runs; run++) {
    times_ns[run] = -lap_monotonic_ns();
    work(context);
    times_ns[run] += lap_monotonic_ns();
  }
  lap_sort_ns(times_ns, runs);
  return lap_ns_to_ms(times_ns[runs / 2]);
}

enum { COPIES = 16 };
typedef struct {
  wg_handle from, to;
  uint64_t size_bytes;
} copying;

static void copy(void *context) {
  const copying *work = context;
  wg_handle encoder = lap_gpu_encoder(device);
  for (int i = 0; i < COPIES; i++)
    device->wgpu.CommandEncoderCopyBufferToBuffer(encoder, work->from, 0, work->to, 0,
                                                  work->size_bytes);
  need(lap_gpu_submit(device, encoder, &(uint64_t){0}) && lap_gpu_wait(device),
       lap_gpu_failure(device));
}

// Bytes read and written in a nanosecond.
static double copy_bandwidth(void) {
  copying work = {.size_bytes = LAP_MIN(device->binding_bytes, 1 << 30)};
  work.from = lap_gpu_create_buffer(device, "from", WG_BUFFER_COPY_SOURCE, work.size_bytes);
  work.to = lap_gpu_create_buffer(device, "to", WG_BUFFER_COPY_TARGET, work.size_bytes);
  need(work.to, lap_gpu_failure(device));
  const double bytes_per_ns =
      2.0 * COPIES * (double)work.size_bytes / 1e6 / median_ms(copy, &work, 5);
  LAP_GPU_RELEASE(device, Buffer, work.from);
  LAP_GPU_RELEASE(device, Buffer, work.to);
  return bytes_per_ns;
}

// A compiled graph over resident columns, as a renderer would keep.
typedef struct {
  lap_gpu_graph *graph;
  wg_handle output;
  size_t size_bytes;
  void *bytes;
} graph_run;

static void run_graph(void *context) {
  const graph_run *run = context;
  need(!lap_gpu_run_and_read(device, run->graph, run->output, run->bytes, run->size_bytes),
       lap_gpu_failure(device));
}

typedef struct {
  lap_rows rows;
  lap_group *groups;
  uint32_t key_count;
} grouping;

static void group_on_cpu(void *context) {
  const grouping *work = context;
  need(!lap_query_groups(&(lap_selection){.rows = work->rows}, &(lap_keys){.field = LAP_FIELD_SITE},
                         work->groups, work->key_count, workers)
            .flags,
       "the CPU failed");
}

// `peer` is torch's milliseconds and checksum, or NULL.
static void time_groups(const char *name, span_shape shape, double copy_bytes_per_ns, char **peer) {
  const spans made = make_spans(shape, workers);
  const uint32_t keys = shape.key_count;
  const lap_gpu_series series[] = {{"count", LAP_GPU_UINT64, keys},
                                   {"sum", LAP_GPU_UINT64, keys},
                                   {"min", LAP_GPU_UINT64, keys},
                                   {"max", LAP_GPU_UINT64, keys}};
  const lap_gpu_layout layout = {series, LAP_COUNT_OF(series)};
  const int64_t began_ns = lap_monotonic_ns();
  lap_gpu_rows *rows = lap_gpu_rows_create(device, made.rows);
  need(rows, lap_gpu_failure(device));
  const lap_gpu_selection all = {
      .durations = lap_gpu_column_upload(rows, made.rows, LAP_FIELD_DURATION, NULL, workers)};
  const lap_gpu_keys by_site = {
      .codes = lap_gpu_column_upload(rows, made.rows, LAP_FIELD_SITE, NULL, workers)};
  need(all.durations && by_site.codes && lap_gpu_wait(device), lap_gpu_failure(device));
  const double upload_ms = since_ms(began_ns);

  graph_run run = {.graph = lap_gpu_graph_create(device),
                   .size_bytes = lap_gpu_layout_size_bytes(layout)};
  run.output = lap_gpu_create_buffer(device, "output", WG_BUFFER_STORAGE | WG_BUFFER_COPY_SOURCE,
                                     run.size_bytes);
  run.bytes = malloc(run.size_bytes);
  grouping plain = {made.rows, calloc(keys, sizeof(lap_group)), keys};
  need(run.graph && run.bytes && plain.groups, NULL);
#define VIEW(series) .series = lap_gpu_layout_view(layout, run.output, #series)
  need(
      !lap_gpu_add_groups(run.graph, &all, &by_site,
                          &(lap_gpu_group_outputs){VIEW(count), VIEW(sum), VIEW(min), VIEW(max)}) &&
          !lap_gpu_graph_compile(run.graph),
      lap_gpu_failure(device));
  const double gpu_ms = median_ms(run_graph, &run, device->is_software ? CPU_RUNS : GPU_RUNS),
               cpu_ms = median_ms(group_on_cpu, &plain, CPU_RUNS);

  uint64_t checksum = 0;
  for (uint32_t key = 0; key < keys; key++) {
    const lap_group *group = &plain.groups[key];
    const int64_t wanted[] = {(int64_t)group->count, group->sum_ns, group->min_ns, group->max_ns};
    for (size_t i = 0; i < LAP_COUNT_OF(series); i++)
      need((int64_t)lap_gpu_layout_uint64(layout, run.bytes, run.size_bytes, series[i].name)[key] ==
               wanted[i],
           "the GPU and the CPU differ");
    checksum += (key % 7 + 1) * (group->count + (uint64_t)group->sum_ns);
  }
  need(!peer || strtoull(peer[1], NULL, 10) == checksum, "torch had other rows");
  printf("%-26s %8.3f %7.0f%% %9.1f %9.1f", name, gpu_ms,
         (double)shape.row_count * ROW_BYTES / 1e4 / gpu_ms / copy_bytes_per_ns, upload_ms, cpu_ms);
  if (peer) printf(" %9.2f %6.1fx", strtod(peer[0], NULL), strtod(peer[0], NULL) / gpu_ms);
  puts("");
  lap_gpu_graph_destroy(run.graph);
  lap_gpu_rows_destroy(rows);
  LAP_GPU_RELEASE(device, Buffer, run.output);
  free(run.bytes);
  free(plain.groups);
  free_spans(&made);
}

// A viewer's refresh. Each has another range, so nothing comes from the cache, and each builds and
// compiles its graph.
typedef struct {
  lap_scopes *scopes;
  lap_scope scope;
  lap_chart_request request;
  lap_charts charts;
} refreshing;

static void refresh(void *context) {
  refreshing *work = context;
  work->scope.to_ns++;
  work->charts = lap_scopes_step(work->scopes, &work->scope, &work->request, 0, workers);
  need(!work->charts.failure && !work->charts.is_from_cache, lap_backend_problem(gpu));
}

static bool are_same(const lap_chart_request *request, const lap_charts *a, const lap_charts *b) {
  return !memcmp(a->groups, b->groups, request->group_count * sizeof(lap_group)) &&
         !memcmp(a->bin_counts, b->bin_counts, request->bin_count * sizeof(uint64_t)) &&
         !memcmp(a->bucket_counts, b->bucket_counts, BUCKETS * sizeof(uint64_t)) &&
         !memcmp(a->bucket_durations_ns, b->bucket_durations_ns, BUCKETS * sizeof(int64_t));
}

static void time_refresh(const char *name, lap_scope scope, lap_chart_request request,
                         bool is_first) {
  refreshing on_gpu = {lap_scopes_create(gpu, 0), scope, request, {0}},
             on_cpu = {lap_scopes_create(cpu, 0), scope, request, {0}};
  need(on_gpu.scopes && on_cpu.scopes, NULL);
  const double first_ms = median_ms(refresh, &on_gpu, 1),
               gpu_ms = median_ms(refresh, &on_gpu, device->is_software ? CPU_RUNS : GPU_RUNS);
  on_cpu.scope.to_ns = on_gpu.scope.to_ns - CPU_RUNS;
  const double cpu_ms = median_ms(refresh, &on_cpu, CPU_RUNS);
  need(are_same(&request, &on_gpu.charts, &on_cpu.charts), "the GPU and the CPU differ");
  printf("%-26s %8.2f %9.1f %9.1f %8.1fx", name, gpu_ms, first_ms, cpu_ms, cpu_ms / gpu_ms);
  if (is_first && gpu_ms < cpu_ms)
    printf("   the GPU is ahead from refresh %u",
           1 + (unsigned)((first_ms - gpu_ms) / (cpu_ms - gpu_ms)));
  puts("");
  lap_scopes_destroy(on_gpu.scopes);
  lap_scopes_destroy(on_cpu.scopes);
}

static void time_refreshes(uint64_t row_count, uint32_t key_count, bool in_every_scope) {
  const spans made =
      make_spans((span_shape){row_count, key_count, .is_whole_trace = true}, workers);
  static uint8_t allowed[MOST_KEYS];
  for (uint32_t key = 0; key < key_count; key++) allowed[key] = key % 4 != 0;
  int64_t edges_ns[LAP_DECADE_BINS + 1];
  lap_decade_edges(edges_ns);
  lap_chart_request request = {{.rows = made.rows}, {.field = LAP_FIELD_SITE}, edges_ns,
                               key_count,           LAP_DECADE_BINS,           BUCKETS};
  // A new back end, so that its first refresh pays for all that a program's first would.
  gpu = lap_backend_create(&(lap_backend_options){.choice = LAP_BACKEND_GPU});
  need(gpu, NULL);
  char name[64];
  snprintf(name, sizeof name, "%.0f million, %u keys", (double)row_count / 1e6, key_count);
  time_refresh(name, (lap_scope){LAP_SCOPE_TRACE, 0, HOUR_NS, 0}, request, true);
  if (in_every_scope) {
    time_refresh("  viewport of a tenth",
                 (lap_scope){LAP_SCOPE_VIEWPORT, HOUR_NS / 2, HOUR_NS / 10 * 6, 0}, request, false);
    request.selection.filters = &(lap_filter){request.keys, allowed, key_count};
    request.selection.filter_count = 1;
    time_refresh("  with a filter", (lap_scope){LAP_SCOPE_TRACE, 0, HOUR_NS, 1}, request, false);
  }
  lap_backend_destroy(gpu);
  free_spans(&made);
}

int main(int argc, char **argv) {
  need(argc == 3 || argc == 4 + 2 * PEER_CASES,
       "usage: bench_gpu GROUP_ROWS REFRESH_ROWS [what peer.py printed]");
  const uint64_t group_rows = strtoull(argv[1], NULL, 10),
                 refresh_rows = strtoull(argv[2], NULL, 10);
  setvbuf(stdout, NULL, _IOLBF, 0);
  lap_wgpu_offer_software_driver();
  workers = lap_workers_create(0);
  cpu = lap_backend_create(&(lap_backend_options){.choice = LAP_BACKEND_CPU});
  need(workers && cpu, NULL);
  lap_trace_error error;
  const int64_t began_ns = lap_monotonic_ns();
  device = lap_gpu_open(NULL, &error);
  need(device, error.message);
  printf("%s, opened in %.0f ms; %u CPU threads\n", lap_gpu_adapter_name(device),
         since_ms(began_ns), workers->count);

  const double own_copy = copy_bandwidth(), torch_copy = argc > 3 ? strtod(argv[3], NULL) : 0;
  printf("Copy, bytes read and written: %.0f GB/s through WebGPU", own_copy);
  printf(argc > 3 ? ", %.0f GB/s through PyTorch; the faster counts\n" : "\n", torch_copy);
  const struct {
    const char *name;
    span_shape shape;
  } cases[] = {{"64 keys", {group_rows, .key_count = 64}},
               {"4,096 keys", {group_rows, .key_count = 4096}},
               {"64 keys, 9 in 10 on one", {group_rows, 64, .hot_tenths = 9}},
               {"4,096 keys, 9 in 10 on one", {group_rows, 4096, .hot_tenths = 9}},
               {"1,000,000 keys", {group_rows, .key_count = MOST_KEYS}}};
  if (group_rows)
    printf("\nCount, sum, min and max of %.0f million resident spans, at %d bytes a row\n%26s   "
           "GPU ms  of copy upload ms    CPU ms  torch ms\n",
           (double)group_rows / 1e6, ROW_BYTES, "");
  for (size_t i = 0; group_rows && i < LAP_COUNT_OF(cases); i++)
    time_groups(cases[i].name, cases[i].shape, LAP_MAX(own_copy, torch_copy),
                argc > 3 && i < PEER_CASES ? argv + 4 + 2 * i : NULL);

  if (refresh_rows) {
    printf("\nGroups with self time, histogram and %d buckets. The first refresh starts the GPU, "
           "compiles and uploads\n%26s   GPU ms  first ms    CPU ms\n",
           BUCKETS, "");
    time_refreshes(refresh_rows, 64, true);
    time_refreshes(refresh_rows, 4096, false);
    for (uint64_t rows = refresh_rows / 10; rows >= 1000000; rows /= 10)
      time_refreshes(rows, 64, false);
  }
  lap_gpu_close(device);
  lap_backend_destroy(cpu);
  lap_workers_destroy(workers);
  return 0;
}
