// Estimates the ratio of two sides' means, with a confidence interval. It uses no random numbers.
#ifndef LAP_ANALYSIS_COMPARE_ESTIMATE_H
#define LAP_ANALYSIS_COMPARE_ESTIMATE_H

#include "analysis/compare/run.h"

enum { LAP_BASE, LAP_NEW };

typedef struct {
  double means[2];     // by side: the mean of its runs' values; NAN if it has none
  double variances[2]; // of the means; NAN if there is too little to tell
  double freedom;      // the degrees of freedom of those
  double run_spread;   // the relative standard deviation between a side's runs; 0 with one a side
} lap_estimate;

// An interval of the ratio of new to base. An end is 0 or infinite if the data cannot bound it, and
// NAN if the variances are NAN.
typedef struct {
  double ratio, low, high;
} lap_interval;

// How runs differ beyond what their batches show.
typedef struct {
  double least_spread; // a relative standard deviation that each run's value has besides
  double widening;     // of the variance from the batches; at least 1
} lap_hidden_noise;

// The first `base_count` runs are the base. One without weight is left out.
lap_estimate lap_estimate_of(const lap_batches *runs, uint32_t run_count, uint32_t base_count,
                             lap_hidden_noise hidden);
// The chance that the true ratio lies beyond a given end of the interval is `risk`.
lap_interval lap_interval_of(const lap_estimate *estimate, double risk);
// The relative standard error of the ratio.
double lap_estimate_error(const lap_estimate *estimate);

// Sets the weight of a few outlying batches to 0. Returns whether it found any.
bool lap_drop_bursts(lap_batches *batches);
// The same for one whole run of a side with three or more, if it is far slower than the side's
// others.
void lap_drop_slow_run(lap_batches *runs, uint32_t run_count, uint32_t base_count);
// What a variable of Student's distribution exceeds with the chance `risk`, to about 2%.
double lap_student_quantile(double risk, double freedom);

#endif
