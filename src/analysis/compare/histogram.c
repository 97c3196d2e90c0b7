#include "analysis/compare/histogram.h"

#include <math.h>

typedef LAP_ARRAY(float) examples;

static int by_value(const void *left, const void *right) {
  const float a = *(const float *)left, b = *(const float *)right;
  return (a > b) - (a < b);
}

static bool gather(examples *sorted, const lap_comparison *comparison,
                   const lap_comparison_row *row, int side) {
  for (uint32_t run = 0; run < comparison->run_count; run++) {
    if (!lap_is_run_of(comparison, run, side) || !row->series[run]) continue;
    LAP_EACH (const float, time_ns, row->series[run]->examples_ns)
      if (!isnan(*time_ns) && !LAP_APPEND(*sorted, *time_ns)) return false;
  }
  if (sorted->count) qsort(sorted->items, sorted->count, sizeof(float), by_value);
  return true;
}

double lap_histogram_place(const lap_row_histogram *plot, double time_ns) {
  return fmin(fmax((time_ns - plot->from_ns) / (plot->to_ns - plot->from_ns), 0), 0.9999);
}

static void fill_bins(lap_row_histogram *plot, const examples sides[2]) {
  for (const examples *side = sides; side < sides + 2; side++) {
    if (!side->count) continue;
    plot->from_ns = fmin(plot->from_ns, side->items[side->count / 100]);
    plot->to_ns = fmax(plot->to_ns, side->items[side->count - 1 - side->count / 100]);
    plot->medians_ns[side - sides] = side->items[side->count / 2];
  }
  const double margin_ns = fmax(plot->to_ns * 0.03, 1);
  plot->from_ns = fmax(plot->from_ns - margin_ns, 0);
  plot->to_ns += margin_ns;
  for (int side = LAP_BASE; side <= LAP_NEW; side++)
    LAP_EACH (const float, time_ns, sides[side]) {
      double *share =
          &plot->shares[side][(int)(lap_histogram_place(plot, *time_ns) * LAP_ROW_BINS)];
      *share += 1.0 / sides[side].count;
      plot->tallest = fmax(plot->tallest, *share);
    }
}

bool lap_row_histogram_of(lap_row_histogram *plot, const lap_comparison *comparison,
                          const lap_comparison_row *row) {
  examples sides[2] = {0};
  *plot = (lap_row_histogram){.from_ns = INFINITY, .medians_ns = {NAN, NAN}};
  const bool has_memory = gather(&sides[LAP_BASE], comparison, row, LAP_BASE) &&
                          gather(&sides[LAP_NEW], comparison, row, LAP_NEW);
  if (has_memory) fill_bins(plot, sides);
  free(sides[LAP_BASE].items);
  free(sides[LAP_NEW].items);
  return has_memory;
}
