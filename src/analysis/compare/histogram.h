// The single times behind a row of a comparison, both sides on one axis.
#ifndef LAP_ANALYSIS_COMPARE_HISTOGRAM_H
#define LAP_ANALYSIS_COMPARE_HISTOGRAM_H

#include "analysis/compare/compare.h"

enum { LAP_ROW_BINS = 48 };

// The axis holds 98% of each side. The rest is in its first and last bins.
typedef struct {
  double from_ns, to_ns;
  double shares[2][LAP_ROW_BINS], tallest;
  double medians_ns[2]; // NAN for a side with no times
} lap_row_histogram;

// Returns false if memory runs out. `tallest` is 0 if neither side has times.
bool lap_row_histogram_of(lap_row_histogram *plot, const lap_comparison *comparison,
                          const lap_comparison_row *row);
// From 0 to just under 1.
double lap_histogram_place(const lap_row_histogram *plot, double time_ns);

#endif
