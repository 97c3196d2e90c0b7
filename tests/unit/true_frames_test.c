// The frame rate, the stalls and the totals of programs whose callbacks are not their frames.
#include "support/fake_gpu.h"
#include "support/reports.h"

#define MS LAP_MS_NS

static fake_gpu *start(lap_detail detail) {
  fake_gpu *gpu = fake_create(detail, 1);
  lap_callbacks_waiting(gpu->recorder, true);
  fake_service(gpu);
  return gpu;
}

// The GPU takes the work when it is submitted, or when it has finished what came before.
static void keep_up(fake_gpu *gpu) {
  gpu->ticks = LAP_MAX(gpu->ticks, UINT64_C(7000000000) + (uint64_t)gpu->now_ns);
}

static void draw(fake_gpu *gpu, int64_t gpu_ns) {
  keep_up(gpu);
  fake_submit_pass(gpu, "scene", (uint64_t)gpu_ns);
}

static void simulate(fake_gpu *gpu) {
  keep_up(gpu);
  fake_encoder encoder = fake_begin(gpu, 1);
  fake_open_pass(gpu, &encoder, LAP_COMMAND_COMPUTE, NULL, 0);
  fake_dispatch(gpu, &encoder, "move", 500000);
  fake_dispatch(gpu, &encoder, "collide", 500000);
  fake_submit(gpu, &encoder);
}

static test_report finish(fake_gpu *gpu) {
  fake_finish(gpu);
  test_report report = report_of(lap_text_view(&gpu->rows));
  fake_destroy(gpu);
  return report;
}

static void assert_near(const test_report *report, const char *path, double expected,
                        double share) {
  assert_float_equal((float)lap_json_real(json_at(report->json, path)), (float)expected,
                     (float)(expected * share));
}

TEST(a_cap_is_paced_even_if_the_skipped_ticks_submit_empty_encoders) {
  fake_gpu *gpu = start(LAP_DETAIL_PASS);
  for (int tick = 0; tick < 240; tick++) {
    fake_next_frame(gpu);
    if (tick % 12 == 0) draw(gpu, 25 * MS);
    fake_encoder empty = fake_begin(gpu, 1);
    fake_submit(gpu, &empty);
  }
  test_report report = finish(gpu);
  assert_json(report.json, "frames.p50_ms", "192");
  assert_json(report.json, "bound", "\"paced\"");
  assert_json(report.json, "cpu.callbacks_ms", "12");
  report_free(&report);
}

TEST(a_pause_is_no_stutter_unless_the_program_waits_for_the_gpu) {
  for (uint32_t waits = 0; waits < 2; waits++) {
    fake_gpu *gpu = start(LAP_DETAIL_PASS);
    lap_program_open_waits(gpu->recorder, waits);
    for (int tick = 0; tick < 100; tick++) {
      fake_next_frame(gpu);
      if (tick < 30 || tick >= 60) draw(gpu, MS);
    }
    test_report report = finish(gpu);
    assert_json(report.json, "frames.max_ms", waits ? "496" : "16");
    report_free(&report);
  }
}

TEST(steps_beside_a_spinner_are_frames_however_fast_they_are) {
  fake_gpu *gpu = start(LAP_DETAIL_PASS);
  for (int step = 0; step < 400; step++) {
    if (step % 8 == 0) {
      lap_callback_begin(gpu->recorder, gpu->now_ns, gpu->now_ns, step, 0);
      lap_callback_end(gpu->recorder, gpu->now_ns);
    }
    draw(gpu, MS);
    lap_program_waits(gpu->recorder);
    fake_wait(gpu, 2 * MS);
  }
  test_report report = finish(gpu);
  assert_near(&report, "frames.fps", 500, 0.001);
  report_free(&report);
}

TEST(callbacks_with_timestamps_of_their_own_share_a_frame) {
  fake_gpu *gpu = start(LAP_DETAIL_PASS);
  for (int frame = 0; frame < 20; frame++) {
    const int64_t requested_ns = gpu->now_ns;
    fake_wait(gpu, 14 * MS);
    for (int callback = 0; callback < 2; callback++) {
      lap_callback_begin(gpu->recorder, gpu->now_ns, requested_ns, (double)gpu->now_ns, 0);
      draw(gpu, MS);
      lap_callback_end(gpu->recorder, gpu->now_ns += MS);
    }
  }
  test_report report = finish(gpu);
  assert_json(report.json, "frames.p50_ms", "16");
  assert_json(report.json, "gpu.busy_ms", "2");
  report_free(&report);
}

// The recording starts after the first loop's callback, and each tick follows the last at once.
TEST(frames_start_with_the_first_of_two_busy_loops) {
  fake_gpu *gpu = start(LAP_DETAIL_PASS);
  int64_t requested_ns[2] = {gpu->now_ns, gpu->now_ns};
  for (int call = 1; call < 40; call++) {
    const int loop = call % 2, tick = call / 2;
    fake_wait(gpu, call == 30 ? 10 * MS : MS);
    lap_callback_begin(gpu->recorder, gpu->now_ns, requested_ns[loop], tick, 0);
    fake_submit_pass(gpu, loop ? "overlay" : "scene", MS);
    requested_ns[loop] = gpu->now_ns += 9 * MS;
    lap_callback_end(gpu->recorder, gpu->now_ns);
  }
  fake_finish(gpu);
  for (uint32_t row = 1; row <= 18; row++) {
    assert_int_equal(json_length_at(fake_row(gpu, row), "gpu.commands"), 2);
    assert_json(fake_row(gpu, row), "gpu.commands.0.name", "\"scene\"");
  }
  fake_destroy(gpu);
}

// Timestamps cannot be read before the GPU has written them.
static test_report report_on_slow_gpu(int64_t usual_ns, int64_t frame_50_ns) {
  fake_gpu *gpu = start(LAP_DETAIL_PASS);
  gpu->holds_readbacks = true;
  for (int frame = 0; frame < 150; frame++) {
    fake_next_frame(gpu);
    draw(gpu, frame == 50 ? frame_50_ns : usual_ns);
  }
  fake_end_callback(gpu);
  lap_recorder_stop(gpu->recorder, gpu->now_ns);
  fake_wait(gpu, 6 * LAP_SECOND_NS);
  gpu->holds_readbacks = false;
  return finish(gpu);
}

TEST(the_frame_rate_is_that_of_a_gpu_that_falls_behind) {
  test_report report = report_on_slow_gpu(50 * MS, 50 * MS);
  assert_near(&report, "frames.fps", 20, 0.01);
  assert_near(&report, "gpu.latency_ms.p50", 50 + 74 * (50 - 16), 0.01);
  assert_json(report.json, "bound", "\"gpu\"");
  assert_int_equal(report_warning_count(&report, "gpu_backlog"), 1);
  report_free(&report);
}

TEST(a_stretch_in_which_the_gpu_finishes_nothing_is_one_stutter) {
  test_report report = report_on_slow_gpu(MS, 700 * MS);
  assert_near(&report, "frames.max_ms", 700, 0.01);
  assert_json(report.json, "frames.over_budget", "1");
  assert_int_equal(report_warning_count(&report, "gpu_backlog"), 0);
  report_free(&report);
}

TEST(a_stall_counts_on_whichever_frame_it_falls) {
  for (int stalled = 0; stalled < 30; stalled++) {
    fake_gpu *gpu = start(LAP_DETAIL_DISPATCH);
    for (int frame = 0; frame < 40; frame++) {
      fake_next_frame(gpu);
      simulate(gpu);
      if (frame == stalled) gpu->now_ns += LAP_SECOND_NS;
    }
    test_report report = finish(gpu);
    assert_json(report.json, "frames.max_ms", "1016");
    assert_json(report.json, "frames.over_budget", "1");
    report_free(&report);
  }
}

TEST(a_stall_that_the_end_cuts_off_counts_as_a_lower_bound) {
  fake_gpu *gpu = start(LAP_DETAIL_PASS);
  for (int frame = 0; frame < 10; frame++) {
    fake_next_frame(gpu);
    draw(gpu, MS);
  }
  lap_recorder_stop(gpu->recorder, gpu->now_ns += 3 * LAP_SECOND_NS);
  test_report report = finish(gpu);
  assert_json(report.json, "frames.max_ms", "3000");
  assert_int_equal(report_warning_count(&report, "frozen"), 1);
  report_free(&report);
}

TEST(a_freeze_counts_although_the_gpu_was_behind_and_its_last_times_never_came) {
  fake_gpu *gpu = start(LAP_DETAIL_PASS);
  for (int frame = 0; frame < 24; frame++) {
    gpu->holds_readbacks = frame > 10;
    fake_next_frame(gpu);
    draw(gpu, frame < 10 ? MS : frame == 10 ? 30 * MS : FAKE_FRAME_NS);
    if (frame != 18) continue;
    // The GPU has been behind since frame 10, and these are the last times that it gives.
    gpu->holds_readbacks = false;
    fake_service(gpu);
  }
  lap_recorder_stop(gpu->recorder, gpu->now_ns += 3 * LAP_SECOND_NS);
  lap_recorder_give_up(gpu->recorder);
  fake_service(gpu);
  gpu->holds_readbacks = false;
  test_report report = finish(gpu);
  assert_near(&report, "frames.max_ms", 3000, 0.02);
  assert_int_equal(report_warning_count(&report, "frozen"), 1);
  report_free(&report);
}

TEST(work_of_any_period_keeps_its_mean_while_frames_are_split) {
  for (int period = 2; period <= 18; period++) {
    for (int64_t cost_ns = 4 * MS; cost_ns < 30 * MS; cost_ns += 24 * MS) {
      fake_gpu *gpu = start(LAP_DETAIL_DISPATCH);
      for (int frame = 0; frame < 40 * period; frame++) {
        fake_next_frame(gpu);
        simulate(gpu);
        if (frame % period) continue;
        draw(gpu, cost_ns);
        gpu->now_ns += cost_ns;
      }
      test_report report = finish(gpu);
      assert_near(&report, "gpu.busy_ms", 1 + lap_ns_to_ms(cost_ns) / period, 0.06);
      report_free(&report);
    }
  }
}

TEST(work_that_overlaps_the_frame_before_is_counted_once) {
  fake_gpu *gpu = start(LAP_DETAIL_PASS);
  for (int frame = 0; frame < 5; frame++) {
    fake_next_frame(gpu);
    gpu->ticks = UINT64_C(7000000000) + (uint64_t)gpu->now_ns;
    fake_submit_pass(gpu, "scene", 24 * MS);
  }
  fake_finish(gpu);
  assert_json(fake_row(gpu, 0), "gpu.busy_ms", "24");
  assert_int_equal(fake_count_rows(gpu, "gpu.busy_ms", "16"), 4);
  fake_destroy(gpu);
}

TEST(with_thousands_of_passes_and_slow_readbacks_some_frames_are_timed_in_full) {
  fake_gpu *gpu = start(LAP_DETAIL_PASS);
  for (int frame = 0; frame < 48; frame++) {
    gpu->holds_readbacks = frame % 16 != 0;
    fake_next_frame(gpu);
    keep_up(gpu);
    fake_encoder encoder = fake_begin(gpu, 1);
    for (int pass = 0; pass < 5000; pass++) fake_pass(gpu, &encoder, "work", 1000);
    fake_submit(gpu, &encoder);
  }
  gpu->holds_readbacks = false;
  test_report report = finish(gpu);
  assert_json(report.json, "gpu.busy_ms", "5");
  assert_in_range(json_scaled_at(report.json, "gpu.timed_frames", 0), 10, 47);
  report_free(&report);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_cap_is_paced_even_if_the_skipped_ticks_submit_empty_encoders),
      cmocka_unit_test(a_pause_is_no_stutter_unless_the_program_waits_for_the_gpu),
      cmocka_unit_test(steps_beside_a_spinner_are_frames_however_fast_they_are),
      cmocka_unit_test(callbacks_with_timestamps_of_their_own_share_a_frame),
      cmocka_unit_test(frames_start_with_the_first_of_two_busy_loops),
      cmocka_unit_test(the_frame_rate_is_that_of_a_gpu_that_falls_behind),
      cmocka_unit_test(a_stretch_in_which_the_gpu_finishes_nothing_is_one_stutter),
      cmocka_unit_test(a_stall_counts_on_whichever_frame_it_falls),
      cmocka_unit_test(a_stall_that_the_end_cuts_off_counts_as_a_lower_bound),
      cmocka_unit_test(a_freeze_counts_although_the_gpu_was_behind_and_its_last_times_never_came),
      cmocka_unit_test(work_of_any_period_keeps_its_mean_while_frames_are_split),
      cmocka_unit_test(work_that_overlaps_the_frame_before_is_counted_once),
      cmocka_unit_test(with_thousands_of_passes_and_slow_readbacks_some_frames_are_timed_in_full),

  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
