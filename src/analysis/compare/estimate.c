#include "analysis/compare/estimate.h"

#include <math.h>

#define MANY_DEGREES 1000.0

double lap_student_quantile(double risk, double freedom) {
  double low = 0, high = 10;
  for (int step = 0; step < 24; step++) {
    const double middle = (low + high) / 2;
    *(erfc(middle / sqrt(2)) / 2 > risk ? &low : &high) = middle;
  }
  // Peizer and Pratt's normal approximation, solved for t.
  const double gain = pow(freedom - 2.0 / 3 + 0.1 / freedom, 2) / (freedom - 5.0 / 6);
  return sqrt(freedom * expm1(high * high / gain));
}

static double median_of(double *values, uint32_t count) {
  for (uint32_t i = 1; i < count; i++)
    for (uint32_t j = i; j > 0 && values[j] < values[j - 1]; j--) {
      const double smaller = values[j];
      values[j] = values[j - 1];
      values[j - 1] = smaller;
    }
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

bool lap_drop_bursts(lap_batches *batches) {
  enum { LEAST_COUNT = 8 };
  const double least_distance = 0.1, deviations = 4 * 1.4826; // four standard ones
  double values[LAP_MOST_BATCHES];
  uint32_t count = 0, far_count = 0;
  LAP_EACH_BATCH (const lap_batch, batch, batches) values[count++] = batch->sum_ns / batch->weight;
  if (count < LEAST_COUNT) return false;
  const double median = median_of(values, count);
  for (uint32_t i = 0; i < count; i++) values[i] = fabs(values[i] - median);
  const double reach = fmax(deviations * median_of(values, count), least_distance * median);
  for (uint32_t i = 0; i < count; i++) far_count += values[i] > reach;
  // What happens more often, or is all that there is, belongs to the program.
  if (!(median > 0) || far_count * 10 > count * 3) return false;
  LAP_EACH_BATCH (lap_batch, batch, batches)
    if (fabs(batch->sum_ns / batch->weight - median) > reach) *batch = (lap_batch){0};
  return far_count;
}

// Relative to the run's value, and NAN for a batch without weight.
typedef struct {
  double items[LAP_MOST_BATCHES];
} residuals;

static residuals residuals_of(const lap_batches *batches) {
  lap_batch all = {0};
  double count = 0;
  LAP_EACH_BATCH (const lap_batch, batch, batches)
    all.sum_ns += batch->sum_ns, all.weight += batch->weight, count++;
  residuals found;
  for (uint32_t i = 0; i < LAP_MOST_BATCHES; i++) {
    const lap_batch *batch = &batches->items[i];
    found.items[i] = i >= batches->count || !(batch->weight > 0) ? NAN
                     : all.sum_ns > 0
                         ? (batch->sum_ns / all.sum_ns - batch->weight / all.weight) * count
                         : 0;
  }
  return found;
}

// A scene that changes as it plays does so in every run, and that is no noise. Sets `course` to
// what the runs' residuals share, if it is most of them. Returns the factor that then mends a
// variance.
static double find_course(const lap_batches *runs, uint32_t run_count, residuals *course) {
  const double most_left = 0.2;
  double sums[LAP_MOST_BATCHES] = {0}, counts[LAP_MOST_BATCHES] = {0}, squares = 0, shared = 0;
  *course = (residuals){0};
  for (uint32_t run = 0; run < run_count; run++) {
    if (runs[run].count != runs->count || runs->count < 2 * LAP_LEAST_BATCHES) return 1;
    uint32_t busy_count = 0; // what happens once has the same course whatever its noise
    LAP_EACH_BATCH (const lap_batch, batch, &runs[run]) busy_count += batch->sum_ns > 0;
    if (busy_count < LAP_LEAST_BATCHES) return 1;
    const residuals own = residuals_of(&runs[run]);
    for (uint32_t i = 0; i < runs->count; i++)
      if (!isnan(own.items[i]))
        sums[i] += own.items[i], squares += own.items[i] * own.items[i], counts[i]++;
  }
  residuals mean = {0};
  for (uint32_t i = 0; i < runs->count; i++) {
    if (counts[i] > 1) mean.items[i] = sums[i] / counts[i];
    shared += mean.items[i] * sums[i];
  }
  const double factor = run_count / (run_count - 1.0);
  if (!((squares - shared) * factor < most_left * squares)) return 1;
  *course = mean;
  return factor;
}

// The relative variance of a run's value; NAN if it has too few batches. Batches that follow each
// other still resemble each other, and count for fewer.
static double variance_within(const lap_batches *batches, const residuals *course,
                              double *freedom) {
  const residuals own = residuals_of(batches);
  double count = 0, squares = 0, products = 0, before = 0;
  for (uint32_t i = 0; i < batches->count; i++) {
    const double residual = own.items[i] - course->items[i];
    if (isnan(residual)) continue;
    squares += residual * residual;
    products += residual * before;
    before = residual;
    count++;
  }
  if (count < LAP_LEAST_BATCHES) return NAN;
  *freedom += count - 1;
  const double likeness = squares > 0 ? fmin(fmax(products / squares + 1 / count, 0), 0.9) : 0;
  return squares / (count - 1) * fmin((1 + likeness) / (1 - likeness) / count, 1);
}

typedef struct {
  double count, mean;
  double within;  // the mean variance of a run's value, over the runs that tell it; else NAN
  double squares; // of the runs' relative distances from the mean
} side_sums;

static side_sums sum_side(const lap_batches *runs, uint32_t count, const residuals *course,
                          double factor, double least_spread, double *freedom) {
  side_sums side = {0};
  double known_count = 0;
  for (const lap_batches *run = runs; run < runs + count; run++) {
    const double value = lap_batches_value(run);
    if (isnan(value)) continue;
    side.count++;
    side.mean += value;
    double variance = factor * value * value * variance_within(run, course, freedom);
    if (isnan(variance) && run->sampling_variance > 0) variance = 0, *freedom += MANY_DEGREES;
    variance += run->sampling_variance;
    if (!isnan(variance)) side.within += variance + pow(least_spread * value, 2), known_count++;
  }
  side.mean = side.count > 0 ? side.mean / side.count : NAN;
  side.within = known_count > 0 ? side.within / known_count : NAN;
  for (const lap_batches *run = runs; side.mean > 0 && run < runs + count; run++) {
    const double distance = lap_batches_value(run) / side.mean - 1;
    if (!isnan(distance)) side.squares += distance * distance;
  }
  return side;
}

void lap_drop_slow_run(lap_batches *runs, uint32_t run_count, uint32_t base_count) {
  const double least_distance = 0.15, deviations = 4;
  lap_batches *slowest = NULL;
  double most = least_distance, spread = 0;
  for (uint32_t run = 0; run < run_count; run++) {
    const int side = run >= base_count;
    if ((side == LAP_BASE ? base_count : run_count - base_count) < 3) continue;
    const lap_batches kept = runs[run];
    runs[run].count = 0;
    const lap_estimate others =
        lap_estimate_of(runs, run_count, base_count, (lap_hidden_noise){0, 1});
    runs[run] = kept;
    const double distance = lap_batches_value(&kept) / others.means[side] - 1;
    if (isfinite(distance) && distance > most)
      slowest = &runs[run], most = distance, spread = others.run_spread;
  }
  if (slowest && most > deviations * spread) slowest->count = 0;
}

lap_estimate lap_estimate_of(const lap_batches *runs, uint32_t run_count, uint32_t base_count,
                             lap_hidden_noise hidden) {
  residuals course;
  double inner_freedom = 0;
  const double factor = find_course(runs, run_count, &course);
  const side_sums sides[2] = {sum_side(runs, base_count, &course, factor * hidden.widening,
                                       hidden.least_spread, &inner_freedom),
                              sum_side(runs + base_count, run_count - base_count, &course,
                                       factor * hidden.widening, hidden.least_spread,
                                       &inner_freedom)};
  const double outer_freedom = sides[LAP_BASE].count + sides[LAP_NEW].count - 2;
  const double between =
      outer_freedom > 0 ? (sides[LAP_BASE].squares + sides[LAP_NEW].squares) / outer_freedom : 0;
  lap_estimate estimate = {.run_spread = sqrt(between)};
  double inner = 0, outer = 0;
  for (int i = LAP_BASE; i <= LAP_NEW; i++) {
    const side_sums *side = &sides[i];
    const double within = isnan(side->within) && outer_freedom >= 2
                              ? pow(hidden.least_spread * side->mean, 2)
                              : side->within;
    // Runs can differ by more than the noise inside each explains.
    const double excess = fmax(between * side->mean * side->mean - within, 0);
    estimate.means[i] = side->mean;
    estimate.variances[i] = (within + excess) / side->count;
    inner += within / side->count;
    outer += excess / side->count;
  }
  // Satterthwaite's rule. What the batches tell of a run's variance is worth two more runs.
  const double doubt = inner * inner / fmax(inner_freedom / factor, 2) +
                       outer * outer / (fmax(outer_freedom, 0) + 2);
  estimate.freedom = doubt > 0 ? fmin(pow(inner + outer, 2) / doubt, MANY_DEGREES) : MANY_DEGREES;
  return estimate;
}

double lap_estimate_error(const lap_estimate *estimate) {
  return sqrt(estimate->variances[LAP_BASE] / pow(estimate->means[LAP_BASE], 2) +
              estimate->variances[LAP_NEW] / pow(estimate->means[LAP_NEW], 2));
}

// Fieller's interval, which holds even where the base is close to nothing.
lap_interval lap_interval_of(const lap_estimate *estimate, double risk) {
  const double base = estimate->means[LAP_BASE], new = estimate->means[LAP_NEW];
  const double t_squared = pow(lap_student_quantile(risk, estimate->freedom), 2);
  const double base_doubt = t_squared * estimate->variances[LAP_BASE],
               new_doubt = t_squared * estimate->variances[LAP_NEW];
  lap_interval interval = {base == new ? 1 : new / base, NAN, NAN};
  if (isnan(base_doubt + new_doubt)) return interval;
  const double base_room = base * base - base_doubt, new_room = new *new - new_doubt;
  const double far_sum =
      base * new + sqrt(fmax(base * base * new_doubt + base_doubt * new_room, 0));
  interval.low = new_room > 0 ? fmin(new_room / far_sum, interval.ratio) : 0;
  interval.high = base_room > 0 ? fmax(far_sum / base_room, interval.ratio) : INFINITY;
  return interval;
}
