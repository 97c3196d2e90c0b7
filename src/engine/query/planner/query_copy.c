#include "engine/query/planner/queries.h"

// Zeroed memory that lasts as long as the copy; Returns NULL if memory runs out.
static void *keep(lap_query_copy *copy, size_t count, size_t item_bytes) {
  void *memory = calloc(count + 1, item_bytes);
  if (memory && LAP_APPEND(copy->memory, memory)) return memory;
  free(memory);
  copy->lacks_memory = true;
  return NULL;
}

static void *keep_copy(lap_query_copy *copy, const void *items, size_t count, size_t item_bytes) {
  void *memory = keep(copy, count, item_bytes);
  return memory && count ? memcpy(memory, items, count * item_bytes) : memory;
}

void lap_query_copy_free(lap_query_copy *copy) {
  LAP_EACH (void *, memory, copy->memory) free(*memory);
  LAP_RELEASE(copy->memory);
  *copy = (lap_query_copy){0};
}

bool lap_query_copy_apart(lap_query_copy *copy, lap_queries queries) {
  copy->queries = (lap_queries){
      keep_copy(copy, queries.items, queries.count, sizeof *queries.items), queries.count};
  LAP_EACH (lap_query, query, copy->queries) {
    query->status = (lap_query_status){0};
    query->groups =
        query->operation == LAP_GROUPS ? keep(copy, query->count, sizeof *query->groups) : NULL;
    query->counts =
        query->operation != LAP_GROUPS ? keep(copy, query->count, sizeof *query->counts) : NULL;
    query->durations_ns = query->operation == LAP_BUCKETS
                              ? keep(copy, query->count, sizeof *query->durations_ns)
                              : NULL;
  }
  return !copy->lacks_memory;
}

// The chunks that hold some tiles. Only the first can lose rows at its start.
typedef struct {
  lap_query_copy *copy;
  lap_rows rows;
  uint32_t first_chunk, skipped_rows;
} cut;

static void skip_rows(lap_column *column, size_t count) {
  if (column->width_bytes)
    column->data = (const char *)column->data +
                   count * (column->stride_bytes ? column->stride_bytes : column->width_bytes);
}

static cut cut_rows(lap_query_copy *copy, lap_rows rows, lap_tiles tiles) {
  cut made = {.copy = copy};
  while (made.first_chunk < rows.chunk_count &&
         tiles.first >= lap_chunk_tiles(&rows.chunks[made.first_chunk]))
    tiles.first -= lap_chunk_tiles(&rows.chunks[made.first_chunk++]);
  uint32_t count = 0;
  uint64_t wanted = (uint64_t)tiles.first + tiles.count, wanted_of_last = 0;
  for (; wanted && made.first_chunk + count < rows.chunk_count; count++) {
    wanted_of_last = wanted;
    wanted -= LAP_MIN(wanted, lap_chunk_tiles(&rows.chunks[made.first_chunk + count]));
  }
  lap_chunk *chunks =
      count ? keep_copy(copy, rows.chunks + made.first_chunk, count, sizeof *chunks) : NULL;
  if (!chunks) return made;
  made.rows = (lap_rows){chunks, count};
  made.skipped_rows = tiles.first * LAP_TILE_ROWS;
  chunks[count - 1].row_count =
      (uint32_t)LAP_MIN(chunks[count - 1].row_count, wanted_of_last * LAP_TILE_ROWS);
  chunks[0].row_count -= made.skipped_rows;
  for (int field = 0; field < LAP_FIELD_COUNT; field++)
    skip_rows(&chunks[0].columns[field], made.skipped_rows);
  return made;
}

static const lap_column *cut_columns(const cut *rows, const lap_column *columns) {
  if (!columns || !rows->rows.chunk_count) return columns;
  lap_column *kept =
      keep_copy(rows->copy, columns + rows->first_chunk, rows->rows.chunk_count, sizeof *kept);
  if (kept) skip_rows(kept, rows->skipped_rows);
  return kept;
}

static const lap_selection *cut_selection(const cut *rows, const lap_selection *whole) {
  lap_selection *selection = keep_copy(rows->copy, whole, 1, sizeof *whole);
  lap_filter *filters = keep_copy(rows->copy, whole->filters, whole->filter_count, sizeof *filters);
  if (!selection || !filters) return NULL;
  for (uint32_t i = 0; i < whole->filter_count; i++)
    filters[i].keys.columns = cut_columns(rows, filters[i].keys.columns);
  selection->rows = rows->rows;
  selection->masks = cut_columns(rows, whole->masks);
  selection->filters = filters;
  return selection;
}

bool lap_query_copy_cut(lap_query_copy *copy, lap_queries queries, lap_tiles tiles) {
  const cut rows = cut_rows(copy, lap_queries_rows(queries), tiles);
  copy->queries = (lap_queries){
      keep_copy(copy, queries.items, queries.count, sizeof *queries.items), queries.count};
  for (uint32_t i = 0; !copy->lacks_memory && i < queries.count; i++) {
    lap_query *query = &copy->queries.items[i];
    query->selection = i && queries.items[i - 1].selection == query->selection
                           ? query[-1].selection
                           : cut_selection(&rows, query->selection);
    lap_keys *keys =
        query->operation == LAP_GROUPS ? keep_copy(copy, query->keys, 1, sizeof *keys) : NULL;
    if (keys) keys->columns = cut_columns(&rows, keys->columns);
    query->keys = keys;
  }
  return !copy->lacks_memory;
}
