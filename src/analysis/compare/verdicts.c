// Gives each row its verdict, and the reason why a change does not count.
#include "analysis/compare/judging.h"

static lap_interval divided(lap_interval interval, double shift) {
  const double factor = exp(-shift);
  return (lap_interval){interval.ratio * factor, interval.low * factor, interval.high * factor};
}

static lap_reason reason_against(const lap_comparison *comparison, const lap_comparison_row *row,
                                 bool is_past_machine) {
  const double threshold = log1p(comparison->options.threshold),
               before_ns = row->steady.means[LAP_BASE];
  const double change_ns = row->weight * (before_ns > 0 ? before_ns * fabs(row->own.ratio - 1)
                                                        : row->steady.means[LAP_NEW]);
  if (fabs(log(row->own.ratio)) <= threshold)
    return fabs(log(row->change.ratio) - lap_shift_of(&row->steady)) >
                   fabs(lap_shift_of(&row->steady) - log(row->own.ratio))
               ? LAP_REASON_BURSTS
               : LAP_REASON_WITH_THE_REST;
  if ((row->own.low <= 1 && row->own.high >= 1) || !is_past_machine) return LAP_REASON_NOISE;
  return change_ns < lap_least_change_ns(comparison, row) ? LAP_REASON_SMALL : LAP_REASON_NONE;
}

// `is_past_machine`: the machine's speed alone cannot account for the row's net change.
static void decide(const lap_comparison *comparison, lap_comparison_row *row,
                   bool is_past_machine) {
  row->reason =
      isnan(row->own.low) ? LAP_REASON_TOO_FEW : reason_against(comparison, row, is_past_machine);
  row->verdict = row->reason == LAP_REASON_TOO_FEW ? LAP_VERDICT_UNKNOWN
                 : row->reason                     ? LAP_VERDICT_UNCHANGED
                 : row->own.ratio > 1              ? LAP_VERDICT_REGRESSED
                                                   : LAP_VERDICT_IMPROVED;
  if (row->verdict == LAP_VERDICT_UNCHANGED &&
      fmax(fabs(log(row->change.ratio)), fabs(log(row->own.ratio))) <=
          log1p(comparison->options.threshold))
    row->reason = LAP_REASON_NONE;
}

// For a total, or a part without peers. `common` is the shift that is not the row's own.
static void judge_alone(const lap_judging *work, lap_comparison_row *row, double common) {
  const double shift = lap_shift_of(&row->steady);
  const double taken = shift * common > 0 ? copysign(fmin(fabs(shift), fabs(common)), shift) : 0;
  row->own = divided(lap_interval_of(&row->steady, row->risk), taken);
  decide(work->comparison, row, fabs(shift) > work->wander);
}

// Returns the strength of the evidence for a change.
double lap_judge_against_peers(const lap_judging *work, lap_comparison_row *row) {
  const lap_estimate own = lap_estimate_against_peers(work, row);
  row->own = lap_interval_of(&own, row->risk);
  // A part that stood still while the others got faster has not regressed, unless the machine may
  // have got faster.
  const double shift =
      row->own.ratio > 1 ? lap_shift_of(&row->steady) : -lap_shift_of(&row->steady);
  const bool may_be_machine = fabs(lap_shift_of(&row->steady) - lap_shift_of(&own)) <= work->drift;
  const double allowance = may_be_machine ? fmax(work->leeway, LAP_STEADY_SPREAD) : 0;
  decide(work->comparison, row, shift + allowance > log1p(work->comparison->options.threshold));
  const bool has_changed =
      row->verdict == LAP_VERDICT_REGRESSED || row->verdict == LAP_VERDICT_IMPROVED;
  return has_changed ? fabs(lap_shift_of(&own)) / hypot(lap_estimate_error(&own), LAP_PEER_SPREAD)
                     : 0;
}

// Of the sides that tell one, the common shift that goes furthest in the row's direction.
static double common_shift_for(const lap_comparison *comparison, const lap_comparison_row *row) {
  const double direction = copysign(1, lap_shift_of(&row->steady));
  const bool has_own = !isnan(comparison->shifts[row->side].ratio);
  double furthest = 0;
  for (lap_side side = 0; side <= LAP_SIDE_COUNT; side++) {
    const lap_common_shift *shift = &comparison->shifts[side];
    if ((!has_own || side == row->side) &&
        (shift->is_put_down_to_machine || row->kind != LAP_SERIES_TOTAL))
      furthest = fmax(furthest, direction * log(shift->ratio));
  }
  return direction * furthest;
}

void lap_judge_side(lap_judging *work, lap_side side) {
  lap_comparison *comparison = work->comparison;
  lap_sum_peers(work, side);
  LAP_EACH (lap_comparison_row, row, comparison->rows) {
    if (row->side != side || !lap_is_on_both_sides(row)) continue;
    if (lap_is_part_of(row, side) && lap_has_peers(work, row))
      lap_judge_against_peers(work, row);
    else
      judge_alone(work, row, common_shift_for(comparison, row));
  }
}
