// Compares the counters of two sides. Counts do not depend on the machine, so the only noise is the
// program's own change from frame to frame.
#include "analysis/compare/compare.h"

#include <math.h>

enum { STRETCHES = 4 };

// A smaller change in a frame's mean costs nothing that can be measured.
static const double LEAST_CHANGES[LAP_COUNT_KINDS] = {[LAP_COUNT_DRAWS] = 3,
                                                      [LAP_COUNT_TRIANGLES] = 1000,
                                                      [LAP_COUNT_INDIRECT_DRAWS] = 3,
                                                      [LAP_COUNT_DISPATCHES] = 3,
                                                      [LAP_COUNT_INDIRECT_DISPATCHES] = 3,
                                                      [LAP_COUNT_PIPELINE_SWITCHES] = 3,
                                                      [LAP_COUNT_PASSES] = 3,
                                                      [LAP_COUNT_SUBMITS] = 3,
                                                      [LAP_COUNT_UPLOAD_BYTES] = 16 << 10,
                                                      [LAP_COUNT_READBACK_BYTES] = 16 << 10,
                                                      [LAP_COUNT_PIPELINES_CREATED] = 0.01,
                                                      [LAP_COUNT_BIND_GROUPS_CREATED] = 0.5,
                                                      [LAP_COUNT_GPU_WAITS] = 0.5,
                                                      [LAP_COUNT_GPU_MEMORY_BYTES] = 1 << 20,
                                                      [LAP_COUNT_ERRORS] = 0.01};

static void measure_stretches(lap_run_counter *out, const lap_summary *summary,
                              const lap_stretches *stretches, lap_string_id name) {
  double sums[STRETCHES] = {0}, counts[STRETCHES] = {0}, sum = 0, count = 0;
  for (uint32_t i = 0; i < stretches->count; i++) {
    const double value = lap_frame_counter(
        summary->table, lap_summary_frame(summary, stretches->items[i].index), name);
    if (isnan(value)) continue;
    const uint64_t stretch = (uint64_t)i * STRETCHES / stretches->count;
    sums[stretch] += value, sum += value;
    counts[stretch]++, count++;
  }
  out->mean = count > 0 ? sum / count : NAN;
  out->low = out->high = out->mean;
  for (int i = 0; i < STRETCHES; i++) {
    if (counts[i] == 0) continue;
    out->low = fmin(out->low, sums[i] / counts[i]);
    out->high = fmax(out->high, sums[i] / counts[i]);
  }
}

bool lap_run_add_counters(lap_run *run, const lap_summary *summary,
                          const lap_stretches *stretches) {
  LAP_EACH (const lap_counter_summary, counter, summary->counters) {
    const double mean = lap_ratio(counter->steady_total, counter->steady_frames);
    lap_run_counter kept = {lap_strings_intern(&run->names, counter->name),
                            lap_count_kind_of(summary, counter), mean, mean, mean};
    if (!summary->gaps.count) measure_stretches(&kept, summary, stretches, counter->id);
    if (!isnan(kept.mean) && !LAP_APPEND(run->counters, kept)) return false;
  }
  return !run->names.failed;
}

// Over the side's runs that have the counter.
static lap_run_counter of_side(const lap_comparison *comparison, int side, lap_str name,
                               bool *has_enough) {
  lap_run_counter all = {.mean = 0, .low = INFINITY, .high = -INFINITY};
  uint64_t count = 0;
  for (uint32_t i = 0; i < comparison->run_count; i++) {
    const lap_run *run = &comparison->runs[i];
    LAP_EACH (const lap_run_counter, counter, run->counters) {
      if (!lap_is_run_of(comparison, i, side) ||
          !lap_str_equal(lap_strings_get(&run->names, counter->name), name))
        continue;
      *has_enough &= run->used_count >= LAP_LEAST_BATCHES;
      all = (lap_run_counter){.mean = all.mean + counter->mean,
                              .low = fmin(all.low, counter->low),
                              .high = fmax(all.high, counter->high)};
      count++;
    }
  }
  all.mean = lap_ratio(all.mean, count);
  return all;
}

// Each quarter of each run must lie beyond all quarters of the other side.
static bool exceeds(const lap_comparison *comparison, lap_count_kind kind,
                    const lap_run_counter *more, const lap_run_counter *less) {
  return more->low > less->high && more->mean > less->mean * (1 + comparison->options.threshold) &&
         more->mean - less->mean >= LEAST_CHANGES[kind];
}

static lap_counter_row judge(const lap_comparison *comparison, lap_str name, lap_count_kind kind) {
  bool has_enough = true;
  const lap_run_counter base = of_side(comparison, LAP_BASE, name, &has_enough),
                        new = of_side(comparison, LAP_NEW, name, &has_enough);
  lap_counter_row row = {name, kind, {base.mean, new.mean}, LAP_VERDICT_UNCHANGED};
  if (isnan(base.mean) || isnan(new.mean))
    row.verdict = isnan(base.mean) ? LAP_VERDICT_NEW : LAP_VERDICT_VANISHED;
  // Nothing says whether more of a program's own counter is better or worse.
  else if (kind == LAP_COUNT_KINDS || !has_enough)
    row.verdict = base.mean == new.mean ? LAP_VERDICT_UNCHANGED : LAP_VERDICT_UNKNOWN;
  else if (exceeds(comparison, kind, &new, &base))
    row.verdict = LAP_VERDICT_REGRESSED;
  else if (exceeds(comparison, kind, &base, &new))
    row.verdict = LAP_VERDICT_IMPROVED;
  return row;
}

bool lap_judge_counters(lap_comparison *comparison) {
  for (const lap_run *run = comparison->runs; run < comparison->runs + comparison->run_count; run++)
    LAP_EACH (const lap_run_counter, counter, run->counters) {
      const lap_str name = lap_strings_get(&run->names, counter->name);
      bool is_known = false;
      LAP_EACH (const lap_counter_row, row, comparison->counters)
        is_known |= lap_str_equal(row->name, name);
      if (!is_known && !LAP_APPEND(comparison->counters, judge(comparison, name, counter->kind)))
        return false;
    }
  return true;
}

uint32_t lap_counters_with_verdict(const lap_comparison *comparison, lap_verdict verdict) {
  uint32_t count = 0;
  LAP_EACH (const lap_counter_row, row, comparison->counters) count += row->verdict == verdict;
  return count;
}
