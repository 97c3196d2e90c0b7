// The native host's frame boundaries, and the estimate of a GPU's clock, on a fake GPU.
#include "probe/recorder/native_host.h"
#include "probe/recorder/timeline.h"
#include "support/fake_gpu.h"

#include <math.h>

TEST(presents_outrank_marks_and_one_window_leads_until_it_falls_silent) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  lap_pacing pacing = {0};
  fake_service(gpu);
  fake_submit_pass(gpu, "set-up", 1000);
  assert_true(lap_pacing_mark(&pacing, gpu->recorder, gpu->now_ns += LAP_MS_NS));
  assert_true(lap_pacing_present(&pacing, gpu->recorder, gpu->now_ns += LAP_MS_NS, 1));
  fake_wait(gpu, 3 * LAP_SECOND_NS); // a stall is a long frame, not a pause
  assert_false(lap_pacing_mark(&pacing, gpu->recorder, gpu->now_ns));
  assert_false(lap_pacing_present(&pacing, gpu->recorder, gpu->now_ns, 2));
  assert_true(lap_pacing_present(&pacing, gpu->recorder, gpu->now_ns, 1));
  int passed_over = 0;
  while (!lap_pacing_present(&pacing, gpu->recorder, gpu->now_ns += 20 * LAP_MS_NS, 2))
    passed_over++;
  assert_int_equal(passed_over, 25);
  fake_wait(gpu, LAP_SECOND_NS);
  static const char *const EXPECTED[][2] = {{"\"burst\"", "true"},
                                            {"\"mark\"", "true"},
                                            {"\"present\"", "false"},
                                            {"\"present\"", "true"}};
  for (uint32_t i = 0; i < LAP_COUNT_OF(EXPECTED); i++) {
    assert_json(fake_row(gpu, i), "source", EXPECTED[i][0]);
    assert_json(fake_row(gpu, i), "partial", EXPECTED[i][1]);
  }
  assert_json(fake_row(gpu, 2), "frame_ms", "3000");
  fake_destroy(gpu);
}

// Work starts 20 µs or more after its submit, and is seen to be done 30 µs or more after its end.
static lap_clock_sync estimate_over(int frame_count, double drift, int64_t offset_ns,
                                    uint64_t seed) {
  lap_recorder *recorder = lap_recorder_create();
  lap_timeline timeline = {0};
  lap_device_add(recorder, true, 1);
  lap_command command = {.device = 1, .timing = LAP_TIMED};
  lap_frame frame = {.commands = {&command, 1, 1}};
  assert_true(LAP_RESERVE(timeline.devices, 2));
  timeline.devices.count = 2;
  for (; frame.index < (uint32_t)frame_count; frame.index++) {
    command.begin_ns = frame.index * (16 * LAP_MS_NS);
    command.end_ns = command.begin_ns + 4 * LAP_MS_NS;
    const int64_t began_ns = offset_ns + (int64_t)((double)command.begin_ns * (1 + drift)) - 20000 -
                             random_below(&seed, 900000);
    const int64_t done_ns = offset_ns + (int64_t)((double)command.end_ns * (1 + drift)) + 30000 +
                            random_below(&seed, 900000);
    assert_true(LAP_APPEND(timeline.submits,
                           (lap_timed_submit){frame.index, 0, 1, 1, began_ns, LAP_UNKNOWN_NS}));
    lap_timeline_done(&timeline, 1, lap_timeline_serial(&timeline), done_ns);
    lap_timeline_take_frame(&timeline, recorder, &frame);
    assert_int_equal(timeline.frame.submit_times.items[0].began_ns, began_ns);
  }
  lap_clock_sync sync;
  assert_true(lap_timeline_next_sync(&timeline, recorder, &sync));
  lap_timeline_free(&timeline);
  lap_recorder_destroy(recorder);
  return sync;
}

TEST(the_true_clock_lies_within_the_stated_uncertainty_which_shrinks) {
  const int64_t offset_ns = INT64_C(1) << 58;
  for (uint64_t seed = 1; seed <= 60; seed++) {
    const double drift = ((double)seed - 30) * 1e-5;
    const int frame_count = seed % 3 == 0 ? 5000 : seed % 3 == 1 ? 100 : 1;
    const lap_clock_sync sync = estimate_over(frame_count, drift, offset_ns, seed);
    assert_true(fabs(sync.drift - drift) <= sync.drift_uncertainty);
    for (int64_t at_ns = 0; at_ns <= sync.to_ns; at_ns += sync.to_ns)
      assert_true(fabs((double)(sync.offset_ns - offset_ns) +
                       (double)at_ns * (sync.drift - drift)) <= (double)sync.uncertainty_ns);
    if (frame_count == 5000)
      assert_true(sync.uncertainty_ns < 150000 && sync.drift_uncertainty < 3e-6);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(presents_outrank_marks_and_one_window_leads_until_it_falls_silent),
      cmocka_unit_test(the_true_clock_lies_within_the_stated_uncertainty_which_shrinks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
