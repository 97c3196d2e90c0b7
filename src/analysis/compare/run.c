#include "analysis/compare/run.h"

#include <math.h>

lap_series *lap_run_series(lap_run *run, lap_series_places *places, lap_str name,
                           lap_series_kind kind, lap_side side) {
  const lap_string_id id = lap_strings_intern(&run->names, name);
  if (run->names.failed || !LAP_RESERVE(*places, id + 1)) return NULL;
  if (!places->items[id]) {
    if (!LAP_APPEND(run->series,
                    (lap_series){.name = id, .kind = kind, .side = side, .batches.scale = 1}))
      return NULL;
    places->items[id] = run->series.count;
  }
  return &run->series.items[places->items[id] - 1];
}

double lap_batches_value(const lap_batches *batches) {
  lap_batch all = {0};
  for (uint32_t i = 0; i < batches->count; i++) {
    all.sum_ns += batches->items[i].sum_ns;
    all.weight += batches->items[i].weight;
  }
  return all.weight > 0 ? batches->scale * all.sum_ns / all.weight : NAN;
}

void lap_series_add_frames(lap_series *sum, const lap_series *more) {
  for (uint32_t i = 0; i < sum->batches.count; i++) {
    lap_batch *batch = &sum->batches.items[i];
    const lap_batch *other = &more->batches.items[i];
    if (!(batch->weight > 0))
      *batch = *other;
    else if (other->weight > 0)
      batch->sum_ns += other->sum_ns * batch->weight / other->weight;
  }
  for (uint32_t i = 0; i < LAP_MIN(sum->examples_ns.count, more->examples_ns.count); i++)
    sum->examples_ns.items[i] += more->examples_ns.items[i];
}

void lap_run_free(lap_run *run) {
  LAP_EACH (lap_series, series, run->series) {
    free(series->examples_ns.items);
    free(series->stalls.items);
  }
  LAP_RELEASE(run->frame_times);
  LAP_RELEASE(run->nestings);
  LAP_RELEASE(run->renames);
  LAP_RELEASE(run->counters);
  LAP_RELEASE(run->hitches);
  lap_program_errors_free(&run->errors);
  LAP_RELEASE(run->series);
  lap_strings_free(&run->names);
  lap_warnings_free(&run->warnings);
}
