// Rows and columns on the GPU.
//
// The directory is an array of 16-byte entries. Each tile has two: its row count and its chunk's
// time bounds. After those, each column has a lap_piece for each tile. It stays on the GPU, so the
// host's work for a query does not grow with the number of chunks.
#ifndef LAP_ENGINE_QUERY_GPU_ROWS_H
#define LAP_ENGINE_QUERY_GPU_ROWS_H

#include "engine/query/gpu/device.h"

// A selection has a bit for each row.
enum { LAP_TILE_CHOICE_BYTES = LAP_TILE_ROWS / 8, LAP_QUAD_BYTES = 16 };

typedef struct {
  uint32_t chunk, first_row, row_count;
} lap_tile;

// Where a tile's values lie in a column's window.
typedef struct {
  uint32_t offset_bytes, format;
  int64_t base;
} lap_piece;

typedef struct {
  wg_handle buffer; // NULL where nothing is read
  uint64_t offset_bytes, size_bytes;
} lap_window;

// The tiles before `end_tile` that the run before has not taken share one binding.
typedef struct {
  lap_window window; // holds a reference
  uint32_t end_tile;
} lap_column_run;

struct lap_gpu_column {
  lap_gpu_rows *rows;
  uint32_t slot;
  uint32_t code_width_bytes; // of most tiles that can be read by quads
  bool is_ragged;            // a window's size is not a multiple of LAP_QUAD_BYTES
  bool has_large_values;     // a piece is not LAP_PIECE_SMALL
  uint64_t size_bytes;       // of the buffers that it made
  LAP_ARRAY(lap_column_run) runs;
};

struct lap_gpu_rows {
  lap_gpu *gpu;
  uint32_t chunk_count;
  LAP_ARRAY(lap_tile) tiles;
  lap_window directory;
  lap_gpu_column *columns[LAP_GPU_MOST_COLUMNS];
};

static inline uint32_t lap_column_first_piece(const lap_gpu_column *column) {
  return (2 + column->slot) * column->rows->tiles.count;
}

lap_piece lap_piece_of(uint64_t offset_bytes, uint32_t width_bytes, uint32_t stride_bytes,
                       int64_t base);
// Begins a call of the API with an empty column and a zeroed piece for each tile; NULL on failure.
lap_gpu_column *lap_column_begin(lap_gpu_rows *rows, lap_piece **pieces);
// Sends and frees the pieces. After any failure it destroys the column and gives NULL.
lap_gpu_column *lap_column_end(lap_gpu_column *column, lap_piece *pieces);

#endif
