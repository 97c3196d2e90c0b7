// The warnings of a comparison: what makes its runs unlike, or its verdicts weak.
#include "analysis/compare/compare.h"

#include <math.h>

static lap_str fact_of(const lap_run *run, lap_fact fact) {
  return lap_strings_get(&run->names, run->facts[fact]);
}

static void warn_of_fact(lap_comparison *comparison, lap_fact fact) {
  static const char *const WORDS[LAP_FACT_COUNT][2] = {{"adapter_differs", "adapter"},
                                                       {"size_differs", "size"},
                                                       {"detail_differs", "detail"},
                                                       {"browser_differs", "runtime"},
                                                       {"renderer_differs", "renderer"}};
  const lap_run *first = NULL;
  for (const lap_run *run = comparison->runs; run < comparison->runs + comparison->run_count;
       run++) {
    if (!run->facts[fact]) continue;
    if (!first) first = run;
    if (!lap_str_equal(fact_of(first, fact), fact_of(run, fact)))
      lap_warn(&comparison->warnings, WORDS[fact][0], 1,
               "The %s differs: %.*s in %s, and %.*s in %s.", WORDS[fact][1],
               LAP_STR_ARGS(fact_of(first, fact)), first->file_name,
               LAP_STR_ARGS(fact_of(run, fact)), run->file_name);
  }
}

lap_gpu_clocks lap_gpu_clocks_of(const lap_comparison *comparison, int side) {
  if (comparison->runs->per != LAP_PER_FRAME) return (lap_gpu_clocks){NAN, NAN};
  const double count =
      side == LAP_BASE ? comparison->base_count : comparison->run_count - comparison->base_count;
  lap_gpu_clocks clocks = {0};
  for (uint32_t run = 0; run < comparison->run_count; run++) {
    if (!lap_is_run_of(comparison, run, side)) continue;
    clocks.core_mhz += comparison->runs[run].gpu_clock_mhz / count;
    clocks.memory_mhz += comparison->runs[run].gpu_memory_clock_mhz / count;
  }
  return clocks;
}

static void warn_of_clock(lap_comparison *comparison, const char *clock, double base_mhz,
                          double new_mhz) {
  const double least_ratio = 1.03;
  lap_warn(
      &comparison->warnings, "gpu_clock_differs", fabs(log(new_mhz / base_mhz)) > log(least_ratio),
      "The GPU's %s differs: %.0f MHz on the base side, and %.0f MHz on the new side. A change "
      "that all passes share may come from that. Lock the clock, or record again.",
      clock, base_mhz, new_mhz);
}

static void warn_of_run(lap_comparison *comparison, const lap_run *run) {
  lap_warnings *warnings = &comparison->warnings;
  if (run->per == LAP_PER_FRAME && run->used_count < LAP_LEAST_FRAMES)
    lap_warn(
        warnings, "too_few_frames", 1,
        "%s has too few frames to judge its noise: %llu after the warm-up, where %d are needed.",
        run->file_name, (unsigned long long)run->used_count, LAP_LEAST_FRAMES);
  else if (run->per == LAP_PER_FRAME && run->series.items->batches.count < LAP_LEAST_BATCHES)
    lap_warn(warnings, "too_few_frames", 1,
             "%s keeps only spikes, and has too few gaps to judge its noise. Record for a minute, "
             "or without --spikes.",
             run->file_name);
  LAP_EACH (const lap_warning, warning, run->warnings)
    lap_warn(warnings, lap_text_c_string(&warning->code), warning->count, "%s: %s", run->file_name,
             lap_text_c_string(&warning->text));
}

static void warn_of_row(lap_comparison *comparison, const lap_comparison_row *row,
                        const double all_calls[2]) {
  const double most_call_change = 1.5;
  lap_warnings *warnings = &comparison->warnings;
  const char *name = lap_text_c_string(&row->name);
  if (row->reason == LAP_REASON_ONE_SIDE)
    lap_warn(warnings, "one_side_untimed", 1, "Only one side has times for %s.", name);
  if (lap_row_size_ns(row) < lap_least_change_ns(comparison, row)) return;
  if (row->reason == LAP_REASON_BURSTS && row->change.ratio > 1)
    lap_warn(warnings, "bursts", 1,
             "The mean of %s rose, but only through a few bursts that the machine may have caused. "
             "If they come from the program, a longer recording shows that they recur.",
             name);
  if (comparison->runs->per == LAP_PER_FRAME || row->kind == LAP_SERIES_TOTAL) return;
  if (row->reason == LAP_REASON_TOO_FEW)
    lap_warn(warnings, "too_few_calls", 1,
             "%s has too few calls to judge. Give two or more traces a side.", name);
  const double call_change =
      row->calls[LAP_NEW] / row->calls[LAP_BASE] /
      ((all_calls[LAP_NEW] - row->calls[LAP_NEW]) / (all_calls[LAP_BASE] - row->calls[LAP_BASE]));
  if (comparison->runs->per == LAP_PER_CALL && isfinite(log(call_change)) &&
      fabs(log(call_change)) > log(most_call_change))
    lap_warn(warnings, "calls_differ", 1,
             "Relative to the other spans, %s is called %.2g times as often. To count that, add "
             "--per run.",
             name, call_change);
}

void lap_warn_of_differences(lap_comparison *comparison) {
  for (lap_fact fact = 0; fact < LAP_FACT_COUNT; fact++) warn_of_fact(comparison, fact);
  const lap_gpu_clocks base = lap_gpu_clocks_of(comparison, LAP_BASE),
                       new = lap_gpu_clocks_of(comparison, LAP_NEW);
  warn_of_clock(comparison, "clock", base.core_mhz, new.core_mhz);
  warn_of_clock(comparison, "memory clock", base.memory_mhz, new.memory_mhz);
  for (uint32_t run = 0; run < comparison->run_count; run++)
    warn_of_run(comparison, &comparison->runs[run]);
  double all_calls[2] = {0};
  LAP_EACH (const lap_comparison_row, row, comparison->rows)
    for (int side = LAP_BASE; side <= LAP_NEW; side++) all_calls[side] += row->calls[side];
  LAP_EACH (const lap_comparison_row, row, comparison->rows)
    warn_of_row(comparison, row, all_calls);
}
