// A summary as `gpulap report` prints it.
#ifndef LAP_ANALYSIS_REPORT_REPORT_H
#define LAP_ANALYSIS_REPORT_REPORT_H

#include "analysis/frames/summary.h"

enum { LAP_LEAST_REPORT_COLUMNS = 72 };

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
