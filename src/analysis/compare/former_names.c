// Lets a capture of version 0.1 be compared with a later one, which says what that version called
// its parts. Several old parts that are now one are added up under the new name. Several new parts
// that were one are added up under the old name.
#include "analysis/compare/run.h"
#include "base/name_pattern.h"

typedef struct {
  lap_run *runs;
  uint32_t run_count;
  lap_text wanted, other; // patterns
} reconciling;

static bool is_gpu_part(const lap_series *series) {
  return series->kind == LAP_SERIES_PART && series->side == LAP_SIDE_GPU;
}

static lap_str text_of(const lap_run *run, lap_string_id name) {
  return lap_strings_get(&run->names, name);
}

static bool has_part(const lap_run *run, lap_string_id name) {
  LAP_EACH (const lap_series, series, run->series)
    if (is_gpu_part(series) && series->name == name) return true;
  return false;
}

static bool was_called(reconciling *work, lap_str former, lap_str name, bool ignores_ids) {
  if (!ignores_ids) return lap_str_equal(former, name);
  lap_name_pattern(&work->wanted, name);
  lap_name_pattern(&work->other, former);
  return lap_str_equal(lap_text_view(&work->wanted), lap_text_view(&work->other));
}

// Returns 0, 1, or 2 for more. `successor` is then one of the names that `name` became.
static int count_successors(reconciling *work, lap_str name, bool ignores_ids, lap_str *successor) {
  int count = 0;
  for (const lap_run *run = work->runs; run < work->runs + work->run_count; run++) {
    LAP_EACH (const lap_rename, rename, run->renames) {
      if (!was_called(work, text_of(run, rename->former), name, ignores_ids) ||
          !has_part(run, rename->name))
        continue;
      const lap_string_id same = lap_strings_find(&run->names, name);
      if ((same && has_part(run, same)) ||
          (count && !lap_str_equal(*successor, text_of(run, rename->name))))
        return 2;
      *successor = text_of(run, rename->name);
      count = 1;
    }
  }
  return count;
}

static void restore_former_name(reconciling *work, lap_str name, bool ignores_ids) {
  for (lap_run *run = work->runs; run < work->runs + work->run_count; run++)
    LAP_EACH (const lap_rename, rename, run->renames) {
      if (!was_called(work, text_of(run, rename->former), name, ignores_ids)) continue;
      LAP_EACH (lap_series, series, run->series)
        if (is_gpu_part(series) && series->name == rename->name) series->name = rename->former;
    }
}

static void reconcile_part(reconciling *work, lap_run *run, lap_series *series) {
  const lap_str name = text_of(run, series->name);
  lap_str successor = {0};
  // An engine's object ids can differ from run to run.
  const bool ignores_ids = !count_successors(work, name, false, &successor);
  const int count = count_successors(work, name, ignores_ids, &successor);
  if (count == 1) series->name = lap_strings_intern(&run->names, successor);
  if (count > 1) restore_former_name(work, name, ignores_ids);
}

static void add_up_namesakes(lap_run *run) {
  uint32_t kept = 0;
  LAP_EACH (lap_series, series, run->series) {
    lap_series *first = run->series.items, *end = first + kept;
    while (first < end &&
           !(is_gpu_part(first) && is_gpu_part(series) && first->name == series->name))
      first++;
    if (first == end) {
      run->series.items[kept++] = *series;
      continue;
    }
    lap_series_add_frames(first, series);
    first->calls += series->calls;
    // A part that came and went under several names did not stall.
    first->stalls.count = 0;
    free(series->examples_ns.items);
    free(series->stalls.items);
  }
  run->series.count = kept;
}

bool lap_reconcile_names(lap_run *runs, uint32_t run_count) {
  uint32_t renamed_count = 0;
  for (uint32_t i = 0; i < run_count; i++) renamed_count += runs[i].renames.count > 0;
  if (renamed_count == 0 || renamed_count == run_count) return true;
  reconciling work = {.runs = runs, .run_count = run_count};
  for (lap_run *run = runs; run < runs + run_count; run++)
    LAP_EACH (lap_series, series, run->series)
      if (!run->renames.count && is_gpu_part(series)) reconcile_part(&work, run, series);
  bool has_memory = !work.wanted.failed && !work.other.failed;
  for (lap_run *run = runs; run < runs + run_count; run++) {
    add_up_namesakes(run);
    has_memory &= !run->names.failed;
  }
  lap_text_free(&work.wanted);
  lap_text_free(&work.other);
  return has_memory;
}
