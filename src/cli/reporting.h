// Loads a capture and prints its report.
#ifndef LAP_CLI_REPORTING_H
#define LAP_CLI_REPORTING_H

#include "analysis/report/report.h"
#include "cli/analysis.h"

typedef struct {
  bool json;
  int64_t budget_ns;  // 0 for the capture's own
  int64_t segment_id; // negative for all
  int64_t most_parts;
  int64_t most_worst; // 0 for the default
  int detail;
  lap_str measurement; // as JSON, to go with the report; or empty
} lap_report_settings;

#define LAP_DEFAULT_REPORT_SETTINGS                                                                \
  { .segment_id = -1, .most_parts = LAP_DEFAULT_REPORT_PARTS, .detail = LAP_DETAIL_DRAW }

// Opens a file, which may be "-", and makes sure that `analysis->trace->frames` is set. Returns
// LAP_GO_ON, or the exit status after an error. Close the analysis whatever the result.
int lap_load_frames(lap_analysis *analysis, const char *path, lap_detail detail);

// Returns the exit status.
int lap_print_report(const char *path, const lap_report_settings *settings);

#endif
