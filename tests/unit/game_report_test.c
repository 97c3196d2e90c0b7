// The report on game logs, ours and other writers'.
#include "base/utf8.h"
#include "capture/write/rows.h"
#include "probe/wire/sdk_reader.h"
#include "support/reports.h"

#define RUN "{\"type\":\"run\",\"schema_version\":1}\n"

static void add_frame(lap_text *log, int segment, int frame_ms, const char *more) {
  lap_text_printf(log,
                  "{\"type\":\"frame\",\"segment\":%d,\"engine_frame\":%d,\"frame_ms\":%d,%s}\n",
                  segment, frame_ms, frame_ms, more);
}

TEST(case_22_has_observations_and_no_gpu_time) {
  lap_text log = {0};
  read_case("22_budget.jsonl", &log);
  test_report report = report_of(lap_text_view(&log));
  assert_json(report.json, "gpu.busy_ms", "null");
  assert_json(report.json, "cpu.callbacks_ms", "null");
  assert_json(report.json, "frames.over_budget_percent", "33.333333");
  assert_json(report.json, "viewports.0.observations", "5");
  assert_json(report.json, "viewports.0.gpu",
              "{\"readings\":0,\"mean_ms\":null,\"mean_requested_ms\":null,\"max_ms\":null}");
  assert_json(report.json, "viewports.0.cpu.mean_ms", "0.5");
  assert_json(report.json, "worst_frames.0.markers", "[\"still_generated\"]");
  assert_json(report.json, "counters.0.name", "\"still_count\"");
  assert_contains(report.text.data, "belong to no frame");
  for (const char *line = report.text.data; *line; line += strcspn(line, "\n") + 1)
    assert_in_range(lap_utf8_columns((lap_str){line, strcspn(line, "\n")}), 0, 80);
  report_free(&report);
  lap_text_free(&log);
}

TEST(markers_are_set_against_overruns) {
  lap_text log = {0};
  lap_text_put(&log, RUN);
  add_frame(&log, 1, 90, "\"partial\":true,\"markers\":[\"save\"]");
  add_frame(&log, 1, 10, "\"markers\":[\"save\",\"save\"],\"counters\":{\"n\":-2.5}");
  add_frame(&log, 1, 40, "\"markers\":[\"frame_budget_exceeded\"],\"counters\":{\"n\":-1}");
  add_frame(&log, 1, 10, "\"markers\":[]");
  add_frame(&log, 1, 10, "\"markers\":[]");
  add_frame(&log, 1, 10, "\"markers\":[]");
  add_frame(&log, 1, 30, "\"markers\":[\"frame_budget_exceeded\",\"save\"]");
  add_frame(&log, 2, 50, "\"markers\":[]");
  lap_text_put(&log, "{\"type\":\"capture_end\",\"frame_count\":10}\n");
  test_report report = report_with(lap_text_view(&log), 7, LAP_DETAIL_DISPATCH,
                                   (lap_summary_options){.has_segment = true, .segment_id = 1});
  assert_json(
      report.json, "markers",
      "[{\"name\":\"save\",\"frames\":3,\"complete\":2,\"over_budget\":1,\"over_budget_percent\":"
      "50,\"over_budget_percent_without\":25,\"next_over_budget\":1,\"mean_frame_ms\":20}]");
  assert_json(report.json, "counters",
              "[{\"name\":\"n\",\"frames\":2,\"total\":-3.5,\"mean\":-1.75,\"max\":-1,\"first\":-2."
              "5,\"last\":-1}]");
  assert_json(report.json, "segments.0.worst_engine_frame", "40");
  assert_int_equal(report_warning_count(&report, "missing_frames"), 2);
  report_free(&report);
  lap_text_free(&log);
}

TEST(a_scope_that_may_wait_for_the_gpu_does_not_make_a_frame_cpu_bound) {
  static const char *const CASES[][2] = {
      {"10", "\"cpu\""}, {"25", "\"unknown\""}, {"37", "\"gpu\""}};
  for (size_t i = 0; i < LAP_COUNT_OF(CASES); i++) {
    lap_text log = {0};
    lap_text_printf(&log,
                    "{\"type\":\"frame\",\"frame_ms\":40,\"cpu\":{\"tick\":{\"ms\":39}},\"gpu\":{"
                    "\"status\":\"complete\",\"busy_ms\":%s}}\n",
                    CASES[i][0]);
    test_report report = report_of(lap_text_view(&log));
    assert_json(report.json, "bound", CASES[i][1]);
    report_free(&report);
    lap_text_free(&log);
  }
}

TEST(other_writers_key_names_are_understood) {
  static const char *const STYLES[][2] = {
      {"\"id\":7,\"opening_scene\":\"main\",\"passes\":[{\"name\":\"Lens\",\"instance_id\":"
       "9007199254740993,\"registration_path\":\"/root/Lens\"}]",
       "[{\"viewport\":9007199254740993,\"size\":[640,360],%s}]"},
      {"\"scene\":\"main\",\"segment_id\":\"7\",\"viewports\":{\"9007199254740993\":{\"name\":\"/"
       "root/Lens\"}}",
       "[{\"id\":\"9007199254740993\",\"dimensions\":{\"x\":640.0,\"y\":360.0},%s}]"},
      {"\"scenePath\":\"main\",\"segmentId\":7.0,\"defs\":{\"9007199254740993\":\"/root/Lens\"}",
       "{\"9007199254740993\":{\"resolution\":\"(640, 360)\",%s}}"}};
  for (size_t i = 0; i < LAP_COUNT_OF(STYLES); i++) {
    lap_text log = {0};
    lap_text_put(&log, RUN);
    for (int gpu_ms = 0; gpu_ms <= 4; gpu_ms += 2) {
      const char *hole = strstr(STYLES[i][1], "%s");
      lap_text_printf(&log,
                      "{\"frame_ms\":9,\"render_passes\":%.*s\"draw_requested\":%s,\"gpu\":{\"ms\":"
                      "%d}%s,\"segment\":7,\"type\":\"frame\"}\n",
                      (int)(hole - STYLES[i][1]), STYLES[i][1], gpu_ms == 4 ? "true" : "false",
                      gpu_ms, hole + 2);
    }
    lap_text_printf(&log, "{\"type\":\"segment\",%s}\n", STYLES[i][0]);
    test_report report = report_of(lap_text_view(&log));
    assert_json(report.json, "segments.0.scene", "\"main\"");
    assert_int_equal(json_length_at(report.json, "viewports"), 1);
    assert_json(report.json, "viewports.0.id", "\"9007199254740993\"");
    assert_json(report.json, "viewports.0.name", "\"/root/Lens\"");
    assert_json(report.json, "viewports.0.height", "360");
    assert_json(report.json, "viewports.0.gpu",
                "{\"readings\":2,\"mean_ms\":3,\"mean_requested_ms\":4,\"max_ms\":4}");
    assert_json(report.json, "gpu.timed_frames", "0");
    report_free(&report);
    lap_text_free(&log);
  }
}

TEST(two_processes_are_never_joined_by_viewport_id_or_frame_number) {
  lap_text log = {0};
  for (int run = 1; run <= 2; run++) {
    lap_text_put(&log, RUN);
    for (int segment = 1; segment <= 2; segment++) {
      lap_text_printf(
          &log,
          "{\"type\":\"segment\",\"segment\":%d,\"viewports\":[{\"id\":9,\"path\":\"/root\"}]}\n",
          segment);
      add_frame(&log, segment, 30,
                run == 1 ? "\"render_passes\":[{\"id\":9,\"gpu\":{\"ms\":1}}]"
                         : "\"render_passes\":[{\"id\":9,\"gpu\":{\"ms\":5}}]");
    }
  }
  test_report report = report_of(lap_text_view(&log));
  assert_int_equal(json_length_at(report.json, "segments"), 4);
  assert_int_equal(json_length_at(report.json, "viewports"), 2);
  assert_json(report.json, "viewports.0.run", "2");
  assert_json(report.json, "viewports.0.gpu.mean_ms", "5");
  assert_json(report.json, "viewports.1.observations", "2");
  assert_json(report.json, "worst_frames.2.run", "2");
  assert_contains(report.text.data, "2.1:#30");
  report_free(&report);
  lap_text_free(&log);
}

TEST(spans_in_ticks_and_those_of_earlier_sdks_are_read_alike) {
  lap_spool spool = {0};
  lap_spool_add(&spool, LAP_GAME_OPEN, &(uint32_t){1}, sizeof(uint32_t));
  lap_spool_add_texts(&spool, LAP_GAME_NAME, &(uint32_t){5}, sizeof(uint32_t), LAP_STR("job"),
                      LAP_STR(""));
  lap_spool_add(&spool, LAP_GAME_SPAN, &(lap_game_span){5, 5, 77, 8000, 1500},
                sizeof(lap_game_span));
  // The counter wraps within this span.
  const lap_game_tick_span in_ticks = {1, 1001, 5};
  lap_spool_add_texts(
      &spool, LAP_GAME_TICK_SPANS,
      &(lap_game_tick_spans){77, 5, 10000, 2000, 0.5, UINT64_MAX - 2000, UINT64_MAX},
      sizeof(lap_game_tick_spans), (lap_str){(const char *)&in_ticks, sizeof in_ticks},
      LAP_STR(""));
  lap_spool_add(&spool, LAP_GAME_FRAME, &(lap_game_frame){.end_ns = 10000}, sizeof(lap_game_frame));
  lap_game_reader reader = {0};
  lap_str bytes = lap_spool_peek(&spool);
  assert_int_equal(lap_game_read(&reader, &bytes), LAP_GAME_READ_FRAME);
  assert_int_equal(reader.frame.spans.count, 2);
  assert_int_equal(reader.segment.threads.count, 1);
  LAP_EACH (const lap_cpu_span, span, reader.frame.spans) {
    assert_true(lap_str_equal(lap_strings_get(&reader.strings, span->name), LAP_STR("job")));
    assert_int_equal(span->thread, 77);
    assert_int_equal(span->start_ns, 8000);
    assert_int_equal(span->duration_ns, 1500);
  }
  lap_game_reader_free(&reader);
  lap_spool_free(&spool);
}

TEST(damaged_records_give_whole_rows_or_an_error) {
  uint64_t seed = 1;
  size_t frame_count = 0, damage_count = 0;
  for (int round = 0; round < 3000; round++) {
    lap_spool spool = {0};
    const uint32_t segment = 1;
    lap_spool_add(&spool, LAP_GAME_OPEN, &segment, sizeof segment);
    for (int i = 0; i < 12; i++) {
      char payload[64];
      for (size_t at = 0; at < sizeof payload; at++)
        payload[at] = (char)(random_below(&seed, 12) ? 0 : random_below(&seed, 256));
      lap_spool_add(&spool, (uint8_t)(LAP_GAME_CLOSE + random_below(&seed, 13)), payload,
                    random_below(&seed, sizeof payload));
    }
    lap_game_reader reader = {0};
    lap_text row = {0};
    lap_str bytes = lap_spool_peek(&spool);
    for (lap_game_event event;
         !reader.is_damaged && (event = lap_game_read(&reader, &bytes)) != LAP_GAME_READ_ALL;) {
      damage_count += event == LAP_GAME_READ_DAMAGE;
      frame_count += event == LAP_GAME_READ_FRAME;
      lap_text_clear(&row);
      if (event == LAP_GAME_READ_FRAME)
        lap_row_frame(&row, &reader.frame);
      else
        lap_row_process_segment(&row, &reader.segment, &reader.strings);
      parse_json(lap_text_view(&row));
    }
    lap_text_free(&row);
    lap_game_reader_free(&reader);
    lap_spool_free(&spool);
  }
  assert_true(frame_count > 100 && damage_count > 100);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(case_22_has_observations_and_no_gpu_time),
      cmocka_unit_test(markers_are_set_against_overruns),
      cmocka_unit_test(a_scope_that_may_wait_for_the_gpu_does_not_make_a_frame_cpu_bound),
      cmocka_unit_test(other_writers_key_names_are_understood),
      cmocka_unit_test(two_processes_are_never_joined_by_viewport_id_or_frame_number),
      cmocka_unit_test(spans_in_ticks_and_those_of_earlier_sdks_are_read_alike),
      cmocka_unit_test(damaged_records_give_whole_rows_or_an_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
