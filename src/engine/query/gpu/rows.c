#include "engine/query/gpu/rows.h"

typedef struct {
  uint32_t row_count, has_bounds;
  int64_t first_start_ns, last_start_ns, last_end_ns;
} tile_entry;

static bool cut_into_tiles(lap_gpu_rows *rows, lap_rows chunks) {
  for (uint32_t i = 0; i < chunks.chunk_count; i++)
    for (uint64_t first = 0, count = chunks.chunks[i].row_count; first < count;
         first += LAP_TILE_ROWS)
      if (!LAP_APPEND(rows->tiles, (lap_tile){i, (uint32_t)first,
                                              (uint32_t)LAP_MIN(count - first, LAP_TILE_ROWS)}))
        return false;
  return true;
}

static void make_directory(lap_gpu_rows *rows, lap_rows chunks) {
  lap_gpu *gpu = rows->gpu;
  const uint64_t count = rows->tiles.count;
  if (count * LAP_TILE_CHOICE_BYTES > gpu->binding_bytes) { // the directory is smaller than that
    lap_gpu_fail(gpu, LAP_STATUS_OUT_OF_MEMORY, "%u tiles of rows are more than this GPU can bind",
                 rows->tiles.count);
    return;
  }
  rows->directory.size_bytes =
      LAP_MAX(count, 1) * (sizeof(tile_entry) + LAP_GPU_MOST_COLUMNS * sizeof(lap_piece));
  rows->directory.buffer =
      lap_gpu_create_buffer(gpu, "gpulap directory", WG_BUFFER_STORAGE | WG_BUFFER_COPY_TARGET,
                            rows->directory.size_bytes);
  tile_entry *entries = malloc((count + 1) * sizeof *entries);
  if (!entries) lap_gpu_fail_for_host_memory(gpu);
  for (uint32_t i = 0; entries && i < count; i++) {
    const lap_chunk *chunk = &chunks.chunks[rows->tiles.items[i].chunk];
    entries[i] = (tile_entry){rows->tiles.items[i].row_count, chunk->has_bounds,
                              chunk->first_start_ns, chunk->last_start_ns, chunk->last_end_ns};
  }
  if (!gpu->failure_flags)
    lap_ring_write(gpu, rows->directory.buffer, 0, entries, count * sizeof *entries);
  free(entries);
}

lap_gpu_rows *lap_gpu_rows_create(lap_gpu *gpu, lap_rows chunks) {
  if (!lap_gpu_begin(gpu)) return NULL;
  lap_gpu_rows *rows = calloc(1, sizeof *rows);
  if (rows) *rows = (lap_gpu_rows){.gpu = gpu, .chunk_count = chunks.chunk_count};
  if (chunks.chunk_count && !chunks.chunks)
    lap_gpu_fail(gpu, LAP_STATUS_BAD_REQUEST, "the rows have a count of chunks, and no chunks");
  else if (!rows || !cut_into_tiles(rows, chunks))
    lap_gpu_fail_for_host_memory(gpu);
  else
    make_directory(rows, chunks);
  if (!gpu->failure_flags) return rows;
  lap_gpu_rows_destroy(rows);
  return NULL;
}

void lap_gpu_rows_destroy(lap_gpu_rows *rows) {
  if (!rows) return;
  for (int slot = 0; slot < LAP_GPU_MOST_COLUMNS; slot++)
    lap_gpu_column_destroy(rows->columns[slot]);
  LAP_GPU_RELEASE(rows->gpu, Buffer, rows->directory.buffer);
  LAP_RELEASE(rows->tiles);
  free(rows);
}

uint32_t lap_gpu_rows_tile_count(const lap_gpu_rows *rows) {
  return rows->tiles.count;
}

lap_piece lap_piece_of(uint64_t offset_bytes, uint32_t width_bytes, uint32_t stride_bytes,
                       int64_t base) {
  const bool is_aligned =
      width_bytes && stride_bytes == width_bytes && offset_bytes % (4 * width_bytes) == 0;
  const bool is_small =
      width_bytes <= 4 && (uint64_t)base <= (UINT64_C(1) << 32) - (UINT64_C(1) << 8 * width_bytes);
  return (lap_piece){(uint32_t)offset_bytes,
                     width_bytes | (is_aligned ? LAP_PIECE_ALIGNED : 0) |
                         (is_small ? LAP_PIECE_SMALL : 0) | stride_bytes << LAP_PIECE_STRIDE_SHIFT,
                     base};
}

lap_gpu_column *lap_column_begin(lap_gpu_rows *rows, lap_piece **pieces) {
  if (!lap_gpu_begin(rows->gpu)) return NULL;
  uint32_t slot = 0;
  while (slot < LAP_GPU_MOST_COLUMNS && rows->columns[slot]) slot++;
  if (slot == LAP_GPU_MOST_COLUMNS) {
    lap_gpu_fail(rows->gpu, LAP_STATUS_BAD_REQUEST, "rows on the GPU have at most %d columns",
                 LAP_GPU_MOST_COLUMNS);
    return NULL;
  }
  lap_gpu_column *column = calloc(1, sizeof *column);
  *pieces = calloc((size_t)rows->tiles.count + 1, sizeof **pieces);
  if (column && *pieces) {
    *column = (lap_gpu_column){.rows = rows, .slot = slot};
    return rows->columns[slot] = column;
  }
  free(column);
  free(*pieces);
  lap_gpu_fail_for_host_memory(rows->gpu);
  return NULL;
}

static void describe(lap_gpu_column *column, const lap_piece *pieces) {
  uint32_t tiles_by_width[LAP_PIECE_WIDTH + 1] = {0};
  for (uint32_t i = 0; i < column->rows->tiles.count; i++) {
    column->has_large_values |= !(pieces[i].format & LAP_PIECE_SMALL);
    tiles_by_width[pieces[i].format & LAP_PIECE_WIDTH] += !!(pieces[i].format & LAP_PIECE_ALIGNED);
  }
  column->code_width_bytes = 1;
  for (uint32_t width = 2; width <= 4; width *= 2)
    if (tiles_by_width[width] > tiles_by_width[column->code_width_bytes])
      column->code_width_bytes = width;
  LAP_EACH (const lap_column_run, run, column->runs)
    column->is_ragged |= run->window.size_bytes % LAP_QUAD_BYTES != 0;
}

lap_gpu_column *lap_column_end(lap_gpu_column *column, lap_piece *pieces) {
  const lap_gpu_rows *rows = column->rows;
  describe(column, pieces);
  const bool is_sent =
      !rows->gpu->failure_flags && lap_ring_write(rows->gpu, rows->directory.buffer,
                                                  lap_column_first_piece(column) * sizeof *pieces,
                                                  pieces, rows->tiles.count * sizeof *pieces);
  free(pieces);
  if (is_sent) return column;
  lap_gpu_column_destroy(column);
  return NULL;
}

void lap_gpu_column_destroy(lap_gpu_column *column) {
  if (!column) return;
  LAP_EACH (lap_column_run, run, column->runs)
    LAP_GPU_RELEASE(column->rows->gpu, Buffer, run->window.buffer);
  LAP_RELEASE(column->runs);
  column->rows->columns[column->slot] = NULL;
  free(column);
}
