#include "fuzz/captures.h"

#include "analysis/frames/log_reader.h"
#include "analysis/report/report.h"
#include "os/files.h"

#include <stdio.h>
#include <unistd.h>

void fuzz_report(lap_str capture) {
  lap_frame_table log = {0};
  lap_log_reader reader = {
      .table = &log, .file_name = "input", .detail = (lap_detail)(capture.size % 3)};
  lap_summary summary = {0};
  lap_error error = {0};
  const bool is_read = (!capture.size || lap_log_reader_feed(&reader, capture, &error)) &&
                       lap_log_reader_feed(&reader, (lap_str){0}, &error);
  if (is_read == lap_error_is_set(&error)) abort();
  if (is_read && lap_summarize(&summary, &log, &(lap_summary_options){0})) {
    lap_text out = {0};
    lap_report_json(&out, &summary);
    fuzz_check_json(lap_text_view(&out));
    lap_report_text(&out, &summary,
                    &(lap_report_style){"input", LAP_LEAST_REPORT_COLUMNS, 3, false});
    if (memchr(out.data, '\x1B', out.size)) abort();
    lap_text_free(&out);
  }
  lap_summary_free(&summary);
  lap_log_reader_free(&reader);
  lap_frame_table_free(&log);
}

void fuzz_open_capture(lap_capture_writer *writer, bool keeps_only_spikes) {
  static char path[64];
  snprintf(path, sizeof path, "/dev/shm/lap-fuzz-%d.jsonl", (int)getpid());
  unlink(path);
  *writer = (lap_capture_writer){0};
  const lap_capture_options options = {.path = path,
                                       .target = "input",
                                       .detail = LAP_DETAIL_DISPATCH,
                                       .budget_ns = LAP_DEFAULT_BUDGET_NS,
                                       .spike_context_frames = keeps_only_spikes};
  if (!lap_capture_writer_open(writer, &options, &(lap_error){0})) abort();
}

void fuzz_check_capture(lap_capture_writer *writer) {
  lap_text rows = {0};
  if (lap_read_file(writer->options.path, &rows)) {
    unlink(writer->options.path);
    for (const char *row = rows.data, *end; row < rows.data + rows.size; row = end + 1) {
      end = strchr(row, '\n');
      if (!end) abort();
      fuzz_check_json((lap_str){row, (size_t)(end - row)});
    }
    fuzz_report(lap_text_view(&rows));
  }
  lap_text_free(&rows);
  lap_capture_writer_free(writer);
}
