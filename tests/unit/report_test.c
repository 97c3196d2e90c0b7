// From a capture's bytes to its report.
#include "base/statistics.h"
#include "base/utf8.h"
#include "support/reports.h"
#include "support/traces.h"

#define RUN_ROW "{\"type\":\"run\",\"schema_version\":1}\n"
#define END_ROW "{\"type\":\"capture_end\"}\n"

// A negative `gpu_ms` is a frame without GPU times.
static void add_frame(lap_text *capture, double frame_ms, double cpu_ms, double gpu_ms,
                      const char *more) {
  lap_text_printf(
      capture,
      "{\"type\":\"frame\",%s\"frame_ms\":%.3f,\"cpu_ms\":%.3f,\"cpu\":{\"draw\":{\"ms\":%.3f}}",
      more, frame_ms, cpu_ms, cpu_ms);
  if (gpu_ms >= 0)
    lap_text_printf(capture,
                    ",\"gpu\":{\"status\":\"complete\",\"busy_ms\":%.3f,\"commands\":[{\"name\":"
                    "\"scene\",\"own_ns\":%.0f}]}",
                    gpu_ms, gpu_ms * 1e6);
  lap_text_put(capture, "}\n");
}

TEST(the_budget_is_strict_and_partial_frames_are_left_out) {
  lap_text capture = {0};
  read_case("22_budget.jsonl", &capture);
  test_report report = report_of(lap_text_view(&capture));
  assert_json(report.json, "frames.total", "5");
  assert_json(report.json, "frames.complete", "3");
  assert_json(report.json, "frames.over_budget", "1");
  assert_json(report.json, "frames.fps", "50");
  assert_json(report.json, "frames.mean_ms", "20");
  assert_json(report.json, "gpu.busy_ms", "null");
  assert_json(report.json, "cpu.parts", "[{\"name\":\"step\",\"ms\":2,\"calls\":1}]");
  report_free(&report);
  report = report_with(lap_text_view(&capture), 7, LAP_DETAIL_PASS,
                       (lap_summary_options){.budget_ns = 10 * LAP_MS_NS});
  assert_json(report.json, "frames.over_budget", "2");
  report_free(&report);
  lap_text_free(&capture);
}

TEST(percentiles_are_frames_that_occurred_and_split_frames_count_for_nothing) {
  lap_text capture = {0};
  for (int i = 100; i > 0; i--) add_frame(&capture, i, 1, 2, "");
  add_frame(&capture, 500, 400, 300, "\"split\":true,");
  test_report report = report_of(lap_text_view(&capture));
  assert_json(report.json, "frames.p50_ms", "50");
  assert_json(report.json, "frames.p95_ms", "95");
  assert_json(report.json, "frames.p99_ms", "99");
  assert_json(report.json, "frames.max_ms", "100");
  assert_json(report.json, "frames.over_budget", "75");
  assert_json(report.json, "gpu.busy_ms", "2");
  report_free(&report);
  lap_text_free(&capture);
}

TEST(the_bound_follows_the_evidence) {
  static const struct {
    double frame_ms, cpu_ms, gpu_ms;
    const char *more;
    const char *bound;
  } CASES[] = {
      {16.7, 2, 9, "", "\"paced\""},    {16.7, 2, -1, "", "\"paced\""},
      {8.3, 1, 1, "", "\"paced\""},     {16.7, 2, 16.2, "", "\"gpu\""},
      {33.3, 2, 21, "", "\"gpu\""},     {33.3, 20, 3, "", "\"cpu\""},
      {41, 40, -1, "", "\"cpu\""},      {41, 3, 4, "", "\"unknown\""},
      {33.3, 2, -1, "", "\"unknown\""}, {16.7, 0, 1, "\"source\":\"burst\",", "\"unknown\""},
  };
  for (size_t i = 0; i < LAP_COUNT_OF(CASES); i++) {
    lap_text capture = {0};
    for (int frame = 0; frame < 5; frame++)
      add_frame(&capture, CASES[i].frame_ms, CASES[i].cpu_ms, CASES[i].gpu_ms, CASES[i].more);
    test_report report = report_of(lap_text_view(&capture));
    assert_json(report.json, "bound", CASES[i].bound);
    report_free(&report);
    lap_text_free(&capture);
  }
}

TEST(a_few_stalls_do_not_hide_the_pace_of_the_display) {
  for (int period = 5; period <= 40; period += 35) {
    lap_text capture = {0};
    for (int frame = 1; frame <= 80; frame++)
      add_frame(&capture, frame % period ? 16.7 : 300, 1, 3, "");
    test_report report = report_of(lap_text_view(&capture));
    assert_json(report.json, "bound", period == 40 ? "\"paced\"" : "\"unknown\"");
    report_free(&report);
    lap_text_free(&capture);
  }
}

TEST(the_worst_frames_name_what_grew) {
  lap_text capture = {0};
  for (int i = 0; i < 30; i++) add_frame(&capture, 16, 2, 4, "");
  add_frame(&capture, 40, 2, 30, "\"engine_frame\":7,");
  add_frame(&capture, 60, 52, 4, "");
  test_report report = report_of(lap_text_view(&capture));
  assert_json(report.json, "worst_frames.0.grew",
              "[{\"side\":\"cpu\",\"name\":\"draw\",\"ms\":50}]");
  assert_false(json_at(report.json, "worst_frames.2").type);
  assert_contains(report.text.data, "#7          40.00 ms  GPU pass scene (26 ms)\n");
  report_free(&report);
  lap_text_free(&capture);
}

TEST(segments_are_counted_apart_and_can_be_picked) {
  lap_text capture = {0};
  for (int i = 0; i < 20; i++)
    add_frame(&capture, i % 2 ? 10 : 20, 1, 1, i % 2 ? "\"segment\":1," : "\"segment\":2,");
  test_report report = report_of(lap_text_view(&capture));
  assert_json(report.json, "segments.0.frames.fps", "50");
  assert_json(report.json, "segments.1.frames.fps", "100");
  assert_int_equal(report_warning_count(&report, "concurrent_segments"), 2);
  report_free(&report);
  report = report_with(lap_text_view(&capture), SIZE_MAX, LAP_DETAIL_PASS,
                       (lap_summary_options){.has_segment = true, .segment_id = 1});
  assert_json(report.json, "frames.fps", "100");
  report_free(&report);
  lap_text_free(&capture);
}

TEST(a_capture_cut_anywhere_gives_every_whole_row) {
  lap_text capture = {0};
  lap_text_put(&capture, RUN_ROW);
  for (int i = 0; i < 3; i++) add_frame(&capture, 16, 1, 1, "\"name\":\"é\\u00e9\",");
  int64_t whole_frames = 0;
  for (size_t size = strlen(RUN_ROW); size < capture.size; size++) {
    whole_frames += capture.data[size] == '\n';
    test_report report = report_of((lap_str){capture.data, size});
    const bool is_at_boundary = capture.data[size] == '\n' || capture.data[size - 1] == '\n';
    assert_int_equal(json_scaled_at(report.json, "frames.total", 0), whole_frames);
    assert_int_equal(report_warning_count(&report, is_at_boundary ? "unfinished" : "truncated"), 1);
    report_free(&report);
  }
  lap_text_free(&capture);
}

TEST(damage_and_unknown_rows_cost_only_themselves) {
  lap_text capture = {0};
  lap_text_put(&capture, RUN_ROW "{\"type\":\"future\",\"x\":[1]}\n\n{\"type\":\"fra#\n{\"type\":"
                                 "\"frame\",\"frame_ms\":-1}\n");
  add_frame(&capture, 16, 1, 1, "\"new_key\":{},");
  lap_text_put(&capture, END_ROW);
  test_report report = report_of(lap_text_view(&capture));
  assert_json(report.json, "frames.total", "1");
  assert_int_equal(report_warning_count(&report, "frames_without_time"), 1);
  assert_contains(report.json_text.data, "The first is line 4");
  report_free(&report);
  lap_text_free(&capture);
}

TEST(other_files_are_told_apart) {
  static const char *const CASES[][2] = {
      {"", "is empty"},
      {"<!doctype html>", "HTML"},
      {"{\"name\":[]}", "JSON of another kind"},
      {"hello", "not JSON"},
      {"{\"type\":\"module\"}", "no run row"},
      {"{\"type\":\"run\",\"schema_version\":2}\n", "schema_version 2"}};
  for (size_t i = 0; i < LAP_COUNT_OF(CASES); i++) {
    assert_contains(refusal_of(lap_str_of(CASES[i][0]), NULL), CASES[i][1]);
  }
}

TEST(encodings_and_line_ends_make_no_difference) {
  const lap_str plain = LAP_STR(
      RUN_ROW "{\"type\":\"frame\",\"frame_ms\":5,\"cpu\":{\"é🙂\":{\"ms\":1}}}\n" END_ROW);
  lap_text variants[3] = {0};
  lap_text_put(&variants[0], "\xEF\xBB\xBF");
  for (size_t i = 0; i < plain.size; i++)
    lap_text_append(&variants[0],
                    plain.data[i] == '\n' ? LAP_STR("\r\n") : (lap_str){plain.data + i, 1});
  lap_text_put(&variants[1], "\xFF\xFE");
  for (lap_str rest = plain; rest.size;) {
    const uint32_t point = lap_utf8_next(&rest);
    const uint32_t units[] = {point > 0xFFFF ? 0xD7C0 + (point >> 10) : point,
                              0xDC00 | (point & 0x3FF)};
    for (size_t i = 0; i < (point > 0xFFFF ? 4U : 2U); i++) {
      lap_text_put_char(&variants[1], (char)(units[i / 2] >> (i % 2 * 8)));
      lap_text_put_char(&variants[2], (char)(units[i / 2] >> (8 - i % 2 * 8)));
    }
  }
  test_report expected = report_of(plain);
  for (size_t i = 0; i < LAP_COUNT_OF(variants); i++) {
    for (size_t piece_bytes = 1; piece_bytes < 6; piece_bytes++) {
      test_report report = report_with(lap_text_view(&variants[i]), piece_bytes,
                                       LAP_DETAIL_DISPATCH, (lap_summary_options){0});
      assert_text_equal(lap_text_view(&report.json_text), expected.json_text.data);
      report_free(&report);
    }
    lap_text_free(&variants[i]);
  }
  report_free(&expected);
}

TEST(the_text_fits_one_screen_and_names_cannot_steer_the_terminal) {
  lap_text capture = {0};
  for (int frame = 0; frame < 200; frame++) {
    lap_text_printf(&capture,
                    "{\"type\":\"frame\",\"frame_ms\":%d,\"gpu\":{\"status\":\"complete\",\"busy_"
                    "ms\":500,\"commands\":[",
                    10 + frame);
    for (int pass = 0; pass < 50; pass++)
      lap_text_printf(&capture, "%s{\"name\":\"\\u001b[2J\\n漢字 %0200d\",\"own_ns\":%d}",
                      pass ? "," : "", pass, 100000 + frame * frame * 500);
    lap_text_put(&capture, "]}}\n");
  }
  test_report report = report_of(lap_text_view(&capture));
  assert_null(strchr(report.text.data, '\x1B'));
  size_t line_count = 0;
  for (const char *line = report.text.data; *line; line += strcspn(line, "\n") + 1, line_count++)
    assert_in_range(lap_utf8_columns((lap_str){line, strcspn(line, "\n")}), 0, 80);
  assert_in_range(line_count, 20, 36);
  report_free(&report);
  lap_text_free(&capture);
}

TEST(fast_percentiles_are_those_of_a_plain_sort) {
  enum { MOST_TIMES = 700 };
  int64_t sorted_ns[MOST_TIMES], times_ns[MOST_TIMES];
  for (uint64_t seed = 1, bits = 0; bits < 63; bits += 2) {
    const uint32_t count = 1 + random_below(&seed, MOST_TIMES);
    lap_distribution times = {0};
    for (uint32_t i = 0; i < count; i++) {
      const int64_t any_ns = (int64_t)random_below(&seed, 1U << 31) << 31 | random_below(&seed, 9);
      sorted_ns[i] = times_ns[i] = (any_ns >> bits) - 5;
      assert_true(LAP_APPEND(times, (lap_frame_bin){times_ns[i], 1}));
    }
    lap_sort_ns(sorted_ns, count);
    lap_distribution_sort(&times);
    for (uint32_t i = 0; i < count; i++) assert_int_equal(times.items[i].frame_ns, sorted_ns[i]);
    for (unsigned percent = 0; percent <= 100; percent += 5)
      assert_int_equal(lap_select_ns(times_ns, count, percent),
                       lap_percentile_ns(sorted_ns, count, percent));
    LAP_RELEASE(times);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(fast_percentiles_are_those_of_a_plain_sort),
      cmocka_unit_test(the_budget_is_strict_and_partial_frames_are_left_out),
      cmocka_unit_test(percentiles_are_frames_that_occurred_and_split_frames_count_for_nothing),
      cmocka_unit_test(the_bound_follows_the_evidence),
      cmocka_unit_test(a_few_stalls_do_not_hide_the_pace_of_the_display),
      cmocka_unit_test(the_worst_frames_name_what_grew),
      cmocka_unit_test(segments_are_counted_apart_and_can_be_picked),
      cmocka_unit_test(a_capture_cut_anywhere_gives_every_whole_row),
      cmocka_unit_test(damage_and_unknown_rows_cost_only_themselves),
      cmocka_unit_test(other_files_are_told_apart),
      cmocka_unit_test(encodings_and_line_ends_make_no_difference),
      cmocka_unit_test(the_text_fits_one_screen_and_names_cannot_steer_the_terminal),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
