#include "engine/query/gpu/graph.h"

static uint64_t room_of(const lap_gpu_series *series) {
  return lap_round_up(lap_gpu_series_bytes(series->format, series->length), LAP_BINDING_ALIGNMENT);
}

// The first series of a name, and where it starts.
static const lap_gpu_series *find(lap_gpu_layout layout, const char *name, uint64_t *offset_bytes) {
  *offset_bytes = 0;
  for (uint32_t i = 0; name && layout.series && i < layout.series_count; i++) {
    if (layout.series[i].name && strcmp(layout.series[i].name, name) == 0) return &layout.series[i];
    *offset_bytes += room_of(&layout.series[i]);
  }
  return NULL;
}

uint64_t lap_gpu_layout_size_bytes(lap_gpu_layout layout) {
  uint64_t size = 0;
  for (uint32_t i = 0; layout.series && i < layout.series_count; i++) {
    const lap_gpu_series *series = &layout.series[i];
    if (find(layout, series->name, &size) != series || !series->length ||
        (unsigned)series->format > LAP_GPU_STATUS)
      return 0;
    size += room_of(series);
  }
  return size;
}

lap_gpu_view lap_gpu_layout_view(lap_gpu_layout layout, struct WGPUBufferImpl *buffer,
                                 const char *name) {
  uint64_t offset;
  const lap_gpu_series *series = find(layout, name, &offset);
  return series ? (lap_gpu_view){buffer, offset, series->format, series->length}
                : (lap_gpu_view){.buffer = buffer};
}

static const void *decode(lap_gpu_layout layout, const void *bytes, size_t size_bytes,
                          const char *name, lap_gpu_format format) {
  const lap_gpu_view view = lap_gpu_layout_view(layout, NULL, name);
  const bool is_there = bytes && view.length && view.format == format &&
                        view.offset_bytes + lap_gpu_series_bytes(format, view.length) <= size_bytes;
  return is_there ? (const char *)bytes + view.offset_bytes : NULL;
}

const uint64_t *lap_gpu_layout_uint64(lap_gpu_layout layout, const void *bytes, size_t size_bytes,
                                      const char *name) {
  return decode(layout, bytes, size_bytes, name, LAP_GPU_UINT64);
}

const uint32_t *lap_gpu_layout_uint32(lap_gpu_layout layout, const void *bytes, size_t size_bytes,
                                      const char *name) {
  return decode(layout, bytes, size_bytes, name, LAP_GPU_UINT32);
}

const float *lap_gpu_layout_float32(lap_gpu_layout layout, const void *bytes, size_t size_bytes,
                                    const char *name) {
  return decode(layout, bytes, size_bytes, name, LAP_GPU_FLOAT32);
}

const lap_query_status *lap_gpu_layout_status(lap_gpu_layout layout, const void *bytes,
                                              size_t size_bytes, const char *name) {
  return decode(layout, bytes, size_bytes, name, LAP_GPU_STATUS);
}
