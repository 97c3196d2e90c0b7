// Passes that have a length and no start, as WebGL's timers give them.
#include "probe/recorder/lengths.h"
#include "support/fake_gpu.h"
#include "support/reports.h"

enum { LENGTH_DEVICE = 2 };

static fake_gpu *create(void) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  assert_int_equal(lap_device_add_for_lengths(gpu->recorder, true), LENGTH_DEVICE);
  fake_service(gpu);
  return gpu;
}

static void submit_pass(fake_gpu *gpu, const char *label, uint64_t verdict, int64_t length_ns) {
  fake_encoder encoder = fake_begin(gpu, LENGTH_DEVICE);
  const lap_slot slot =
      lap_pass_begin(gpu->recorder, encoder.id, LAP_COMMAND_RENDER, fake_name(gpu, label));
  fake_write_slot(gpu, &encoder, slot, verdict, (uint64_t)length_ns);
  fake_submit(gpu, &encoder);
}

TEST(equal_lengths_are_not_stale_and_get_no_start) {
  fake_gpu *gpu = create();
  for (int frame = 0; frame < 40; frame++) {
    fake_next_frame(gpu);
    submit_pass(gpu, "shadows", LAP_LENGTH_IS_VALID, 2 * LAP_MS_NS);
    submit_pass(gpu, "scene", LAP_LENGTH_IS_VALID, 0);
    fake_submit_pass(gpu, "beside", LAP_MS_NS);
  }
  fake_finish(gpu);
  assert_int_equal(fake_count_rows(gpu, "gpu.busy_ms", "3"), 40);
  assert_int_equal(fake_count_rows(gpu, "gpu.commands.0.own_ns", "2000000"), 40);
  assert_int_equal(fake_count_rows(gpu, "gpu.commands.0.begin_ns", "null"), 40);
  assert_int_equal(fake_count_rows(gpu, "gpu.commands.0.end_ns", "null"), 40);
  assert_int_equal(fake_count_rows(gpu, "gpu.commands.1.own_ns", "0"), 40);
  assert_int_equal(fake_count_rows(gpu, "gpu.devices.0.span_ns", "1000000"), 40);
  assert_int_equal(fake_count_rows(gpu, "gpu.devices.1.span_ns", "null"), 40);
  fake_destroy(gpu);
}

TEST(disjoint_and_impossible_lengths_are_dropped_and_counted) {
  fake_gpu *gpu = create();
  for (int frame = 0; frame < 10; frame++) {
    fake_next_frame(gpu);
    submit_pass(gpu, "scene", frame == 3 ? LAP_LENGTH_IS_DISJOINT : LAP_LENGTH_IS_VALID,
                frame == 6 ? 100 * LAP_SECOND_NS : LAP_MS_NS);
  }
  fake_finish(gpu);
  assert_int_equal(fake_count_rows(gpu, "gpu.busy_ms", "1"), 8);
  test_report report = report_of(lap_text_view(&gpu->rows));
  assert_int_equal(report_warning_count(&report, "disjoint"), 1);
  assert_int_equal(report_warning_count(&report, "bad_stamps"), 1);
  assert_int_equal(report_warning_count(&report, "lost_frames"), 0);
  report_free(&report);
  fake_destroy(gpu);
}

TEST(a_frame_that_the_program_times_in_part_has_no_total) {
  fake_gpu *gpu = create();
  fake_next_frame(gpu);
  submit_pass(gpu, "clear", LAP_LENGTH_IS_VALID, LAP_US_NS);
  fake_encoder encoder = fake_begin(gpu, LENGTH_DEVICE);
  lap_pass_begin_borrowing(gpu->recorder, encoder.id, LAP_COMMAND_RENDER, 0, 0, -1, -1);
  fake_submit(gpu, &encoder);
  fake_finish(gpu);
  assert_int_equal(json_scaled_at(fake_row(gpu, 0), "gpu.commands.0.own_ns", 0), LAP_US_NS);
  assert_int_equal(json_at(fake_row(gpu, 0), "gpu.busy_ms").type, LAP_JSON_NULL);
  fake_destroy(gpu);
}

TEST(frames_last_as_long_as_the_gpu_needs_and_a_backlog_shows) {
  fake_gpu *gpu = create();
  gpu->holds_readbacks = true;
  for (int frame = 0; frame < 60; frame++) {
    fake_next_frame(gpu);
    submit_pass(gpu, "scene", LAP_LENGTH_IS_VALID, 40 * LAP_MS_NS);
  }
  fake_next_frame(gpu);
  fake_wait(gpu, 1500 * LAP_MS_NS);
  gpu->holds_readbacks = false;
  fake_finish(gpu);
  assert_true(fake_count_rows(gpu, "frame_ms", "40") >= 58);
  test_report report = report_of(lap_text_view(&gpu->rows));
  assert_int_equal(report_warning_count(&report, "gpu_backlog"), 1);
  assert_int_equal(json_at(report.json, "gpu.latency_ms.p50").type, LAP_JSON_NULL);
  report_free(&report);
  fake_destroy(gpu);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(equal_lengths_are_not_stale_and_get_no_start),
      cmocka_unit_test(disjoint_and_impossible_lengths_are_dropped_and_counted),
      cmocka_unit_test(a_frame_that_the_program_times_in_part_has_no_total),
      cmocka_unit_test(frames_last_as_long_as_the_gpu_needs_and_a_backlog_shows),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
