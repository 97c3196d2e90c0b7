#include "compare/compare.h"

#include <math.h>

void lap_comparison_free(lap_comparison *comparison) {
  LAP_EACH (lap_comparison_row, row, comparison->rows) {
    lap_text_free(&row->name);
    lap_text_free(&row->base_name);
    free(row->series);
  }
  LAP_RELEASE(comparison->rows);
  lap_text_free(&comparison->headline);
  lap_warnings_free(&comparison->warnings);
}

// Totals come in the order frame, GPU, CPU.
static int rank_of(const lap_comparison_row *row) {
  if (row->kind == LAP_SERIES_TOTAL) return row->side == LAP_SIDE_COUNT ? 0 : 1 + (int)row->side;
  return row->verdict == LAP_VERDICT_REGRESSED ? 3 : row->verdict == LAP_VERDICT_IMPROVED ? 4 : 5;
}

static int by_interest(const void *left, const void *right) {
  const lap_comparison_row *a = left, *b = right;
  if (rank_of(a) != rank_of(b)) return rank_of(a) - rank_of(b);
  return lap_compare_row_sizes(left, right);
}

static const lap_common_shift *largest_shift(const lap_comparison *comparison, lap_side *side) {
  const lap_common_shift *largest = NULL;
  double most = log1p(comparison->options.threshold);
  for (lap_side each = 0; each <= LAP_SIDE_COUNT; each++) {
    const double size = fabs(log(comparison->shifts[each].ratio));
    if (size > most) largest = &comparison->shifts[ *side = each], most = size;
  }
  return largest;
}

static void tell_of_common_shift(lap_comparison *comparison) {
  static const char *const PLACES[] = {" on the GPU", " on the CPU", ""};
  lap_side side = LAP_SIDE_COUNT;
  const lap_common_shift *shift = largest_shift(comparison, &side);
  if (!shift) return;
  bool is_all = true;
  LAP_EACH (const lap_comparison_row, row, comparison->rows)
    is_all &= row->kind == LAP_SERIES_TOTAL ||
              (row->verdict != LAP_VERDICT_REGRESSED && row->verdict != LAP_VERDICT_IMPROVED);
  const double other = side == LAP_SIDE_COUNT ? NAN : comparison->shifts[1 - side].ratio;
  const bool is_everywhere = fabs(log(other / shift->ratio)) < log1p(comparison->options.threshold);
  lap_text_printf(&comparison->headline, " Everything%s%s is %s, by about %.0f%%%s",
                  is_all ? "" : " else", is_everywhere ? "" : PLACES[side],
                  shift->ratio > 1 ? "slower" : "faster", fabs(shift->ratio - 1) * 100,
                  shift->is_put_down_to_machine
                      ? ", which is within what the machine's speed may drift."
                      : ": look at the machine, or at what all parts share, such as the size.");
}

static void conclude(lap_comparison *comparison) {
  uint32_t parts[LAP_VERDICT_COUNT] = {0}, totals[LAP_VERDICT_COUNT] = {0};
  LAP_EACH (const lap_comparison_row, row, comparison->rows) {
    (row->kind == LAP_SERIES_TOTAL ? totals : parts)[row->verdict]++;
    comparison->total_count += row->kind == LAP_SERIES_TOTAL;
    comparison->is_judged |= row->verdict <= LAP_VERDICT_IMPROVED;
  }
  const lap_verdict verdict = comparison->verdict =
      parts[LAP_VERDICT_REGRESSED] + totals[LAP_VERDICT_REGRESSED] ? LAP_VERDICT_REGRESSED
      : parts[LAP_VERDICT_IMPROVED] + totals[LAP_VERDICT_IMPROVED] ? LAP_VERDICT_IMPROVED
                                                                   : LAP_VERDICT_UNCHANGED;
  const char *opening = verdict == LAP_VERDICT_REGRESSED ? "Regressed" : "Improved";
  const char *way = verdict == LAP_VERDICT_REGRESSED ? "slower" : "faster";
  lap_text *out = &comparison->headline;
  if (!comparison->is_judged)
    lap_text_printf(out, "There are too few %s to judge.",
                    comparison->runs->per == LAP_PER_FRAME ? "frames" : "calls");
  else if (verdict == LAP_VERDICT_UNCHANGED)
    lap_text_put(out, "Unchanged: nothing is past both the noise and the threshold.");
  else if (parts[verdict])
    lap_text_printf(out, "%s: %u %s %s.", opening, parts[verdict],
                    parts[verdict] == 1 ? "part is" : "parts are", way);
  else
    lap_text_printf(out, "%s: the whole is %s, and no part of both sides stands out.", opening,
                    way);
  tell_of_common_shift(comparison);
}

bool lap_compare(lap_comparison *comparison) {
  for (uint32_t run = 0; run < comparison->base_count; run++)
    comparison->whole_ns += comparison->runs[run].whole_ns / comparison->base_count;
  if (!lap_match_rows(comparison) || !lap_judge_rows(comparison)) return false;
  if (comparison->rows.count)
    qsort(comparison->rows.items, comparison->rows.count, sizeof(lap_comparison_row), by_interest);
  conclude(comparison);
  lap_warn_of_differences(comparison);
  return !comparison->headline.failed;
}
