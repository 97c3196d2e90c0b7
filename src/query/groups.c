// Count, sum, self time, least and most by key, in one pass.
//
// Most chunks have 32-bit durations and select every row. They go through a kernel that totals by
// the column's raw code, in 16 bytes a code: one add keeps count and sum together, and the extremes
// cost two branches that are almost never taken. Codes become keys once, at the end.
#include "query/scan.h"

#define ONE_ROW (UINT64_C(1) << 48)
enum { STEP_ROWS = 8 };

// `packed` has the count above bit 48 and the sum below. It is emptied when the count reaches bit
// 63, long before the sum can carry into it.
typedef struct {
  uint64_t packed;
  uint32_t min_ns, max_ns;
} narrow_total;

typedef struct {
  lap_group *groups;    // by key
  narrow_total *totals; // by code, with a last one for codes out of range
  uint64_t *self_ns;    // likewise
  uint64_t ignored_rows;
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

__attribute__((noinline)) static void empty_total(const grouping *work, partial *into,
                                                  size_t code) {
  narrow_total *total = &into->totals[code];
  const lap_group part = {total->packed / ONE_ROW,
                          (int64_t)(total->packed % ONE_ROW),
                          (int64_t)into->self_ns[code],
                          total->min_ns,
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

typedef struct {
  const char *codes, *durations, *selves;
  size_t count, most_code;
  narrow_total *totals; // from the column's base on, as is the next
  uint64_t *self_ns;
} narrow_rows;

// Every row of a step is loaded before any total is stored. A load that follows a store waits for
// that store's address on many machines, which would chain each row to the one before.
__attribute__((always_inline)) static inline void add_step(const grouping *work, partial *into,
                                                           narrow_rows rows, size_t first,
                                                           size_t count, size_t code_bytes,
                                                           bool has_self) {
  size_t codes[STEP_ROWS];
#pragma GCC unroll 8
  for (size_t i = 0; i < count; i++) {
    uint32_t raw = 0;
    memcpy(&raw, rows.codes + (first + i) * code_bytes, code_bytes);
    codes[i] = LAP_MIN(raw, rows.most_code);
  }
#pragma GCC unroll 8
  for (size_t i = 0; i < count; i++) {
    uint32_t duration_ns, own_ns;
    memcpy(&duration_ns, rows.durations + (first + i) * 4, 4);
    narrow_total *total = &rows.totals[codes[i]];
    if (has_self) {
      memcpy(&own_ns, rows.selves + (first + i) * 4, 4);
      rows.self_ns[codes[i]] += own_ns;
    }
    if (__builtin_expect(duration_ns < total->min_ns, 0))
      *(volatile uint32_t *)&total->min_ns = duration_ns;
    if (__builtin_expect(duration_ns > total->max_ns, 0))
      *(volatile uint32_t *)&total->max_ns = duration_ns;
    if (__builtin_expect((int64_t)(total->packed += ONE_ROW + duration_ns) < 0, 0))
      empty_total(work, into, (size_t)(total - into->totals));
  }
}

__attribute__((always_inline)) static inline void add_narrow(const grouping *work, partial *into,
                                                             narrow_rows rows, size_t code_bytes,
                                                             bool has_self) {
  size_t done = 0;
  for (; done + STEP_ROWS <= rows.count; done += STEP_ROWS)
    add_step(work, into, rows, done, STEP_ROWS, code_bytes, has_self);
  for (; done < rows.count; done++) add_step(work, into, rows, done, 1, code_bytes, has_self);
}

static bool is_packed(const lap_column *column) {
  return !column->stride_bytes || column->stride_bytes == column->width_bytes;
}

static const char *narrow_times(const lap_column *column, uint32_t first) {
  return column->width_bytes == 4 && !column->base && is_packed(column)
             ? (const char *)column->data + (size_t)first * 4
             : NULL;
}

static bool add_whole(void *context, uint32_t worker, lap_stretch stretch) {
  const grouping *work = context;
  partial *into = &work->partials[worker];
  const lap_column *columns = work->rows.chunks[stretch.chunk].columns;
  const lap_column *codes = lap_key_column(work->keys, work->rows, stretch.chunk);
  const lap_column *selves = &columns[LAP_FIELD_SELF];
  if (!codes->width_bytes || !is_packed(codes) || (uint64_t)codes->base > work->code_count)
    return false;
  const narrow_rows rows = {(const char *)codes->data + (size_t)stretch.first * codes->width_bytes,
                            narrow_times(&columns[LAP_FIELD_DURATION], stretch.first),
                            narrow_times(selves, stretch.first),
                            stretch.count,
                            work->code_count - (size_t)codes->base,
                            into->totals + codes->base,
                            into->self_ns + codes->base};
  if (!rows.durations || (!rows.selves && (selves->width_bytes || selves->base))) return false;
  switch (codes->width_bytes + (rows.selves ? 16 : 0)) {
  case 1: add_narrow(work, into, rows, 1, false); return true;
  case 2: add_narrow(work, into, rows, 2, false); return true;
  case 4: add_narrow(work, into, rows, 4, false); return true;
  case 16 + 1: add_narrow(work, into, rows, 1, true); return true;
  case 16 + 2: add_narrow(work, into, rows, 2, true); return true;
  case 16 + 4: add_narrow(work, into, rows, 4, true); return true;
  default: return false;
  }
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
  for (size_t code = 0; each->totals && code < total_count; code++)
    each->totals[code].min_ns = UINT32_MAX;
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
  workers = lap_workers_worth_using(workers, selection->rows,
                                    group_count * sizeof *groups +
                                        work.code_count * sizeof(narrow_total));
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
                         .visit_whole = add_whole};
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
