// Compares two sides of one or more runs each. docs/compare.md gives the method.
#ifndef LAP_ANALYSIS_COMPARE_COMPARE_H
#define LAP_ANALYSIS_COMPARE_COMPARE_H

#include "analysis/compare/estimate.h"

typedef enum {
  LAP_VERDICT_UNCHANGED,
  LAP_VERDICT_REGRESSED,
  LAP_VERDICT_IMPROVED,
  LAP_VERDICT_NEW,
  LAP_VERDICT_VANISHED,
  LAP_VERDICT_UNKNOWN,
  LAP_VERDICT_COUNT
} lap_verdict;

// Why a row's verdict is not the one that its mean suggests, or why it is unknown.
typedef enum {
  LAP_REASON_NONE,
  LAP_REASON_NOISE,
  LAP_REASON_SMALL,
  LAP_REASON_WITH_THE_REST,
  LAP_REASON_BURSTS,
  LAP_REASON_TOO_FEW,
  LAP_REASON_ONE_SIDE,
  LAP_REASON_STALLS,
  LAP_REASON_THROUGH_CHILD,
  LAP_REASON_COUNT
} lap_reason;

// All are fractions.
typedef struct {
  double threshold;
  double least_share; // of the GPU's or the CPU's work, that a change must be
  double risk;        // of any false regression
  double drift;       // that all parts may share, and the machine gets the blame; NAN to choose
} lap_compare_options;

#define LAP_DEFAULT_COMPARE_OPTIONS                                                                \
  { .threshold = 0.1, .least_share = 0.01, .risk = 0.05, .drift = __builtin_nan("") }

typedef struct {
  lap_text name;      // as the new side has it, or the pattern of names that were added up
  lap_text base_name; // empty if it is the same
  lap_series_kind kind;
  lap_side side;             // LAP_SIDE_COUNT for neither
  const lap_series **series; // by run; NULL where it is absent
  double values_ns[2];       // by side; NAN where it is absent
  double calls[2];
  double weight;       // how often its value counts in the whole
  lap_interval change; // of the plain means
  lap_interval own;    // without bursts, and without what the other parts share
  lap_verdict verdict;
  lap_reason reason;
  uint32_t stall_counts[2]; // by side; both are 0 unless stalls recur on just one
  double stall_ns;          // the mean time of those

  // The rest is private to this folder.
  double risk;
  lap_estimate steady; // without bursts
  double own_error;
  bool is_peer; // it tells the machine's speed
} lap_comparison_row;

typedef struct {
  lap_str name;
  lap_count_kind kind;
  double means[2]; // in a frame, by side; NAN where it is absent
  lap_verdict verdict;
} lap_counter_row;

// The change that all GPU parts, all CPU parts or all of a trace's spans have in common.
typedef struct {
  double ratio; // NAN unless two or more parts tell it
  bool is_put_down_to_machine;
} lap_common_shift;

// The long frames of one side. All are NAN for a trace.
typedef struct {
  double p95_ns, p99_ns, max_ns, overrun_percent;
} lap_tail;

// It borrows the runs, and changes them.
typedef struct {
  lap_run *runs;
  uint32_t run_count, base_count; // the base comes first
  lap_compare_options options;

  lap_verdict verdict;                // unchanged, regressed or improved
  bool is_judged;                     // false if there was too little for any verdict
  LAP_ARRAY(lap_comparison_row) rows; // totals; then parts, from the most regressed
  uint32_t total_count;
  LAP_ARRAY(lap_counter_row) counters;
  lap_common_shift shifts[LAP_SIDE_COUNT + 1];
  double least_change_ns[LAP_SIDE_COUNT + 1]; // that matters, by the side of a row
  lap_tail tails[2];
  lap_warnings failures; // why the new side is broken; any makes the verdict `regressed`
  lap_text headline;     // a sentence, without users' text
  lap_warnings warnings;
} lap_comparison;

// Set the first four members and zero the rest before the call. Returns false if memory runs out.
// Free the comparison whatever the result.
bool lap_compare(lap_comparison *comparison);
void lap_comparison_free(lap_comparison *comparison);

// Steps of lap_compare, each in its own file.
bool lap_match_rows(lap_comparison *comparison);
bool lap_judge_rows(lap_comparison *comparison);
bool lap_judge_counters(lap_comparison *comparison);
uint32_t lap_counters_with_verdict(const lap_comparison *comparison, lap_verdict verdict);
void lap_find_failures(lap_comparison *comparison);
void lap_write_headline(lap_comparison *comparison);
void lap_warn_of_differences(lap_comparison *comparison);
// The mean clocks of a side's runs; NAN unless all of them have readings.
typedef struct {
  double core_mhz, memory_mhz;
} lap_gpu_clocks;

lap_gpu_clocks lap_gpu_clocks_of(const lap_comparison *comparison, int side);
// For qsort. The largest row comes first, and no two rows compare as equal.
int lap_compare_row_sizes(const void *left, const void *right);
// Returns NULL if memory runs out.
lap_comparison_row *lap_comparison_add_row(lap_comparison *comparison, lap_series_kind kind,
                                           lap_side side);

extern const char *const lap_run_side_names[2];

static inline bool lap_is_run_of(const lap_comparison *comparison, uint32_t run, int side) {
  return (run >= comparison->base_count) == side;
}

static inline double lap_least_change_ns(const lap_comparison *comparison,
                                         const lap_comparison_row *row) {
  return comparison->least_change_ns[row->side];
}

// The time that a row adds to the whole, or takes from it.
static inline double lap_row_share_ns(const lap_comparison_row *row, int side) {
  return row->values_ns[side] > 0 ? row->weight * row->values_ns[side] : 0;
}

static inline double lap_row_size_ns(const lap_comparison_row *row) {
  return LAP_MAX(lap_row_share_ns(row, LAP_BASE), lap_row_share_ns(row, LAP_NEW));
}

#endif
