// A capture's text as the report that it gives.
#ifndef LAP_TESTS_REPORTS_H
#define LAP_TESTS_REPORTS_H

#include "analysis/frames/summary.h"
#include "base/error.h"
#include "support/testing.h"

typedef struct {
  lap_text json_text;
  lap_text text; // 80 columns, no colour
  lap_json_value json;
  lap_error error; // if set, the rest is empty
} test_report;

// Feeds the capture in pieces of `piece_bytes`.
test_report report_with(lap_str capture, size_t piece_bytes, lap_detail detail,
                        lap_summary_options options);
test_report report_of(lap_str capture);
void report_free(test_report *report);
// 0 if it has no such warning.
int64_t report_warning_count(const test_report *report, const char *code);

#endif
