// Checks a capture against limits. It uses the same figures as the capture's report.
#ifndef LAP_ANALYSIS_CHECK_CHECK_H
#define LAP_ANALYSIS_CHECK_CHECK_H

#include "analysis/check/limits.h"
#include "analysis/frames/summary.h"

typedef struct {
  lap_limit limit;
  lap_text name;   // such as "p95 of frame time"
  double value;    // in the limit's unit; NAN if it cannot be known, which fails
  lap_text reason; // why it failed; empty if it passed
} lap_check_result;

// Zeroed is empty. It borrows the summary.
typedef struct {
  const lap_summary *summary;
  LAP_ARRAY(lap_check_result) results;
  uint32_t failure_count;
} lap_check;

// Marks the first frames of each segment as partial, so that a summary leaves them out.
bool lap_skip_warm_up(lap_frame_table *table, int64_t frame_count);
// If no limit is on frame time or overruns, the budget becomes a limit on the 95th percentile of
// frame time. With no limits at all, the capture's own budget is used that way. Returns false if
// memory runs out. Free the check whatever the result.
bool lap_check_run(lap_check *check, const lap_summary *summary, const lap_limits *limits);
void lap_check_free(lap_check *check);

void lap_check_text(lap_text *out, const lap_check *check, size_t columns, bool has_colour);
void lap_check_json(lap_text *out, const lap_check *check);
void lap_check_junit(lap_text *out, const lap_check *check, const char *file_name);
// A figure with its unit; `value` is in the limit's millionths.
void lap_check_put_value(lap_text *out, const lap_limit *limit, double value);

#endif
