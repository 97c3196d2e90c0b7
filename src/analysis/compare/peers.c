// Finds the parts of a side that moved together.
#include "analysis/compare/judging.h"

#define DEVIATIONS 3.0 // from which a part is no peer
enum { MOST_ROUNDS = 8, MOST_VOTERS = 256 };

static double distance_from(const lap_comparison_row *row, double shift) {
  return fabs(lap_shift_of(&row->steady) - shift) / hypot(row->own_error, LAP_PEER_SPREAD);
}

// The simplest account of the parts' shifts: each part that is far from the common one needs a
// cause of its own, and a common shift needs one and a half if it is more than the machine's.
static double cost_of(const lap_judging *work, lap_comparison_row *const *voters, uint32_t count,
                      double shift) {
  const double most = DEVIATIONS * DEVIATIONS;
  double cost = fmin(pow(shift / fmax(work->leeway / LAP_WANDER_DEVIATIONS, LAP_STEADY_SPREAD), 2),
                     1.5 * most);
  for (uint32_t i = 0; i < count; i++) cost += fmin(pow(distance_from(voters[i], shift), 2), most);
  return cost;
}

// The rows are in order of size.
static void choose_peers(lap_judging *work, lap_side side) {
  lap_comparison *comparison = work->comparison;
  const double least_share = 0.005, most_error = 0.35;
  lap_comparison_row *voters[MOST_VOTERS] = {0};
  uint32_t candidate_count = 0, count = 0;
  double side_ns = 0;
  LAP_EACH (lap_comparison_row, row, comparison->rows) {
    if (!lap_is_part_of(row, side)) continue;
    side_ns += lap_row_size_ns(row);
    row->is_peer = candidate_count < MOST_VOTERS && lap_row_size_ns(row) >= least_share * side_ns &&
                   isfinite(lap_shift_of(&row->steady));
    if (row->is_peer) voters[candidate_count++] = row;
  }
  lap_sum_peers(work, side);
  for (uint32_t i = 0; i < candidate_count; i++) {
    lap_comparison_row *row = voters[i];
    const lap_estimate own = lap_estimate_against_peers(work, row);
    row->own_error = fmin(lap_estimate_error(&own), lap_estimate_error(&row->steady));
    if (row->own_error < most_error) voters[count++] = row;
  }
  double best = 0, least_cost = cost_of(work, voters, count, 0);
  for (uint32_t i = 0; i < count; i++) {
    const double shift = lap_shift_of(&voters[i]->steady),
                 cost = cost_of(work, voters, count, shift);
    if (cost < least_cost) best = shift, least_cost = cost;
  }
  LAP_EACH (lap_comparison_row, row, comparison->rows)
    if (row->side == side && row->is_peer)
      row->is_peer = row->own_error < most_error && distance_from(row, best) <= DEVIATIONS;
}

// A peer that has changed would make the others seem to have, so the clearest such is taken out.
void lap_settle_peers(lap_judging *work, lap_side side) {
  lap_comparison *comparison = work->comparison;
  choose_peers(work, side);
  lap_sum_peers(work, side);
  for (int round = 0; round < MOST_ROUNDS && work->peer_count > 1; round++) {
    lap_comparison_row *clearest = NULL;
    double most = 0;
    LAP_EACH (lap_comparison_row, row, comparison->rows) {
      const double strength =
          row->side == side && row->is_peer ? lap_judge_against_peers(work, row) : 0;
      if (strength > most) clearest = row, most = strength;
    }
    if (!clearest) break;
    clearest->is_peer = false;
    lap_sum_peers(work, side);
  }
  memcpy(work->batches, work->reference, comparison->run_count * sizeof *work->batches);
  const lap_estimate peers = lap_estimate_batches(work, true);
  const double shift = work->peer_count > 1 ? lap_shift_of(&peers) : NAN;
  comparison->shifts[side] = (lap_common_shift){exp(shift), fabs(shift) <= work->drift};
}
