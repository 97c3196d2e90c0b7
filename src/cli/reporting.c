#include "cli/reporting.h"

#include "analysis/frames/explain.h"
#include "analysis/frames/log_reader.h"
#include "analysis/report/report.h"
#include "cli/record_outcome.h"
#include "cli/terminal.h"
#include "engine/open/stream.h"

#include <sys/stat.h>

enum { MOST_REPORT_COLUMNS = 120 };

bool lap_load_frame_log(lap_frame_table *log, const char *path, lap_detail detail,
                        lap_error *error) {
  lap_stream stream;
  lap_stream_open(&stream, path);
  lap_log_reader reader = {.table = log, .file_name = stream.name, .detail = detail};
  char bytes[1 << 16];
  for (size_t size = 1; size && !lap_error_is_set(&stream.error);) {
    size = lap_stream_read(&stream, bytes, sizeof bytes);
    if (!lap_log_reader_feed(&reader, (lap_str){bytes, size}, error)) break;
  }
  if (lap_error_is_set(&stream.error)) *error = stream.error;
  if (stream.is_cut && !reader.is_cut)
    lap_warn(&log->warnings, "truncated", 1,
             "The compressed data is cut short. Every whole row was read.");
  lap_log_reader_free(&reader);
  lap_stream_close(&stream);
  return !lap_error_is_set(error);
}

// The frames are whole without the files beside them, so what goes wrong here is only a warning.
static bool explain(lap_summary *summary, const char *path) {
  if (!summary->table->side_file_count) return true;
  struct stat facts;
  if (strcmp(path, "-") == 0 || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode)) {
    lap_warn(&summary->warnings, "side_file_missing", summary->table->side_file_count,
             "The files beside the capture cannot be looked for, as it has no folder.");
    return true;
  }
  lap_show_progress("Reading the files beside the capture");
  lap_workers *workers = lap_workers_create(0);
  lap_trace_error error;
  lap_trace *trace = lap_trace_open(path, &(lap_trace_options){.workers = workers}, &error);
  if (!trace)
    lap_warn(&summary->warnings, "side_file_unusable", 1,
             "The files beside the capture are left out: %s.", error.message);
  const bool has_memory = !trace || lap_explain(summary, trace);
  lap_trace_close(trace);
  lap_workers_destroy(workers);
  return has_memory;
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
  lap_print_warnings(&summary->warnings);
  return status;
}

int lap_print_report(const char *path, const lap_report_settings *settings) {
  lap_frame_table log = {0};
  lap_summary summary = {0};
  lap_error error = {0};
  const lap_summary_options options = {settings->budget_ns, settings->segment_id >= 0,
                                       settings->segment_id};
  int status;
  if (!lap_load_frame_log(&log, path, (lap_detail)settings->detail, &error))
    status = lap_print_error("%s", error.message);
  else if (!lap_summarize(&summary, &log, &options) || !explain(&summary, path))
    status = lap_print_error("out of memory");
  else if (options.has_segment && summary.frames.total == 0)
    status =
        lap_print_error("%s has no frames in segment %lld", path, (long long)options.segment_id);
  else
    status = print_summary(&summary, path, settings);
  lap_summary_free(&summary);
  lap_frame_table_free(&log);
  return status;
}
