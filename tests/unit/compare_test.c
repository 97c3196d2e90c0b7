// The statistics of `gpulap compare`, on seeded series with drift, bursts and a coarse clock.
#include "analysis/compare/compare.h"
#include "base/name_pattern.h"
#include "support/testing.h"

#include <math.h>
#include <stdio.h>

enum { MOST_PARTS = 40, MOST_RUNS = 6, TRIALS = 40 };

typedef struct {
  const char *names[MOST_PARTS];
  double ms[MOST_PARTS];
  uint32_t frame_count;
  double jitter;       // of each part in each frame, which carries over to the next frames
  double run_drift;    // between runs
  double wander;       // of the machine's speed in a run
  double burst_rate;   // of stalls that triple a few frames, or one part in them
  double course;       // how far the first part follows the scene as it plays
  int64_t step_ns;     // of the clock
  uint32_t slow_start; // frames in which the first part takes five times as long
  bool is_software;
} scene;

static const scene PLAIN = {.names = {"shadows", "geometry", "lighting", "bloom", "tonemap"},
                            .ms = {2, 3, 4, 1.2, 0.6},
                            .frame_count = 300,
                            .jitter = 0.05};

static double uniform(uint64_t *seed) {
  return (random_below(seed, 1 << 24) + 0.5) / (1 << 24);
}

static double normal(uint64_t *seed) {
  const double radius = sqrt(-2 * log(uniform(seed)));
  return radius * cos(2 * M_PI * uniform(seed));
}

// One step of a process with a standard deviation of 1.
static double wander_on(double *state, double memory, uint64_t *seed) {
  return *state = memory * *state + sqrt(1 - memory * memory) * normal(seed);
}

static void play(const scene *played, uint64_t *seed, lap_frame_table *log) {
  const double run_speed = exp(played->run_drift * normal(seed));
  const int64_t step_ns = played->step_ns ? played->step_ns : 1;
  double machine = normal(seed), noises[MOST_PARTS] = {0};
  uint32_t burst_left = 0, burst_part = 0;
  log->is_software = played->is_software;
  assert_true(LAP_APPEND(log->segments, (lap_segment_info){.id = 1}));
  for (uint32_t index = 0; index < played->frame_count; index++) {
    if (uniform(seed) < played->burst_rate)
      burst_left = 3 + random_below(seed, 8), burst_part = random_below(seed, 10);
    const double speed = run_speed * exp(played->wander * wander_on(&machine, 0.98, seed));
    lap_table_frame frame = {.budget_ns = LAP_DEFAULT_BUDGET_NS,
                             .total_ns = {0, LAP_UNKNOWN_NS},
                             .gpu_status = LAP_GPU_COMPLETE,
                             .parts[LAP_SIDE_GPU].first = log->parts.count,
                             .split = index % 8 == 7};
    int64_t now_ns = random_below(seed, (uint32_t)step_ns);
    for (uint32_t part = 0; part < MOST_PARTS && played->names[part]; part++) {
      double ms =
          played->ms[part] * speed * exp(played->jitter * wander_on(&noises[part], 0.7, seed));
      if (burst_left && (burst_part == part || burst_part >= 5)) ms *= 3;
      if (!part)
        ms *= (index < played->slow_start ? 5 : 1) *
              (1 + played->course * sin(index * 6.0 / played->frame_count));
      if (frame.split) ms *= 1 + 9 * uniform(seed);
      const int64_t begin_ns = now_ns / step_ns * step_ns;
      now_ns += (int64_t)(ms * 1e6);
      const lap_part timed = {lap_strings_intern(&log->names, lap_str_of(played->names[part])), 1,
                              now_ns / step_ns * step_ns - begin_ns};
      assert_true(LAP_APPEND(log->parts, timed));
      frame.parts[LAP_SIDE_GPU].count++;
      frame.total_ns[LAP_SIDE_GPU] += timed.duration_ns;
    }
    burst_left -= burst_left > 0;
    frame.frame_ns = frame.total_ns[LAP_SIDE_GPU] + LAP_MS_NS;
    assert_true(LAP_APPEND(log->frames, frame));
  }
}

typedef struct {
  lap_verdict verdict;
  char changes[400]; // such as "+slower -faster *new ~vanished ?unknown "
  char headline[300];
  lap_interval first; // the net change of "shadows"
} outcome;

static outcome compare(const scene *base, const scene *new, uint32_t runs_a_side, uint64_t seed) {
  lap_run runs[MOST_RUNS] = {0};
  for (uint32_t i = 0; i < 2 * runs_a_side; i++) {
    lap_frame_table log = {0};
    lap_summary summary;
    runs[i].file_name = "run";
    play(i < runs_a_side ? base : new, &seed, &log);
    assert_true(lap_summarize(&summary, &log, &(lap_summary_options){0}) &&
                lap_run_of_capture(&runs[i], &summary, -1));
    lap_summary_free(&summary);
    lap_frame_table_free(&log);
  }
  lap_comparison comparison = {.runs = runs,
                               .run_count = 2 * runs_a_side,
                               .base_count = runs_a_side,
                               .options = LAP_DEFAULT_COMPARE_OPTIONS};
  assert_true(lap_compare(&comparison));
  outcome found = {.verdict = comparison.verdict};
  snprintf(found.headline, sizeof found.headline, "%s", comparison.headline.data);
  LAP_EACH (const lap_comparison_row, row, comparison.rows) {
    const size_t used = strlen(found.changes);
    if (row->kind != LAP_SERIES_TOTAL && row->verdict)
      snprintf(found.changes + used, sizeof found.changes - used, "%c%s ", " +-*~?"[row->verdict],
               row -> name.data);
    if (strcmp(row->name.data, "shadows") == 0) found.first = row->own;
  }
  lap_comparison_free(&comparison);
  for (uint32_t i = 0; i < 2 * runs_a_side; i++) lap_run_free(&runs[i]);
  return found;
}

static scene scaled(scene played, uint32_t first, uint32_t end, double factor) {
  for (uint32_t part = first; part < end; part++) played.ms[part] *= factor;
  return played;
}

static void assert_meets_targets(scene played, uint32_t runs_a_side) {
  const scene slower = scaled(played, 0, 1, 1.25);
  uint32_t alarm_count = 0, named_count = 0, covered_count = 0;
  for (uint64_t trial = 1; trial <= TRIALS; trial++) {
    alarm_count += compare(&played, &played, runs_a_side, trial).verdict == LAP_VERDICT_REGRESSED;
    const outcome planted = compare(&played, &slower, runs_a_side, TRIALS + trial);
    named_count += strcmp(planted.changes, "+shadows ") == 0;
    covered_count += planted.first.low < 1.25 && planted.first.high > 1.25;
  }
  print_message("%u false alarms, %u named, %u covered\n", alarm_count, named_count, covered_count);
  assert_in_range(alarm_count, 0, 2);
  assert_in_range(named_count, TRIALS - 2, TRIALS);
  assert_in_range(covered_count, TRIALS - 3, TRIALS);
}

TEST(a_machine_that_drifts_between_runs_and_within_them) {
  scene played = PLAIN;
  played.run_drift = 0.04;
  assert_meets_targets(played, 1);
  played.run_drift = played.wander = 0.15;
  assert_meets_targets(played, 3);
  played.run_drift = 0.05;
  assert_meets_targets(played, 1);
}

TEST(bursts_of_all_parts_and_of_one) {
  scene played = PLAIN;
  played.burst_rate = 0.01;
  played.run_drift = 0.03;
  assert_meets_targets(played, 1);
}

TEST(a_clock_that_is_coarser_than_the_passes) {
  scene played = scaled(PLAIN, 0, 5, 0.1);
  played.step_ns = 262144;
  played.frame_count = 2000;
  assert_meets_targets(played, 1);
}

TEST(a_scene_that_changes_as_it_plays) {
  scene played = PLAIN;
  played.course = 0.6;
  assert_meets_targets(played, 1);
}

TEST(many_noisy_parts_give_few_alarms) {
  char names[MOST_PARTS][3];
  scene played = {.frame_count = 150, .jitter = 0.3};
  for (int part = 0; part < MOST_PARTS; part++) {
    snprintf(names[part], sizeof names[part], "%c%c", 'g' + part / 8, 'g' + part % 8);
    played.names[part] = names[part];
    played.ms[part] = part < 12 ? 1 : 0.1;
  }
  uint32_t alarm_count = 0;
  for (uint64_t trial = 1; trial <= TRIALS; trial++)
    alarm_count += compare(&played, &played, 1, trial).verdict == LAP_VERDICT_REGRESSED;
  assert_in_range(alarm_count, 0, 2);
}

static outcome assert_outcome(scene base, scene new, uint32_t runs_a_side, lap_verdict verdict,
                              const char *changes) {
  const outcome found = compare(&base, &new, runs_a_side, 7);
  assert_string_equal(found.changes, changes);
  assert_int_equal(found.verdict, verdict);
  return found;
}

TEST(everything_slower_is_told_from_one_pass_slower) {
  outcome found = assert_outcome(PLAIN, scaled(PLAIN, 0, 5, 1.3), 1, LAP_VERDICT_REGRESSED, "");
  assert_contains(found.headline, "Everything on the GPU is slower, by about 3");
  assert_contains(found.headline, "look at the machine");
  found = assert_outcome(PLAIN, scaled(PLAIN, 0, 5, 1.14), 1, LAP_VERDICT_UNCHANGED, "");
  assert_contains(found.headline, "may drift");
  assert_outcome(PLAIN, scaled(PLAIN, 0, 5, 1.14), 3, LAP_VERDICT_REGRESSED, "");
  assert_outcome(PLAIN, scaled(scaled(PLAIN, 0, 5, 1.3), 3, 4, 1.3), 1, LAP_VERDICT_REGRESSED,
                 "+bloom ");
  assert_outcome(PLAIN, scaled(PLAIN, 1, 3, 1.3), 1, LAP_VERDICT_REGRESSED, "+lighting +geometry ");
}

TEST(a_software_gpu_may_drift_further) {
  scene played = PLAIN;
  played.is_software = true;
  assert_outcome(played, scaled(played, 0, 5, 1.45), 1, LAP_VERDICT_UNCHANGED, "");
  assert_outcome(played, scaled(played, 0, 5, 2), 1, LAP_VERDICT_REGRESSED, "");
  assert_outcome(played, scaled(played, 1, 5, 0.8), 1, LAP_VERDICT_REGRESSED, "+shadows ");
}

TEST(a_pass_that_stands_still_while_the_others_improve_has_not_regressed) {
  assert_outcome(PLAIN, scaled(PLAIN, 1, 5, 0.7), 1, LAP_VERDICT_IMPROVED, "");
  assert_outcome(PLAIN, scaled(PLAIN, 2, 3, 0.5), 1, LAP_VERDICT_IMPROVED, "-lighting ");
}

TEST(a_change_must_be_past_the_threshold_and_matter_in_the_frame) {
  const scene tiny = scaled(PLAIN, 4, 5, 0.05);
  assert_outcome(PLAIN, scaled(PLAIN, 2, 3, 1.07), 1, LAP_VERDICT_UNCHANGED, "");
  assert_outcome(tiny, scaled(tiny, 4, 5, 2), 1, LAP_VERDICT_UNCHANGED, "");
  assert_outcome(tiny, scaled(tiny, 4, 5, 20), 1, LAP_VERDICT_REGRESSED, "+tonemap ");
}

TEST(a_lone_pass_is_judged_too) {
  const scene lone = {.names = {"only"}, .ms = {5}, .frame_count = 300, .jitter = 0.05};
  assert_outcome(lone, lone, 1, LAP_VERDICT_UNCHANGED, "");
  assert_outcome(lone, scaled(lone, 0, 1, 1.25), 1, LAP_VERDICT_REGRESSED, "+only ");
}

TEST(warm_up_is_left_out_and_too_few_frames_are_not_judged) {
  scene played = PLAIN;
  played.slow_start = 60;
  assert_outcome(PLAIN, played, 1, LAP_VERDICT_UNCHANGED, "");
  const scene brief = {.names = {"only"}, .ms = {5}, .frame_count = 12};
  const outcome found =
      assert_outcome(brief, scaled(brief, 0, 1, 2), 1, LAP_VERDICT_UNCHANGED, "?only ");
  assert_contains(found.headline, "too few frames");
}

static scene named(const char *first, const char *second, const char *third) {
  scene played = PLAIN;
  played.names[0] = first, played.names[1] = second, played.names[2] = third;
  return played;
}

TEST(ids_that_shift_are_matched_and_numbers_that_stay_keep_parts_apart) {
  assert_outcome(named("mesh_9", "mesh_10", "mesh_11"),
                 scaled(named("mesh_10", "mesh_11", "mesh_12"), 1, 2, 1.3), 1,
                 LAP_VERDICT_REGRESSED, "+mesh_11 ");
  assert_outcome(named("a 0x7fa0", "a 0x12bc", "b #3"),
                 scaled(named("a 0x0e", "a 0xffff10", "b #41"), 0, 1, 1.3), 1,
                 LAP_VERDICT_REGRESSED, "+a 0x0e ");
  assert_outcome(named("mip 1", "mip 2", "sky"), named("mip 1", "mip 2", "mip 3"), 1,
                 LAP_VERDICT_UNCHANGED, "*mip 3 ~sky ");
  assert_outcome(named("tile 1", "tile 2", "sky"), named("tile 7", "tile 8", "tile 9"), 1,
                 LAP_VERDICT_REGRESSED, "+tile # ~sky ");
}

TEST(patterns) {
  static const char *const CASES[][2] = {{"renderPipeline_Mesh_23", "renderPipeline_Mesh_#"},
                                         {"pass #12 (0x7FA0)", "pass # (#)"},
                                         {"facade faded", "facade faded"},
                                         {"main.3fa9c01b.js", "main.#.js"},
                                         {"m 123e4567-e89b-12d3-a456-426614174000", "m #"},
                                         {"blur9x9", "blur#x#"},
                                         {"0x", "#x"}};
  lap_text pattern = {0};
  for (size_t i = 0; i < LAP_COUNT_OF(CASES); i++) {
    lap_name_pattern(&pattern, lap_str_of(CASES[i][0]));
    assert_string_equal(pattern.data, CASES[i][1]);
  }
  lap_text_free(&pattern);
  assert_true(lap_name_compare_naturally(LAP_STR("a 9"), LAP_STR("a 10")) < 0);
  assert_true(lap_name_compare_naturally(LAP_STR("a 100 b"), LAP_STR("a 10 c")) > 0);
}

TEST(student_quantiles_agree_with_the_tables) {
  static const double CASES[][3] = {{0.025, 2, 4.303},
                                    {0.025, 10, 2.228},
                                    {0.001, 5, 5.893},
                                    {0.005, 30, 2.750},
                                    {0.05, 1000, 1.646}};
  for (size_t i = 0; i < LAP_COUNT_OF(CASES); i++)
    assert_true(fabs(lap_student_quantile(CASES[i][0], CASES[i][1]) / CASES[i][2] - 1) < 0.02);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_machine_that_drifts_between_runs_and_within_them),
      cmocka_unit_test(bursts_of_all_parts_and_of_one),
      cmocka_unit_test(a_clock_that_is_coarser_than_the_passes),
      cmocka_unit_test(a_scene_that_changes_as_it_plays),
      cmocka_unit_test(many_noisy_parts_give_few_alarms),
      cmocka_unit_test(everything_slower_is_told_from_one_pass_slower),
      cmocka_unit_test(a_software_gpu_may_drift_further),
      cmocka_unit_test(a_pass_that_stands_still_while_the_others_improve_has_not_regressed),
      cmocka_unit_test(a_change_must_be_past_the_threshold_and_matter_in_the_frame),
      cmocka_unit_test(a_lone_pass_is_judged_too),
      cmocka_unit_test(warm_up_is_left_out_and_too_few_frames_are_not_judged),
      cmocka_unit_test(ids_that_shift_are_matched_and_numbers_that_stay_keep_parts_apart),
      cmocka_unit_test(patterns),
      cmocka_unit_test(student_quantiles_agree_with_the_tables),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
