#include "support/random_rows.h"

__extension__ typedef __int128 wide;

static int64_t random_up_to(uint64_t *seed, int64_t most) {
  const uint64_t high = random_below(seed, UINT32_MAX);
  return (int64_t)((high << 32 | random_below(seed, UINT32_MAX)) % ((uint64_t)most + 1));
}

static void *keep(random_rows *rows, size_t size) {
  void *memory = calloc(1, size + 1);
  assert_true(LAP_APPEND(rows->memory, memory));
  return memory;
}

// Stores the values in a random one of the layouts that can hold them.
static lap_column store(random_rows *rows, uint64_t *seed, const int64_t *values, uint32_t count) {
  int64_t least = count ? INT64_MAX : 0, most = count ? INT64_MIN : 0;
  for (uint32_t i = 0; i < count; i++)
    least = LAP_MIN(least, values[i]), most = LAP_MAX(most, values[i]);
  lap_column column = {.base = least >= 0 && random_below(seed, 4) ? 0 : least};
  const uint64_t spread = (uint64_t)most - (uint64_t)column.base;
  column.width_bytes = spread >> 32 || !random_below(seed, 8)  ? 8
                       : spread >> 16 || random_below(seed, 2) ? 4
                       : spread >> 8                           ? 2
                       : spread                                ? 1
                                                               : 0;
  column.stride_bytes = random_below(seed, 6) ? 0 : column.width_bytes + random_below(seed, 9);
  const size_t stride = LAP_MAX(column.stride_bytes, column.width_bytes);
  char *data = keep(rows, count * stride);
  for (uint32_t i = 0; i < count; i++)
    memcpy(data + i * stride, &(uint64_t){(uint64_t)values[i] - (uint64_t)column.base},
           column.width_bytes);
  column.data = data;
  return column;
}

row_shape random_shape(uint64_t seed) {
  const int64_t hour_ns = 3600 * LAP_SECOND_NS;
  const row_shape shapes[] = {{0, 5, 100, 10},
                              {3000, 1, 1000, 10},
                              {3000, 64, 40, 100},
                              {2000, 4096, LAP_SECOND_NS, UINT32_MAX},
                              {2000, 300, hour_ns, 2 * hour_ns},
                              {3000, 7, hour_ns, 100000},
                              {40, 3, INT64_MAX / 2, INT64_MAX / 4},
                              {3000, 20, 4 * LAP_SECOND_NS, 300000},
                              {5, 2, 0, 0}};
  return seed % 50 == 49 ? (row_shape){20000, 1000000, hour_ns, LAP_SECOND_NS}
                         : shapes[seed % LAP_COUNT_OF(shapes)];
}

static void make_chunk(random_rows *rows, uint64_t *seed, row_shape shape, int64_t origin_ns,
                       uint32_t index) {
  enum { MASK = LAP_FIELD_COUNT, CODE, COLUMN_COUNT };
  lap_chunk *chunk = &rows->chunks[index];
  const uint32_t count = chunk->row_count = random_below(seed, shape.most_chunk_rows + 1);
  const bool is_sorted = random_below(seed, 2), has_bad_rows = !random_below(seed, 12);
  int64_t *values = calloc((size_t)count * COLUMN_COUNT + 1, sizeof *values);
  *chunk = (lap_chunk){.row_count = count,
                       .has_bounds = count && random_below(seed, 3),
                       .first_start_ns = INT64_MAX,
                       .last_start_ns = INT64_MIN,
                       .last_end_ns = INT64_MIN};
  for (uint32_t i = 0; i < count; i++) {
    const int64_t start_ns = origin_ns + (is_sorted ? (int64_t)((wide)shape.span_ns * i / count)
                                                    : random_up_to(seed, shape.span_ns));
    const int64_t duration_ns =
        has_bad_rows && i % 9 == 0
            ? -1
            : random_up_to(seed, shape.longest_ns >>
                                     (random_below(seed, 2) ? 0 : random_below(seed, 40)));
    values[LAP_FIELD_START * count + i] = start_ns;
    values[LAP_FIELD_DURATION * count + i] = duration_ns;
    values[LAP_FIELD_SELF * count + i] =
        index % 3 == 2 ? 0 : random_up_to(seed, LAP_MAX(duration_ns, 0));
    values[LAP_FIELD_SITE * count + i] =
        random_below(seed, 4) ? random_below(seed, shape.key_count + 2) : 0;
    values[LAP_FIELD_LANE * count + i] = index + random_below(seed, 5);
    values[MASK * count + i] = random_below(seed, 3) * 128;
    values[CODE * count + i] =
        has_bad_rows && i % 7 == 0 ? INT64_C(1) << 32 : random_below(seed, shape.key_count + 1);
    chunk->first_start_ns = LAP_MIN(chunk->first_start_ns, start_ns);
    chunk->last_start_ns = LAP_MAX(chunk->last_start_ns, start_ns);
    chunk->last_end_ns = LAP_MAX(chunk->last_end_ns, start_ns + LAP_MAX(duration_ns, 0));
  }
  for (uint32_t field = 0; field < COLUMN_COUNT; field++)
    *(field == MASK   ? &rows->masks[index]
      : field == CODE ? &rows->codes[index]
                      : &chunk->columns[field]) = store(rows, seed, values + field * count, count);
  free(values);
}

void make_random_rows(random_rows *rows, uint64_t seed, row_shape shape) {
  static const uint8_t ALLOWED[] = {1, 0, 9, 1, 0, 1, 1};
  random_below(&seed, 1);
  *rows = (random_rows){.key_count = shape.key_count};
  const int64_t origin_ns = random_below(&seed, 2) ? -shape.span_ns / 3 : INT64_MAX / 8;
  rows->selection.rows = (lap_rows){rows->chunks, random_below(&seed, MOST_RANDOM_CHUNKS) +
                                                      (shape.most_chunk_rows > 0)};
  for (uint32_t i = 0; i < rows->selection.rows.chunk_count; i++)
    make_chunk(rows, &seed, shape, origin_ns, i);
  rows->keys =
      (lap_keys){.field = LAP_FIELD_SITE, .columns = random_below(&seed, 3) ? NULL : rows->codes};
  if (random_below(&seed, 2)) {
    uint32_t *map = keep(rows, (shape.key_count + 1) * sizeof *map);
    for (uint32_t code = 0; code <= shape.key_count; code++)
      map[code] = random_below(&seed, shape.key_count + 1);
    rows->keys.map = map;
    rows->keys.map_count = shape.key_count + 1;
  }
  rows->filter = (lap_filter){{.field = LAP_FIELD_LANE}, ALLOWED, sizeof ALLOWED};
  if (!random_below(&seed, 4)) rows->selection.masks = rows->masks;
  rows->selection.filters = &rows->filter;
  rows->selection.filter_count = !random_below(&seed, 4);
  rows->selection.has_range = !random_below(&seed, 3);
  rows->selection.from_ns =
      origin_ns + (random_below(&seed, 3) ? random_up_to(&seed, shape.span_ns / 2) : 0);
  rows->selection.to_ns = rows->selection.from_ns + random_up_to(&seed, shape.span_ns / 2 * 3 / 2);
  rows->range.from_ns = origin_ns + random_up_to(&seed, shape.span_ns / 2) - shape.span_ns / 8;
  rows->range.to_ns =
      rows->range.from_ns + random_up_to(&seed, shape.span_ns >> random_below(&seed, 3) * 4);
  rows->range.count = 1 + random_below(&seed, random_below(&seed, 8) ? 70 : 1500);
  rows->bin_count = random_below(&seed, 2)
                        ? LAP_DECADE_BINS
                        : 1 + random_below(&seed, LAP_COUNT_OF(rows->edges_ns) - 1);
  for (uint32_t i = 0; i <= rows->bin_count; i++)
    rows->edges_ns[i] = (i ? rows->edges_ns[i - 1] + 1 : 0) +
                        random_up_to(&seed, shape.longest_ns / rows->bin_count);
  if (rows->bin_count == LAP_DECADE_BINS) lap_decade_edges(rows->edges_ns);
  if (rows->keys.map && random_below(&seed, 2)) { // a mapped filter has a path of its own
    rows->filter.keys = rows->keys;
    rows->selection.filter_count = 1;
  }
}

void free_random_rows(random_rows *rows) {
  LAP_EACH (void *, memory, rows->memory) free(*memory);
  LAP_RELEASE(rows->memory);
}

static int64_t value_at(const lap_selection *selection, lap_field field, uint32_t chunk,
                        uint32_t row) {
  return lap_column_at(&selection->rows.chunks[chunk].columns[field], row);
}

uint64_t key_plainly(const lap_keys *keys, lap_rows rows, uint32_t chunk, uint32_t row) {
  const uint64_t code = (uint64_t)lap_column_at(
      keys->columns ? &keys->columns[chunk] : &rows.chunks[chunk].columns[keys->field], row);
  return !keys->map ? code : code < keys->map_count ? keys->map[code] : UINT64_MAX;
}

bool is_selected_plainly(const lap_selection *selection, uint32_t chunk, uint32_t row) {
  const int64_t start_ns = value_at(selection, LAP_FIELD_START, chunk, row);
  if (selection->has_range && (start_ns < selection->from_ns || start_ns >= selection->to_ns))
    return false;
  for (uint32_t i = 0; i < selection->filter_count; i++) {
    const uint64_t key = key_plainly(&selection->filters[i].keys, selection->rows, chunk, row);
    if (key >= selection->filters[i].key_count || !selection->filters[i].allowed[key]) return false;
  }
  return !selection->masks || lap_column_at(&selection->masks[chunk], row);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH_SELECTED_ROW(selection)                                                               \
  for (uint32_t chunk = 0; chunk < selection->rows.chunk_count; chunk++)                           \
    for (uint32_t row = 0; row < selection->rows.chunks[chunk].row_count; row++)                   \
      if (is_selected_plainly(selection, chunk, row))
// NOLINTEND(bugprone-macro-parentheses)

static int64_t capped(wide sum, lap_query_status *status) {
  if (sum >= INT64_MAX) status->flags |= LAP_STATUS_OVERFLOW;
  return (int64_t)LAP_MIN(sum, INT64_MAX);
}

static void check_status(lap_query_status found, lap_query_status wanted) {
  assert_int_equal(found.rows, wanted.rows);
  assert_int_equal(found.ignored_rows, wanted.ignored_rows);
  assert_int_equal(found.bad_rows, wanted.bad_rows);
  assert_int_equal(found.flags, wanted.flags | (wanted.ignored_rows ? LAP_STATUS_IGNORED_KEYS : 0) |
                                    (wanted.bad_rows ? LAP_STATUS_BAD_ROWS : 0));
}

void check_groups(const random_rows *rows, const lap_group *groups, lap_query_status status) {
  const lap_selection *selection = &rows->selection;
  lap_group *plain = calloc(rows->key_count, sizeof *plain);
  lap_query_status wanted = {0};
  EACH_SELECTED_ROW(selection) {
    const int64_t duration_ns = value_at(selection, LAP_FIELD_DURATION, chunk, row);
    const uint64_t key = key_plainly(&rows->keys, selection->rows, chunk, row);
    ++*(duration_ns < 0          ? &wanted.bad_rows
        : key >= rows->key_count ? &wanted.ignored_rows
                                 : &wanted.rows);
    if (duration_ns < 0 || key >= rows->key_count) continue;
    lap_group *group = &plain[key];
    if (!group->count++ || duration_ns < group->min_ns) group->min_ns = duration_ns;
    if (duration_ns > group->max_ns) group->max_ns = duration_ns;
    group->sum_ns = capped((wide)group->sum_ns + duration_ns, &wanted);
    group->self_ns =
        capped((wide)group->self_ns + value_at(selection, LAP_FIELD_SELF, chunk, row), &wanted);
    group->mean_ns =
        group->sum_ns == INT64_MAX
            ? INT64_MAX
            : (int64_t)(((wide)group->sum_ns * 2 + group->count) / ((wide)group->count * 2));
  }
  check_status(status, wanted);
  assert_true(memcmp(groups, plain, rows->key_count * sizeof *plain) == 0);
  free(plain);
}

void check_histogram(const random_rows *rows, const uint64_t *counts, lap_query_status status) {
  const lap_selection *selection = &rows->selection;
  uint64_t plain[LAP_COUNT_OF(rows->edges_ns)] = {0};
  lap_query_status wanted = {0};
  EACH_SELECTED_ROW(selection) {
    const int64_t duration_ns = value_at(selection, LAP_FIELD_DURATION, chunk, row);
    uint32_t bin = 0;
    while (bin < rows->bin_count &&
           !(rows->edges_ns[bin] <= duration_ns && duration_ns < rows->edges_ns[bin + 1]))
      bin++;
    ++*(duration_ns < 0          ? &wanted.bad_rows
        : bin == rows->bin_count ? &wanted.ignored_rows
                                 : &wanted.rows);
    plain[bin]++;
  }
  check_status(status, wanted);
  assert_memory_equal(counts, plain, rows->bin_count * sizeof *plain);
}

void check_buckets(const random_rows *rows, const uint64_t *counts, const int64_t *durations_ns,
                   lap_query_status status) {
  const lap_selection *selection = &rows->selection;
  const lap_bucket_range range = rows->range;
  struct {
    int64_t edge_ns, duration_ns;
    uint64_t count;
  } *plain = calloc(range.count + 1, sizeof *plain);
  for (uint32_t i = 0; i <= range.count; i++)
    plain[i].edge_ns =
        (int64_t)(range.from_ns + ((wide)range.to_ns - range.from_ns) * i / range.count);
  lap_query_status wanted = {0};
  EACH_SELECTED_ROW(selection) {
    const int64_t start_ns = value_at(selection, LAP_FIELD_START, chunk, row),
                  end_ns = start_ns + value_at(selection, LAP_FIELD_DURATION, chunk, row);
    wanted.bad_rows += end_ns < start_ns && start_ns >= range.from_ns && start_ns <= range.to_ns;
    bool is_counted = false;
    for (uint32_t i = 0; end_ns >= start_ns && i < range.count; i++) {
      const wide clipped_ns =
          (wide)LAP_MIN(end_ns, plain[i + 1].edge_ns) - LAP_MAX(start_ns, plain[i].edge_ns);
      const bool holds_start = (plain[i].edge_ns <= start_ns && start_ns < plain[i + 1].edge_ns) ||
                               (start_ns == range.to_ns && i == range.count - 1);
      if (end_ns == start_ns ? !holds_start : clipped_ns <= 0) continue;
      plain[i].count++;
      plain[i].duration_ns = capped(plain[i].duration_ns + clipped_ns, &wanted);
      is_counted = true;
    }
    wanted.rows += is_counted;
  }
  // Bad rows outside the range are seen only if their chunk could not be skipped.
  assert_true(status.bad_rows >= wanted.bad_rows);
  wanted.bad_rows = status.bad_rows;
  check_status(status, wanted);
  for (uint32_t i = 0; i < range.count; i++) {
    assert_int_equal(counts[i], plain[i].count);
    assert_int_equal(durations_ns[i], plain[i].duration_ns);
  }
  free(plain);
}
