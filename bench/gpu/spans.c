#include "spans.h"

#include "engine/store/store.h"
#include "engine/store/tasks.h"

enum { THREADS = 64, ROWS_PER_LONG_SPAN = 10000000 };

static void *need(size_t size_bytes) {
  void *memory = calloc(1, size_bytes + 1);
  if (!memory) abort();
  return memory;
}

// peer.py makes the same numbers.
static uint64_t random_of(uint64_t row) {
  const uint64_t mixed = (row * 1103515245U + 12345) % 2147483647U,
                 squared = mixed * mixed % 2147483629U;
  return squared * (mixed + 7) % 2147483587U;
}

static void add_long_span(lap_chunk *chunk, uint32_t row, uint64_t random) {
  int64_t *durations_ns = need(chunk->row_count * sizeof *durations_ns);
  for (uint32_t i = 0; i < chunk->row_count; i++)
    durations_ns[i] = lap_column_at(&chunk->columns[LAP_FIELD_DURATION], i);
  durations_ns[row] = INT64_C(5000000000) + (int64_t)random * 7;
  chunk->columns[LAP_FIELD_DURATION] = (lap_column){durations_ns, 0, 8, 0};
  chunk->last_end_ns += durations_ns[row];
}

static void make_chunk(void *context, uint32_t index, uint32_t worker) {
  (void)worker;
  const spans *made = context;
  const span_shape shape = made->shape;
  const uint64_t first = (uint64_t)index * LAP_CHUNK_ROWS,
                 end = LAP_MIN(first + LAP_CHUNK_ROWS, shape.row_count);
  for (uint64_t row = first; row < end; row++) {
    const uint64_t random = random_of(row);
    const uint32_t key = random % 10 < shape.hot_tenths ? 7 % shape.key_count
                                                        : (uint32_t)(random / 10 % shape.key_count);
    memcpy(made->keys + row * made->key_bytes, &key, made->key_bytes);
    made->durations_ns[row] = (uint32_t)(((1 << 22) + random % 4194301) >> random % 17);
  }
  lap_chunk *chunk = (lap_chunk *)&made->rows.chunks[index];
  *chunk = (lap_chunk){.row_count = (uint32_t)(end - first),
                       .columns = {[LAP_FIELD_DURATION] = {made->durations_ns + first, 0, 4, 0},
                                   [LAP_FIELD_SITE] = {made->keys + first * made->key_bytes, 0,
                                                       made->key_bytes, 0}}};
  if (!shape.is_whole_trace) return;
  const uint32_t thread_chunks = (made->rows.chunk_count + THREADS - 1) / THREADS;
  const int64_t gap_ns = HOUR_NS / thread_chunks / LAP_CHUNK_ROWS;
  for (uint64_t row = first; row < end; row++) {
    made->starts_ns[row] = (int64_t)(row % ((uint64_t)thread_chunks * LAP_CHUNK_ROWS)) * gap_ns +
                           made->durations_ns[row] % gap_ns;
    made->selves_ns[row] = made->durations_ns[row] >> row % 3;
  }
  chunk->columns[LAP_FIELD_START] = (lap_column){made->starts_ns + first, 0, 8, 0};
  chunk->columns[LAP_FIELD_SELF] = (lap_column){made->selves_ns + first, 0, 4, 0};
  chunk->columns[LAP_FIELD_LANE].base = index / thread_chunks;
  chunk->has_bounds = true;
  chunk->first_start_ns = made->starts_ns[first];
  chunk->last_start_ns = made->starts_ns[end - 1];
  chunk->last_end_ns = chunk->last_start_ns + (1 << 23);
  const uint64_t to_long = (ROWS_PER_LONG_SPAN - first % ROWS_PER_LONG_SPAN) % ROWS_PER_LONG_SPAN;
  if (to_long < chunk->row_count) add_long_span(chunk, (uint32_t)to_long, random_of(first));
}

spans make_spans(span_shape shape, const lap_workers *workers) {
  const uint32_t key_bytes = shape.key_count > 1 << 16 ? 4 : shape.key_count > 256 ? 2 : 1;
  const uint32_t chunk_count = (uint32_t)((shape.row_count + LAP_CHUNK_ROWS - 1) / LAP_CHUNK_ROWS);
  const size_t trace_rows = shape.is_whole_trace ? shape.row_count : 0;
  spans made = {{need(chunk_count * sizeof(lap_chunk)), chunk_count},
                shape,
                need(shape.row_count * 4),
                need(trace_rows * 4),
                need(trace_rows * 8),
                need(shape.row_count * key_bytes),
                key_bytes};
  lap_run_tasks(workers, make_chunk, &made, chunk_count);
  return made;
}

void free_spans(const spans *made) {
  for (uint32_t i = 0; i < made->rows.chunk_count; i++) {
    const lap_column *durations = &made->rows.chunks[i].columns[LAP_FIELD_DURATION];
    if (durations->width_bytes == 8) free((void *)durations->data);
  }
  free((void *)made->rows.chunks);
  free(made->durations_ns);
  free(made->selves_ns);
  free(made->starts_ns);
  free(made->keys);
}
