// The WGSL kernels of gpu/shaders: what they are given, and their pipelines, each compiled once.
#ifndef LAP_ENGINE_QUERY_GPU_KERNELS_H
#define LAP_ENGINE_QUERY_GPU_KERNELS_H

#include "base/array.h"
#include "gpulap/gpu.h"
#include "wgpu/abi.h"

// The shaders get each of these as a constant, without the prefix.
#define LAP_KERNEL_CONSTANTS(X)                                                                    \
  /* A piece's format: its width in bytes, flags, and its stride. */                               \
  X(PIECE_WIDTH, 15)                                                                               \
  X(PIECE_ALIGNED, 16) /* packed, and at a multiple of four values */                              \
  X(PIECE_SMALL, 32)   /* every value is from 0 to UINT32_MAX */                                   \
  X(PIECE_STRIDE_SHIFT, 8)                                                                         \
  /* Flags of `mode`. */                                                                           \
  X(CHOOSE_FIRST, 1)                                                                               \
  X(CHOOSE_BY_RANGE, 2)                                                                            \
  X(CHOOSE_BY_MASK, 4)                                                                             \
  X(GROUPS_MAP_ROWS, 1)                                                                            \
  X(GROUPS_MAP_SLOTS, 2)                                                                           \
  X(SORTED_THREAD_ENTRIES, 33) /* a thread's rows of a tile, and one for a slice */                \
  X(SHORT_CLASSES, 240)        /* of durations below 2^32 */                                       \
  X(CLASS_CROWDED, 1 << 30)

#define LAP_AS_ENUMERATOR(name, value) LAP_##name = (value),
enum { LAP_KERNEL_CONSTANTS(LAP_AS_ENUMERATOR) };

enum { LAP_TEAM_THREADS = 128, LAP_TOTALS_HEAD_WORDS = 16 };
#define LAP_KERNEL_NONE UINT32_MAX

// The columns that a kernel can read.
typedef enum { LAP_READ_DURATIONS, LAP_READ_TIMES, LAP_READ_CODES, LAP_READ_COUNT } lap_reading;

typedef enum {
  LAP_BIND_PARAMETERS,
  LAP_BIND_DIRECTORY,
  LAP_BIND_TABLES,
  LAP_BIND_TOTALS,
  LAP_BIND_WRITTEN,
  LAP_BIND_COLUMNS,
  LAP_BIND_SORTED = LAP_BIND_COLUMNS + LAP_READ_COUNT,
  LAP_BIND_COUNT
} lap_binding;

typedef struct {
  uint32_t first_tile, end_tile;
  uint32_t choice_tile; // whose bits come first; LAP_KERNEL_NONE if all rows are selected
  uint32_t count;       // of keys, bins or buckets
  uint32_t pieces[LAP_READ_COUNT]; // where each column starts in the directory
  uint32_t table, table_count;     // the first word, and the entries of a map or filter
  uint32_t mode;
  uint32_t slot_count, slice_slots, slice_count;
  uint32_t copies_log2; // a slot or a bin has this many cells of workgroup memory
  uint32_t record_words;
  float buckets_per_ns;
  uint64_t from_ns, width_ns;
} lap_kernel_parameters;

typedef enum {
  LAP_KERNEL_CHOOSE,
  LAP_KERNEL_GROUPS,
  LAP_KERNEL_SORT_ROWS,
  LAP_KERNEL_ADD_SORTED,
  LAP_KERNEL_LONG_ROWS,
  LAP_KERNEL_SETTLE_GROUPS,
  LAP_KERNEL_HISTOGRAM,
  LAP_KERNEL_SETTLE_HISTOGRAM,
  LAP_KERNEL_BUCKETS,
  LAP_KERNEL_SETTLE_BUCKETS,
  LAP_KERNEL_WRITE_SERIES,
  LAP_KERNEL_WRITE_STATUS,
} lap_kernel_name;

// One pipeline. It has no padding, so two compare as bytes.
typedef struct {
  uint8_t name;
  uint8_t code_width_bytes; // that it reads by quads; 0 if it reads no codes
  bool is_ragged;           // a binding ends inside a quad, so every read is of one word
  bool has_self, has_ends;  // self time; least and most
  bool has_bounds, holds_slot, is_direct; // see group_cells.wgsl and groups.wgsl
} lap_kernel;

typedef struct {
  lap_kernel kernel;
  wg_handle pipeline;
} lap_compiled_kernel;

// Zeroed is empty.
typedef struct {
  wg_handle group_layout, pipeline_layout;
  LAP_ARRAY(lap_compiled_kernel) compiled;
} lap_kernels;

static inline uint32_t lap_kernel_sorted_words(lap_kernel kernel) {
  return kernel.has_self ? 4 : 2;
}
// The length of each of a kernel's planes of workgroup memory.
uint32_t lap_kernel_cells(const lap_gpu *gpu, lap_kernel kernel);
// Borrowed; NULL after a failure. The first also makes `group_layout`.
wg_handle lap_kernel_pipeline(lap_gpu *gpu, lap_kernel kernel);
void lap_kernels_free(lap_gpu *gpu);

#endif
