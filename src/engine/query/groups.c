// Count, sum, self time, least and most by key, in one pass.
//
// Most chunks have 32-bit durations and select every row. They go through a kernel that totals by
// the column's raw code. Codes become keys only when those totals are emptied.
#include "engine/query/narrow_totals.h"
#include "engine/query/scan.h"

// With more codes than this, looking through them for full totals would cost more than the rows.
enum { MOST_NARROW_CODES = 1 << 16 };

typedef struct {
  lap_group *groups;        // by key
  lap_narrow_total *totals; // by code, with a last one for codes out of range
  uint64_t *self_ns;        // likewise
  uint64_t ignored_rows;
  uint32_t unchecked_rows; // since the full totals were last emptied
  char spacing[64];        // workers share no cache line
} partial;

typedef struct {
  lap_rows rows;
  const lap_keys *keys;
  uint32_t key_count, code_count;
  partial *partials; // by worker
} grouping;

void lap_group_merge(lap_group *total, const lap_group *part) {
  if (!part->count) return;
  total->min_ns = total->count ? LAP_MIN(total->min_ns, part->min_ns) : part->min_ns;
  total->max_ns = LAP_MAX(total->max_ns, part->max_ns);
  total->count += part->count;
  total->sum_ns = lap_add_saturating(total->sum_ns, part->sum_ns);
  total->self_ns = lap_add_saturating(total->self_ns, part->self_ns);
}

static void add_batch(void *context, uint32_t worker, const lap_batch *batch) {
  lap_group *groups = ((const grouping *)context)->partials[worker].groups;
  for (uint32_t i = 0; i < batch->count; i++) {
    const int64_t duration_ns = batch->durations_ns[i];
    lap_group_merge(&groups[batch->keys[i]],
                    &(lap_group){1, duration_ns, batch->self_ns[i], duration_ns, duration_ns, 0});
  }
}

static void empty_total(const grouping *work, partial *into, size_t code) {
  lap_narrow_total *total = &into->totals[code];
  const lap_group part = {total->packed / LAP_NARROW_ROW,
                          (int64_t)(total->packed % LAP_NARROW_ROW),
                          (int64_t)into->self_ns[code],
                          ~total->inverted_min_ns,
                          total->max_ns,
                          0};
  const size_t key = code == work->code_count ? work->key_count
                     : work->keys->map        ? work->keys->map[code]
                                              : code;
  if (key < work->key_count)
    lap_group_merge(&into->groups[key], &part);
  else
    into->ignored_rows += part.count;
  total->packed = into->self_ns[code] = 0;
}

static bool is_packed(const lap_column *column) {
  return !column->stride_bytes || column->stride_bytes == column->width_bytes;
}

static const char *narrow_times(const lap_column *column, uint32_t first) {
  return column->width_bytes == 4 && !column->base && is_packed(column)
             ? (const char *)column->data + (size_t)first * 4
             : NULL;
}

static void empty_full_totals(const grouping *work, partial *into) {
  uint64_t any = 0; // this loop is the faster, and with many codes few are ever full
#pragma GCC unroll 8
  for (size_t code = 0; code <= work->code_count; code++) any |= into->totals[code].packed;
  for (size_t code = 0; any >= LAP_NARROW_FULL && code <= work->code_count; code++)
    if (into->totals[code].packed >= LAP_NARROW_FULL) empty_total(work, into, code);
  into->unchecked_rows = 0;
}

static bool add_whole(void *context, uint32_t worker, lap_stretch stretch) {
  const grouping *work = context;
  partial *into = &work->partials[worker];
  const lap_column *columns = work->rows.chunks[stretch.chunk].columns;
  const lap_column *codes = lap_key_column(work->keys, work->rows, stretch.chunk);
  const lap_column *durations = &columns[LAP_FIELD_DURATION], *selves = &columns[LAP_FIELD_SELF];
  const bool has_self = selves->width_bytes || selves->base;
  if (!codes->width_bytes || codes->width_bytes > 4 || !is_packed(codes) ||
      (uint64_t)codes->base > work->code_count || !narrow_times(durations, 0) ||
      (has_self && !narrow_times(selves, 0)))
    return false;
  for (uint32_t first = stretch.first, left = stretch.count; left;) {
    if (into->unchecked_rows == LAP_NARROW_RUN_ROWS) empty_full_totals(work, into);
    const uint32_t count = LAP_MIN(left, LAP_NARROW_RUN_ROWS - into->unchecked_rows);
    lap_add_narrow_rows(
        &(lap_narrow_rows){(const char *)codes->data + (size_t)first * codes->width_bytes,
                           narrow_times(durations, first), narrow_times(selves, first), count,
                           codes->width_bytes, work->code_count - (size_t)codes->base,
                           into->totals + codes->base, into->self_ns + codes->base},
        lap_fastest_narrow_kernel());
    into->unchecked_rows += count;
    first += count;
    left -= count;
  }
  return true;
}

void lap_groups_settle(lap_group *groups, uint32_t count, lap_query_status *status) {
  for (lap_group *group = groups; group < groups + count; group++) {
    if (!group->count) continue;
    status->rows += group->count;
    if (group->sum_ns == INT64_MAX || group->self_ns == INT64_MAX)
      status->flags |= LAP_STATUS_OVERFLOW;
    group->mean_ns = group->sum_ns == INT64_MAX
                         ? INT64_MAX
                         : (int64_t)(((uint64_t)group->sum_ns + group->count / 2) / group->count);
  }
}

static bool prepare(const grouping *work, partial *each, lap_group *output) {
  const size_t total_count = (size_t)work->code_count + 1;
  each->groups = output ? output : calloc((size_t)work->key_count + 1, sizeof *each->groups);
  each->totals = calloc(total_count + 8, sizeof *each->totals); // spare: no two share a cache line
  each->self_ns = calloc(total_count + 16, sizeof *each->self_ns);
  return each->groups && each->totals && each->self_ns;
}

lap_query_status lap_query_groups(const lap_selection *selection, const lap_keys *keys,
                                  lap_group *groups, uint32_t group_count,
                                  const lap_workers *workers) {
  lap_group none;
  if (!group_count) groups = &none;
  if (groups) memset(groups, 0, group_count * sizeof *groups);
  if (!keys || !groups || !lap_selection_is_sound(selection, keys))
    return (lap_query_status){.flags = LAP_STATUS_BAD_REQUEST};
  grouping work = {selection->rows, keys, group_count, keys->map ? keys->map_count : group_count,
                   NULL};
  const bool has_few_codes = work.code_count <= MOST_NARROW_CODES;
  if (!has_few_codes) work.code_count = 0;
  workers = lap_workers_worth_using(workers, selection->rows,
                                    group_count * sizeof *groups +
                                        work.code_count * sizeof(lap_narrow_total));
  const uint32_t worker_count = lap_worker_count(workers);
  work.partials = calloc(worker_count, sizeof *work.partials);
  bool has_memory = work.partials;
  for (uint32_t i = 0; has_memory && i < worker_count; i++)
    has_memory = prepare(&work, &work.partials[i], i ? NULL : groups);
  const lap_scan scan = {.selection = selection,
                         .keys = keys,
                         .key_count = group_count,
                         .needs_self = true,
                         .context = &work,
                         .visit = add_batch,
                         .visit_whole = has_few_codes ? add_whole : NULL};
  lap_query_status status = has_memory ? lap_scan_run(&scan, workers)
                                       : (lap_query_status){.flags = LAP_STATUS_OUT_OF_MEMORY};
  for (uint32_t i = 0; work.partials && i < worker_count; i++) {
    partial *each = &work.partials[i];
    for (size_t code = 0; has_memory && code <= work.code_count; code++)
      if (each->totals[code].packed) empty_total(&work, each, code);
    for (uint32_t key = 0; has_memory && i && key < group_count; key++)
      lap_group_merge(&groups[key], &each->groups[key]);
    status.ignored_rows += each->ignored_rows;
    if (i) free(each->groups);
    free(each->totals);
    free(each->self_ns);
  }
  free(work.partials);
  status.rows = 0;
  lap_groups_settle(groups, group_count, &status);
  return lap_status_settled(status);
}
