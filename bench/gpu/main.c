// The GPU back end beside a plain copy, the CPU back end and torch.bincount, with results checked.
// Usage: bench_gpu GROUP_ROWS REFRESH_ROWS [what peer.py printed]
#include "base/statistics.h"
#include "harness.h"

enum { GPU_RUNS = 21, WARM_UP_MS = 1000 };

void need(bool is_met, const char *what) {
  if (is_met) return;
  fprintf(stderr, "bench_gpu: %s\n", what ? what : "out of memory");
  exit(1);
}

double since_ms(int64_t began_ns) {
  return lap_ns_to_ms(lap_monotonic_ns() - began_ns);
}

double median_ms(void (*work)(void *context), void *context, uint32_t runs) {
  int64_t times_ns[GPU_RUNS];
  for (uint32_t run = 0; run < runs; run++) {
    times_ns[run] = -lap_monotonic_ns();
    work(context);
    times_ns[run] += lap_monotonic_ns();
  }
  lap_sort_ns(times_ns, runs);
  return lap_ns_to_ms(times_ns[runs / 2]);
}

double steady_ms(const bench *on, void (*work)(void *context), void *context) {
  if (on->gpu->is_software) return median_ms(work, context, CPU_RUNS);
  for (const int64_t began_ns = lap_monotonic_ns(); since_ms(began_ns) < WARM_UP_MS;) work(context);
  return median_ms(work, context, GPU_RUNS);
}

int main(int argc, char **argv) {
  need(argc == 3 || argc == 4 + 2 * PEER_CASES,
       "usage: bench_gpu GROUP_ROWS REFRESH_ROWS [what peer.py printed]");
  const uint64_t group_rows = strtoull(argv[1], NULL, 10),
                 refresh_rows = strtoull(argv[2], NULL, 10);
  setvbuf(stdout, NULL, _IOLBF, 0);
  lap_wgpu_offer_software_driver();
  lap_trace_error error;
  const int64_t began_ns = lap_monotonic_ns();
  const bench on = {lap_workers_create(0), lap_gpu_open(NULL, &error)};
  need(on.workers, NULL);
  need(on.gpu, error.message);
  printf("%s, opened in %.0f ms; %u CPU threads\n", lap_gpu_adapter_name(on.gpu),
         since_ms(began_ns), on.workers->count);
  if (group_rows) time_all_groups(&on, group_rows, argc > 3 ? argv + 3 : NULL);
  if (refresh_rows) time_all_refreshes(&on, refresh_rows);
  lap_gpu_close(on.gpu);
  lap_workers_destroy(on.workers);
  return 0;
}
