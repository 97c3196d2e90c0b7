// Lists of queries over the same rows: running them on the CPU, cutting them, and adding them up.
#ifndef LAP_ENGINE_QUERY_PLANNER_QUERIES_H
#define LAP_ENGINE_QUERY_PLANNER_QUERIES_H

#include "base/array.h"
#include "gpulap/backend.h"

typedef struct {
  lap_query *items;
  uint32_t count; // 1 or more
} lap_queries;

// Tiles [first, first + count).
typedef struct {
  uint32_t first, count;
} lap_tiles;

static inline lap_rows lap_queries_rows(lap_queries queries) {
  return queries.items[0].selection->rows;
}
static inline uint32_t lap_chunk_tiles(const lap_chunk *chunk) {
  return (uint32_t)(((uint64_t)chunk->row_count + LAP_TILE_ROWS - 1) / LAP_TILE_ROWS);
}
uint32_t lap_rows_tiles(lap_rows rows);

// By the rules of the lap_query functions, and whether all have the same rows.
bool lap_queries_are_sound(lap_queries queries);
// Zeroes the outputs and gives each status these flags, which it returns.
uint32_t lap_queries_clear(lap_queries queries, uint32_t flags);
// Returns the flags of LAP_STATUS_FAILED.
uint32_t lap_queries_run_on_cpu(lap_queries queries, const lap_workers *workers);
// Adds the results for other rows to `totals`.
void lap_queries_add(lap_queries totals, lap_queries parts);

// Queries that own what was made for them. Zeroed is empty.
typedef struct {
  lap_queries queries;
  LAP_ARRAY(void *) memory;
  bool lacks_memory;
} lap_query_copy;

// Each returns false if memory runs out. Free the copy in any case. The same queries, with the same
// outputs, over only some tiles.
bool lap_query_copy_cut(lap_query_copy *copy, lap_queries queries, lap_tiles tiles);
// The same queries, with zeroed outputs of their own.
bool lap_query_copy_apart(lap_query_copy *copy, lap_queries queries);
void lap_query_copy_free(lap_query_copy *copy);

#endif
