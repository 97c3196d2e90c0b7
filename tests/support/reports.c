#include "support/reports.h"

#include "analysis/frames/log_reader.h"
#include "analysis/report/report.h"

test_report report_with(lap_str capture, size_t piece_bytes, lap_detail detail,
                        lap_summary_options options) {
  test_report report = {0};
  lap_frame_table log = {0};
  lap_log_reader reader = {.table = &log, .file_name = "test.jsonl", .detail = detail};
  for (size_t at = 0, size = 1;
       size &&
       lap_log_reader_feed(
           &reader, (lap_str){capture.data + at, size = LAP_MIN(piece_bytes, capture.size - at)},
           &report.error);)
    at += size;
  if (!lap_error_is_set(&report.error)) {
    lap_summary summary;
    assert_true(lap_summarize(&summary, &log, &options));
    lap_report_json(&report.json_text, &summary);
    lap_report_text(&report.text, &summary, &(lap_report_style){"test.jsonl", 80, 8, false});
    report.json = parse_json(lap_text_view(&report.json_text));
    lap_summary_free(&summary);
  }
  lap_log_reader_free(&reader);
  lap_frame_table_free(&log);
  return report;
}

test_report report_of(lap_str capture) {
  return report_with(capture, SIZE_MAX, LAP_DETAIL_DISPATCH, (lap_summary_options){0});
}

void report_free(test_report *report) {
  lap_text_free(&report->json_text);
  lap_text_free(&report->text);
}

int64_t report_warning_count(const test_report *report, const char *code) {
  lap_json_iterator warnings = lap_json_items(json_at(report->json, "warnings"));
  for (lap_json_value warning; lap_json_next_item(&warnings, &warning);)
    if (lap_json_is(json_at(warning, "code"), code)) return json_scaled_at(warning, "count", 0);
  return 0;
}
