// What the Vulkan layer adds to a report: the verdict by waits. And timestamps with few valid bits.
#include "probe/recorder/native_host.h"
#include "support/reports.h"

typedef struct {
  double frame, gpu, running, gpu_wait, acquire, present;
} times_ms;

static void add_frame(lap_text *log, int index, times_ms ms) {
  lap_text_printf(
      log,
      "{\"type\":\"frame\",\"segment\":1,\"engine_frame\":%d,\"frame_ms\":%g,\"source\":"
      "\"present\","
      "\"gpu\":{\"status\":\"complete\",\"busy_ms\":%g,\"submits\":1,\"commands\":[{\"name\":"
      "\"scene\","
      "\"kind\":\"render\",\"begin_ns\":0,\"end_ns\":%.0f,\"own_ns\":%.0f}]},\"evidence\":["
      "{\"kind\":\"gpu\",\"in\":\"pass\",\"ms\":%g},"
      "{\"kind\":\"gpu\",\"in\":\"pass\",\"name\":\"acquire\",\"ms\":%g},"
      "{\"kind\":\"gpu\",\"in\":\"pass\",\"name\":\"present\",\"ms\":%g},"
      "{\"kind\":\"script\",\"in\":\"pass\",\"name\":\"presenting thread\",\"ms\":%g}]}\n",
      index, ms.frame, ms.gpu, ms.gpu * 1e6, ms.gpu * 1e6, ms.gpu_wait, ms.acquire, ms.present,
      ms.running);
}

// Frame 50 of 60 has the `odd` times.
static test_report report_of_frames(times_ms usual, times_ms odd) {
  lap_text log = {0};
  lap_text_put(&log, "{\"type\":\"run\",\"schema_version\":1}\n");
  for (int i = 0; i < 60; i++) add_frame(&log, i, i == 50 ? odd : usual);
  test_report report = report_of(lap_text_view(&log));
  lap_text_free(&log);
  return report;
}

TEST(waits_decide_the_verdict) {
  static const struct {
    times_ms ms;
    const char *bound, *words;
  } CASES[] = {
      {{24, 4, 23, 0, 0, 1}, "\"cpu\"", "CPU-bound"},
      // The driver spins while it waits.
      {{24, 23, 24, 21, 0, 1}, "\"gpu\"", "CPU time outside waits is 2.00 ms"},
      {{16.67, 3, 2, 0, 14, 0.5}, "\"paced\"", "Paced by the display at 60 Hz"},
      {{16.67, 3, 2, 14, 0, 0.5}, "\"paced\"", "Paced by the display at 60 Hz"},
      {{16.67, 3, 2, 0, 0, 0.5}, "\"paced\"", "Paced by the program"},
      // The CPU and the GPU take turns, at a display's rate by chance.
      {{16.67, 7, 9, 0, 0, 0.5}, "\"cpu\"", "CPU-bound"},
      {{23, 3, 2, 0, 1, 20}, "\"paced\"", "or the window system at 43.5 fps"},
      {{23, 3, 2, 20, 0, 1}, "\"unknown\"", "waits for the GPU that the timed passes do not fill"},
      {{23, 3, 2, 0, 0, 1}, "\"unknown\"", "sleeps or waits for other threads"}};
  for (size_t i = 0; i < LAP_COUNT_OF(CASES); i++) {
    test_report report = report_of_frames(CASES[i].ms, CASES[i].ms);
    assert_contains(report.json_text.data, CASES[i].words);
    assert_json(report.json, "bound", CASES[i].bound);
    report_free(&report);
  }
}

TEST(a_long_frame_is_the_programs_own_only_if_its_thread_ran) {
  const times_ms usual = {10, 3, 2, 1, 0, 7};
  test_report report = report_of_frames(usual, (times_ms){100, 3, 92, 1, 0, 7});
  assert_json(report.json, "waits",
              "{\"gpu_ms\":1,\"acquire_ms\":0,\"present_ms\":7,\"running_ms\":3.5}");
  assert_json(report.json, "worst_frames.0.causes.0.ms", "90");
  assert_contains(report.text.data, "CPU work on the presenting thread");
  report_free(&report);
  report = report_of_frames(usual, (times_ms){100, 3, 2, 1, 0, 97});
  assert_json(report.json, "worst_frames.0.causes.0.kind", "\"unexplained\"");
  assert_contains(report.text.data, "blocked in acquire or present");
  report_free(&report);
}

TEST(timestamps_with_few_valid_bits_go_on_across_their_wrap) {
  const uint64_t period = UINT64_C(1) << 36, junk = UINT64_C(0xABC) << 40;
  uint64_t last = 0;
  const uint64_t first = lap_unwrap_ticks(&last, junk | (period - 100), 36);
  assert_int_equal(lap_unwrap_ticks(&last, 50, 36) - first, 150);
  // Passes may be read out of order.
  assert_int_equal(first - lap_unwrap_ticks(&last, period - 130, 36), 30);
  assert_int_equal(lap_unwrap_ticks(&last, 0, 36), 0);
  for (uint64_t third = 1; third <= 9; third++)
    assert_int_equal(lap_unwrap_ticks(&last, (third * (period / 3) + 7) % period, 36) - first,
                     third * (period / 3) + 107);
  assert_int_equal(lap_unwrap_ticks(&last, UINT64_MAX, 64), UINT64_MAX);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(waits_decide_the_verdict),
      cmocka_unit_test(a_long_frame_is_the_programs_own_only_if_its_thread_ran),
      cmocka_unit_test(timestamps_with_few_valid_bits_go_on_across_their_wrap)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
