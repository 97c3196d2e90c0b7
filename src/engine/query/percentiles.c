// Exact percentiles: durations are dealt out by key, and each rank is then found by selection.
#include "engine/query/scan.h"

typedef struct {
  uint32_t key_count;
  uint64_t *places; // by key: where its next duration goes, and so in the end where it stops
  int64_t *durations_ns;
  const uint32_t *permilles;
  uint32_t permille_count;
  int64_t *values_ns;
} ranking;

static void count_batch(void *context, uint32_t worker, const lap_batch *batch) {
  (void)worker;
  uint64_t *places = ((const ranking *)context)->places;
  for (uint32_t i = 0; i < batch->count; i++) places[batch->keys[i] + 1]++;
}

static void deal_batch(void *context, uint32_t worker, const lap_batch *batch) {
  (void)worker;
  const ranking *work = context;
  for (uint32_t i = 0; i < batch->count; i++)
    work->durations_ns[work->places[batch->keys[i]]++] = batch->durations_ns[i];
}

// Moves the values below `limit` to the front, without branches, and returns how many they are.
static size_t partition(int64_t *values, size_t count, uint64_t limit) {
  size_t below = 0;
  for (size_t i = 0; i < count; i++) {
    const int64_t value = values[i];
    values[i] = values[below];
    values[below] = value;
    below += (uint64_t)value < limit;
  }
  return below;
}

// Puts the value of `rank` in its place, with none larger before it and none smaller after.
static void select_rank(int64_t *values, size_t count, size_t rank) {
  for (uint64_t seed = count; count > 1;) {
    seed = seed * UINT64_C(6364136223846793005) + 1;
    const uint64_t pivot = (uint64_t)values[(seed >> 16) % count];
    const size_t below = partition(values, count, pivot);
    if (rank < below) {
      count = below;
      continue;
    }
    const size_t through = below + partition(values + below, count - below, pivot + 1);
    if (rank < through) return;
    values += through;
    count -= through;
    rank -= through;
  }
}

static void rank_key(void *context, uint32_t key, uint32_t worker) {
  (void)worker;
  const ranking *work = context;
  const uint64_t first = key ? work->places[key - 1] : 0, count = work->places[key] - first;
  int64_t *values = work->durations_ns + first;
  size_t settled = 0;
  for (uint32_t i = 0; count && i < work->permille_count; i++) {
    const size_t rank = (size_t)LAP_MAX((count * work->permilles[i] + 999) / 1000, 1) - 1;
    select_rank(values + settled, (size_t)count - settled, rank - settled);
    work->values_ns[(size_t)key * work->permille_count + i] = values[settled = rank];
  }
}

lap_query_status lap_query_percentiles(const lap_selection *selection, const lap_keys *keys,
                                       uint32_t key_count, const uint32_t *permilles,
                                       uint32_t permille_count, int64_t *values_ns,
                                       const lap_workers *workers) {
  bool is_sound = values_ns && permilles && lap_selection_is_sound(selection, keys);
  if (values_ns) memset(values_ns, 0, (size_t)key_count * permille_count * sizeof *values_ns);
  for (uint32_t i = 0; is_sound && i < permille_count; i++)
    is_sound = permilles[i] <= 1000 && (!i || permilles[i - 1] <= permilles[i]);
  if (!is_sound) return (lap_query_status){.flags = LAP_STATUS_BAD_REQUEST};
  ranking work = {key_count,      calloc((size_t)key_count + 1, sizeof *work.places),
                  NULL,           permilles,
                  permille_count, values_ns};
  lap_scan scan = {.selection = selection,
                   .keys = keys,
                   .key_count = key_count,
                   .context = &work,
                   .visit = count_batch};
  lap_query_status status = {.flags = LAP_STATUS_OUT_OF_MEMORY};
  if (work.places) status = lap_scan_run(&scan, NULL);
  if (work.places && status.rows < SIZE_MAX / 8)
    work.durations_ns = malloc(((size_t)status.rows + 1) * sizeof(int64_t));
  if (!work.durations_ns) status.flags |= LAP_STATUS_OUT_OF_MEMORY;
  if (work.places && work.durations_ns && !(status.flags & LAP_STATUS_FAILED)) {
    for (uint32_t key = 0; key < key_count; key++) work.places[key + 1] += work.places[key];
    scan.visit = deal_batch;
    status = lap_scan_run(&scan, NULL);
    if (!(status.flags & LAP_STATUS_FAILED)) lap_run_tasks(workers, rank_key, &work, key_count);
  }
  free(work.places);
  free(work.durations_ns);
  return lap_status_settled(status);
}
