// Awkward GPU timestamps: the *.ts.json files of tests/cases, against expected.json.
#include "support/fake_gpu.h"
#include "support/reports.h"

static uint64_t stamp_at(lap_json_value pass, const char *key) {
  return strtoull(json_at(pass, key).source.data + 1, NULL, 10);
}

static fake_gpu *play(const char *name) {
  lap_text text = {0};
  read_case(name, &text);
  const lap_json_value input = parse_json(lap_text_view(&text));
  fake_gpu *gpu =
      fake_create(LAP_DETAIL_PASS, (double)lap_json_scaled(json_at(input, "period_ns"), 0, 1));
  lap_device_add(gpu->recorder, true, 1);
  int64_t frame = -1;
  lap_json_iterator passes = lap_json_items(json_at(input, "passes"));
  for (lap_json_value pass; lap_json_next_item(&passes, &pass);) {
    for (; frame < lap_json_scaled(json_at(pass, "frame"), 0, 0); frame++) fake_next_frame(gpu);
    fake_encoder encoder =
        fake_begin(gpu, (lap_device_id)lap_json_scaled(json_at(pass, "device"), 0, 0) + 1);
    gpu->ticks = stamp_at(pass, "begin");
    fake_pass(gpu, &encoder, "pass", stamp_at(pass, "end") - gpu->ticks);
    fake_submit(gpu, &encoder);
  }
  fake_finish(gpu);
  lap_text_free(&text);
  return gpu;
}

TEST(own_and_busy_times_are_the_expected_ones) {
  static const char *const NAMES[] = {"01_overlap.ts.json",          "02_shared_begin.ts.json",
                                      "03_end_before_begin.ts.json", "04_zeros.ts.json",
                                      "06_period.ts.json",           "08_above_2p53.ts.json"};
  lap_text answers = {0};
  read_case("expected.json", &answers);
  for (size_t i = 0; i < LAP_COUNT_OF(NAMES); i++) {
    const lap_json_value expected = lap_json_get(parse_json(lap_text_view(&answers)), NAMES[i]);
    fake_gpu *gpu = play(NAMES[i]);
    const lap_json_value row = fake_row(gpu, 0);
    assert_int_equal(json_scaled_at(row, "gpu.busy_ms", 6), json_scaled_at(expected, "busy_ns", 0));
    if (json_at(expected, "span_ns").type)
      assert_int_equal(json_scaled_at(row, "gpu.devices.0.span_ns", 0),
                       json_scaled_at(expected, "span_ns", 0));
    assert_int_equal(json_length_at(row, "gpu.commands"), json_length_at(expected, "own_ns"));
    lap_json_iterator commands = lap_json_items(json_at(row, "gpu.commands"));
    lap_json_iterator own_times = lap_json_items(json_at(expected, "own_ns"));
    for (lap_json_value command, own_ns;
         lap_json_next_item(&commands, &command) && lap_json_next_item(&own_times, &own_ns);)
      assert_int_equal(json_scaled_at(command, "own_ns", 0), json_scaled_at(own_ns, "", 0));
    test_report report = report_of(lap_text_view(&gpu->rows));
    assert_int_equal(report_warning_count(&report, "bad_stamps"),
                     lap_json_scaled(json_at(expected, "invalid"), 0, 0));
    report_free(&report);
    fake_destroy(gpu);
  }
  lap_text_free(&answers);
}

TEST(a_coarse_clock_is_detected_and_its_zeros_stay_in_the_mean) {
  fake_gpu *gpu = play("05_quantised.ts.json");
  assert_int_equal(gpu->unpacker.clock.step_ns, 65536);
  test_report report = report_of(lap_text_view(&gpu->rows));
  assert_json(report.json, "gpu.parts.0.ms", "0.016384");
  report_free(&report);
  fake_destroy(gpu);
}

TEST(a_counter_reset_costs_only_the_pass_that_spans_it) {
  fake_gpu *gpu = play("07_counter_reset.ts.json");
  assert_json(fake_row(gpu, 0), "gpu.busy_ms", "1");
  assert_json(fake_row(gpu, 1), "gpu.busy_ms", "null");
  assert_json(fake_row(gpu, 2), "gpu.busy_ms", "1");
  assert_true(json_scaled_at(fake_row(gpu, 2), "gpu.commands.0.begin_ns", 0) >=
              json_scaled_at(fake_row(gpu, 0), "gpu.commands.0.end_ns", 0));
  assert_int_equal(gpu->unpacker.clock.resets, 1);
  fake_destroy(gpu);
}

TEST(devices_are_not_merged) {
  fake_gpu *gpu = play("09_two_devices.ts.json");
  assert_json(fake_row(gpu, 0), "gpu.devices.0.busy_ns", "2000000");
  assert_json(fake_row(gpu, 0), "gpu.devices.1.busy_ns", "3000000");
  fake_destroy(gpu);
}

TEST(ticks_passed_off_as_nanoseconds_are_noticed) {
  for (uint64_t tick_ns = 1; tick_ns <= 80; tick_ns += 79) {
    fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
    for (int frame = 0; frame < 200; frame++) {
      fake_next_frame(gpu);
      gpu->ticks = (uint64_t)gpu->now_ns / tick_ns;
      fake_submit_pass(gpu, "a", 1000);
    }
    fake_finish(gpu);
    assert_int_equal(gpu->unpacker.clock.wrong_rate, tick_ns > 1);
    fake_destroy(gpu);
  }
}

TEST(own_times_match_a_count_of_covered_nanoseconds) {
  enum { LENGTH_NS = 300, PASS_COUNT = 12 };
  uint64_t seed = 1;
  for (int round = 0; round < 100; round++) {
    fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
    bool is_covered[LENGTH_NS] = {0};
    int64_t expected_ns[PASS_COUNT] = {0};
    fake_next_frame(gpu);
    for (int pass = 0; pass < PASS_COUNT; pass++) {
      const uint32_t begin_ns = random_below(&seed, LENGTH_NS - 60);
      const uint32_t span_ns = random_below(&seed, 60);
      for (uint32_t at = begin_ns; at < begin_ns + span_ns; is_covered[at++] = true)
        expected_ns[pass] += !is_covered[at];
      gpu->ticks = 1000 + begin_ns;
      fake_submit_pass(gpu, "a", span_ns);
    }
    fake_finish(gpu);
    lap_json_iterator commands = lap_json_items(json_at(fake_row(gpu, 0), "gpu.commands"));
    lap_json_value command;
    for (int pass = 0; pass < PASS_COUNT; pass++) {
      assert_true(lap_json_next_item(&commands, &command));
      assert_int_equal(json_scaled_at(command, "own_ns", 0), expected_ns[pass]);
    }
    fake_destroy(gpu);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(own_and_busy_times_are_the_expected_ones),
      cmocka_unit_test(a_coarse_clock_is_detected_and_its_zeros_stay_in_the_mean),
      cmocka_unit_test(a_counter_reset_costs_only_the_pass_that_spans_it),
      cmocka_unit_test(devices_are_not_merged),
      cmocka_unit_test(ticks_passed_off_as_nanoseconds_are_noticed),
      cmocka_unit_test(own_times_match_a_count_of_covered_nanoseconds),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
