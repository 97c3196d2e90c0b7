// A viewer's refresh. Each has another range, so nothing comes from the cache, and each builds and
// compiles its graph.
#include "gpulap/scopes.h"
#include "harness.h"

enum { BUCKETS = 1024 };

typedef struct {
  const bench *on;
  lap_backend *backend;
  lap_scopes *scopes;
  lap_time_scope scope;
  lap_chart_request request;
  lap_charts charts;
} refreshing;

static void refresh(void *context) {
  refreshing *work = context;
  work->scope.to_ns++;
  work->charts = lap_scopes_step(work->scopes, &work->scope, &work->request, 0, work->on->workers);
  need(!work->charts.failure && !work->charts.is_from_cache, lap_backend_problem(work->backend));
}

static bool is_same(const void *a, const void *b, size_t size_bytes) {
  return !size_bytes || memcmp(a, b, size_bytes) == 0;
}

static bool are_same(const lap_chart_request *request, const lap_charts *a, const lap_charts *b) {
  return is_same(a->groups, b->groups, request->group_count * sizeof(lap_group)) &&
         is_same(a->bin_counts, b->bin_counts, request->bin_count * sizeof(uint64_t)) &&
         is_same(a->bucket_counts, b->bucket_counts, request->bucket_count * sizeof(uint64_t)) &&
         is_same(a->bucket_durations_ns, b->bucket_durations_ns,
                 request->bucket_count * sizeof(int64_t));
}

// Returns the number of the refresh at whose end the GPU has taken less time in all; 0 for never.
static unsigned time_refresh(const bench *on, lap_backend *gpu, const char *name,
                             lap_time_scope scope, lap_chart_request request) {
  lap_backend *cpu = lap_backend_create(&(lap_backend_options){.choice = LAP_BACKEND_CPU});
  refreshing on_gpu = {on, gpu, lap_scopes_create(gpu, 0), scope, .request = request},
             on_cpu = {on, cpu, lap_scopes_create(cpu, 0), scope, .request = request};
  need(gpu && cpu && on_gpu.scopes && on_cpu.scopes, NULL);
  const double first_ms = median_ms(refresh, &on_gpu, 1), gpu_ms = steady_ms(on, refresh, &on_gpu);
  on_cpu.scope.to_ns = on_gpu.scope.to_ns - CPU_RUNS;
  const double cpu_ms = median_ms(refresh, &on_cpu, CPU_RUNS);
  need(are_same(&request, &on_gpu.charts, &on_cpu.charts), "the GPU and the CPU differ");
  printf("\n%-26s %8.1f %9.1f %8.2f %11.2f %7.1fx", name, cpu_ms, first_ms, gpu_ms,
         median_ms(refresh, &on_gpu, 1), cpu_ms / gpu_ms);
  lap_scopes_destroy(on_gpu.scopes);
  lap_scopes_destroy(on_cpu.scopes);
  lap_backend_destroy(cpu);
  return gpu_ms < cpu_ms ? 1 + (unsigned)(LAP_MAX(first_ms - gpu_ms, 0) / (cpu_ms - gpu_ms)) : 0;
}

static void time_refreshes(const bench *on, uint64_t row_count, uint32_t key_count,
                           bool in_detail) {
  const spans made =
      make_spans((span_shape){row_count, key_count, .is_whole_trace = true}, on->workers);
  int64_t edges_ns[LAP_DECADE_BINS + 1];
  lap_decade_edges(edges_ns);
  const lap_selection all = {.rows = made.rows};
  const lap_time_scope whole = {LAP_SCOPE_TRACE, 0, HOUR_NS, 0};
  lap_chart_request request = {all,       {.field = LAP_FIELD_SITE}, edges_ns,
                               key_count, LAP_DECADE_BINS,           BUCKETS};
  // A new back end, so that its first refresh starts a device, compiles and uploads.
  lap_backend *gpu = lap_backend_create(&(lap_backend_options){.choice = LAP_BACKEND_GPU});
  char name[64];
  snprintf(name, sizeof name, "%.0f million, %u keys", (double)row_count / 1e6, key_count);
  const unsigned winning_refresh = time_refresh(on, gpu, name, whole, request);
  if (winning_refresh) printf("   ahead from refresh %u", winning_refresh);
  if (in_detail) {
    time_refresh(on, gpu, "  groups alone", whole,
                 (lap_chart_request){all, request.keys, .group_count = key_count});
    time_refresh(on, gpu, "  histogram alone", whole,
                 (lap_chart_request){all, .edges_ns = edges_ns, .bin_count = LAP_DECADE_BINS});
    time_refresh(on, gpu, "  buckets alone", whole,
                 (lap_chart_request){all, .bucket_count = BUCKETS});
    time_refresh(on, gpu, "  a viewport of a tenth",
                 (lap_time_scope){LAP_SCOPE_VIEWPORT, HOUR_NS / 2, HOUR_NS / 10 * 6, 0}, request);
    static uint8_t allowed[MOST_KEYS];
    for (uint32_t key = 0; key < key_count; key++) allowed[key] = key % 4 != 0;
    request.selection.filters = &(lap_filter){request.keys, allowed, key_count};
    request.selection.filter_count = 1;
    time_refresh(on, gpu, "  with a filter", whole, request);
  }
  lap_backend_destroy(gpu);
  free_spans(&made);
}

void time_all_refreshes(const bench *on, uint64_t row_count) {
  printf("\nGroups with self time, a histogram and %d buckets\n", BUCKETS);
  printf("%26s   CPU ms  first ms   GPU ms after a pause", "");
  time_refreshes(on, row_count, 64, true);
  time_refreshes(on, row_count, 4096, false);
  for (uint64_t rows = row_count / 10; rows >= 1000000; rows /= 10)
    time_refreshes(on, rows, 64, false);
  puts("");
}
