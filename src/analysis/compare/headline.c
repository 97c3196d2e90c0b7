// The sentences that sum a comparison up. They must agree with every row of its table.
#include "analysis/compare/compare.h"

#include <math.h>

static bool has_changed(const lap_comparison_row *row) {
  return row->verdict == LAP_VERDICT_REGRESSED || row->verdict == LAP_VERDICT_IMPROVED;
}

static void tell_of_failures(lap_comparison *comparison) {
  const lap_warnings *failures = &comparison->failures;
  lap_text_printf(&comparison->headline, "Failed: %s, so the times cannot be trusted.",
                  lap_has_warning(failures, "new_errors")    ? "the new side has new errors"
                  : lap_has_warning(failures, "device_lost") ? "the new side lost its GPU device"
                  : lap_has_warning(failures, "crashed")     ? "the new side crashed"
                  : lap_has_warning(failures, "stalled")     ? "the new side stopped drawing"
                                                             : "one side has lost its GPU times");
}

// The first row, so a total if one has them, whose stalls gave the comparison its verdict.
static const lap_comparison_row *stalling_row(const lap_comparison *comparison) {
  const int side = comparison->verdict == LAP_VERDICT_REGRESSED ? LAP_NEW : LAP_BASE;
  LAP_EACH (const lap_comparison_row, row, comparison->rows)
    if (row->verdict == comparison->verdict && row->stall_counts[side] > row->stall_counts[!side])
      return row;
  return NULL;
}

static void tell_of_stalls(lap_text *out, const lap_comparison_row *row, bool is_new) {
  lap_text_printf(out, "a stall of about %.3g ms %s (%u times on the new side, and %u on the base)",
                  row->stall_ns / 1e6, is_new ? "recurs" : "is gone", row->stall_counts[LAP_NEW],
                  row->stall_counts[LAP_BASE]);
}

static void tell_of_changes(lap_comparison *comparison) {
  const bool is_slower = comparison->verdict == LAP_VERDICT_REGRESSED;
  const char *way = is_slower ? "slower" : "faster";
  const lap_comparison_row *stalling = stalling_row(comparison);
  lap_text *out = &comparison->headline;
  uint32_t part_count = 0, row_count = 0;
  LAP_EACH (const lap_comparison_row, row, comparison->rows)
    row_count += row->verdict == comparison->verdict;
  LAP_EACH (const lap_comparison_row, row, comparison->rows)
    part_count += row->kind != LAP_SERIES_TOTAL && row->verdict == comparison->verdict;
  lap_text_put(out, is_slower ? "Regressed: " : "Improved: ");
  if (stalling) tell_of_stalls(out, stalling, is_slower);
  if (part_count)
    lap_text_printf(out, "%s%u %s %s", stalling ? ", and " : "", part_count,
                    part_count == 1 ? "part is" : "parts are", way);
  else if (!stalling && row_count)
    lap_text_printf(out, "the total is %s, but no single part explains that", way);
  const uint32_t counter_count = lap_counters_with_verdict(comparison, comparison->verdict);
  if (counter_count)
    lap_text_printf(out, "%s%u %s %s", row_count ? ", and " : "", counter_count,
                    counter_count == 1 ? "counter is" : "counters are",
                    is_slower ? "higher" : "lower");
  lap_text_put_char(out, '.');
}

static void tell_of_tail(lap_comparison *comparison) {
  const lap_tail *base = &comparison->tails[LAP_BASE], *new = &comparison->tails[LAP_NEW];
  const double least_ratio = 1.5, least_points = 2;
  const bool has_moved = fabs(log(new->p99_ns / base->p99_ns)) > log(least_ratio) ||
                         fabs(new->overrun_percent - base->overrun_percent) > least_points;
  const bool has_frame_verdict = comparison->total_count && has_changed(comparison->rows.items);
  if (comparison->runs->per != LAP_PER_FRAME || !(has_moved || stalling_row(comparison))) return;
  lap_text_printf(
      &comparison->headline,
      " The 99th percentile of frame time went from %.1f to %.1f ms, and the frames over "
      "budget from %.1f%% to %.1f%%%s.",
      base->p99_ns / 1e6, new->p99_ns / 1e6, base->overrun_percent, new->overrun_percent,
      has_frame_verdict || comparison->verdict != LAP_VERDICT_UNCHANGED
          ? ""
          : ", which the machine's noise can explain");
}

// The ratio of the time in a side's parts that have no verdict of their own.
static double ratio_of_rest(const lap_comparison *comparison, lap_side side) {
  double sums_ns[2] = {0};
  LAP_EACH (const lap_comparison_row, row, comparison->rows)
    if (row->side == side && row->kind != LAP_SERIES_TOTAL && !has_changed(row) &&
        row->reason != LAP_REASON_THROUGH_CHILD && !isnan(row->change.ratio))
      for (int i = LAP_BASE; i <= LAP_NEW; i++) sums_ns[i] += lap_row_share_ns(row, i);
  return sums_ns[LAP_NEW] / sums_ns[LAP_BASE];
}

// The largest shift that is past the threshold, and that the plain sums bear out.
static const lap_common_shift *largest_shift(const lap_comparison *comparison, lap_side *side) {
  const double threshold = log1p(comparison->options.threshold);
  const lap_common_shift *largest = NULL;
  double most = threshold;
  for (lap_side each = 0; each <= LAP_SIDE_COUNT; each++) {
    const double shift = log(comparison->shifts[each].ratio),
                 rest = log(ratio_of_rest(comparison, each));
    if (fabs(shift) > most && shift * rest > 0 &&
        fabs(rest - shift) < fmax(threshold, fabs(shift) / 3))
      largest = &comparison->shifts[ *side = each], most = fabs(shift);
  }
  return largest;
}

static bool tell_of_common_shift(lap_comparison *comparison) {
  static const char *const PLACES[] = {" on the GPU", " on the CPU", ""};
  lap_side side = LAP_SIDE_COUNT;
  const lap_common_shift *shift = largest_shift(comparison, &side);
  if (!shift) return false;
  bool is_all = true;
  LAP_EACH (const lap_comparison_row, row, comparison->rows)
    is_all &= row->kind == LAP_SERIES_TOTAL || row->verdict == LAP_VERDICT_UNCHANGED ||
              row->verdict == LAP_VERDICT_UNKNOWN;
  const double other = side == LAP_SIDE_COUNT ? NAN : comparison->shifts[1 - side].ratio;
  const bool is_everywhere = fabs(log(other / shift->ratio)) < log1p(comparison->options.threshold);
  lap_text_printf(&comparison->headline, " Everything%s%s is %s, by about %.0f%%%s",
                  is_all ? "" : " else", is_everywhere ? "" : PLACES[side],
                  shift->ratio > 1 ? "slower" : "faster", fabs(shift->ratio - 1) * 100,
                  shift->is_put_down_to_machine
                      ? ", which is within what the machine's speed may drift."
                      : ": look at the machine, or at what all parts share, such as the size.");
  return true;
}

// A total that moved past the threshold and has no verdict looks like a contradiction, so say why.
static void tell_of_moved_total(lap_comparison *comparison) {
  static const char *const WHY[LAP_REASON_COUNT] = {
      [LAP_REASON_NOISE] = "which is within the noise of these runs",
      [LAP_REASON_WITH_THE_REST] = "which is within what the machine's speed may drift",
      [LAP_REASON_BURSTS] = "but only through a few bursts",
      [LAP_REASON_TOO_FEW] = "on too little data to judge"};
  for (const lap_comparison_row *row = comparison->rows.items;
       row < comparison->rows.items + comparison->total_count; row++) {
    if (!(fabs(log(row->change.ratio)) > log1p(comparison->options.threshold)) ||
        !WHY[row->reason] ||
        fabs(row->values_ns[LAP_NEW] - row->values_ns[LAP_BASE]) <
            lap_least_change_ns(comparison, row))
      continue;
    lap_text_printf(&comparison->headline, " The total for %s is %.0f%% %s, %s.",
                    lap_text_c_string(&row->name), fabs(row->change.ratio - 1) * 100,
                    row->change.ratio > 1 ? "higher" : "lower", WHY[row->reason]);
    return;
  }
}

void lap_write_headline(lap_comparison *comparison) {
  lap_text *out = &comparison->headline;
  if (comparison->failures.count) {
    tell_of_failures(comparison);
    return;
  }
  if (!comparison->is_judged)
    lap_text_printf(out, "There are too few %s to judge.",
                    comparison->runs->per == LAP_PER_FRAME ? "frames" : "calls");
  else if (comparison->verdict == LAP_VERDICT_UNCHANGED)
    lap_text_put(out, "Unchanged: no change is larger than both the noise and the threshold.");
  else
    tell_of_changes(comparison);
  if (comparison->is_judged) tell_of_tail(comparison);
  if (!tell_of_common_shift(comparison) && comparison->is_judged &&
      comparison->verdict != LAP_VERDICT_REGRESSED)
    tell_of_moved_total(comparison);
}
