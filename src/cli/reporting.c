#include "cli/reporting.h"

#include "analysis/frames/explain.h"
#include "analysis/report/report.h"
#include "cli/record_outcome.h"
#include "cli/terminal.h"
#include "engine/store/frames_from_spans.h"

enum { MOST_REPORT_COLUMNS = 120 };

int lap_load_frames(lap_analysis *analysis, const char *path, lap_detail detail) {
  analysis->savings =
      (lap_savings){.skips_coarser_parts = detail >= LAP_DETAIL_DRAW, .needs_only_frames = true};
  const int status = lap_analysis_load(analysis, path, &(lap_analysis_settings){.kind = -1}, false);
  if (status != LAP_GO_ON) return status;
  if (!lap_trace_find_frames(analysis->trace)) return lap_print_error("out of memory");
  lap_frame_table *table = analysis->trace->frames;
  lap_frame_table_coarsen(table, detail);
  return table->is_from_spans && !table->frames.count && !table->gaps.count
             ? lap_print_error("%s is a trace with no frames, not a capture. Use gpulap stats or "
                               "gpulap view on it",
                               path)
             : LAP_GO_ON;
}

static int print_summary(const lap_summary *summary, const char *path,
                         const lap_report_settings *settings) {
  lap_text out = {0};
  if (settings->json) {
    lap_json_writer json = {.out = &out};
    lap_json_open_object(&json, NULL);
    lap_report_put_members(&json, summary);
    lap_put_measurement_json(&json, settings->measurement);
    lap_json_close_object(&json);
    lap_json_end_line(&json);
    return lap_print_result(&out);
  }
  const size_t columns = lap_output_columns();
  const lap_report_style style = {
      path, LAP_MIN(LAP_MAX(columns, LAP_LEAST_REPORT_COLUMNS), MOST_REPORT_COLUMNS),
      (size_t)settings->most_parts, lap_output_has_colour()};
  lap_report_text(&out, summary, &style);
  lap_put_measurement_text(&out, settings->measurement);
  const int status = lap_print_result(&out);
  // The findings have said that memory grows.
  LAP_EACH (lap_warning, warning, summary->warnings)
    if (!lap_str_is(lap_text_view(&warning->code), "memory_grows"))
      lap_print_warnings(&(lap_warnings){warning, 1, 1, false});
  return status;
}

int lap_print_report(const char *path, const lap_report_settings *settings) {
  lap_analysis analysis = {0};
  lap_summary summary = {0};
  const lap_summary_options options = {settings->budget_ns, settings->segment_id >= 0,
                                       settings->segment_id,
                                       (uint32_t)LAP_MIN(settings->most_worst, INT32_MAX)};
  int status = lap_load_frames(&analysis, path, (lap_detail)settings->detail);
  if (status == LAP_GO_ON) {
    if (!lap_summarize(&summary, analysis.trace->frames, &options) ||
        !lap_explain(&summary, analysis.trace))
      status = lap_print_error("out of memory");
    else if (options.has_segment && summary.frames.total == 0)
      status =
          lap_print_error("%s has no frames in segment %lld", path, (long long)options.segment_id);
    else
      status = print_summary(&summary, path, settings);
  }
  lap_summary_free(&summary);
  lap_analysis_close(&analysis);
  return status;
}
