// The SDK from many threads, on the real clocks. `make test-threads` runs it under ThreadSanitizer.
#include "support/sandbox.h"

static int64_t sum_at(const sandbox_log *log, const char *path, int scale) {
  int64_t sum = 0;
  LAP_EACH (const lap_json_value, frame, log->frames)
    sum += lap_json_scaled(json_at(*frame, path), scale, 0);
  return sum;
}

TEST(every_call_of_every_thread_is_counted_once) {
  enum { CALL_COUNT = THREAD_COUNT * WAVE_COUNT * CALLS_EACH };
  sandbox_log log = run_sandboxed(play_waves);
  assert_int_equal(sum_at(&log, "cpu.job.calls", 0), CALL_COUNT);
  assert_int_equal(sum_at(&log, "cpu.inner.calls", 0), CALL_COUNT);
  assert_int_equal(sum_at(&log, "counters.jobs", 0), CALL_COUNT);
  size_t span_count = 0;
  LAP_EACH (const lap_json_value, frame, log.frames) span_count += json_length_at(*frame, "spans");
  assert_int_equal(span_count, 2 * CALL_COUNT);
  assert_int_equal(json_length_at(log.rows.items[1], "threads"), THREAD_COUNT * WAVE_COUNT);
  sandbox_log_free(&log);
}

TEST(any_thread_may_call_anything_and_each_batch_counts_its_frames) {
  sandbox_log log = run_sandboxed(play_chaos);
  assert_int_equal(log.file_count, 1);
  int64_t frame_count = 0;
  for (uint32_t i = 0; i < log.rows.count; i++) {
    frame_count += log.types.data[i] == 'f';
    if (log.types.data[i] != 'c') continue;
    assert_int_equal(json_scaled_at(log.rows.items[i], "frames", 0), frame_count);
    frame_count = 0;
  }
  assert_int_equal(log.types.data[log.rows.count - 1], 'c');
  sandbox_log_free(&log);
}

TEST(ticks_agree_with_the_monotonic_clock_and_scopes_end_with_their_thread) {
  sandbox_log log = run_sandboxed(play_real_time);
  const lap_json_value last = log.frames.items[log.frames.count - 1];
  assert_in_range(json_scaled_at(last, "cpu.nap.ms", 6),
                  json_scaled_at(last, "counters.least_ns", 0) - 20 * LAP_US_NS,
                  json_scaled_at(last, "counters.most_ns", 0) + 20 * LAP_US_NS);
  assert_json(last, "cpu.abandoned", "");
  assert_int_equal(sum_at(&log, "cpu.abandoned.calls", 0), THREAD_COUNT);
  sandbox_log_free(&log);
}

TEST(a_thread_can_end_while_another_holds_the_lock) {
  sandbox_log log = run_sandboxed(play_thread_end_in_boundary);
  assert_string_equal(log.types.data, "rsffc");
  assert_int_equal(json_scaled_at(log.frames.items[0], "cpu.abandoned.ms", 3), 3000);
  assert_json(log.frames.items[1], "cpu.abandoned", "");
  sandbox_log_free(&log);
}

TEST(segments_open_and_close_while_constructors_of_libraries_call_the_sdk) {
  sandbox_log log = run_sandboxed(play_library_loads);
  assert_int_equal(log.frames.count, LOADING_SEGMENT_COUNT);
  sandbox_log_free(&log);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_call_of_every_thread_is_counted_once),
      cmocka_unit_test(any_thread_may_call_anything_and_each_batch_counts_its_frames),
      cmocka_unit_test(ticks_agree_with_the_monotonic_clock_and_scopes_end_with_their_thread),
      cmocka_unit_test(a_thread_can_end_while_another_holds_the_lock),
      cmocka_unit_test(segments_open_and_close_while_constructors_of_libraries_call_the_sdk),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
