#include "fuzz/captures.h"

#include "analysis/report/report.h"
#include "os/files.h"

#include <stdio.h>
#include <unistd.h>

void fuzz_report_table(const lap_frame_table *table) {
  lap_summary summary = {0};
  if (lap_summarize(&summary, table, &(lap_summary_options){0})) {
    lap_text out = {0};
    lap_report_json(&out, &summary);
    fuzz_check_json(lap_text_view(&out));
    lap_report_text(&out, &summary,
                    &(lap_report_style){"input", LAP_LEAST_REPORT_COLUMNS, 3, false});
    if (memchr(out.data, '\x1B', out.size)) abort();
    lap_text_free(&out);
  }
  lap_summary_free(&summary);
}

// Whatever the decoder accepts must also survive being stored.
static void check_round_trip(lap_trace *trace) {
  lap_text stored = {0}, again = {0};
  lap_frame_table_encode(trace->frames, 0, &stored);
  if (lap_trace_decode_frames(trace, lap_text_view(&stored))) abort();
  lap_frame_table_encode(trace->frames, 0, &again);
  if (!lap_str_equal(lap_text_view(&stored), lap_text_view(&again))) abort();
  lap_text_free(&stored);
  lap_text_free(&again);
}

void fuzz_report(lap_str capture) {
  lap_trace *trace = lap_trace_read(capture.data, capture.size, "input", NULL, NULL);
  if (trace && trace->frames) {
    check_round_trip(trace);
    lap_frame_table_coarsen(trace->frames, (lap_detail)(capture.size % 3));
    fuzz_report_table(trace->frames);
  }
  lap_trace_close(trace);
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
