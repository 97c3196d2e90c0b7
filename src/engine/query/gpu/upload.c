// Copies a column to the GPU, in the form that the kernels read fastest: times in 4 bytes wherever
// a tile allows it, and codes in one width for the whole column.
#include "engine/query/gpu/rows.h"
#include "engine/query/scan.h"

enum { TASK_TILES = 16 };

typedef struct {
  const lap_gpu_rows *rows;
  lap_rows chunks;
  lap_keys source; // without a map
  lap_piece *pieces;
  uint32_t first_tile, end_tile; // of the tasks that run now
  char *memory;                  // for first_tile's piece and those after it
} upload;

static bool holds_times(lap_field field) {
  return field <= LAP_FIELD_SELF;
}

static const lap_column *column_of(const upload *work, lap_tile tile) {
  return lap_key_column(&work->source, work->chunks, tile.chunk);
}

static uint32_t width_of(lap_piece piece) {
  return piece.format & LAP_PIECE_WIDTH;
}

static uint64_t bytes_of(const upload *work, uint32_t tile) {
  return lap_round_up((uint64_t)work->rows->tiles.items[tile].row_count *
                          width_of(work->pieces[tile]),
                      LAP_QUAD_BYTES);
}

// Values are read only where that could make a difference.
static void find_spread(const upload *work, lap_tile tile, int64_t *least, uint64_t *spread) {
  const lap_column *column = column_of(work, tile);
  const lap_field field = work->source.field;
  if (column->width_bytes < 4 || (column->width_bytes == 4 && holds_times(field) &&
                                  (field == LAP_FIELD_START || !column->base))) {
    *least = column->base;
    *spread = (UINT64_C(1) << 8 * column->width_bytes) - 1;
    return;
  }
  int64_t values[LAP_TILE_ROWS], low = INT64_MAX, high = INT64_MIN;
  lap_column_decode(column, tile.first_row, tile.row_count, values);
  for (uint32_t i = 0; i < tile.row_count; i++)
    low = LAP_MIN(low, values[i]), high = LAP_MAX(high, values[i]);
  *least = low;
  *spread = (uint64_t)high - (uint64_t)low;
}

// Leaves the least width in a piece's format, and in its offset whether it could do without a base.
static void measure_tiles(void *context, uint32_t task, uint32_t worker) {
  (void)worker;
  const upload *work = context;
  for (uint32_t i = task * TASK_TILES; i < LAP_MIN((task + 1) * TASK_TILES, work->end_tile); i++) {
    int64_t least;
    uint64_t spread;
    find_spread(work, work->rows->tiles.items[i], &least, &spread);
    const uint32_t width = spread >> 32                                      ? 8
                           : spread >> 16 || holds_times(work->source.field) ? 4
                           : spread >> 8                                     ? 2
                                                                             : 1;
    work->pieces[i] =
        (lap_piece){!(spread >> 32) && (uint64_t)least <= UINT32_MAX - spread, width, least};
  }
}

static bool plan(upload *work, lap_gpu_column *column, const lap_workers *workers) {
  const uint32_t count = work->end_tile = work->rows->tiles.count;
  lap_run_tasks(workers, measure_tiles, work, (count + TASK_TILES - 1) / TASK_TILES);
  uint32_t usual_width = 1;
  for (uint32_t i = 0; i < count; i++)
    if (work->pieces[i].format <= 4) usual_width = LAP_MAX(usual_width, work->pieces[i].format);
  lap_column_run *run = NULL;
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t width = work->pieces[i].format = LAP_MAX(work->pieces[i].format, usual_width);
    const lap_column *source = column_of(work, work->rows->tiles.items[i]);
    const bool keeps_base = width == 8 && source->width_bytes == 8; // so that it is a plain copy
    const int64_t base = keeps_base                                   ? source->base
                         : width == 4 && work->pieces[i].offset_bytes ? 0
                                                                      : work->pieces[i].base;
    if (!run || run->window.size_bytes + bytes_of(work, i) > work->rows->gpu->binding_bytes) {
      if (!LAP_APPEND(column->runs, (lap_column_run){0})) return false;
      run = &column->runs.items[column->runs.count - 1];
    }
    work->pieces[i] = lap_piece_of(run->window.size_bytes, width, width, base);
    run->window.size_bytes += bytes_of(work, i);
    run->end_tile = i + 1;
  }
  return true;
}

#define NARROW_TO(type)                                                                            \
  for (uint32_t i = 0; i < tile.row_count; i++)                                                    \
  ((type *)out)[i] = (type)((uint64_t)values[i] - (uint64_t)piece.base)

static void pack(const lap_column *column, lap_tile tile, lap_piece piece, void *restrict out) {
  const size_t width = width_of(piece);
  if (column->width_bytes == width && column->base == piece.base &&
      (!column->stride_bytes || column->stride_bytes == width)) {
    memcpy(out, (const char *)column->data + tile.first_row * width, tile.row_count * width);
    return;
  }
  int64_t values[LAP_TILE_ROWS];
  lap_column_decode(column, tile.first_row, tile.row_count, values);
  if (width == 1) NARROW_TO(uint8_t);
  if (width == 2) NARROW_TO(uint16_t);
  if (width == 4) NARROW_TO(uint32_t);
  if (width == 8) NARROW_TO(uint64_t);
}

static void pack_tiles(void *context, uint32_t task, uint32_t worker) {
  (void)worker;
  const upload *work = context;
  const uint32_t first = work->first_tile + task * TASK_TILES;
  for (uint32_t i = first; i < LAP_MIN(first + TASK_TILES, work->end_tile); i++) {
    const lap_tile tile = work->rows->tiles.items[i];
    pack(column_of(work, tile), tile, work->pieces[i],
         work->memory +
             (work->pieces[i].offset_bytes - work->pieces[work->first_tile].offset_bytes));
  }
}

static bool send_run(upload *work, const lap_column_run *run, const lap_workers *workers) {
  lap_gpu *gpu = work->rows->gpu;
  while (work->end_tile < run->end_tile) {
    uint64_t size = 0;
    work->first_tile = work->end_tile;
    while (work->end_tile < run->end_tile &&
           size + bytes_of(work, work->end_tile) <= LAP_RING_SLOT_BYTES)
      size += bytes_of(work, work->end_tile++);
    if (!(work->memory = lap_ring_take(gpu, size))) return false;
    lap_run_tasks(workers, pack_tiles, work,
                  (work->end_tile - work->first_tile + TASK_TILES - 1) / TASK_TILES);
    if (!lap_ring_send(gpu, run->window.buffer, work->pieces[work->first_tile].offset_bytes, size))
      return false;
  }
  return true;
}

static bool is_sound(const upload *work) {
  if ((unsigned)work->source.field >= LAP_FIELD_COUNT ||
      work->chunks.chunk_count != work->rows->chunk_count ||
      (work->chunks.chunk_count && !work->chunks.chunks))
    return false;
  LAP_EACH (const lap_tile, tile, work->rows->tiles)
    if (tile->first_row + tile->row_count > work->chunks.chunks[tile->chunk].row_count ||
        !lap_column_is_sound(column_of(work, *tile)))
      return false;
  return true;
}

lap_gpu_column *lap_gpu_column_upload(lap_gpu_rows *rows, lap_rows chunks, lap_field field,
                                      const lap_column *columns, const lap_workers *workers) {
  upload work = {.rows = rows, .chunks = chunks, .source = {.field = field, .columns = columns}};
  lap_gpu_column *column = lap_column_begin(rows, &work.pieces);
  if (!column) return NULL;
  if (!is_sound(&work))
    lap_gpu_fail(rows->gpu, LAP_STATUS_BAD_REQUEST,
                 "a column is malformed, or its chunks are not those of the rows");
  else if (!plan(&work, column, workers))
    lap_gpu_fail_for_host_memory(rows->gpu);
  // All the memory is claimed first, so that a lack of it costs no upload.
  LAP_EACH (lap_column_run, run, column->runs) {
    run->window.buffer =
        lap_gpu_create_buffer(rows->gpu, "gpulap column", WG_BUFFER_STORAGE | WG_BUFFER_COPY_TARGET,
                              run->window.size_bytes);
    column->size_bytes += run->window.size_bytes;
  }
  work.end_tile = 0;
  LAP_EACH (const lap_column_run, run, column->runs)
    if (rows->gpu->failure_flags || !send_run(&work, run, workers)) break;
  return lap_column_end(column, work.pieces);
}
