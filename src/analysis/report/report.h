// A summary as `gpulap report` prints it.
#ifndef LAP_ANALYSIS_REPORT_REPORT_H
#define LAP_ANALYSIS_REPORT_REPORT_H

#include "analysis/frames/summary.h"

enum { LAP_LEAST_REPORT_COLUMNS = 72, LAP_DEFAULT_REPORT_PARTS = 8 };

typedef struct {
  const char *title;
  size_t columns;    // of the screen; at least LAP_LEAST_REPORT_COLUMNS
  size_t most_parts; // on each side
  bool has_colour;
} lap_report_style;

// All but the warnings.
void lap_report_text(lap_text *out, const lap_summary *summary, const lap_report_style *style);
void lap_report_json(lap_text *out, const lap_summary *summary);
// The same, into an object that is open.
void lap_report_put_members(lap_json_writer *json, const lap_summary *summary);

// A part of the text: frame times as a few lines of bars.
void lap_report_plot(lap_text *out, const lap_summary *summary, const lap_report_style *style);

// The frame times of the whole run, where the table keeps only spikes.
void lap_report_histogram(lap_text *out, const lap_summary *summary, const lap_report_style *style);
// The member "histogram".
void lap_report_histogram_json(lap_json_writer *json, const lap_summary *summary);

// Each text is empty where the capture has no readings of the GPU's sensors, or no errors.
void lap_report_gpu_state(lap_text *out, const lap_summary *summary);
void lap_report_errors(lap_text *out, const lap_summary *summary, const lap_report_style *style);
// The members "gpu_errors" and "gpu_state".
void lap_report_health_json(lap_json_writer *json, const lap_summary *summary);

// What stands in place of the frame rate, for a summary that has runs.
void lap_report_runs(lap_text *out, const lap_summary *summary, const lap_report_style *style);
// It is empty unless the capture lists dear draws.
void lap_report_draws(lap_text *out, const lap_summary *summary, const lap_report_style *style);
// The members "runs" and "draws". Each is left out where the capture has none.
void lap_report_runs_json(lap_json_writer *json, const lap_summary *summary);
void lap_report_draws_json(lap_json_writer *json, const lap_summary *summary);

// The long frames with their causes.
void lap_report_stutters(lap_text *out, const lap_summary *summary, const lap_report_style *style);
// Such as "compiled water". The result holds users' text.
void lap_report_cause(lap_text *out, const lap_frame_table *table, const lap_cause *cause);
// A sentence on how to find out about the frame's unexplained time.
const char *lap_report_next_step(const lap_summary *summary, const lap_worst_frame *worst);
// The members "startup" and "causes" of a frame, and "hitches" of a report.
void lap_report_causes_json(lap_json_writer *json, const lap_summary *summary,
                            const lap_worst_frame *worst);
void lap_report_hitches_json(lap_json_writer *json, const lap_summary *summary);

// The probe's counts and the GPU's memory, and the findings. Each text may be empty.
void lap_report_frame_work(lap_text *out, const lap_summary *summary,
                           const lap_report_style *style);
void lap_report_findings(lap_text *out, const lap_summary *summary, const lap_report_style *style);
// The members "gpu_memory" and "findings".
void lap_report_frame_work_json(lap_json_writer *json, const lap_summary *summary);
// With a unit if it is bytes.
void lap_report_count(lap_text *out, lap_count_kind kind, double value);
// Wraps any text into lines that are safe to print.
void lap_report_paragraph(lap_text *out, lap_str text, const char *indent, size_t columns);
// With its run first, if the file has several.
void lap_report_segment_id(lap_text *out, const lap_frame_table *table, uint32_t index);

// Parts that only a game's log has. Each text is empty where the table has nothing for it.
void lap_report_viewports(lap_text *out, const lap_summary *summary, const lap_report_style *style);
void lap_report_events(lap_text *out, const lap_summary *summary, const lap_report_style *style);
// The members "markers", "counters" and "viewports".
void lap_report_game_json(lap_json_writer *json, const lap_summary *summary);

// Parts that come from the files beside a capture.
void lap_report_functions(lap_text *out, const lap_summary *summary, const lap_report_style *style);
// One line of at most `columns`, without its end.
void lap_report_breakdown(lap_text *out, const lap_summary *summary, const lap_worst_frame *worst,
                          size_t columns);
// The members "functions" and "filled_by".
void lap_report_functions_json(lap_json_writer *json, const lap_summary *summary);
void lap_report_breakdown_json(lap_json_writer *json, const lap_summary *summary,
                               const lap_worst_frame *worst);

#define LAP_BOLD(style) ((style)->has_colour ? "\x1B[1m" : "")
#define LAP_DIM(style) ((style)->has_colour ? "\x1B[2m" : "")
#define LAP_RED(style) ((style)->has_colour ? "\x1B[31m" : "")
#define LAP_CYAN(style) ((style)->has_colour ? "\x1B[36m" : "")
#define LAP_PLAIN(style) ((style)->has_colour ? "\x1B[0m" : "")

#endif
