#include "engine/query/planner/choice.h"
#include "support/testing.h"

// Groups over a billion rows of 8 bytes, with the speeds of a 16-core host and a large GPU.
static const lap_forecast LARGE = {
    .cpu_ns = 200e6, .gpu_ns = 10e6, .upload_bytes = 8000000000, .thread_count = 16};

static uint32_t runs_on_cpu(lap_forecast forecast, double cpu_slowness) {
  lap_experience experience = {0};
  uint32_t runs = 0;
  for (; runs < 1000 && !lap_gpu_wins(&experience, &forecast); runs++)
    lap_learn_from_cpu(&experience, &forecast, (int64_t)(forecast.cpu_ns * cpu_slowness));
  return runs;
}

TEST(one_query_stays_on_the_cpu_and_repeated_ones_move) {
  assert_in_range(runs_on_cpu(LARGE, 1), 5, 20);
  assert_in_range(runs_on_cpu(LARGE, 5), 1, 3);
}

TEST(expected_runs_pay_for_the_start_at_once) {
  lap_forecast forecast = LARGE;
  forecast.expected_runs = 100;
  assert_int_equal(runs_on_cpu(forecast, 1), 0);
}

TEST(a_small_trace_never_moves) {
  assert_int_equal(runs_on_cpu((lap_forecast){.cpu_ns = 100e3,
                                              .gpu_ns = 200e3,
                                              .thread_count = 2,
                                              .expected_runs = 100000},
                               1),
                   1000);
}

TEST(columns_that_cannot_stay_must_win_with_their_upload) {
  lap_forecast forecast = LARGE;
  forecast.uploads_every_run = true;
  assert_int_equal(runs_on_cpu(forecast, 1), 1000);
}

TEST(a_gpu_that_proves_slower_is_left) {
  lap_forecast forecast = LARGE;
  forecast.upload_bytes = 0;
  forecast.is_gpu_started = true;
  lap_experience experience = {0};
  assert_true(lap_gpu_wins(&experience, &forecast));
  lap_learn_from_gpu(&experience, &forecast, 300000000);
  assert_false(lap_gpu_wins(&experience, &forecast));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(one_query_stays_on_the_cpu_and_repeated_ones_move),
      cmocka_unit_test(expected_runs_pay_for_the_start_at_once),
      cmocka_unit_test(a_small_trace_never_moves),
      cmocka_unit_test(columns_that_cannot_stay_must_win_with_their_upload),
      cmocka_unit_test(a_gpu_that_proves_slower_is_left),
  };

  return cmocka_run_group_tests(tests, NULL, NULL);
}
