#include "engine/query/histogram.h"

#include "engine/query/scan.h"

typedef struct {
  const int64_t *edges_ns;
  uint32_t edges_passed[LAP_DURATION_CLASSES + 1];
  uint64_t *tallies; // by worker, then by the number of edges passed
  size_t stride;
} counting;

void lap_decade_edges(int64_t edges_ns[LAP_DECADE_BINS + 1]) {
  static const int64_t FIRST[] = {0, 1, 2, 5};
  for (int i = 0; i < LAP_DECADE_BINS; i++) edges_ns[i] = i < 4 ? FIRST[i] : edges_ns[i - 3] * 10;
  edges_ns[LAP_DECADE_BINS] = INT64_MAX;
}

bool lap_edges_are_sound(const int64_t *edges_ns, uint32_t bin_count) {
  if (!edges_ns || !bin_count || bin_count > LAP_MOST_BUCKETS || edges_ns[0] < 0) return false;
  for (uint32_t i = 0; i < bin_count; i++)
    if (edges_ns[i] >= edges_ns[i + 1]) return false;
  return true;
}

static uint32_t class_of(uint64_t duration_ns) {
  const uint32_t shift = 60 - (uint32_t)__builtin_clzll(duration_ns | 8);
  return shift * 8 + (uint32_t)(duration_ns >> shift);
}

void lap_count_edges_by_class(const int64_t *edges_ns, uint32_t bin_count,
                              uint32_t edges_passed[LAP_DURATION_CLASSES + 1]) {
  uint32_t passed = 0;
  for (uint32_t i = 0; i <= LAP_DURATION_CLASSES; i++) {
    const uint64_t least_ns = i < 16       ? i
                              : i / 8 > 61 ? UINT64_MAX
                                           : (uint64_t)(8 + i % 8) << (i / 8 - 1);
    while (passed <= bin_count && (uint64_t)edges_ns[passed] <= least_ns) passed++;
    edges_passed[i] = passed;
  }
}

static void count_batch(void *context, uint32_t worker, const lap_batch *batch) {
  const counting *work = context;
  uint64_t *tallies = work->tallies + worker * work->stride;
  for (uint32_t i = 0; i < batch->count; i++) {
    const int64_t duration_ns = batch->durations_ns[i];
    const uint32_t *passed = &work->edges_passed[class_of((uint64_t)duration_ns)];
    uint32_t low = passed[0], unsure = passed[1] - low;
    for (; unsure > 1; unsure -= unsure / 2)
      low += work->edges_ns[low + unsure / 2 - 1] <= duration_ns ? unsure / 2 : 0;
    tallies[low + (unsure & (work->edges_ns[low - (low > 0 && !unsure)] <= duration_ns))]++;
  }
}

lap_query_status lap_query_histogram(const lap_selection *selection, const int64_t *edges_ns,
                                     uint64_t *counts, uint32_t bin_count,
                                     const lap_workers *workers) {
  if (counts) memset(counts, 0, bin_count * sizeof *counts);
  if (!counts || !lap_edges_are_sound(edges_ns, bin_count) ||
      !lap_selection_is_sound(selection, NULL))
    return (lap_query_status){.flags = LAP_STATUS_BAD_REQUEST};
  counting work = {.edges_ns = edges_ns, .stride = (size_t)bin_count + 16};
  workers = lap_workers_worth_using(workers, selection->rows, work.stride * sizeof *counts);
  work.tallies = calloc(lap_worker_count(workers), work.stride * sizeof *counts);
  if (!work.tallies) return (lap_query_status){.flags = LAP_STATUS_OUT_OF_MEMORY};
  lap_count_edges_by_class(edges_ns, bin_count, work.edges_passed);
  lap_query_status status = lap_scan_run(
      &(lap_scan){.selection = selection, .key_count = 1, .context = &work, .visit = count_batch},
      workers);
  for (uint32_t worker = 0; worker < lap_worker_count(workers); worker++) {
    const uint64_t *tallies = work.tallies + worker * work.stride;
    for (uint32_t bin = 0; bin < bin_count; bin++) counts[bin] += tallies[bin + 1];
    status.ignored_rows += tallies[0] + tallies[bin_count + 1];
  }
  status.rows -= status.ignored_rows;
  free(work.tallies);
  return lap_status_settled(status);
}
