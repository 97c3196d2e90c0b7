// Shared by the files that judge a comparison's rows. A part's "peers" are the other GPU parts, or
// the other CPU parts, that changed together. Their sum shows how fast the machine was in each
// batch, so each part is compared with it. Shifts and spreads are logarithms of ratios: 0.1 is
// about 10%.
#ifndef LAP_ANALYSIS_COMPARE_JUDGING_H
#define LAP_ANALYSIS_COMPARE_JUDGING_H

#include "analysis/compare/compare.h"

#include <math.h>

#define LAP_STEADY_SPREAD 0.05    // the standard deviation of a steady machine's speed between runs
#define LAP_PEER_SPREAD 0.02      // by which parts that did not change still differ
#define LAP_WANDER_DEVIATIONS 2.5 // of the machine's speed that are allowed for

typedef struct {
  lap_comparison *comparison;
  lap_batches *batches;   // by run: of the current row
  lap_batches *reference; // by run: the sum of the peers, as values of weight 1
  uint32_t peer_count;
  lap_hidden_noise hidden;
  double wander; // how far the machine's speed may differ between the sides, by what the runs show
  double drift;  // the same, with what they cannot show
  double leeway; // between the two: how far it is likely to differ
} lap_judging;

static inline bool lap_is_on_both_sides(const lap_comparison_row *row) {
  return !isnan(row->values_ns[LAP_BASE]) && !isnan(row->values_ns[LAP_NEW]);
}

static inline bool lap_is_part_of(const lap_comparison_row *row, lap_side side) {
  return row->side == side && row->kind != LAP_SERIES_TOTAL && lap_is_on_both_sides(row);
}

static inline bool lap_has_peers(const lap_judging *work, const lap_comparison_row *row) {
  return work->peer_count > row->is_peer;
}

static inline double lap_shift_of(const lap_estimate *estimate) {
  return log(estimate->means[LAP_NEW] / estimate->means[LAP_BASE]);
}

// row_batches.c
void lap_take_batches(const lap_judging *work, const lap_comparison_row *row);
lap_estimate lap_estimate_batches(const lap_judging *work, bool drops_bursts);
void lap_measure_row(const lap_judging *work, lap_comparison_row *row);
void lap_sum_peers(lap_judging *work, lap_side side);
lap_estimate lap_estimate_against_peers(const lap_judging *work, const lap_comparison_row *row);
bool lap_add_trace_total(const lap_judging *work);

// judge_stalls.c
void lap_judge_stalls(lap_comparison *comparison);

// nested_scopes.c
void lap_excuse_parent_scopes(lap_comparison *comparison);

// peers.c
void lap_settle_peers(lap_judging *work, lap_side side);

// verdicts.c
double lap_judge_against_peers(const lap_judging *work, lap_comparison_row *row);
void lap_judge_side(lap_judging *work, lap_side side);

#endif
