// Gives each row its verdict. A part is held against its peers: the other parts of its side of the
// machine that moved together, and so tell how fast the machine was in each batch.
#include "compare/compare.h"

#include <math.h>

// Logarithms of ratios, which for small changes are fractions.
#define ONE_RUN_DRIFT 0.16    // what a single run may differ by, with nothing in it to show it
#define SOFTWARE_DRIFT 0.6    // the same for a software GPU, which feels all else on the host
#define STEADY_SPREAD 0.05    // the standard deviation of that
#define PEER_SPREAD 0.02      // by which parts that did not change still differ
#define WHOLE_RUN_SPREAD 0.03 // of a time that a run gives only once
#define ONE_CALL_SPREAD 0.25  // of a span with too few calls
#define TROUBLED_SPREAD 0.1   // the wander of a machine at which variances count double
#define MOST_WIDENING 4.0
#define UNEVENNESS 0.15       // by which parts differ in how they follow the machine
#define DEVIATIONS 3.0        // from which a part is no peer
#define WANDER_DEVIATIONS 2.5 // of the machine's speed that are allowed for
enum { MOST_ROUNDS = 8, MOST_VOTERS = 256 };

typedef struct {
  lap_comparison *comparison;
  lap_batches *batches;   // by run: of the row in hand
  lap_batches *reference; // by run: the sum of the peers, as values of weight 1
  uint32_t peer_count;
  lap_hidden_noise hidden;
  double wander; // how far the machine's speed may differ between the sides, by what the runs show
  double drift;  // the same, with what they cannot show
  double leeway; // between the two: how far it is likely to differ
} judging;

static void take_batches(const judging *work, const lap_comparison_row *row) {
  const lap_comparison *comparison = work->comparison;
  for (uint32_t run = 0; run < comparison->run_count; run++) {
    const bool is_zero = !row->series[run] && comparison->runs->per != LAP_PER_CALL &&
                         row->kind != LAP_SERIES_TOTAL && row->kind != LAP_SERIES_VIEWPORT &&
                         !isnan(row->values_ns[run >= comparison->base_count]);
    work->batches[run] = row->series[run] ? row->series[run]->batches
                                          : (lap_batches){.items[0].weight = 1, .count = is_zero};
  }
}

static lap_estimate estimate_batches(const judging *work, bool drops_bursts) {
  const lap_comparison *comparison = work->comparison;
  const bool are_bursts_noise =
      comparison->runs->per == LAP_PER_FRAME || comparison->runs->per == LAP_PER_CALL;
  for (uint32_t run = 0; drops_bursts && are_bursts_noise && run < comparison->run_count; run++)
    lap_drop_bursts(&work->batches[run]);
  return lap_estimate_of(work->batches, comparison->run_count, comparison->base_count,
                         work->hidden);
}

static bool is_on_both_sides(const lap_comparison_row *row) {
  return !isnan(row->values_ns[LAP_BASE]) && !isnan(row->values_ns[LAP_NEW]);
}

static bool is_part_of(const lap_comparison_row *row, lap_side side) {
  return row->side == side && row->kind != LAP_SERIES_TOTAL && is_on_both_sides(row);
}

static bool could_matter(const lap_comparison *comparison, const lap_comparison_row *row) {
  return is_on_both_sides(row) &&
         lap_row_size_ns(row) >= comparison->options.least_share * comparison->whole_ns;
}

static void measure_row(const judging *work, lap_comparison_row *row) {
  const lap_comparison *comparison = work->comparison;
  const double run_counts[2] = {comparison->base_count,
                                comparison->run_count - comparison->base_count};
  row->values_ns[LAP_BASE] = row->values_ns[LAP_NEW] = NAN;
  for (uint32_t run = 0; run < comparison->run_count; run++) {
    const int side = run >= comparison->base_count;
    if (!row->series[run]) continue;
    row->values_ns[side] = 0;
    row->calls[side] += row->series[run]->calls / run_counts[side];
  }
  take_batches(work, row);
  row->steady = estimate_batches(work, false);
  memcpy(row->values_ns, row->steady.means, sizeof row->values_ns);
  const bool counts_calls = comparison->runs->per == LAP_PER_CALL && row->kind != LAP_SERIES_TOTAL;
  row->weight = !counts_calls ? 1 : row->calls[row->calls[LAP_BASE] > 0 ? LAP_BASE : LAP_NEW];
}

// Bonferroni's rule, with most of the risk spent on the large parts, where a change costs most.
static void share_out_risk(lap_comparison *comparison) {
  const double of_totals = 0.2, evenly = 0.2;
  double part_count = 0, total_count = 0, all_ns = 0;
  LAP_EACH (const lap_comparison_row, row, comparison->rows) {
    if (row->kind == LAP_SERIES_TOTAL)
      total_count++;
    else if (could_matter(comparison, row))
      part_count++, all_ns += lap_row_size_ns(row);
  }
  LAP_EACH (lap_comparison_row, row, comparison->rows) {
    const double of_parts = evenly / fmax(part_count, 1) +
                            (1 - evenly) * fmin(lap_row_size_ns(row) / fmax(all_ns, 1), 1);
    row->risk =
        comparison->options.risk *
        (row->kind == LAP_SERIES_TOTAL ? of_totals / total_count : (1 - of_totals) * of_parts);
  }
}

// The value of the batch that lies where batch `index` of `count` does.
static double value_beside(const lap_batches *batches, uint32_t index, uint32_t count) {
  const lap_batch *batch = &batches->items[(2 * index + 1) * batches->count / (2 * count)];
  return batch->weight > 0 ? batches->scale * batch->sum_ns / batch->weight
                           : lap_batches_value(batches);
}

static void add_to_reference(const judging *work, const lap_comparison_row *row, double sign) {
  for (uint32_t run = 0; run < work->comparison->run_count; run++) {
    lap_batches *sum = &work->reference[run];
    for (uint32_t i = 0; row->series[run] && i < sum->count; i++)
      sum->items[i].sum_ns +=
          sign * row->weight * value_beside(&row->series[run]->batches, i, sum->count);
  }
}

static void clear_reference(const judging *work, lap_side side) {
  const lap_comparison *comparison = work->comparison;
  for (uint32_t run = 0; run < comparison->run_count; run++) {
    lap_batches *sum = &work->reference[run];
    *sum = (lap_batches){.count = 1, .scale = 1};
    LAP_EACH (const lap_comparison_row, row, comparison->rows)
      if (row->side == side && row->series[run])
        sum->count = LAP_MAX(sum->count, row->series[run]->batches.count);
    for (uint32_t i = 0; i < sum->count; i++) sum->items[i].weight = 1;
  }
}

static void sum_peers(judging *work, lap_side side) {
  clear_reference(work, side);
  work->peer_count = 0;
  LAP_EACH (const lap_comparison_row, row, work->comparison->rows) {
    if (row->side != side || !row->is_peer) continue;
    add_to_reference(work, row, 1);
    work->peer_count++;
  }
}

static bool has_peers(const judging *work, const lap_comparison_row *row) {
  return work->peer_count > row->is_peer;
}

static double shift_of(const lap_estimate *estimate) {
  return log(estimate->means[LAP_NEW] / estimate->means[LAP_BASE]);
}

static lap_estimate estimate_against_peers(const judging *work, const lap_comparison_row *row) {
  if (!has_peers(work, row)) return row->steady;
  take_batches(work, row);
  if (row->is_peer) add_to_reference(work, row, -1);
  for (uint32_t run = 0; run < work->comparison->run_count; run++) {
    lap_batches *own = &work->batches[run];
    const double peers_ns = lap_batches_value(&work->reference[run]);
    own->sampling_variance /= peers_ns * peers_ns;
    for (uint32_t i = 0; i < own->count; i++)
      own->items[i].weight *=
          own->count == 1 ? peers_ns : value_beside(&work->reference[run], i, own->count);
  }
  if (row->is_peer) add_to_reference(work, row, 1);
  lap_estimate own = estimate_batches(work, true);
  const double common = shift_of(&row->steady) - shift_of(&own);
  if (isfinite(common)) own.variances[LAP_NEW] += pow(UNEVENNESS * common * own.means[LAP_NEW], 2);
  return own;
}

static double distance_from(const lap_comparison_row *row, double shift) {
  return fabs(shift_of(&row->steady) - shift) / hypot(row->own_error, PEER_SPREAD);
}

// The simplest account of the parts' shifts: each part that is far from the common one needs a
// cause of its own, and a common shift needs one and a half if it is more than the machine's.
static double cost_of(const judging *work, lap_comparison_row *const *voters, uint32_t count,
                      double shift) {
  const double most = DEVIATIONS * DEVIATIONS;
  double cost =
      fmin(pow(shift / fmax(work->leeway / WANDER_DEVIATIONS, STEADY_SPREAD), 2), 1.5 * most);
  for (uint32_t i = 0; i < count; i++) cost += fmin(pow(distance_from(voters[i], shift), 2), most);
  return cost;
}

// The rows are in order of size.
static void choose_peers(judging *work, lap_side side) {
  lap_comparison *comparison = work->comparison;
  const double least_share = 0.005, most_error = 0.35;
  lap_comparison_row *voters[MOST_VOTERS];
  uint32_t candidate_count = 0, count = 0;
  double side_ns = 0;
  LAP_EACH (lap_comparison_row, row, comparison->rows) {
    if (!is_part_of(row, side)) continue;
    side_ns += lap_row_size_ns(row);
    row->is_peer = candidate_count < MOST_VOTERS && lap_row_size_ns(row) >= least_share * side_ns &&
                   isfinite(shift_of(&row->steady));
    if (row->is_peer) voters[candidate_count++] = row;
  }
  sum_peers(work, side);
  for (uint32_t i = 0; i < candidate_count; i++) {
    lap_comparison_row *row = voters[i];
    const lap_estimate own = estimate_against_peers(work, row);
    row->own_error = fmin(lap_estimate_error(&own), lap_estimate_error(&row->steady));
    if (row->own_error < most_error) voters[count++] = row;
  }
  double best = 0, least_cost = cost_of(work, voters, count, 0);
  for (uint32_t i = 0; i < count; i++) {
    const double shift = shift_of(&voters[i]->steady), cost = cost_of(work, voters, count, shift);
    if (cost < least_cost) best = shift, least_cost = cost;
  }
  LAP_EACH (lap_comparison_row, row, comparison->rows)
    if (row->side == side && row->is_peer)
      row->is_peer = row->own_error < most_error && distance_from(row, best) <= DEVIATIONS;
}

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
    return fabs(log(row->change.ratio) - shift_of(&row->steady)) >
                   fabs(shift_of(&row->steady) - log(row->own.ratio))
               ? LAP_REASON_BURSTS
               : LAP_REASON_WITH_THE_REST;
  if ((row->own.low <= 1 && row->own.high >= 1) || !is_past_machine) return LAP_REASON_NOISE;
  return change_ns < comparison->options.least_share * comparison->whole_ns ? LAP_REASON_SMALL
                                                                            : LAP_REASON_NONE;
}

// `is_past_machine`: the machine's speed alone cannot account for the row's own change.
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
static void judge_alone(const judging *work, lap_comparison_row *row, double common) {
  const double shift = shift_of(&row->steady);
  const double taken = shift * common > 0 ? copysign(fmin(fabs(shift), fabs(common)), shift) : 0;
  row->own = divided(lap_interval_of(&row->steady, row->risk), taken);
  decide(work->comparison, row, fabs(shift) > work->wander);
}

// Returns the strength of the evidence for a change.
static double judge_against_peers(const judging *work, lap_comparison_row *row) {
  const lap_estimate own = estimate_against_peers(work, row);
  row->own = lap_interval_of(&own, row->risk);
  // A part that stood still while the others got faster has not regressed, unless the machine may
  // have got faster.
  const double shift = row->own.ratio > 1 ? shift_of(&row->steady) : -shift_of(&row->steady);
  const bool may_be_machine = fabs(shift_of(&row->steady) - shift_of(&own)) <= work->drift;
  const double allowance = may_be_machine ? fmax(work->leeway, STEADY_SPREAD) : 0;
  decide(work->comparison, row, shift + allowance > log1p(work->comparison->options.threshold));
  const bool has_changed =
      row->verdict == LAP_VERDICT_REGRESSED || row->verdict == LAP_VERDICT_IMPROVED;
  return has_changed ? fabs(shift_of(&own)) / hypot(lap_estimate_error(&own), PEER_SPREAD) : 0;
}

// A peer that has changed would make the others seem to have, so the clearest such is taken out.
static void settle_peers(judging *work, lap_side side) {
  lap_comparison *comparison = work->comparison;
  choose_peers(work, side);
  sum_peers(work, side);
  for (int round = 0; round < MOST_ROUNDS && work->peer_count > 1; round++) {
    lap_comparison_row *clearest = NULL;
    double most = 0;
    LAP_EACH (lap_comparison_row, row, comparison->rows) {
      const double strength =
          row->side == side && row->is_peer ? judge_against_peers(work, row) : 0;
      if (strength > most) clearest = row, most = strength;
    }
    if (!clearest) break;
    clearest->is_peer = false;
    sum_peers(work, side);
  }
  memcpy(work->batches, work->reference, comparison->run_count * sizeof *work->batches);
  const lap_estimate peers = estimate_batches(work, true);
  const double shift = work->peer_count > 1 ? shift_of(&peers) : NAN;
  comparison->shifts[side] = (lap_common_shift){exp(shift), fabs(shift) <= work->drift};
}

// Of the sides that tell one, the common shift that goes furthest in the row's direction.
static double common_shift_for(const lap_comparison *comparison, const lap_comparison_row *row) {
  const double direction = copysign(1, shift_of(&row->steady));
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

static void judge_side(judging *work, lap_side side) {
  lap_comparison *comparison = work->comparison;
  sum_peers(work, side);
  LAP_EACH (lap_comparison_row, row, comparison->rows) {
    if (row->side != side || !is_on_both_sides(row)) continue;
    if (is_part_of(row, side) && has_peers(work, row))
      judge_against_peers(work, row);
    else
      judge_alone(work, row, common_shift_for(comparison, row));
  }
}

// A span with too few calls is the same in every batch of a sum, and is no steadier for that.
static void add_hidden_variance(lap_batches *sum, const lap_comparison_row *row,
                                const lap_batches *part) {
  sum->sampling_variance += part->sampling_variance;
  if (part->count < LAP_LEAST_BATCHES && sum->count >= LAP_LEAST_BATCHES)
    sum->sampling_variance += pow(ONE_CALL_SPREAD * row->weight * lap_batches_value(part), 2);
}

// A trace's total is that of its parts. By call, it is what the base's calls would take.
static bool add_trace_total(const judging *work) {
  lap_comparison *comparison = work->comparison;
  const bool is_per_call = comparison->runs->per == LAP_PER_CALL;
  clear_reference(work, LAP_SIDE_COUNT);
  LAP_EACH (const lap_comparison_row, row, comparison->rows) {
    if (is_per_call && !is_on_both_sides(row)) continue;
    add_to_reference(work, row, 1);
    for (uint32_t run = 0; run < comparison->run_count; run++)
      if (row->series[run])
        add_hidden_variance(&work->reference[run], row, &row->series[run]->batches);
  }
  lap_comparison_row *total = lap_comparison_add_row(comparison, LAP_SERIES_TOTAL, LAP_SIDE_COUNT);
  if (!total) return false;
  lap_text_put(&total->name, is_per_call ? "all of the base's calls" : "all");
  for (uint32_t run = 0; run < comparison->run_count; run++) {
    comparison->runs[run].total.batches = work->reference[run];
    total->series[run] = &comparison->runs[run].total;
  }
  measure_row(work, total);
  return true;
}

int lap_compare_row_sizes(const void *left, const void *right) {
  const lap_comparison_row *a = left, *b = right;
  if (lap_row_size_ns(a) != lap_row_size_ns(b))
    return lap_row_size_ns(a) > lap_row_size_ns(b) ? -1 : 1;
  const int order = lap_str_compare(lap_text_view(&a->name), lap_text_view(&b->name));
  return order ? order : (int)(a->side * 8 + a->kind) - (int)(b->side * 8 + b->kind);
}

static double unsteadiness_of(const lap_comparison *comparison) {
  double squares = 0;
  for (uint32_t run = 0; run < comparison->run_count; run++)
    squares += pow(comparison->runs[run].unsteadiness, 2);
  return sqrt(squares / comparison->run_count);
}

static void allow_for_machine(judging *work) {
  const lap_comparison *comparison = work->comparison;
  const uint32_t new_count = comparison->run_count - comparison->base_count;
  double spread = pow(unsteadiness_of(comparison), 2);
  LAP_EACH (const lap_comparison_row, row, comparison->rows)
    if (row->kind == LAP_SERIES_TOTAL && row->side != LAP_SIDE_CPU)
      spread = fmax(spread, pow(row->steady.run_spread, 2));
  work->wander =
      WANDER_DEVIATIONS * sqrt(spread * (1.0 / comparison->base_count + 1.0 / new_count));
  const uint32_t run_count = LAP_MIN(comparison->base_count, new_count);
  work->leeway =
      fmax(work->wander, comparison->runs->is_software ? SOFTWARE_DRIFT / sqrt(run_count) : 0);
  work->drift = fmax(work->leeway, run_count == 1 ? ONE_RUN_DRIFT : 0);
  if (isnan(comparison->options.drift)) return;
  work->leeway = work->drift = log1p(comparison->options.drift);
  work->wander = fmin(work->wander, work->drift);
}

static void estimate_row(const judging *work, lap_comparison_row *row) {
  row->change = row->own = (lap_interval){NAN, NAN, NAN};
  if (is_on_both_sides(row)) {
    row->change = lap_interval_of(&row->steady, row->risk);
    take_batches(work, row);
    row->steady = estimate_batches(work, true);
  } else if (row->kind == LAP_SERIES_TOTAL) {
    row->verdict = LAP_VERDICT_UNKNOWN;
    row->reason = LAP_REASON_ONE_SIDE;
  } else {
    row->verdict = isnan(row->values_ns[LAP_BASE]) ? LAP_VERDICT_NEW : LAP_VERDICT_VANISHED;
  }
}

static bool judge(judging *work) {
  lap_comparison *comparison = work->comparison;
  LAP_EACH (lap_comparison_row, row, comparison->rows) measure_row(work, row);
  if (comparison->runs->per != LAP_PER_FRAME && !comparison->runs->is_inclusive &&
      !add_trace_total(work))
    return false;
  if (comparison->rows.count)
    qsort(comparison->rows.items, comparison->rows.count, sizeof(lap_comparison_row),
          lap_compare_row_sizes);
  share_out_risk(comparison);
  LAP_EACH (lap_comparison_row, row, comparison->rows) estimate_row(work, row);
  allow_for_machine(work);
  for (lap_side side = 0; side <= LAP_SIDE_COUNT; side++) settle_peers(work, side);
  for (lap_side side = 0; side <= LAP_SIDE_COUNT; side++) judge_side(work, side);
  return true;
}

// Whatever unsettles a machine does not slow all parts alike, and lasts longer than a run. With
// more runs a side, their own differences show more of that.
static lap_hidden_noise hidden_noise_of(const lap_comparison *comparison) {
  const lap_per per = comparison->runs->per;
  const double run_count =
      LAP_MIN(comparison->base_count, comparison->run_count - comparison->base_count);
  const double widening =
      fmin(pow(unsteadiness_of(comparison) / TROUBLED_SPREAD, 2), MOST_WIDENING);
  return (lap_hidden_noise){per == LAP_PER_RUN || per == LAP_PER_SECOND ? WHOLE_RUN_SPREAD : 0,
                            1 + widening / run_count};
}

bool lap_judge_rows(lap_comparison *comparison) {
  judging work = {.comparison = comparison,
                  .batches = calloc(comparison->run_count, sizeof(lap_batches)),
                  .reference = calloc(comparison->run_count, sizeof(lap_batches)),
                  .hidden = hidden_noise_of(comparison)};
  const bool has_memory = work.batches && work.reference && judge(&work);
  free(work.batches);
  free(work.reference);
  return has_memory;
}
