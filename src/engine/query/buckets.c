// A span costs the same however many buckets it crosses: its two ends go into their buckets, and
// the buckets between them get only a step up and a step down, which one last pass adds up.
#include "engine/query/scan.h"

typedef struct {
  uint64_t count;      // of spans that begin or end here
  int64_t duration_ns; // theirs
  uint64_t begun;      // spans that begin here
  uint64_t step;       // the change in the number of spans that pass right through, modulo 2^64
} tally;

typedef struct {
  lap_bucket_range range;
  uint64_t width_ns;
  double buckets_per_ns;
  uint64_t *edges_ns; // from the range's start
  tally *tallies;     // by worker, then by bucket
  size_t stride;
} bucketing;

int64_t lap_bucket_edge_ns(const lap_bucket_range *range, uint32_t index) {
  const uint64_t width_ns = (uint64_t)range->to_ns - (uint64_t)range->from_ns,
                 count = LAP_MAX(range->count, 1);
  return (int64_t)((uint64_t)range->from_ns + width_ns / count * index +
                   width_ns % count * index / count);
}

// The last bucket whose left edge is not after `offset_ns`. The guess is off by one at most.
static uint32_t bucket_at(const bucketing *work, uint64_t offset_ns) {
  const uint32_t last = work->range.count - 1;
  const double guess = ((double)offset_ns + 1) * work->buckets_per_ns;
  uint32_t bucket = guess < last ? (uint32_t)guess : last;
  while (work->edges_ns[bucket] > offset_ns) bucket--;
  while (bucket < last && work->edges_ns[bucket + 1] <= offset_ns) bucket++;
  return bucket;
}

static void add_part(tally *bucket, uint64_t count, uint64_t duration_ns) {
  bucket->count += count;
  bucket->duration_ns = lap_add_saturating(bucket->duration_ns, (int64_t)duration_ns);
}

// Returns the bucket where the span starts, or `otherwise` if it is outside the range.
static uint32_t add_span(const bucketing *work, tally *tallies, int64_t start_ns,
                         uint64_t duration_ns, uint32_t otherwise) {
  uint64_t from_ns = (uint64_t)start_ns - (uint64_t)work->range.from_ns;
  if (start_ns < work->range.from_ns) {
    if (duration_ns <= 0 - from_ns) return otherwise;
    duration_ns += from_ns;
    from_ns = 0;
  }
  if (from_ns > work->width_ns || (from_ns == work->width_ns && duration_ns)) return otherwise;
  const uint64_t to_ns = from_ns + LAP_MIN(duration_ns, work->width_ns - from_ns);
  const uint32_t first = bucket_at(work, from_ns);
  add_part(&tallies[first], 1, LAP_MIN(to_ns, work->edges_ns[first + 1]) - from_ns);
  tallies[first].begun++;
  if (to_ns <= work->edges_ns[first + 1]) return first;
  const uint32_t last = bucket_at(work, to_ns - 1);
  add_part(&tallies[last], 1, to_ns - work->edges_ns[last]);
  tallies[first + 1].step++;
  tallies[last].step--;
  return first;
}

// Rows mostly come in order of time, so a run of them inside one bucket is added up in registers.
static void add_batch(void *context, uint32_t worker, const lap_batch *batch) {
  const bucketing *work = context;
  tally *tallies = work->tallies + worker * work->stride;
  uint32_t bucket = 0;
  for (uint32_t i = 0; i < batch->count;) {
    bucket = add_span(work, tallies, batch->starts_ns[i], (uint64_t)batch->durations_ns[i], bucket);
    const uint64_t left_ns = (uint64_t)work->range.from_ns + work->edges_ns[bucket];
    const uint64_t room_ns =
        LAP_MIN(work->edges_ns[bucket + 1] - work->edges_ns[bucket], INT64_MAX / LAP_BATCH_ROWS);
    const uint32_t run_start = ++i;
    uint64_t sum_ns = 0;
    for (; i < batch->count; i++) {
      const uint64_t offset_ns = (uint64_t)batch->starts_ns[i] - left_ns,
                     duration_ns = (uint64_t)batch->durations_ns[i];
      if (offset_ns >= room_ns || duration_ns > room_ns - offset_ns) break;
      sum_ns += duration_ns;
    }
    add_part(&tallies[bucket], i - run_start, sum_ns);
    tallies[bucket].begun += i - run_start;
  }
}

static uint32_t add_up(const bucketing *work, uint32_t worker_count, uint64_t *counts,
                       int64_t *durations_ns) {
  uint32_t flags = 0;
  uint64_t passing = 0;
  for (uint32_t bucket = 0; bucket < work->range.count; bucket++) {
    tally total = {0};
    for (uint32_t worker = 0; worker < worker_count; worker++) {
      const tally *part = &work->tallies[worker * work->stride + bucket];
      add_part(&total, part->count, (uint64_t)part->duration_ns);
      passing += part->step;
    }
    const uint64_t width_ns = work->edges_ns[bucket + 1] - work->edges_ns[bucket];
    if (width_ns)
      add_part(&total, passing, passing > INT64_MAX / width_ns ? INT64_MAX : passing * width_ns);
    if (total.duration_ns == INT64_MAX) flags = LAP_STATUS_OVERFLOW;
    counts[bucket] = total.count;
    durations_ns[bucket] = total.duration_ns;
  }
  return flags;
}

lap_query_status lap_query_buckets(const lap_selection *selection, const lap_bucket_range *range,
                                   uint64_t *counts, int64_t *durations_ns,
                                   const lap_workers *workers) {
  if (!range || !counts || !durations_ns || !range->count || range->count > LAP_MOST_BUCKETS)
    return (lap_query_status){.flags = LAP_STATUS_BAD_REQUEST};
  memset(counts, 0, range->count * sizeof *counts);
  memset(durations_ns, 0, range->count * sizeof *durations_ns);
  if (range->from_ns > range->to_ns || !lap_selection_is_sound(selection, NULL))
    return (lap_query_status){.flags = LAP_STATUS_BAD_REQUEST};
  bucketing work = {.range = *range,
                    .width_ns = (uint64_t)range->to_ns - (uint64_t)range->from_ns,
                    .stride = (size_t)range->count + 4};
  work.buckets_per_ns = range->count / (double)LAP_MAX(work.width_ns, 1);
  workers = lap_workers_worth_using(workers, selection->rows, work.stride * sizeof(tally));
  work.edges_ns = calloc(work.stride, sizeof *work.edges_ns);
  work.tallies = calloc(lap_worker_count(workers), work.stride * sizeof(tally));
  lap_query_status status = {.flags = LAP_STATUS_OUT_OF_MEMORY};
  if (work.edges_ns && work.tallies) {
    for (uint32_t i = 0; i <= range->count; i++)
      work.edges_ns[i] = (uint64_t)lap_bucket_edge_ns(range, i) - (uint64_t)range->from_ns;
    status = lap_scan_run(&(lap_scan){.selection = selection,
                                      .key_count = 1,
                                      .needs_starts = true,
                                      .only_near = range,
                                      .context = &work,
                                      .visit = add_batch},
                          workers);
    status.flags |= add_up(&work, lap_worker_count(workers), counts, durations_ns);
    status.rows = 0;
    for (size_t i = 0; i < lap_worker_count(workers) * work.stride; i++)
      status.rows += work.tallies[i].begun;
  }
  free(work.edges_ns);
  free(work.tallies);
  return lap_status_settled(status);
}

typedef struct {
  int64_t from_ns, to_ns;
} extent;

static void widen_by_batch(void *context, uint32_t worker, const lap_batch *batch) {
  extent found = ((extent *)context)[worker];
  for (uint32_t i = 0; i < batch->count; i++) {
    int64_t end_ns;
    if (__builtin_add_overflow(batch->starts_ns[i], batch->durations_ns[i], &end_ns))
      end_ns = INT64_MAX;
    found = (extent){LAP_MIN(found.from_ns, batch->starts_ns[i]), LAP_MAX(found.to_ns, end_ns)};
  }
  ((extent *)context)[worker] = found;
}

lap_query_status lap_query_extent(const lap_selection *selection, int64_t *from_ns, int64_t *to_ns,
                                  const lap_workers *workers) {
  if (!from_ns || !to_ns || !lap_selection_is_sound(selection, NULL))
    return (lap_query_status){.flags = LAP_STATUS_BAD_REQUEST};
  *from_ns = *to_ns = 0;
  extent *found = malloc(lap_worker_count(workers) * sizeof *found);
  if (!found) return (lap_query_status){.flags = LAP_STATUS_OUT_OF_MEMORY};
  for (uint32_t i = 0; i < lap_worker_count(workers); i++)
    found[i] = (extent){INT64_MAX, INT64_MIN};
  const lap_query_status status = lap_scan_run(&(lap_scan){.selection = selection,
                                                           .key_count = 1,
                                                           .needs_starts = true,
                                                           .context = found,
                                                           .visit = widen_by_batch},
                                               workers);
  for (uint32_t i = 0; status.rows && i < lap_worker_count(workers); i++) {
    *from_ns = i ? LAP_MIN(*from_ns, found[i].from_ns) : found[i].from_ns;
    *to_ns = i ? LAP_MAX(*to_ns, found[i].to_ns) : found[i].to_ns;
  }
  free(found);
  return status;
}
