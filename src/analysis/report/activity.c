// The parts of a report that come from samples and spans, as text and as JSON.
#include "analysis/report/report.h"
#include "base/utf8.h"

enum { NAME_COLUMNS = 36, NUMBER_COLUMNS = 30 };

static const char *const KIND_KEYS[LAP_ACTIVITY_KIND_COUNT] = {"function", "gc", "layout",
                                                               "gpu_pass"};
static const char *const KIND_WORDS[LAP_ACTIVITY_KIND_COUNT] = {"function ", "", "", "GPU pass "};

static lap_str name_of(const lap_summary *summary, lap_string_id id) {
  return lap_strings_get(&summary->activity.names, id);
}

static void put_place(lap_text *out, lap_str url, uint32_t line, size_t columns) {
  const size_t end = strcspn(url.data, "?#");
  size_t start = end;
  while (start && (start == end || url.data[start - 1] != '/')) start--;
  lap_text place = {0};
  lap_text_append(&place, (lap_str){url.data + start, end - start});
  if (line) lap_text_printf(&place, ":%u", line);
  lap_text_put(out, "  ");
  lap_utf8_append_shown(out, lap_text_view(&place), columns - 2);
  lap_text_free(&place);
}

void lap_report_functions(lap_text *out, const lap_summary *summary,
                          const lap_report_style *style) {
  const lap_activity *activity = &summary->activity;
  if (!activity->functions.count) return;
  lap_text_printf(out, "%s%-*s%s%s   self ms  total ms  share%s\n", LAP_BOLD(style),
                  NAME_COLUMNS + 2, "Hottest functions, by samples", LAP_PLAIN(style),
                  LAP_DIM(style), LAP_PLAIN(style));
  for (size_t i = 0; i < LAP_MIN(activity->functions.count, style->most_parts); i++) {
    const lap_hot_function *function = &activity->functions.items[i];
    lap_text_put(out, "  ");
    lap_text_repeat(out, " ",
                    NAME_COLUMNS -
                        lap_utf8_append_shown(out, name_of(summary, function->name), NAME_COLUMNS));
    lap_text_printf(out, " %9.1f %9.1f %5.1f%%", lap_ns_to_ms(function->self_ns),
                    lap_ns_to_ms(function->total_ns),
                    100 * (double)function->self_ns / (double)activity->busy_ns);
    if (function->url)
      put_place(out, name_of(summary, function->url), function->line,
                style->columns - NAME_COLUMNS - NUMBER_COLUMNS + 1);
    lap_text_put_char(out, '\n');
  }
  lap_text_put_char(out, '\n');
}

void lap_report_breakdown(lap_text *out, const lap_summary *summary, const lap_worst_frame *worst,
                          size_t columns) {
  lap_text line = {0};
  for (uint32_t i = 0; i < worst->breakdown.count; i++) {
    const lap_frame_activity *activity = &worst->breakdown.items[i];
    const size_t size_before = line.size;
    lap_text_printf(&line, "%s%s", i ? ", " : "filled by ", KIND_WORDS[activity->kind]);
    lap_text_append(&line, name_of(summary, activity->name));
    if (activity->submitted_frame != LAP_UNKNOWN_NS &&
        activity->submitted_frame != lap_summary_frame(summary, worst->frame)->engine_frame)
      lap_text_printf(&line, " of #%lld", (long long)activity->submitted_frame);
    lap_text_printf(&line, " %.1f ms", lap_ns_to_ms(activity->duration_ns));
    if (i && lap_utf8_columns(lap_text_view(&line)) > columns)
      lap_text_truncate(&line, size_before);
  }
  lap_utf8_append_shown(out, lap_text_view(&line), columns);
  lap_text_free(&line);
}

void lap_report_functions_json(lap_json_writer *json, const lap_summary *summary) {
  lap_json_open_array(json, "functions");
  LAP_EACH (const lap_hot_function, function, summary->activity.functions) {
    lap_json_open_object(json, NULL);
    lap_json_put_str(json, "name", name_of(summary, function->name));
    lap_json_put_string(json, "url", function->url ? name_of(summary, function->url).data : NULL);
    lap_json_put_int(json, "line", function->line ? function->line : LAP_UNKNOWN_NS);
    lap_json_put_ms(json, "self_ms", function->self_ns);
    lap_json_put_ms(json, "total_ms", function->total_ns);
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
}

void lap_report_breakdown_json(lap_json_writer *json, const lap_summary *summary,
                               const lap_worst_frame *worst) {
  lap_json_open_array(json, "filled_by");
  for (uint32_t i = 0; i < worst->breakdown.count; i++) {
    const lap_frame_activity *activity = &worst->breakdown.items[i];
    lap_json_open_object(json, NULL);
    lap_json_put_string(json, "kind", KIND_KEYS[activity->kind]);
    lap_json_put_str(json, "name", name_of(summary, activity->name));
    lap_json_put_ms(json, "ms", activity->duration_ns);
    if (activity->kind == LAP_ACTIVITY_PASS)
      lap_json_put_int(json, "submitted_frame", activity->submitted_frame);
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
}
