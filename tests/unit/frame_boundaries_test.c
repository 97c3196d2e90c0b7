// Where frames begin and end.
#include "support/fake_gpu.h"

static void run_callback(fake_gpu *gpu, double tick, const char *name, int64_t duration_ns) {
  lap_callback_begin(gpu->recorder, gpu->now_ns, gpu->now_ns, tick, fake_name(gpu, name));
  fake_submit_copy(gpu);
  lap_callback_end(gpu->recorder, gpu->now_ns += duration_ns);
}

TEST(callbacks_of_one_tick_share_a_frame_and_add_up_by_name) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  run_callback(gpu, 1, "physics", 2 * LAP_MS_NS);
  run_callback(gpu, 1, NULL, LAP_MS_NS);
  run_callback(gpu, 1, "physics", 8 * LAP_MS_NS);
  fake_finish(gpu);
  const lap_json_value row = fake_row(gpu, 0);
  assert_json(row, "cpu.physics.ms", "10");
  assert_json(row, "cpu.physics.calls", "2");
  assert_json(row, "cpu.(anonymous).ms", "1");
  assert_json(row, "frame_ms", "26");
  assert_json(row, "markers", "[\"frame_budget_exceeded\"]");
  assert_json(fake_row(gpu, 1), "partial", "true");
  fake_destroy(gpu);
}

TEST(a_pause_is_no_frame_but_a_late_callback_is) {
  for (int is_waiting = 0; is_waiting < 2; is_waiting++) {
    fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
    run_callback(gpu, 1, "draw", LAP_MS_NS);
    lap_callbacks_waiting(gpu->recorder, is_waiting);
    fake_wait(gpu, 2 * LAP_SECOND_NS);
    fake_finish(gpu);
    assert_json(fake_row(gpu, 0), "partial", is_waiting ? "false" : "true");
    assert_json(fake_row(gpu, 0), "frame_ms", is_waiting ? "2016" : "1");
    fake_destroy(gpu);
  }
}

TEST(a_burst_ends_after_five_quiet_milliseconds_or_at_a_wait) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  fake_service(gpu);
  fake_submit_pass(gpu, "a", 10);
  fake_wait(gpu, 5 * LAP_MS_NS);
  fake_submit_pass(gpu, "a", 10);
  fake_wait(gpu, 6 * LAP_MS_NS);
  fake_submit_pass(gpu, "b", 10);
  lap_program_waits(gpu->recorder);
  fake_wait(gpu, LAP_MS_NS);
  fake_submit_pass(gpu, "c", 10);
  fake_finish(gpu);
  assert_json(fake_row(gpu, 0), "gpu.submits", "2");
  assert_json(fake_row(gpu, 0), "frame_ms", "11");
  assert_json(fake_row(gpu, 1), "frame_ms", "1");
  assert_json(fake_row(gpu, 1), "cpu_ms", "null");
  assert_int_equal(fake_count_rows(gpu, "source", "\"burst\""), 3);
  fake_destroy(gpu);
}

TEST(work_submitted_after_a_callback_belongs_to_its_frame) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  fake_next_frame(gpu);
  fake_end_callback(gpu);
  fake_wait(gpu, 8 * LAP_MS_NS);
  fake_submit_pass(gpu, "after an await", 1000);
  fake_finish(gpu);
  assert_json(fake_row(gpu, 0), "gpu.busy_ms", "0.001");
  assert_json(fake_row(gpu, 0), "source", "\"callback\"");
  fake_destroy(gpu);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(callbacks_of_one_tick_share_a_frame_and_add_up_by_name),
      cmocka_unit_test(a_pause_is_no_frame_but_a_late_callback_is),
      cmocka_unit_test(a_burst_ends_after_five_quiet_milliseconds_or_at_a_wait),
      cmocka_unit_test(work_submitted_after_a_callback_belongs_to_its_frame),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
