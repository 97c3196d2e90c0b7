// A check as text, as JSON, and as the XML that CI services read.
#include "analysis/check/check.h"
#include "analysis/compare/markup.h"
#include "base/utf8.h"

#include <math.h>

static void put_outcome(lap_text *out, const lap_check_result *result) {
  if (result->reason.size) {
    lap_utf8_append_shown(out, lap_text_view(&result->reason), SIZE_MAX);
    return;
  }
  lap_check_put_value(out, &result->limit, result->value);
  lap_text_put(out, " is within ");
  lap_check_put_value(out, &result->limit, (double)result->limit.most);
}

void lap_check_text(lap_text *out, const lap_check *check, size_t columns, bool has_colour) {
  size_t width = 0;
  LAP_EACH (const lap_check_result, result, check->results)
    width = LAP_MAX(width, LAP_MIN(lap_utf8_columns(lap_text_view(&result->name)), columns / 2));
  LAP_EACH (const lap_check_result, result, check->results) {
    lap_text_put(out, !result->reason.size ? "ok    "
                      : has_colour         ? "\x1B[31mFAIL\x1B[0m  "
                                           : "FAIL  ");
    lap_text_repeat(out, " ",
                    2 + width - lap_utf8_append_shown(out, lap_text_view(&result->name), width));
    put_outcome(out, result);
    lap_text_put_char(out, '\n');
  }
  lap_text_printf(out, "\n%s: %u of %u %s, over %llu measured frames.\n",
                  check->failure_count ? "Failed" : "Passed",
                  check->failure_count ? check->failure_count : check->results.count,
                  check->results.count, check->results.count == 1 ? "limit" : "limits",
                  (unsigned long long)lap_measured_count(&check->summary->frames));
}

void lap_check_json(lap_text *out, const lap_check *check) {
  lap_json_writer json = {.out = out};
  lap_json_open_object(&json, NULL);
  lap_json_put_bool(&json, "passed", !check->failure_count);
  lap_json_put_int(&json, "frames", (int64_t)lap_measured_count(&check->summary->frames));
  lap_json_open_array(&json, "checks");
  LAP_EACH (const lap_check_result, result, check->results) {
    lap_json_open_object(&json, NULL);
    lap_json_put_str(&json, "name", lap_text_view(&result->name));
    lap_json_put_bool(&json, "passed", !result->reason.size);
    lap_json_put_double(&json, "value", result->value / 1e6, 6);
    lap_json_put_scaled(&json, "limit", result->limit.most, 6);
    lap_json_put_string(&json, "unit",
                        result->limit.subject == LAP_LIMIT_OVERRUNS          ? "percent"
                        : result->limit.subject == LAP_LIMIT_INVALID_SUBMITS ? "submits"
                        : result->limit.subject == LAP_LIMIT_COUNTER         ? "count"
                                                                             : "ms");
    lap_json_put_string(&json, "reason", result->reason.size ? result->reason.data : NULL);
    lap_json_close_object(&json);
  }
  lap_json_close_array(&json);
  lap_warnings_put_json(&json, &check->summary->warnings);
  lap_json_close_object(&json);
  lap_json_end_line(&json);
}

static void put_test_case(lap_text *out, const lap_check_result *result, lap_str file_name) {
  lap_text outcome = {0};
  put_outcome(&outcome, result);
  lap_text_put(out, "    <testcase classname=\"");
  lap_put_xml_text(out, file_name);
  lap_text_put(out, "\" name=\"");
  lap_put_xml_text(out, lap_text_view(&result->name));
  lap_text_put(out, "\" time=\"0\">");
  if (result->reason.size) {
    lap_text_printf(out, "<failure type=\"%s\" message=\"",
                    isnan(result->value) ? "unknown" : "over_limit");
    lap_put_xml_text(out, lap_text_view(&outcome));
  }
  lap_text_put(out, result->reason.size ? "\">" : "<system-out>");
  lap_put_xml_text(out, lap_text_view(&outcome));
  lap_text_printf(out, "</%s></testcase>\n", result->reason.size ? "failure" : "system-out");
  out->failed |= outcome.failed;
  lap_text_free(&outcome);
}

void lap_check_junit(lap_text *out, const lap_check *check, const char *file_name) {
  static const char *const OPENINGS[] = {"<testsuites name=\"gpulap\"",
                                         "  <testsuite name=\"gpulap check\""};
  lap_text_put(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
  for (size_t i = 0; i < LAP_COUNT_OF(OPENINGS); i++)
    lap_text_printf(out, "%s tests=\"%u\" failures=\"%u\" errors=\"0\" time=\"0\">\n", OPENINGS[i],
                    check->results.count, check->failure_count);
  LAP_EACH (const lap_check_result, result, check->results)
    put_test_case(out, result, lap_str_of(file_name));
  lap_text_put(out, "    <system-err>");
  LAP_EACH (const lap_warning, warning, check->summary->warnings) {
    lap_put_xml_text(out, lap_text_view(&warning->text));
    lap_text_put_char(out, '\n');
  }
  lap_text_put(out, "</system-err>\n  </testsuite>\n</testsuites>\n");
}
