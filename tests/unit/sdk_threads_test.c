// The SDK from many threads, on the real clocks. `make test-threads` runs it under ThreadSanitizer.
#include "gpulap/sdk.h"
#include "os/clock.h"
#include "support/sandbox.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

enum { THREAD_COUNT = 4, WAVE_COUNT = 3, CALLS_EACH = 3000 };

static atomic_int running_count;

static void run_threads(void *(*work)(void *), void (*meanwhile)(void)) {
  pthread_t threads[THREAD_COUNT];
  running_count = THREAD_COUNT;
  for (int i = 0; i < THREAD_COUNT; i++)
    REQUIRE(pthread_create(&threads[i], NULL, work, NULL) == 0);
  while (running_count) {
    meanwhile();
    usleep(100);
  }
  for (int i = 0; i < THREAD_COUNT; i++) pthread_join(threads[i], NULL);
}

static void *do_jobs(void *unused) {
  for (int i = 0; i < CALLS_EACH; i++) {
    LAP_SCOPE("job");
    LAP_SCOPE("inner");
    LAP_COUNTER_ADD("jobs", 1);
    LAP_MARKER("worked");
    if (i % 100 == 0) sched_yield();
  }
  running_count--;
  return unused;
}

static void play_waves(void) {
  LAP_CONFIGURE(.keep_starts = true);
  lap_segment_open();
  for (int wave = 0; wave < WAVE_COUNT; wave++) run_threads(do_jobs, lap_frame_mark);
  lap_frame_mark();
}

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

static void *do_everything(void *unused) {
  for (uint64_t i = 0; i < 300; i++) {
    LAP_SCOPE("job");
    LAP_CONFIGURE(.keep_starts = i % 2, .quiet = true);
    lap_viewport_register(i % 7, "path", "name");
    lap_viewport_observe(&(lap_observation){.viewport_id = i % 7, .gpu_ms = 1});
    lap_segment_set_number("step", (double)i);
    lap_frame_mark();
    if (i % 60 == 0) lap_segment_toggle();
    if (i % 50 == 0) lap_save_wait(NULL, 0);
  }
  running_count--;
  return unused;
}

static void play_chaos(void) {
  run_threads(do_everything, lap_segment_toggle);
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

static void *end_inside_a_scope(void *unused) {
  lap_scope_begin(lap_name_of("abandoned"));
  running_count--;
  return unused;
}

static void play_real_time(void) {
  lap_segment_open();
  run_threads(end_inside_a_scope, lap_frame_mark);
  lap_frame_mark();
  usleep(5000);
  const int64_t before_ns = lap_monotonic_ns();
  LAP_SCOPE_BEGIN(nap, "nap");
  const int64_t began_ns = lap_monotonic_ns();
  usleep(20000);
  LAP_COUNTER_SET("least_ns", lap_monotonic_ns() - began_ns);
  LAP_SCOPE_END(nap);
  LAP_COUNTER_SET("most_ns", lap_monotonic_ns() - before_ns);
  usleep(5000);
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

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_call_of_every_thread_is_counted_once),
      cmocka_unit_test(any_thread_may_call_anything_and_each_batch_counts_its_frames),
      cmocka_unit_test(ticks_agree_with_the_monotonic_clock_and_scopes_end_with_their_thread),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
