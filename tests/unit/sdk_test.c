// The SDK on its own, on a clock that the tests move.
#include "support/reports.h"
#include "support/sandbox.h"

#include <regex.h>
#include <stdio.h>
#include <sys/prctl.h>

// Every value of `expected` must be in `actual`, with numbers to three decimals.
static void assert_holds(lap_json_value actual, lap_json_value expected) {
  assert_int_equal(actual.type, expected.type);
  if (expected.type == LAP_JSON_NUMBER) {
    assert_in_range(llabs(lap_json_scaled(actual, 6, -1) - lap_json_scaled(expected, 6, -9999)), 0,
                    500);
  } else if (expected.type == LAP_JSON_ARRAY) {
    lap_json_iterator wanted = lap_json_items(expected), found = lap_json_items(actual);
    lap_json_value item, other;
    while (lap_json_next_item(&wanted, &item)) {
      assert_true(lap_json_next_item(&found, &other));
      assert_holds(other, item);
    }
    assert_false(lap_json_next_item(&found, &other));
  } else if (expected.type == LAP_JSON_OBJECT) {
    lap_text name = {0};
    lap_json_iterator members = lap_json_members(expected);
    for (lap_json_value key, value; lap_json_next_member(&members, &key, &value);) {
      lap_json_copy_str(key, &name);
      assert_holds(lap_json_get(actual, name.data), value);
    }
    lap_text_free(&name);
  } else {
    assert_true(lap_str_equal(actual.source, expected.source));
  }
}

TEST(it_writes_case_22_value_for_value) {
  sandbox_log log = run_sandboxed(play_case_22);
  lap_text expected = {0};
  read_case("22_budget.jsonl", &expected);
  assert_string_equal(log.types.data, "rsfffffc");
  const char *line = expected.data;
  LAP_EACH (const lap_json_value, row, log.rows) {
    assert_holds(*row, parse_json((lap_str){line, strcspn(line, "\n")}));
    line += strcspn(line, "\n") + 1;
  }
  assert_json(log.rows.items[0], "budget_fps", "40");
  assert_int_equal(json_at(log.rows.items[0], "semantics.render_passes").type, LAP_JSON_STRING);
  regex_t pattern;
  assert_int_equal(
      regcomp(&pattern, "^gpulap-[0-9]{8}T[0-9]{6}Z-[0-9]+-[0-9]+\\.jsonl$", REG_EXTENDED), 0);
  assert_int_equal(regexec(&pattern, log.name.data, 0, NULL, 0), 0);
  assert_contains(log.messages.data,
                  runs_on_windows() ? "saved 5 frames to Z:/" : "saved 5 frames to /");
  assert_contains(log.messages.data, log.name.data);
  test_report report = report_of(lap_text_view(&log.text));
  assert_json(report.json, "frames.over_budget", "1");
  assert_json(report.json, "frames.fps", "50");
  assert_json(report.json, "warnings", "[]");
  report_free(&report);
  regfree(&pattern);
  lap_text_free(&expected);
  sandbox_log_free(&log);
}

TEST(scopes_are_inclusive_count_recursion_once_and_are_divided_at_boundaries) {
  sandbox_log log = run_sandboxed(play_scopes);
  const lap_json_value *frames = log.frames.items;
  assert_string_equal(log.types.data, "rsfffcsfc");
  assert_json(frames[0], "cpu.outer.ms", "5");
  assert_json(frames[0], "cpu.tree.ms", "4");
  assert_json(frames[0], "cpu.tree.calls", "4");
  assert_json(frames[0], "cpu.job.ms", "2");
  assert_json(frames[0], "cpu.before", "");
  assert_json(frames[1], "cpu",
              "{\"job\":{\"ms\":11,\"calls\":0,\"percent_frame\":100,\"percent_budget\":110}}");
  assert_json(frames[1], "budget_excess_ms", "1");
  assert_json(frames[2], "cpu.job.ms", "3");
  assert_json(frames[3], "cpu.job.ms", "4");
  assert_int_equal(json_length_at(frames[0], "spans"), 5);
  assert_json(frames[0], "spans.0.start_ns", "1002000000");
  assert_json(frames[0], "spans.4.name", "\"outer\"");
  assert_json(frames[0], "spans.4.duration_ns", "5000000");
  assert_json(frames[3], "spans.0.duration_ns", "520000000");
  char thread_name[16] = "", quoted[20]; // under an emulator it is the emulator's
  prctl(PR_GET_NAME, thread_name);
  snprintf(quoted, sizeof quoted, "\"%s\"", thread_name);
  assert_json(log.rows.items[1], "threads.0.name", runs_on_windows() ? "\"scene\"" : quoted);
  sandbox_log_free(&log);
}

TEST(spans_are_exact_beyond_32_bits_of_ticks) {
  sandbox_log log = run_sandboxed(play_long_spans);
  const lap_json_value frame = log.frames.items[0];
  assert_int_equal(json_length_at(frame, "spans"), 4);
  assert_json(frame, "spans.1.start_ns", "6001000000");
  assert_json(frame, "spans.1.duration_ns", "1000000");
  assert_json(frame, "spans.2.start_ns", "1000000000");
  assert_json(frame, "spans.2.duration_ns", "5002000000");
  assert_json(frame, "spans.3.start_ns", "6002000000");
  assert_json(frame, "spans.3.duration_ns", "1000000");
  sandbox_log_free(&log);
}

TEST(events_facts_and_late_viewports_reach_the_file) {
  sandbox_log log = run_sandboxed(play_definitions);
  const lap_json_value *rows = log.rows.items;
  assert_string_equal(log.types.data, "rsffcsfc");
  assert_json(rows[0], "gpu", "\"A \\\"quoted\\\"\\nGPU \xEF\xBF\xBD\"");
  assert_json(rows[0], "program_type", "\"mine\"");
  assert_json(rows[1], "viewports.1",
              "{\"viewport_id\":18446744073709551615,\"path\":\"/root/"
              "Late\",\"name\":\"Late\",\"engine_frame\":1}");
  assert_json(rows[2], "markers", "[\"boom\",\"(unnamed)\"]");
  assert_json(rows[2], "counters",
              "{\"hits\":2.5,\"bytes\":100000000000000000000,\"broken\":null}");
  assert_json(rows[2], "recorder_cpu_ms", "0.25");
  assert_json(rows[3], "counters", "");
  assert_json(rows[3], "render_passes.0.cpu.ms", "null");
  assert_json(rows[3], "render_passes.0.gpu.ms", "null");
  assert_json(rows[5], "segment", "2");
  assert_json(rows[5], "time_scale", "0.5");
  assert_int_equal(json_length_at(rows[5], "viewports"), 1);
  sandbox_log_free(&log);
}

TEST(with_no_segment_it_writes_nothing) {
  sandbox_log log = run_sandboxed(play_closed);
  assert_int_equal(log.file_count + log.messages.size, 0);
  sandbox_log_free(&log);
}

TEST(nothing_is_written_in_an_open_segment_and_no_frame_is_dropped) {
  sandbox_log log = run_sandboxed(play_long);
  assert_int_equal(log.file_count, 1);
  assert_int_equal(log.frames.count, 40002);
  for (uint32_t i = 1; i < log.frames.count; i++)
    assert_int_equal(json_scaled_at(log.frames.items[i], "start_usec", 0),
                     json_scaled_at(log.frames.items[i - 1], "end_usec", 0));
  assert_json(log.rows.items[log.rows.count - 1], "frames", "20001");
  sandbox_log_free(&log);
}

TEST(a_full_disk_leaves_no_half_row_and_the_retry_is_one_batch) {
  if (runs_on_windows()) skip();
  sandbox_log log = run_sandboxed(play_full_disk);
  assert_string_equal(log.types.data, "rsffcsffffsffsfffc");
  assert_json(log.rows.items[17], "frames", "9");
  assert_json(log.rows.items[17], "segments", "3");
  assert_contains(log.messages.data, "File too large. The frames are kept");
  sandbox_log_free(&log);
}

TEST(an_unwritable_folder_is_reported_and_the_exit_tries_again) {
  if (runs_on_windows()) skip();
  sandbox_log log = run_sandboxed(play_unwritable_folder);
  assert_string_equal(log.types.data, "rsfffc");
  sandbox_log_free(&log);
}

TEST(a_file_that_was_taken_away_is_started_again) {
  sandbox_log log = run_sandboxed(play_removed_file);
  assert_string_equal(log.types.data, "rsffc");
  sandbox_log_free(&log);
}

TEST(a_forked_child_has_its_own_file_and_none_of_its_parents_frames) {
  if (runs_on_windows()) skip();
  sandbox_log log = run_sandboxed(play_fork);
  assert_int_equal(log.file_count, 2);
  assert_int_equal(log.frames.count, 3 + 1);
  sandbox_log_free(&log);
}

TEST(names_past_the_limit_share_one_and_lose_no_time) {
  sandbox_log log = run_sandboxed(play_many_names);
  int64_t total_us = 0;
  lap_json_iterator scopes = lap_json_members(json_at(log.frames.items[0], "cpu"));
  for (lap_json_value key, value; lap_json_next_member(&scopes, &key, &value);)
    total_us += json_scaled_at(value, "ms", 3);
  assert_int_equal(total_us, 70000);
  assert_in_range(json_scaled_at(log.frames.items[0], "cpu.(too many names).calls", 0), 4400, 4500);
  sandbox_log_free(&log);
}

TEST(a_folder_may_have_any_characters) {
  sandbox_log log = run_sandboxed(play_accented_folder);
  assert_string_equal(log.types.data, "rsffc");
  assert_contains(log.messages.data, "mes d\xC3\xA9"
                                     "buts \xE6\x97\xA5/performance/");
  sandbox_log_free(&log);
}

TEST(a_save_that_is_running_at_the_exit_is_finished) {
  sandbox_log log = run_sandboxed(play_exit_while_saving);
  assert_int_equal(log.file_count, 1);
  assert_int_equal(log.frames.count, 20001);
  sandbox_log_free(&log);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(it_writes_case_22_value_for_value),
      cmocka_unit_test(scopes_are_inclusive_count_recursion_once_and_are_divided_at_boundaries),
      cmocka_unit_test(spans_are_exact_beyond_32_bits_of_ticks),
      cmocka_unit_test(events_facts_and_late_viewports_reach_the_file),
      cmocka_unit_test(with_no_segment_it_writes_nothing),
      cmocka_unit_test(nothing_is_written_in_an_open_segment_and_no_frame_is_dropped),
      cmocka_unit_test(a_full_disk_leaves_no_half_row_and_the_retry_is_one_batch),
      cmocka_unit_test(an_unwritable_folder_is_reported_and_the_exit_tries_again),
      cmocka_unit_test(a_file_that_was_taken_away_is_started_again),
      cmocka_unit_test(a_forked_child_has_its_own_file_and_none_of_its_parents_frames),
      cmocka_unit_test(a_folder_may_have_any_characters),
      cmocka_unit_test(a_save_that_is_running_at_the_exit_is_finished),
      cmocka_unit_test(names_past_the_limit_share_one_and_lose_no_time),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
