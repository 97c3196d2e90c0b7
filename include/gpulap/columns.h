// Rows of spans as columns in chunks: what a trace gives, and what every query takes.
//
// Ownership: the structs borrow their memory, so they can describe a caller's own arrays as well.
// Threads: any number may read them, while none changes that memory.
// Units: times are nanoseconds, and sizes are bytes.
// Failure: only lap_workers_create can fail. A query refuses a malformed column.
#ifndef GPULAP_COLUMNS_H
#define GPULAP_COLUMNS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

// Row i is `base` plus the unsigned integer at `data + i * stride_bytes`, modulo 2^64, so an array
// of int64_t works as it is. Zeroed is a column of zeros. `data` needs no alignment.
typedef struct {
  const void *data;
  int64_t base;
  uint32_t width_bytes;  // 1, 2, 4 or 8; 0 if every row is `base`
  uint32_t stride_bytes; // 0 for packed
} lap_column;

typedef enum {
  LAP_FIELD_START,     // nanoseconds on the trace's own clock
  LAP_FIELD_DURATION,  // nanoseconds
  LAP_FIELD_SELF,      // the duration less that of direct children
  LAP_FIELD_SITE,      // stands for name, category, group and classification
  LAP_FIELD_LANE,      // stands for lane, depth, thread and process
  LAP_FIELD_ARGUMENTS, // for lap_trace_arguments; 0 for none
  LAP_FIELD_VALUE,     // see lap_kind
  LAP_FIELD_COUNT
} lap_field;

typedef struct {
  lap_column columns[LAP_FIELD_COUNT];
  uint32_t row_count;
  bool has_bounds; // the next three hold for every row, which lets a query skip the chunk
  int64_t first_start_ns, last_start_ns, last_end_ns;
} lap_chunk;

typedef struct {
  const lap_chunk *chunks;
  uint32_t chunk_count;
} lap_rows;

// A dense key for each row: a code from a column, passed through `map` if there is one. A code
// past `map_count` has no key.
typedef struct {
  lap_field field;           // where the codes are, unless `columns` is set
  const lap_column *columns; // the caller's own codes: one column for each chunk
  const uint32_t *map;
  uint32_t map_count;
} lap_keys;

typedef void lap_task(void *context, uint32_t index, uint32_t worker);

// Threads, lent by the caller. Wherever one is asked for, NULL means the calling thread alone.
typedef struct lap_workers {
  // Calls `task` once for each index below `task_count`, starting them in order, and returns when
  // all have ended. Calls that run at the same time have different values of `worker`.
  void (*run)(const struct lap_workers *self, lap_task *task, void *context, uint32_t task_count);
  uint32_t count; // `worker` is below this
} lap_workers;

// A pool of `count` threads, the caller's among them; 0 for one for each core. It serves one call
// at a time. Returns NULL if memory runs out. Not in the WebAssembly build.
lap_workers *lap_workers_create(uint32_t count);
void lap_workers_destroy(lap_workers *workers);

static inline int64_t lap_column_at(const lap_column *column, size_t row) {
  uint64_t value = 0;
  const size_t stride = column->stride_bytes ? column->stride_bytes : column->width_bytes;
  if (column->width_bytes) // gpulap runs on little-endian machines only
    memcpy(&value, (const char *)column->data + row * stride, column->width_bytes);
  return (int64_t)(value + (uint64_t)column->base);
}

#ifdef __cplusplus
}
#endif
#endif
