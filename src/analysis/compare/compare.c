#include "analysis/compare/compare.h"

#include <math.h>

const char *const lap_run_side_names[] = {"base", "new"};

void lap_comparison_free(lap_comparison *comparison) {
  LAP_EACH (lap_comparison_row, row, comparison->rows) {
    lap_text_free(&row->name);
    lap_text_free(&row->base_name);
    free(row->series);
  }
  LAP_RELEASE(comparison->rows);
  LAP_RELEASE(comparison->counters);
  lap_text_free(&comparison->headline);
  lap_warnings_free(&comparison->warnings);
  lap_warnings_free(&comparison->failures);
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

static bool measure_tail(lap_comparison *comparison, int side) {
  lap_distribution times = {0};
  uint64_t count = 0, over_budget_count = 0;
  bool has_memory = true;
  for (uint32_t i = 0; i < comparison->run_count; i++) {
    const lap_run *run = &comparison->runs[i];
    if (!lap_is_run_of(comparison, i, side)) continue;
    count += run->used_count;
    over_budget_count += run->over_budget_count;
    LAP_EACH (const lap_frame_bin, bin, run->frame_times)
      has_memory &= LAP_APPEND(times, *bin) != 0;
  }
  lap_distribution_sort(&times);
  comparison->tails[side] = !times.count
                                ? (lap_tail){NAN, NAN, NAN, NAN}
                                : (lap_tail){(double)lap_distribution_at_ns(&times, 950000),
                                             (double)lap_distribution_at_ns(&times, 990000),
                                             (double)lap_distribution_at_ns(&times, 1000000),
                                             lap_ratio(100.0 * (double)over_budget_count, count)};
  free(times.items);
  return has_memory;
}

static void conclude(lap_comparison *comparison) {
  uint32_t counts[LAP_VERDICT_COUNT] = {0};
  LAP_EACH (const lap_comparison_row, row, comparison->rows) {
    counts[row->verdict]++;
    comparison->total_count += row->kind == LAP_SERIES_TOTAL;
    comparison->is_judged |= row->verdict <= LAP_VERDICT_IMPROVED;
  }
  for (lap_verdict verdict = LAP_VERDICT_REGRESSED; verdict <= LAP_VERDICT_IMPROVED; verdict++) {
    counts[verdict] += lap_counters_with_verdict(comparison, verdict);
    comparison->is_judged |= counts[verdict] > 0;
  }
  comparison->is_judged |= comparison->failures.count > 0;
  comparison->verdict = counts[LAP_VERDICT_REGRESSED] || comparison->failures.count
                            ? LAP_VERDICT_REGRESSED
                        : counts[LAP_VERDICT_IMPROVED] ? LAP_VERDICT_IMPROVED
                                                       : LAP_VERDICT_UNCHANGED;
}

bool lap_compare(lap_comparison *comparison) {
  if (!lap_reconcile_names(comparison->runs, comparison->run_count) ||
      !lap_match_rows(comparison) || !lap_judge_rows(comparison) ||
      !lap_judge_counters(comparison) || !measure_tail(comparison, LAP_BASE) ||
      !measure_tail(comparison, LAP_NEW))
    return false;
  if (comparison->rows.count)
    qsort(comparison->rows.items, comparison->rows.count, sizeof(lap_comparison_row), by_interest);
  lap_find_failures(comparison);
  conclude(comparison);
  lap_write_headline(comparison);
  lap_warn_of_differences(comparison);
  return !comparison->headline.failed;
}
