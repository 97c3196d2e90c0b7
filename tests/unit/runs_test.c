// The report on a program that works in bursts, with and without a spinner beside it.
#include "probe/recorder/evidence.h"
#include "support/fake_gpu.h"
#include "support/reports.h"

#define MS LAP_MS_NS
#define TICK_NS (20 * MS)
enum { RUNS = 8 };

typedef struct {
  bool has_spinner;  // whose callbacks take 2 ms
  int loading_ticks; // before the first run
  int pause_ticks;   // after each run
  int64_t cold_ns;   // what the first run takes longer
  bool waits;        // for each run's result
  bool reads;        // each run's result back
} program;

static void pass_ticks(fake_gpu *gpu, const program *shape, int count) {
  for (int tick = 0; tick < count; tick++) {
    fake_wait(gpu, 9 * MS);
    if (shape->has_spinner)
      lap_callback_begin(gpu->recorder, gpu->now_ns, gpu->now_ns, lap_ns_to_ms(gpu->now_ns),
                         fake_name(gpu, "spinner"));
    gpu->now_ns += 2 * MS;
    if (shape->has_spinner) lap_callback_end(gpu->recorder, gpu->now_ns);
    fake_wait(gpu, TICK_NS - 11 * MS);
  }
}

// The result takes 1 ms more than the GPU's work.
static void run(fake_gpu *gpu, const program *shape, int64_t gpu_ns) {
  const int64_t start_ns = gpu->now_ns;
  gpu->ticks = UINT64_C(7000000000) + (uint64_t)start_ns;
  fake_submit_pass(gpu, "layer", (uint64_t)gpu_ns);
  if (shape->reads) lap_count(gpu->recorder, LAP_COUNT_READBACK_BYTES, 16);
  if (shape->reads || shape->waits) lap_program_waits(gpu->recorder);
  fake_wait(gpu, gpu_ns + MS);
  if (shape->waits) lap_note_wait(gpu->recorder, 0, 16, start_ns, gpu->now_ns);
}

static fake_gpu *record(program shape) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  lap_callbacks_waiting(gpu->recorder, shape.has_spinner);
  fake_service(gpu);
  pass_ticks(gpu, &shape, shape.loading_ticks);
  for (int index = 0; index < RUNS; index++) {
    run(gpu, &shape, 3 * MS + (index ? 0 : shape.cold_ns));
    pass_ticks(gpu, &shape, shape.pause_ticks);
  }
  return gpu;
}

static test_report report_on(program shape) {
  fake_gpu *gpu = record(shape);
  lap_recorder_stop(gpu->recorder, gpu->now_ns);
  fake_finish(gpu);
  test_report report = report_of(lap_text_view(&gpu->rows));
  fake_destroy(gpu);
  return report;
}

TEST(a_timer_is_paced_however_long_the_page_loaded) {
  for (int ticks = 0; ticks < 40; ticks += 3) {
    test_report report =
        report_on((program){.has_spinner = true, .loading_ticks = ticks, .pause_ticks = 10});
    assert_json(report.json, "bound", "\"paced\"");
    assert_json(report.json, "verdict",
                "\"Paced by the program at 4.9 runs a second: of a 204.00 ms interval, GPU time is "
                "3.00 ms (1%) and CPU time is 20.00 ms (10%).\"");
    assert_json(report.json, "runs.p50_ms", "3");
    assert_non_null(strstr(lap_text_c_string(&report.text), "calls  of interval\n"));
    report_free(&report);
  }
}

TEST(a_timer_that_leaves_the_gpu_idle_is_not_gpu_bound) {
  test_report report = report_on((program){.pause_ticks = 10});
  assert_json(report.json, "bound", "\"unknown\"");
  assert_non_null(strstr(lap_text_c_string(&report.text), "Bound by the program's own timers"));
  report_free(&report);
}

TEST(a_model_that_polls_for_its_results_is_judged_by_its_runs) {
  test_report report = report_on((program){.pause_ticks = 10, .reads = true});
  assert_non_null(strstr(lap_text_c_string(&report.text), "GPU-bound: of a 3.00 ms run"));
  report_free(&report);
}

TEST(a_spinner_changes_nothing_about_a_model) {
  for (int variant = 0; variant < 8; variant++) {
    test_report report = report_on((program){.has_spinner = variant & 1,
                                             .loading_ticks = variant & 2 ? 30 : 0,
                                             .pause_ticks = variant & 4 ? 10 : 1,
                                             .waits = true});
    assert_json(report.json, "runs.total", "8");
    assert_json(report.json, "runs.p50_ms", "4");
    assert_json(report.json, "bound", "\"gpu\"");
    assert_non_null(strstr(lap_text_c_string(&report.text), "of a 4.00 ms run"));
    assert_null(strstr(lap_text_c_string(&report.text), "spinner"));
    report_free(&report);
  }
}

TEST(the_cold_run_is_start_up_however_long_the_page_loaded) {
  for (int ticks = 0; ticks <= 40; ticks += 20) {
    test_report report = report_on((program){.has_spinner = true,
                                             .loading_ticks = ticks,
                                             .pause_ticks = 10,
                                             .cold_ns = 40 * MS,
                                             .waits = true});
    assert_int_equal(json_length_at(report.json, "worst_frames"), 1);
    assert_json(report.json, "worst_frames.0.startup", "true");
    report_free(&report);
  }
}

TEST(callbacks_between_set_up_work_and_the_first_frame_are_kept) {
  const program shape = {.has_spinner = true, .pause_ticks = 3, .waits = true};
  fake_gpu *gpu = record(shape);
  fake_next_frame(gpu);
  fake_submit_pass(gpu, "scene", MS);
  fake_finish(gpu);
  assert_json(fake_row(gpu, RUNS - 1), "cpu.spinner.ms", "6");
  fake_destroy(gpu);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_timer_is_paced_however_long_the_page_loaded),
      cmocka_unit_test(a_timer_that_leaves_the_gpu_idle_is_not_gpu_bound),
      cmocka_unit_test(a_model_that_polls_for_its_results_is_judged_by_its_runs),
      cmocka_unit_test(a_spinner_changes_nothing_about_a_model),
      cmocka_unit_test(the_cold_run_is_start_up_however_long_the_page_loaded),
      cmocka_unit_test(callbacks_between_set_up_work_and_the_first_frame_are_kept),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
