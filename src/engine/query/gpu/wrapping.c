// Columns in the caller's own buffers.
#include "engine/query/gpu/rows.h"
#include "engine/query/scan.h"

static const char *fault_of(const lap_gpu *gpu, const lap_gpu_source *source, lap_tile tile,
                            uint64_t stride) {
  if (!lap_column_is_sound(&(lap_column){source->buffer, 0, source->width_bytes, 0}))
    return "has no buffer, or a width other than 0, 1, 2, 4 or 8";
  if (!source->width_bytes) return NULL;
  if (!(gpu->wgpu.BufferGetUsage(source->buffer) & WG_BUFFER_STORAGE))
    return "is in a buffer without Storage usage";
  if (stride * tile.row_count + 2 * LAP_BINDING_ALIGNMENT > gpu->binding_bytes ||
      stride >> (32 - LAP_PIECE_STRIDE_SHIFT))
    return "has too long a stride";
  const uint64_t size = gpu->wgpu.BufferGetSize(source->buffer) / 4 * 4,
                 reach = stride * (tile.first_row + tile.row_count - 1) + source->width_bytes;
  return source->offset_bytes > size || reach > size - source->offset_bytes
             ? "runs past the end of its buffer"
             : NULL;
}

// The window that takes the bytes [begin, end) of a buffer, which is the last run's if it can.
static lap_window *window_for(lap_gpu_column *column, wg_handle buffer, uint64_t begin,
                              uint64_t end) {
  const lap_gpu *gpu = column->rows->gpu;
  lap_window *window = &column->runs.items[column->runs.count - 1].window;
  if (window->buffer && (window->buffer != buffer || begin < window->offset_bytes ||
                         end - window->offset_bytes > gpu->binding_bytes)) {
    if (!LAP_APPEND(column->runs, (lap_column_run){0})) return NULL;
    window = &column->runs.items[column->runs.count - 1].window;
  }
  if (!window->buffer) {
    gpu->wgpu.BufferAddRef(buffer);
    *window = (lap_window){buffer, begin - begin % LAP_BINDING_ALIGNMENT, 0};
  }
  end = LAP_MIN(lap_round_up(end, LAP_QUAD_BYTES), gpu->wgpu.BufferGetSize(buffer) / 4 * 4);
  window->size_bytes = LAP_MAX(window->size_bytes, end - window->offset_bytes);
  return window;
}

static uint32_t place_tiles(lap_gpu_column *column, const lap_gpu_source *sources,
                            lap_piece *pieces) {
  const lap_gpu_rows *rows = column->rows;
  if (!sources && rows->chunk_count)
    return lap_gpu_fail(rows->gpu, LAP_STATUS_BAD_REQUEST, "the column has no sources");
  if (!LAP_APPEND(column->runs, (lap_column_run){0}))
    return lap_gpu_fail_for_host_memory(rows->gpu);
  for (uint32_t i = 0; sources && i < rows->tiles.count; i++) {
    const lap_tile tile = rows->tiles.items[i];
    const lap_gpu_source *source = &sources[tile.chunk];
    const uint64_t stride = source->stride_bytes ? source->stride_bytes : source->width_bytes;
    const char *fault = fault_of(rows->gpu, source, tile, stride);
    if (fault)
      return lap_gpu_fail(rows->gpu, LAP_STATUS_BAD_REQUEST, "the source of chunk %u %s",
                          tile.chunk, fault);
    pieces[i] = lap_piece_of(0, 0, 0, source->base);
    if (source->width_bytes) {
      const uint64_t begin = source->offset_bytes + stride * tile.first_row;
      const lap_window *window =
          window_for(column, source->buffer, begin,
                     begin + stride * (tile.row_count - 1) + source->width_bytes);
      if (!window) return lap_gpu_fail_for_host_memory(rows->gpu);
      pieces[i] = lap_piece_of(begin - window->offset_bytes, source->width_bytes, (uint32_t)stride,
                               source->base);
    }
    column->runs.items[column->runs.count - 1].end_tile = i + 1;
  }
  return 0;
}

lap_gpu_column *lap_gpu_column_wrap(lap_gpu_rows *rows, const lap_gpu_source *sources) {
  lap_piece *pieces;
  lap_gpu_column *column = lap_column_begin(rows, &pieces);
  if (!column) return NULL;
  place_tiles(column, sources, pieces);
  return lap_column_end(column, pieces);
}
