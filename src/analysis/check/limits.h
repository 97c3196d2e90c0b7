// The limits that `gpulap check` tests. docs/ci.md describes the budget file.
#ifndef LAP_ANALYSIS_CHECK_LIMITS_H
#define LAP_ANALYSIS_CHECK_LIMITS_H

#include "base/error.h"
#include "base/string_table.h"

typedef enum {
  LAP_LIMIT_FRAME,
  LAP_LIMIT_GPU,
  LAP_LIMIT_CPU,
  LAP_LIMIT_PART,
  LAP_LIMIT_COUNTER,
  LAP_LIMIT_OVERRUNS,
  LAP_LIMIT_INVALID_SUBMITS // always 0, and listed only when it is exceeded
} lap_limit_subject;

// A statistic is the mean, or a percentile's rank in parts per million.
enum { LAP_MEAN = 0, LAP_P95 = 950000, LAP_MAXIMUM = 1000000 };

typedef struct {
  lap_limit_subject subject;
  lap_string_id part; // or counter
  uint32_t statistic;
  int64_t most; // in millionths: of a millisecond, of a counter's unit, or of a percent
} lap_limit;

// Zeroed is empty.
typedef struct {
  lap_strings names;
  LAP_ARRAY(lap_limit) all;
  int64_t budget_ns;      // 0 for the capture's own
  int64_t warm_up_frames; // of each segment
} lap_limits;

// "mean", "median", "max", or a percentile such as "p99.9".
bool lap_parse_statistic(lap_str text, uint32_t *statistic);
void lap_put_statistic(lap_text *out, uint32_t statistic);
// That of a limit which names none.
uint32_t lap_default_statistic(lap_limit_subject subject);

// It replaces a limit on the same figure. Returns false if memory runs out.
bool lap_limits_add(lap_limits *limits, lap_limit limit);
// Adds the limits of a budget file. An unknown key is an error, so that a typing mistake cannot
// make a check pass.
bool lap_limits_read(lap_limits *limits, lap_str bytes, const char *file_name, lap_error *error);
void lap_limits_free(lap_limits *limits);

#endif
