// Prints each name whose longest span took a millisecond or more. Usage: slowest_names FILE
#include <gpulap/query.h>
#include <gpulap/trace.h>

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  lap_workers *workers = lap_workers_create(0);
  lap_trace_error error;
  lap_trace *trace =
      lap_trace_open(argc > 1 ? argv[1] : "-", &(lap_trace_options){.workers = workers}, &error);
  if (!trace) {
    fprintf(stderr, "%s\n", error.message);
    lap_workers_destroy(workers);
    return 2;
  }
  const lap_selection all = {.rows = lap_trace_rows(trace, LAP_KIND_SYNC)};
  const lap_keys names = lap_trace_keys(trace, LAP_BY_NAME);
  const uint32_t count = lap_trace_key_count(trace, LAP_BY_NAME);
  lap_group *groups = calloc(count + 1, sizeof *groups);
  const bool failed =
      !groups || lap_query_groups(&all, &names, groups, count, workers).flags & LAP_STATUS_FAILED;
  for (uint32_t key = 0; !failed && key < count; key++) {
    if (groups[key].max_ns < 1000000) continue;
    char name[200];
    lap_trace_key_label(trace, LAP_BY_NAME, key, name, sizeof name);
    printf("%s: %.3f ms\n", name, (double)groups[key].max_ns / 1e6);
  }
  free(groups);
  lap_trace_close(trace);
  lap_workers_destroy(workers);
  return failed;
}
