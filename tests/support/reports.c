#include "support/reports.h"

#include "analysis/report/report.h"
#include "engine/import/capture/table_builder.h"

test_report report_with(lap_str capture, size_t piece_bytes, lap_detail detail,
                        lap_summary_options options) {
  test_report report = {0};
  lap_frame_table table = {0};
  lap_decoder decoder = lap_decoder_for_table(&table, "test.jsonl");
  lap_table_builder builder = {.table = &table};
  for (size_t at = 0, size = 1; size; at += size) {
    size = LAP_MIN(piece_bytes, capture.size - at);
    lap_decoder_feed(&decoder, (lap_str){capture.data + at, size});
    while (lap_decoder_next(&decoder, &report.error)) lap_table_builder_add(&builder, &decoder.row);
  }
  lap_decoder_finish(&decoder, &report.error);
  assert_true(lap_table_builder_finish(&builder));
  lap_frame_table_coarsen(&table, detail);
  if (!lap_error_is_set(&report.error)) {
    lap_summary summary;
    assert_true(lap_summarize(&summary, &table, &options));
    lap_report_json(&report.json_text, &summary);
    lap_report_text(&report.text, &summary, &(lap_report_style){"test.jsonl", 80, 8, false});
    report.json = parse_json(lap_text_view(&report.json_text));
    lap_summary_free(&summary);
  }
  lap_decoder_free(&decoder);
  lap_frame_table_free(&table);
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
