// Loads a capture and prints its report.
#ifndef LAP_CLI_REPORTING_H
#define LAP_CLI_REPORTING_H

#include "base/error.h"
#include "engine/store/frame_table.h"

typedef struct {
  bool json;
  int64_t budget_ns;  // 0 for the capture's own
  int64_t segment_id; // negative for all
  int64_t most_parts;
  int detail;
  lap_str measurement; // as JSON, to go with the report; or empty
} lap_report_settings;

#define LAP_DEFAULT_REPORT_SETTINGS                                                                \
  { .segment_id = -1, .most_parts = 8, .detail = LAP_DETAIL_DISPATCH }

// "-" is standard input. Free the log whatever the result.
bool lap_load_frame_log(lap_frame_table *log, const char *path, lap_detail detail,
                        lap_error *error);
// Returns the exit status.
int lap_print_report(const char *path, const lap_report_settings *settings);

#endif
