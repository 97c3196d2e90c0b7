// A capture of spikes must give the figures that the whole capture gives.
#include "capture/machine/machine_rows.h"
#include "capture/spikes/filter.h"
#include "gpulap/sdk.h"
#include "support/reports.h"
#include "support/sandbox.h"
#include "support/traces.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { FRAME_COUNT = 4000, CONTEXT = 3 };

static bool is_planted(uint32_t index) {
  return index == 1 || index == 1500 || index == 1502 || index == FRAME_COUNT - 2;
}

// Two segments take turns. Some frames are split, partial or dropped, and one pass has shares.
static void write_pages(lap_text *all, lap_text *spikes) {
  lap_spike_filter filter = {.context_frames = CONTEXT};
  lap_strings strings = {0};
#define NAME(text) lap_strings_intern(&strings, LAP_STR(text))
  const lap_run_facts run = {.budget_ns = LAP_DEFAULT_BUDGET_NS};
  lap_row_run(all, &run);
  lap_row_run(spikes, &run);
  uint64_t seed = 1;
  int64_t now_ns[2] = {0};
  for (uint32_t turn = 0; turn < 2 * FRAME_COUNT; turn++) {
    const uint32_t index = turn / 2, segment = turn % 2;
    const int64_t extra_ns = segment == 0 && is_planted(index) ? (30 + index) * LAP_MS_NS : 0;
    lap_part callback = {NAME("draw"), 1, 1000000 + random_below(&seed, 99999)};
    lap_part shares[] = {{NAME("sim › a"), 2, 300000}, {NAME("sim › b"), 1, 100000}};
    lap_command commands[] = {
        {.name = NAME("sim › step"),
         .pass = NAME("step"),
         .group = NAME("sim"),
         .calls = 3,
         .share_count = 2,
         .device = 1,
         .own_ns = 400000},
        {.name = NAME("sky"),
         .pass = NAME("sky"),
         .calls = 1,
         .device = 1,
         .own_ns = 2000000 + random_below(&seed, 99999) + extra_ns},
        {.name = NAME("odd"), .pass = NAME("odd"), .calls = 1, .timing = LAP_UNTIMED_BAD_STAMP}};
    const lap_frame frame = {.index = index,
                             .start_ns = now_ns[segment],
                             .end_ns = now_ns[segment] +=
                             16000000 + random_below(&seed, 2000000) + extra_ns,
                             .gpu_status = index % 97 == 50 ? LAP_GPU_DROPPED : LAP_GPU_COMPLETE,
                             .partial = index % 1000 == 0,
                             .split = index % 8 == 7,
                             .cpu_parts = {&callback, 1, 1},
                             .commands = {commands, 2 + (index % 100 == 0), 3},
                             .shares = {shares, 2, 2},
                             .gpu_names = &strings,
                             .cpu_names = &strings,
                             .segment = segment + 1,
                             .engine_frame = index,
                             .budget_ns = run.budget_ns};
    lap_row_frame(all, &frame);
    lap_spikes_add_frame(&filter, spikes, &frame);
  }
  lap_spikes_flush(&filter, spikes, false);
  assert_int_equal(filter.spike_count, 4);
  lap_row_capture_end(all, &(lap_end_facts){.frame_rows = 2 * FRAME_COUNT});
  lap_row_capture_end(spikes, &(lap_end_facts){.frame_rows = filter.kept_count});
  lap_spike_filter_free(&filter);
  lap_strings_free(&strings);
}

static void assert_same(const test_report *a, const test_report *b, const char *path) {
  lap_text expected = {0};
  lap_text_set(&expected, json_at(a->json, path).source);
  assert_true(expected.size);
  assert_json(b->json, path, expected.data);
  lap_text_free(&expected);
}

static void assert_same_figures(const test_report *whole, const test_report *kept) {
  static const char *const EXACT[] = {
      "frames.total", "frames.complete", "frames.split",  "frames.over_budget",
      "frames.fps",   "frames.mean_ms",  "frames.max_ms", "gpu",
      "cpu",          "bound",           "markers",       "viewports"};
  static const char *const ROUNDED[] = {"frames.p50_ms", "frames.p95_ms", "frames.p99_ms"};
  for (size_t i = 0; i < LAP_COUNT_OF(EXACT); i++) assert_same(whole, kept, EXACT[i]);
  // A counter's first and last values may lie in gaps.
  static const char *const SUMS[] = {"name", "frames", "total", "max"};
  const size_t counter_count = json_length_at(whole->json, "counters");
  assert_int_equal(json_length_at(kept->json, "counters"), counter_count);
  for (size_t i = 0; i < counter_count * LAP_COUNT_OF(SUMS); i++) {
    lap_text path = {0};
    lap_text_printf(&path, "counters.%zu.%s", i / LAP_COUNT_OF(SUMS), SUMS[i % LAP_COUNT_OF(SUMS)]);
    assert_same(whole, kept, path.data);
    lap_text_free(&path);
  }
  for (size_t i = 0; i < LAP_COUNT_OF(ROUNDED); i++) {
    const int64_t exact_ns = json_scaled_at(whole->json, ROUNDED[i], 6);
    assert_in_range(json_scaled_at(kept->json, ROUNDED[i], 6), exact_ns - exact_ns / 200,
                    exact_ns + exact_ns / 200);
  }
  assert_int_equal(report_warning_count(kept, "spikes_only"), 1);
  assert_int_equal(report_warning_count(kept, "missing_frames"), 0);
  assert_int_equal(report_warning_count(kept, "unfinished"), 0);
}

TEST(totals_are_those_of_the_whole_run_at_each_detail_and_for_each_segment) {
  lap_text all = {0}, spikes = {0};
  write_pages(&all, &spikes);
  assert_true(spikes.size < all.size / 100);
  for (lap_detail detail = 0; detail < LAP_DETAIL_COUNT; detail++) {
    const lap_summary_options options = {.has_segment = detail < LAP_DETAIL_DISPATCH,
                                         .segment_id = detail + 1};
    test_report whole = report_with(lap_text_view(&all), SIZE_MAX, detail, options);
    test_report kept = report_with(lap_text_view(&spikes), SIZE_MAX, detail, options);
    assert_same_figures(&whole, &kept);
    for (const char *const *code =
             (const char *[]){"dropped_frames", "bad_stamps", "estimated_shares", NULL};
         *code; code++)
      assert_int_equal(report_warning_count(&kept, *code), report_warning_count(&whole, *code));
    report_free(&whole);
    report_free(&kept);
  }
  lap_text_free(&all);
  lap_text_free(&spikes);
}

TEST(the_report_lists_the_spikes_and_a_trace_has_the_gaps) {
  lap_text all = {0}, spikes = {0};
  write_pages(&all, &spikes);
  test_report kept = report_of(lap_text_view(&spikes));
  assert_json(kept.json, "spikes.kept_frames", "19"); // 0 to 4, 1497 to 1505, 3995 to 3999
  assert_json(kept.json, "spikes.omitted_frames", "7981");
  assert_int_equal(json_length_at(kept.json, "spikes.frames"), 4);
  assert_json(kept.json, "spikes.frames.1.engine_frame", "1500");
  assert_json(kept.json, "spikes.frames.1.grew.0.name", "\"sky\"");
  assert_in_range(json_scaled_at(kept.json, "spikes.frames.1.grew.0.ms", 1), 15299, 15301);
  assert_contains(kept.text.data, "19 kept in full");
  assert_contains(kept.text.data, "0:00:25  GPU pass sky (1530 ms)");

  lap_trace *trace = load_text(lap_text_view(&spikes), NULL);
  assert_contains(totals_of(trace, LAP_KIND_SYNC, LAP_BY_NAME).data, "Frames not kept 15 ");
  assert_int_equal(warning_count(trace, "spikes_only"), 1);
  assert_int_equal(warning_count(trace, "unknown_rows"), 0);
  lap_trace_close(trace);

  // Another budget is counted from the histogram, and the report says so.
  const lap_summary_options tighter = {.budget_ns = 17050000};
  test_report whole = report_with(lap_text_view(&all), SIZE_MAX, LAP_DETAIL_DISPATCH, tighter);
  test_report again = report_with(lap_text_view(&spikes), SIZE_MAX, LAP_DETAIL_DISPATCH, tighter);
  assert_same(&whole, &again, "frames.over_budget");
  assert_true(report_warning_count(&again, "spikes_in_gaps") > 3000);
  report_free(&whole);
  report_free(&again);
  report_free(&kept);
  lap_text_free(&all);
  lap_text_free(&spikes);
}

TEST(a_stall_in_a_split_frame_is_kept_but_the_cost_of_splitting_is_not) {
  lap_spike_filter filter = {.context_frames = 1};
  lap_text rows = {0};
  for (uint32_t index = 0; index < 200; index++) {
    const bool split = index % 8 == 0;
    const lap_frame frame = {.engine_frame = index,
                             .segment = 1,
                             .budget_ns = LAP_DEFAULT_BUDGET_NS,
                             .split = split,
                             .end_ns = (index == 80 ? 90
                                        : split     ? 30
                                                    : 16) *
                                       LAP_MS_NS};
    lap_spikes_add_frame(&filter, &rows, &frame);
  }
  lap_spikes_flush(&filter, &rows, false);
  test_report report = report_of(lap_text_view(&rows));
  assert_json(report.json, "frames.over_budget", "0");
  assert_json(report.json, "spikes.kept_frames",
              "5"); // the first split frame has no other to go by
  assert_json(report.json, "spikes.frames.1.engine_frame", "80");
  assert_json(report.json, "spikes.frames.1.split", "true");
  report_free(&report);
  lap_spike_filter_free(&filter);
  lap_text_free(&rows);
}

TEST(a_gap_whose_counts_disagree_is_skipped_with_a_warning) {
  test_report report = report_of(
      unquote("{'type':'gap','frames':3,'max_ms':9,'measured_ns':27e6,'histogram':[[9,3]]}\n"
              "{'type':'gap','frames':5,'max_ms':9,'histogram':[[9,3],7,[-1,2]]}\n"));
  assert_json(report.json, "frames.total", "3");
  assert_json(report.json, "frames.mean_ms", "9");
  assert_int_equal(report_warning_count(&report, "damaged_gaps"), 1);
  report_free(&report);
}

// ---- The SDK on its own ----

static _Atomic int64_t clock_ns = LAP_SECOND_NS;
static uint32_t spike_context;

static int64_t read_clock_ns(void) {
  return clock_ns;
}

static void play_frames(uint32_t count) {
  uint64_t seed = 2;
  for (uint32_t index = 0; index < count; index++) {
    {
      LAP_SCOPE("step");
      clock_ns += (is_planted(index) ? 70000 : 3000 + random_below(&seed, 999)) * LAP_US_NS;
    }
    clock_ns += 9 * LAP_MS_NS;
    if (index % 10 == 0) LAP_MARKER("load");
    if (index % 25 == 0) LAP_STILL();
    LAP_COUNTER_SET("enemies", index % 17);
    lap_viewport_observe(&(lap_observation){7, 64, 32, index % 2, 0.25, index % 3});
    LAP_FRAME_MARK();
  }
}

static void open_segment(void) {
  LAP_CONFIGURE(.clock_ns = read_clock_ns, .spike_context = spike_context);
  lap_viewport_register(7, "/main", "main");
  lap_segment_open();
}

static void play_two_segments(void) {
  open_segment();
  play_frames(FRAME_COUNT);
  lap_segment_close();
  open_segment();
  play_frames(100);
}

TEST(the_sdk_keeps_exact_totals_of_scopes_markers_counters_and_viewports) {
  spike_context = 0;
  sandbox_log all = run_sandboxed(play_two_segments);
  spike_context = CONTEXT;
  sandbox_log spikes = run_sandboxed(play_two_segments);
  assert_int_equal(spikes.file_count, 1);
  assert_int_equal(spikes.frames.count, 20 + 5);
  assert_contains(spikes.messages.data, "saved 4001 frames");
  test_report whole = report_of(lap_text_view(&all.text));
  test_report kept = report_of(lap_text_view(&spikes.text));
  assert_same_figures(&whole, &kept);
  assert_int_equal(json_length_at(kept.json, "segments"), 2);
  report_free(&whole);
  report_free(&kept);
  sandbox_log_free(&all);
  sandbox_log_free(&spikes);
}

static void play_while_the_folder_is_a_file(void) {
  FILE *obstacle = fopen("performance", "w");
  REQUIRE(obstacle && fclose(obstacle) == 0);
  open_segment();
  play_frames(FRAME_COUNT);
  lap_segment_close();
  REQUIRE(lap_save_wait(NULL, 0) == LAP_SAVE_FAILED);
  REQUIRE(unlink("performance") == 0);
}

TEST(spikes_that_could_not_be_written_are_saved_later) {
  spike_context = CONTEXT;
  sandbox_log log = run_sandboxed(play_while_the_folder_is_a_file);
  test_report report = report_of(lap_text_view(&log.text));
  assert_json(report.json, "frames.total", "4001");
  assert_json(report.json, "frames.over_budget", "4");
  assert_int_equal(log.types.data[0], 'r');
  report_free(&report);
  sandbox_log_free(&log);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_sdk_keeps_exact_totals_of_scopes_markers_counters_and_viewports),
      cmocka_unit_test(spikes_that_could_not_be_written_are_saved_later),
      cmocka_unit_test(totals_are_those_of_the_whole_run_at_each_detail_and_for_each_segment),
      cmocka_unit_test(the_report_lists_the_spikes_and_a_trace_has_the_gaps),
      cmocka_unit_test(a_stall_in_a_split_frame_is_kept_but_the_cost_of_splitting_is_not),
      cmocka_unit_test(a_gap_whose_counts_disagree_is_skipped_with_a_warning),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
