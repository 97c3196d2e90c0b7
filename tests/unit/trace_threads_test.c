// Also run under ThreadSanitizer.
#include "support/random_capture.h"
#include "support/random_rows.h"
#include "support/random_trace.h"

TEST(loading_and_queries_share_work_safely) {
  lap_workers *workers = lap_workers_create(4);
  for (uint64_t seed = 0; seed < 9; seed++) {
    random_trace made = make_random_trace(seed, 600);
    lap_trace *trace = load_text(
        lap_text_view(&made.text),
        &(lap_trace_options){.workers = workers, .keep_arguments = true, .block_bytes = 400});
    assert_totals(trace, SYNC, NAME, made.totals.data);
    lap_trace_close(trace);
    free_random_trace(&made);

    lap_text capture = {0};
    put_random_capture(&capture, seed, 300);
    trace = load_text(lap_text_view(&capture),
                      &(lap_trace_options){.workers = workers, .block_bytes = 2000});
    assert_true(trace->frames->frames.count > 100);
    lap_trace_close(trace);
    lap_text_free(&capture);

    random_rows rows;
    make_random_rows(&rows, seed, random_shape(seed));
    lap_group groups[4096];
    uint64_t counts[1501];
    int64_t durations_ns[1501];
    check_groups(&rows, groups,
                 lap_query_groups(&rows.selection, &rows.keys, groups, rows.key_count, workers));
    check_buckets(&rows, counts, durations_ns,
                  lap_query_buckets(&rows.selection, &rows.range, counts, durations_ns, workers));
    free_random_rows(&rows);
  }
  lap_workers_destroy(workers);
}
int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(loading_and_queries_share_work_safely),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
