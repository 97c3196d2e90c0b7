#include "engine/query/scan.h"

enum { STRETCH_ROWS = 1 << 17, NARROW_CODES = 1 << 16 };

// The rows of a batch that have passed the tests so far.
typedef struct {
  lap_stretch part;
  uint32_t count;                  // all of them, until a test rules one out
  uint16_t places[LAP_BATCH_ROWS]; // in `part`; unset while it has all
} chosen_rows;

typedef struct {
  lap_batch batch;
  chosen_rows chosen;
  int64_t codes[LAP_BATCH_ROWS];
  lap_query_status status;
} scratch;

typedef struct {
  const lap_scan *scan;
  LAP_ARRAY(lap_stretch) stretches;
  scratch *by_worker;
  // NULL, or by code: whether the first filter allows it. NARROW_CODES zeros follow.
  uint8_t *allowed_codes;
} scanning;

bool lap_column_is_sound(const lap_column *column) {
  const uint32_t width = column->width_bytes;
  return width <= 8 && !(width & (width - 1)) && (column->data || !width);
}

static bool keys_are_sound(const lap_keys *keys, lap_rows rows) {
  for (uint32_t i = 0; keys->columns && i < rows.chunk_count; i++)
    if (rows.chunks[i].row_count && !lap_column_is_sound(&keys->columns[i])) return false;
  return keys->columns || (unsigned)keys->field < LAP_FIELD_COUNT;
}

bool lap_rows_are_sound(lap_rows rows) {
  bool is_sound = rows.chunks || !rows.chunk_count;
  for (uint32_t i = 0; is_sound && i < rows.chunk_count; i++)
    for (int field = 0; rows.chunks[i].row_count && field < LAP_FIELD_COUNT; field++)
      is_sound &= lap_column_is_sound(&rows.chunks[i].columns[field]);
  return is_sound;
}

bool lap_tests_are_sound(const lap_selection *selection, const lap_keys *keys) {
  const lap_rows rows = selection->rows;
  bool is_sound = (!selection->has_range || selection->from_ns <= selection->to_ns) &&
                  (selection->filters || !selection->filter_count) &&
                  (!keys || keys_are_sound(keys, rows)) &&
                  keys_are_sound(&(lap_keys){.columns = selection->masks}, rows);
  for (uint32_t i = 0; is_sound && i < selection->filter_count; i++) {
    const lap_filter *filter = &selection->filters[i];
    is_sound = keys_are_sound(&filter->keys, rows) && (filter->allowed || !filter->key_count);
  }
  return is_sound;
}

bool lap_selection_is_sound(const lap_selection *selection, const lap_keys *keys) {
  return selection && lap_rows_are_sound(selection->rows) && lap_tests_are_sound(selection, keys);
}

#define DECODE_AS(type, stride)                                                                    \
  for (uint32_t i = 0; i < count; i++) {                                                           \
    type value;                                                                                    \
    memcpy(&value, data + i * (stride), sizeof value);                                             \
    out[i] = (int64_t)(base + value);                                                              \
  }
#define DECODE(type)                                                                               \
  if (stride == sizeof(type)) {                                                                    \
    DECODE_AS(type, sizeof(type))                                                                  \
  } else {                                                                                         \
    DECODE_AS(type, stride)                                                                        \
  }

void lap_column_decode(const lap_column *column, uint32_t first, uint32_t count,
                       int64_t *restrict out) {
  const size_t stride = column->stride_bytes ? column->stride_bytes : column->width_bytes;
  const char *data = column->width_bytes ? (const char *)column->data + first * stride : NULL;
  const uint64_t base = (uint64_t)column->base;
  switch (column->width_bytes) {
  case 1: DECODE(uint8_t) break;
  case 2: DECODE(uint16_t) break;
  case 4: DECODE(uint32_t) break;
  case 8: DECODE(uint64_t) break;
  default:
    for (uint32_t i = 0; i < count; i++) out[i] = column->base;
  }
}

#define GATHER(type)                                                                               \
  for (uint32_t i = 0; i < chosen->count; i++) {                                                   \
    type value;                                                                                    \
    memcpy(&value, data + chosen->places[i] * stride, sizeof value);                               \
    out[i] = (int64_t)(base + value);                                                              \
  }

static void decode_chosen(const lap_column *column, const chosen_rows *chosen,
                          int64_t *restrict out) {
  if (chosen->count == chosen->part.count || !column->width_bytes) {
    lap_column_decode(column, chosen->part.first, chosen->count, out);
    return;
  }
  const size_t stride = column->stride_bytes ? column->stride_bytes : column->width_bytes;
  const char *data = (const char *)column->data + chosen->part.first * stride;
  const uint64_t base = (uint64_t)column->base;
  switch (column->width_bytes) {
  case 1: GATHER(uint8_t) break;
  case 2: GATHER(uint16_t) break;
  case 4: GATHER(uint32_t) break;
  default: GATHER(uint64_t) break;
  }
}

// A row with no key gets -1.
static void decode_keys(const lap_keys *keys, lap_rows rows, const chosen_rows *chosen,
                        int64_t *out) {
  decode_chosen(lap_key_column(keys, rows, chosen->part.chunk), chosen, out);
  const uint32_t *map = keys->map, count = chosen->count;
  const uint64_t map_count = keys->map_count;
  for (uint32_t i = 0; map && i < count; i++)
    out[i] = (uint64_t)out[i] < map_count ? (int64_t)map[out[i]] : -1;
}

bool lap_range_misses(const lap_selection *selection, const lap_chunk *chunk) {
  return selection->has_range && chunk->has_bounds &&
         (chunk->last_start_ns < selection->from_ns || chunk->first_start_ns >= selection->to_ns);
}

bool lap_range_covers(const lap_selection *selection, const lap_chunk *chunk) {
  return !selection->has_range ||
         (chunk->has_bounds && chunk->first_start_ns >= selection->from_ns &&
          chunk->last_start_ns < selection->to_ns);
}

bool lap_chunk_is_far(const lap_bucket_range *range, const lap_chunk *chunk) {
  return chunk->has_bounds &&
         (chunk->last_end_ns < range->from_ns || chunk->first_start_ns > range->to_ns);
}

// Keeps each chosen row `i` for which `passes` is 1.
#define KEEP_IF(chosen, passes)                                                                    \
  do {                                                                                             \
    uint16_t *const places = (chosen)->places;                                                     \
    const size_t count = (chosen)->count;                                                          \
    size_t kept = 0;                                                                               \
    if (count == (chosen)->part.count)                                                             \
      _Pragma("GCC unroll 4") for (size_t i = 0; i < count; i++) places[kept] = (uint16_t)i,       \
                                                                 kept += (passes);                 \
    else                                                                                           \
      for (size_t i = 0; i < count; i++) places[kept] = places[i], kept += (passes);               \
    (chosen)->count = (uint32_t)kept;                                                              \
  } while (0)

// Applies the first filter to all the rows, straight from a narrow column. False if it cannot.
static bool choose_by_code(const scanning *work, chosen_rows *chosen) {
  if (!work->allowed_codes) return false;
  const lap_selection *selection = work->scan->selection;
  const lap_keys *keys = &selection->filters->keys;
  const lap_column *column = lap_key_column(keys, selection->rows, chosen->part.chunk);
  if (column->width_bytes - 1U > 1 || (uint64_t)column->base > keys->map_count ||
      (column->stride_bytes && column->stride_bytes != column->width_bytes) ||
      (uintptr_t)column->data % column->width_bytes)
    return false;
  const uint8_t *allowed = work->allowed_codes + column->base;
  if (column->width_bytes == 1) {
    const uint8_t *codes = (const uint8_t *)column->data + chosen->part.first;
    KEEP_IF(chosen, allowed[codes[i]]);
  } else {
    const uint16_t *codes = (const uint16_t *)column->data + chosen->part.first;
    KEEP_IF(chosen, allowed[codes[i]]);
  }
  return true;
}

// Each test reads only the rows that the tests before it have left.
static void choose_rows(const scanning *work, chosen_rows *chosen, int64_t *codes) {
  const lap_selection *selection = work->scan->selection;
  const lap_chunk *chunk = &selection->rows.chunks[chosen->part.chunk];
  for (uint32_t f = choose_by_code(work, chosen); f < selection->filter_count; f++) {
    const lap_filter filter = selection->filters[f];
    decode_keys(&filter.keys, selection->rows, chosen, codes);
    KEEP_IF(chosen, (uint64_t)codes[i] < filter.key_count && filter.allowed[codes[i]]);
  }
  if (selection->masks) {
    decode_chosen(&selection->masks[chosen->part.chunk], chosen, codes);
    KEEP_IF(chosen, codes[i] != 0);
  }
  if (!lap_range_covers(selection, chunk)) {
    decode_chosen(&chunk->columns[LAP_FIELD_START], chosen, codes);
    const uint64_t from = (uint64_t)selection->from_ns, width = (uint64_t)selection->to_ns - from;
    KEEP_IF(chosen, (uint64_t)codes[i] - from < width);
  }
}

static bool is_all_sound(const lap_batch *batch, uint32_t count, uint32_t key_count) {
  uint64_t signs = 0;
  for (uint32_t i = 0; i < count; i++)
    signs |= (uint64_t)(batch->durations_ns[i] | batch->self_ns[i] | batch->keys[i]) |
             (key_count - UINT64_C(1) - (uint64_t)batch->keys[i]);
  return !(signs >> 63);
}

static void visit_batch(const scanning *all, lap_stretch part, uint32_t worker) {
  const lap_scan *scan = all->scan;
  const lap_column *columns = scan->selection->rows.chunks[part.chunk].columns;
  scratch *work = &all->by_worker[worker];
  lap_batch *batch = &work->batch;
  chosen_rows *chosen = &work->chosen;
  chosen->part = part;
  chosen->count = part.count;
  choose_rows(all, chosen, work->codes);
  if (!chosen->count) return;
  decode_chosen(&columns[LAP_FIELD_DURATION], chosen, batch->durations_ns);
  if (scan->needs_starts) decode_chosen(&columns[LAP_FIELD_START], chosen, batch->starts_ns);
  if (scan->needs_self) decode_chosen(&columns[LAP_FIELD_SELF], chosen, batch->self_ns);
  if (scan->keys) decode_keys(scan->keys, scan->selection->rows, chosen, batch->keys);
  uint32_t kept = chosen->count;
  if (!is_all_sound(batch, kept, scan->key_count)) {
    uint32_t bad = 0, ignored = 0;
    kept = 0;
    for (uint32_t i = 0; i < chosen->count; i++) {
      const uint32_t has_key = (uint64_t)batch->keys[i] < scan->key_count;
      const uint32_t is_good = (batch->durations_ns[i] | batch->self_ns[i]) >= 0;
      batch->starts_ns[kept] = batch->starts_ns[i];
      batch->durations_ns[kept] = batch->durations_ns[i];
      batch->self_ns[kept] = batch->self_ns[i];
      batch->keys[kept] = batch->keys[i];
      bad += !is_good;
      ignored += is_good & ~has_key;
      kept += is_good & has_key;
    }
    work->status.bad_rows += bad;
    work->status.ignored_rows += ignored;
  }
  work->status.rows += batch->count = kept;
  scan->visit(scan->context, worker, batch);
}

static void scan_stretch(void *context, uint32_t index, uint32_t worker) {
  const scanning *work = context;
  const lap_scan *scan = work->scan;
  const lap_selection *selection = scan->selection;
  const lap_stretch stretch = work->stretches.items[index];
  const bool takes_all = !selection->masks && !selection->filter_count &&
                         lap_range_covers(selection, &selection->rows.chunks[stretch.chunk]);
  if (takes_all && scan->visit_whole && scan->visit_whole(scan->context, worker, stretch)) return;
  for (uint32_t done = 0; done < stretch.count; done += LAP_BATCH_ROWS)
    visit_batch(work,
                (lap_stretch){stretch.chunk, stretch.first + done,
                              LAP_MIN(stretch.count - done, LAP_BATCH_ROWS)},
                worker);
}

lap_query_status lap_status_settled(lap_query_status status) {
  if (status.flags & LAP_STATUS_FAILED)
    return (lap_query_status){.flags = status.flags & LAP_STATUS_FAILED};
  status.flags |= (status.ignored_rows ? LAP_STATUS_IGNORED_KEYS : 0) |
                  (status.bad_rows ? LAP_STATUS_BAD_ROWS : 0);
  return status;
}

// NULL if the table is not worth making, or memory runs out. The scan works without it.
static uint8_t *find_allowed_codes(const scanning *work) {
  const lap_selection *selection = work->scan->selection;
  if (!selection->filter_count || !selection->filters->keys.map) return NULL;
  const lap_filter *filter = selection->filters;
  uint64_t row_count = 0;
  LAP_EACH (const lap_stretch, stretch, work->stretches) row_count += stretch->count;
  uint8_t *allowed = filter->keys.map_count <= row_count / 4
                         ? calloc((size_t)filter->keys.map_count + NARROW_CODES, 1)
                         : NULL;
  for (uint32_t code = 0; allowed && code < filter->keys.map_count; code++)
    allowed[code] =
        filter->keys.map[code] < filter->key_count && filter->allowed[filter->keys.map[code]];
  return allowed;
}

lap_query_status lap_scan_run(const lap_scan *scan, const lap_workers *workers) {
  const lap_rows rows = scan->selection->rows;
  scanning work = {.scan = scan, .by_worker = calloc(lap_worker_count(workers), sizeof(scratch))};
  bool has_memory = work.by_worker;
  for (uint32_t i = 0; i < rows.chunk_count; i++) {
    const lap_chunk *chunk = &rows.chunks[i];
    const bool is_far = scan->only_near && lap_chunk_is_far(scan->only_near, chunk);
    if (is_far || lap_range_misses(scan->selection, chunk)) continue;
    for (uint64_t first = 0; has_memory && first < chunk->row_count; first += STRETCH_ROWS)
      has_memory = LAP_APPEND(
          work.stretches, (lap_stretch){i, (uint32_t)first,
                                        (uint32_t)LAP_MIN(chunk->row_count - first, STRETCH_ROWS)});
  }
  lap_query_status status = {.flags = has_memory ? 0 : LAP_STATUS_OUT_OF_MEMORY};
  work.allowed_codes = find_allowed_codes(&work);
  if (has_memory) lap_run_tasks(workers, scan_stretch, &work, work.stretches.count);
  for (uint32_t i = 0; has_memory && i < lap_worker_count(workers); i++) {
    status.rows += work.by_worker[i].status.rows;
    status.ignored_rows += work.by_worker[i].status.ignored_rows;
    status.bad_rows += work.by_worker[i].status.bad_rows;
  }
  free(work.allowed_codes);
  free(work.by_worker);
  free(work.stretches.items);
  return lap_status_settled(status);
}

const lap_workers *lap_workers_worth_using(const lap_workers *workers, lap_rows rows,
                                           uint64_t output_bytes) {
  uint64_t row_count = 0;
  for (uint32_t i = 0; i < rows.chunk_count; i++) row_count += rows.chunks[i].row_count;
  return output_bytes * lap_worker_count(workers) <= row_count * 32 ? workers : NULL;
}
