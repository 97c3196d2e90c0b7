// Decides whether stalls recur on one side and not on the other. A mean hides them: ten stalls in a
// thousand frames look like the bursts that a busy machine causes.
#include "analysis/compare/judging.h"

#define LEAST_RATE_RATIO 4.0 // of the two sides' stalls per frame
#define SURE_CHANCE 0.001    // of so uneven a count, if both sides stalled equally often
#define LONG_RATIO 2.5       // to the usual value: at 60 Hz, two or more missed refreshes
#define VERY_LONG_RATIO 4.0
#define LEAST_VISIBLE_NS 8e6 // half a refresh at 60 Hz
#define VISIBLE_EXCESS 0.5   // of the usual frame
enum { LEAST_COUNT = 3, SHORT_FRAMES = 2 };

static double excess_of(const lap_stall *stall) {
  return stall->time_ns - stall->usual_ns;
}

// The stalls of one side that exceed the usual value by at least some time.
typedef struct {
  double count, frame_count;
  double short_count;
  double least_ratio, least_excess_ns, most_excess_ns, time_ns; // the last is their mean
  double interval_count, regular_count; // of the steps from one stall to the next
  bool is_in_every_run;
} stall_tally;

static void tally_run(stall_tally *tally, const lap_series *series, double least_excess_ns) {
  const lap_stall *before = NULL;
  double interval_before = NAN;
  LAP_EACH (const lap_stall, stall, series->stalls) {
    if (excess_of(stall) < least_excess_ns) continue;
    tally->time_ns += (stall->time_ns - tally->time_ns) / ++tally->count;
    tally->short_count += stall->frame_count <= SHORT_FRAMES;
    tally->least_ratio = fmin(tally->least_ratio, stall->time_ns / stall->usual_ns);
    tally->least_excess_ns = fmin(tally->least_excess_ns, excess_of(stall));
    tally->most_excess_ns = fmax(tally->most_excess_ns, excess_of(stall));
    const double interval = before ? (double)(stall->position - before->position) : NAN;
    tally->interval_count += !isnan(interval_before);
    tally->regular_count += fabs(interval - interval_before) <= 0.04 * interval;
    before = stall, interval_before = interval;
  }
  tally->is_in_every_run &= before != NULL;
}

static stall_tally tally_side(const lap_comparison *comparison, const lap_comparison_row *row,
                              int side, double least_excess_ns) {
  stall_tally tally = {
      .least_ratio = INFINITY, .least_excess_ns = INFINITY, .is_in_every_run = true};
  for (uint32_t run = 0; run < comparison->run_count; run++) {
    if (!lap_is_run_of(comparison, run, side)) continue;
    tally.frame_count += (double)comparison->runs[run].used_count;
    if (row->series[run]) tally_run(&tally, row->series[run], least_excess_ns);
  }
  return tally;
}

// The binomial chance that at least `own` of the stalls fall on this side.
static double chance_of(const stall_tally *own, const stall_tally *other) {
  const double share = own->frame_count / (own->frame_count + other->frame_count);
  const double all = own->count + other->count;
  double chance = 0;
  for (uint64_t fewer = 0; fewer <= (uint64_t)other->count; fewer++) {
    const double count = all - (double)fewer;
    chance += exp(lgamma(all + 1) - lgamma(count + 1) - lgamma(all - count + 1) +
                  count * log(share) + (all - count) * log1p(-share));
  }
  return chance;
}

// Other jobs on the machine cause stalls too, but those come at any time, have any length, and
// often last for several frames. A software GPU feels them most.
static bool is_programs_own(const stall_tally *own, const stall_tally *other, bool is_software) {
  if (chance_of(own, other) < (is_software ? SURE_CHANCE * SURE_CHANCE : SURE_CHANCE)) return true;
  const bool is_regular = own->regular_count >= 0.75 * own->interval_count;
  const bool is_long = own->least_ratio >= LONG_RATIO,
             is_very_long = own->least_ratio >= VERY_LONG_RATIO;
  if (is_regular && own->regular_count >= (is_long ? 1 : 2)) return true;
  if (own->short_count < own->count || other->count > 0) return false;
  const bool are_alike = own->most_excess_ns <= 1.25 * own->least_excess_ns;
  if (is_software) return is_very_long && (are_alike || own->count >= 2 * LEAST_COUNT);
  return is_very_long || (is_long && own->count > LEAST_COUNT);
}

// Tries the largest stalls first, so that small ones on both sides do not hide them. The other
// side's stalls count from half of that size.
static bool recurs_on(const lap_comparison *comparison, lap_comparison_row *row, int side,
                      double least_excess_ns) {
  double level_ns = tally_side(comparison, row, side, least_excess_ns).most_excess_ns;
  while (level_ns > least_excess_ns) {
    level_ns = fmax(level_ns * 0.8, least_excess_ns);
    const stall_tally own = tally_side(comparison, row, side, level_ns);
    const stall_tally other = tally_side(comparison, row, !side, own.least_excess_ns / 2);
    if (own.count < LEAST_COUNT || !own.is_in_every_run ||
        own.count / own.frame_count < LEAST_RATE_RATIO * other.count / other.frame_count ||
        !is_programs_own(&own, &other, comparison->runs->is_software))
      continue;
    const stall_tally alike =
        tally_side(comparison, row, side, fmax(own.least_excess_ns / 2, least_excess_ns));
    row->stall_counts[side] = (uint32_t)alike.count;
    row->stall_counts[!side] = (uint32_t)other.count;
    row->stall_ns = alike.time_ns;
    return true;
  }
  return false;
}

// A stall counts if a player would see it, or if it moves the row's mean as far as a verdict needs.
static void judge_row(const lap_comparison *comparison, lap_comparison_row *row, int side) {
  const double change_ns = row->values_ns[side] - row->values_ns[!side];
  const bool moves_mean = change_ns > comparison->options.threshold * row->values_ns[!side] &&
                          change_ns >= lap_least_change_ns(comparison, row) &&
                          row->reason != LAP_REASON_WITH_THE_REST;
  const double usual_frame_ns =
      comparison->runs[side == LAP_BASE ? 0 : comparison->base_count].usual_frame_ns;
  // On a side that is faster as a whole, a stall must also be longer than the other side's frames.
  const double visible_ns =
      fmax(fmax(VISIBLE_EXCESS, comparison->options.threshold) * usual_frame_ns, LEAST_VISIBLE_NS) -
      2 * fmin(change_ns, 0);
  if (!recurs_on(comparison, row, side, fmax(moves_mean ? change_ns : visible_ns, 1))) return;
  const lap_verdict verdict = side == LAP_NEW ? LAP_VERDICT_REGRESSED : LAP_VERDICT_IMPROVED;
  if (row->verdict == verdict || row->verdict == LAP_VERDICT_REGRESSED) return;
  row->verdict = verdict;
  row->reason = LAP_REASON_STALLS;
}

void lap_judge_stalls(lap_comparison *comparison) {
  LAP_EACH (lap_comparison_row, row, comparison->rows) {
    if (!lap_is_on_both_sides(row) || row->verdict == LAP_VERDICT_UNKNOWN) continue;
    judge_row(comparison, row, LAP_BASE);
    judge_row(comparison, row, LAP_NEW);
  }
}
