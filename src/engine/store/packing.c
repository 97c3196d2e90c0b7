// Each column of a chunk takes the fewest bytes that hold it. Durations take 4 or 8 and have no
// base, so that one kernel serves nearly every chunk.
#include "engine/store/tracks.h"

// Rows are packed a stretch at a time, so that every column's pass finds them in the cache.
enum { STRETCH_ROWS = 512 };

typedef struct {
  int64_t least, most;
} bounds;

static inline void widen(bounds *range, int64_t value) {
  range->least = LAP_MIN(range->least, value);
  range->most = LAP_MAX(range->most, value);
}

static lap_column column_for(bounds range, lap_field field) {
  const uint64_t spread = (uint64_t)range.most - (uint64_t)range.least;
  if (field == LAP_FIELD_DURATION || field == LAP_FIELD_SELF)
    return (lap_column){.width_bytes = range.most > UINT32_MAX ? 8 : range.most ? 4 : 0};
  return (lap_column){.base = range.least,
                      .width_bytes = spread > UINT32_MAX   ? 8
                                     : spread > UINT16_MAX ? 4
                                     : spread > UINT8_MAX  ? 2
                                     : spread              ? 1
                                                           : 0};
}

static void measure(const lap_track *track, uint32_t first, lap_chunk *chunk) {
  const bounds none = {INT64_MAX, INT64_MIN};
  bounds start = none, duration = none, site = none, arguments = none, value = none;
  int64_t last_end_ns = INT64_MIN;
  for (const lap_row *row = track->rows->items + first, *end = row + chunk->row_count; row < end;
       row++) {
    lap_prefetch_ahead(row);
    widen(&start, row->start_ns);
    widen(&duration, row->duration_ns);
    widen(&site, row->site);
    widen(&arguments, row->arguments);
    widen(&value, row->value);
    last_end_ns = LAP_MAX(last_end_ns, row->start_ns + row->duration_ns);
  }
  const bounds ranges[] = {
      start,     duration, duration, site, {0, track->lane_ids ? track->lanes.count - 1 : 0},
      arguments, value};
  for (int field = 0; field < LAP_FIELD_COUNT; field++)
    chunk->columns[field] = column_for(ranges[field], (lap_field)field);
  chunk->has_bounds = true;
  chunk->first_start_ns = start.least;
  chunk->last_start_ns = start.most;
  chunk->last_end_ns = last_end_ns;
}

#define STORE_AS(type, value)                                                                      \
  for (uint32_t i = from; i < to; i++) ((type *)column->data)[i] = (type)((uint64_t)(value)-base)
#define STORE(field, value)                                                                        \
  do {                                                                                             \
    const lap_column *column = &chunk->columns[field];                                             \
    const uint64_t base = (uint64_t)column->base;                                                  \
    if (column->width_bytes == 1) STORE_AS(uint8_t, value);                                        \
    if (column->width_bytes == 2) STORE_AS(uint16_t, value);                                       \
    if (column->width_bytes == 4) STORE_AS(uint32_t, value);                                       \
    if (column->width_bytes == 8) STORE_AS(uint64_t, value);                                       \
  } while (0)

static void fill(const lap_track *track, uint32_t first, const lap_chunk *chunk) {
  const lap_row *rows = track->rows->items + first;
  for (uint32_t from = 0; from < chunk->row_count; from += STRETCH_ROWS) {
    const uint32_t to = LAP_MIN(from + STRETCH_ROWS, chunk->row_count);
    STORE(LAP_FIELD_START, rows[i].start_ns);
    STORE(LAP_FIELD_DURATION, rows[i].duration_ns);
    STORE(LAP_FIELD_SITE, rows[i].site);
    STORE(LAP_FIELD_ARGUMENTS, rows[i].arguments);
    STORE(LAP_FIELD_VALUE, rows[i].value);
    if (track->self_ns) STORE(LAP_FIELD_SELF, track->self_ns[first + i]);
    if (track->lane_ids) STORE(LAP_FIELD_LANE, track->lane_ids[first + i]);
  }
}

static size_t column_bytes(const lap_chunk *chunk, int field) {
  return (chunk->row_count * chunk->columns[field].width_bytes + 7) & ~7U;
}

static bool pack_chunk(lap_track *track, uint32_t first, lap_chunk *packed) {
  lap_chunk chunk = {.row_count = LAP_MIN(track->rows->count - first, LAP_CHUNK_ROWS)};
  measure(track, first, &chunk);
  if (!track->self_ns) chunk.columns[LAP_FIELD_SELF].width_bytes = 0;
  size_t size = 8;
  for (int field = 0; field < LAP_FIELD_COUNT; field++) size += column_bytes(&chunk, field);
  char *memory = malloc(size);
  if (!memory || !LAP_APPEND(track->memory, memory)) {
    free(memory);
    return false;
  }
  for (int field = 0; field < LAP_FIELD_COUNT; field++) {
    chunk.columns[field].data = memory;
    memory += column_bytes(&chunk, field);
  }
  fill(track, first, &chunk);
  if (!track->self_ns) chunk.columns[LAP_FIELD_SELF] = chunk.columns[LAP_FIELD_DURATION];
  *packed = chunk;
  return true;
}

static void *shrunk(void *memory, size_t size) {
  void *smaller = memory ? realloc(memory, size) : NULL;
  return smaller ? smaller : memory;
}

// From the last chunk to the first, so that a large track gives memory back as it takes it.
bool lap_pack_track(lap_track *track) {
  enum { CHUNKS_PER_RETURN = 8 };
  if (track->lanes.count == 1) { // no span has a child, so self times are durations
    free(track->self_ns);
    track->self_ns = NULL;
  }
  const uint32_t count =
      (uint32_t)(((uint64_t)track->rows->count + LAP_CHUNK_ROWS - 1) / LAP_CHUNK_ROWS);
  const uint32_t earlier_count = track->chunks.count;
  if (!LAP_RESERVE(track->chunks, earlier_count + count)) return false;
  track->chunks.count += count;
  for (uint32_t chunk = count; chunk-- > 0;) {
    const uint32_t first = chunk * LAP_CHUNK_ROWS;
    if (!pack_chunk(track, first, &track->chunks.items[earlier_count + chunk])) return false;
    if (!chunk || chunk % CHUNKS_PER_RETURN) continue;
    track->rows->items = shrunk(track->rows->items, first * sizeof(lap_row));
    track->self_ns = shrunk(track->self_ns, first * sizeof *track->self_ns);
    track->lane_ids = shrunk(track->lane_ids, first * sizeof *track->lane_ids);
    track->rows->count = track->rows->capacity = first;
  }
  return true;
}
