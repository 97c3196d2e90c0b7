// A trace's spans or samples by name, as batches of calls.
#include "analysis/compare/run.h"
#include "engine/store/walk.h"

#include <math.h>

enum { MOST_EXAMPLES = 500 };

typedef struct {
  uint64_t count, done; // of the rows that count for the series
  uint64_t last_row;    // of those, from 1
} tally;

typedef struct {
  lap_run *run;
  const lap_trace *trace;
  const lap_trace_measure *measure;
  lap_series_places places;
  uint32_t *series_of_site; // one more than its index, or 0 until it is known
  tally *tallies;           // by series
  lap_text name;
  uint64_t row_number;
  bool has_memory;
} reading;

typedef void visit_function(reading *work, lap_series *series, tally *rows, double time_ns);

static lap_str name_of(reading *work, uint32_t site) {
  const lap_str name = lap_site_text(work->trace, site, LAP_BY_NAME);
  if (name.size || work->measure->kind != LAP_KIND_SAMPLES) return name;
  lap_str file = lap_site_text(work->trace, site, LAP_BY_GROUP);
  file.size = strcspn(file.data, "?");
  for (size_t i = file.size; i-- > 0;)
    if (file.data[i] == '/' || file.data[i] == '\\') {
      file = (lap_str){file.data + i + 1, file.size - i - 1};
      break;
    }
  lap_text_clear(&work->name);
  lap_text_printf(&work->name, "(anonymous)%s%.*s", file.size ? " " : "", LAP_STR_ARGS(file));
  return lap_text_view(&work->name);
}

static bool is_work(const reading *work, uint32_t site) {
  const lap_str classification = lap_site_text(work->trace, site, LAP_BY_CLASSIFICATION);
  return site < work->trace->sites.count && !lap_str_is(classification, "idle") &&
         !lap_str_is(classification, "root") && !lap_str_is(classification, "gap");
}

static void visit_site(reading *work, uint32_t site, double time_ns, visit_function *visit) {
  lap_run *run = work->run;
  if (!work->series_of_site[site]) {
    const lap_series *series = lap_run_series(
        run, &work->places, name_of(work, site),
        work->measure->kind == LAP_KIND_SAMPLES ? LAP_SERIES_FUNCTION : LAP_SERIES_SPAN,
        LAP_SIDE_COUNT);
    work->has_memory &= series != NULL;
    if (!series) return;
    work->series_of_site[site] = (uint32_t)(series - run->series.items) + 1;
  }
  const uint32_t index = work->series_of_site[site] - 1;
  tally *rows = &work->tallies[index];
  if (rows->last_row != work->row_number) visit(work, &run->series.items[index], rows, time_ns);
  rows->last_row = work->row_number;
}

static void visit_rows(reading *work, visit_function *visit) {
  const lap_trace_measure *measure = work->measure;
  work->run->whole_ns = 0;
  work->run->used_count = 0;
  for (lap_walk row = lap_walk_all(work->trace, measure->kind);
       work->has_memory && lap_walk_next(&row);) {
    work->row_number++;
    if (!(row.site < work->trace->sites.count && work->series_of_site[row.site]) &&
        !is_work(work, row.site))
      continue;
    const double self_ns = (double)LAP_MAX(row.self_ns, 0);
    const double time_ns = measure->is_inclusive ? (double)(row.end_ns - row.start_ns) : self_ns;
    work->run->whole_ns += self_ns;
    work->run->used_count++;
    visit_site(work, row.site, time_ns, visit);
    if (measure->kind != LAP_KIND_SAMPLES || !measure->is_inclusive) continue;
    for (const lap_stack_frame *frame = lap_trace_frame(work->trace, (uint32_t)row.value); frame;
         frame = lap_trace_frame(work->trace, frame->parent))
      if (is_work(work, frame->site)) visit_site(work, frame->site, time_ns, visit);
  }
}

static void count_row(reading *work, lap_series *series, tally *rows, double time_ns) {
  (void)work, (void)series, (void)time_ns;
  rows->count++;
}

static void add_span(reading *work, lap_series *series, tally *rows, double time_ns) {
  lap_batches *batches = &series->batches;
  batches->count =
      rows->count < LAP_LEAST_BATCHES ? 1 : (uint32_t)LAP_MIN(rows->count, LAP_MOST_BATCHES);
  lap_batch *batch = &batches->items[rows->done * batches->count / rows->count];
  batch->sum_ns += time_ns;
  batch->weight++;
  if (rows->done++ * MOST_EXAMPLES / rows->count >= series->examples_ns.count)
    work->has_memory &= LAP_APPEND(series->examples_ns, (float)time_ns) != 0;
}

// A stretch of samples in one function is uncertain by about one sample, however long it is.
static void add_sample(reading *work, lap_series *series, tally *rows, double time_ns) {
  lap_batches *batches = &series->batches;
  batches->count = 1;
  batches->items[0].sum_ns += time_ns;
  batches->items[0].weight++;
  if (!rows->done++ || rows->last_row + 1 != work->row_number)
    batches->sampling_variance += time_ns * time_ns;
}

bool lap_run_of_trace(lap_run *run, const lap_trace *trace, const lap_trace_measure *measure) {
  reading work = {.run = run,
                  .trace = trace,
                  .measure = measure,
                  .series_of_site = calloc((size_t)trace->sites.count + 1, sizeof(uint32_t)),
                  .tallies = calloc((size_t)trace->sites.count + 1, sizeof(tally))};
  work.has_memory = work.series_of_site && work.tallies;
  run->per = measure->per;
  run->is_inclusive = measure->is_inclusive;
  visit_rows(&work, count_row);
  visit_rows(&work, measure->kind == LAP_KIND_SAMPLES ? add_sample : add_span);
  const double seconds = measure->per == LAP_PER_SECOND
                             ? fmax((double)trace->end_ns - (double)trace->origin_ns, 1) / 1e9
                             : 1;
  run->whole_ns /= seconds;
  for (uint32_t i = 0; work.has_memory && i < run->series.count; i++) {
    lap_series *series = &run->series.items[i];
    series->calls = (double)work.tallies[i].count;
    if (measure->per != LAP_PER_CALL) series->batches.scale = series->calls / seconds;
    series->batches.sampling_variance /= seconds * seconds;
  }
  lap_warnings_copy(&run->warnings, &trace->warnings);
  free(work.series_of_site);
  free(work.places.items);
  free(work.tallies);
  lap_text_free(&work.name);
  return work.has_memory;
}
