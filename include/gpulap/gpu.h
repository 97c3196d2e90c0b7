// Exact aggregation on a WebGPU device, with the results left there. See docs/gpu.md. This header
// needs no other from WebGPU: its handles are those of wgpu-native 27's webgpu.h, and that library
// is loaded at run time.
//
// Ownership: all that is made from a lap_gpu is destroyed before it is closed. Inputs and outputs
// are the caller's, and scratch memory is the graph's.
// Threads: a lap_gpu and all that is made from it serve one at a time.
// Units: times are nanoseconds, and offsets and sizes are bytes.
// Failure: a pointer is NULL, or a uint32_t has flags of LAP_STATUS_FAILED. lap_gpu_failure says
// why.
#ifndef GPULAP_GPU_H
#define GPULAP_GPU_H

#include "gpulap/query.h"
#include "gpulap/trace.h"

#ifdef __cplusplus
extern "C" {
#endif

struct WGPUBufferImpl;
struct WGPUCommandEncoderImpl;
struct WGPUDeviceImpl;

typedef struct lap_gpu lap_gpu;

// Zeroed is the default.
typedef struct {
  struct WGPUDeviceImpl *device; // the caller's own, with any limits; NULL to open the fastest
  const char *library_path;      // of libwgpu_native.so; NULL to look for it
  bool refuses_software;         // fail rather than open an adapter that runs on the CPU
  uint64_t binding_limit_bytes;  // bind no more than this at a time; 0 for the device's limit
  uint64_t reserved[4];
} lap_gpu_options;

// NULL on failure. `options` and `error` may be NULL.
lap_gpu *lap_gpu_open(const lap_gpu_options *options, lap_trace_error *error);
// Takes NULL.
void lap_gpu_close(lap_gpu *gpu);
// Each is borrowed. The name is empty for a caller's own device.
struct WGPUDeviceImpl *lap_gpu_device(const lap_gpu *gpu);
const char *lap_gpu_adapter_name(const lap_gpu *gpu);
const char *lap_gpu_failure(const lap_gpu *gpu);

// ---- Inputs

// A chunk is cut into tiles of this many rows, and a last shorter one. Tiles are numbered through
// all chunks.
enum { LAP_TILE_ROWS = 4096, LAP_GPU_MOST_COLUMNS = 16 };

// The boundaries and time bounds of chunks, which up to LAP_GPU_MOST_COLUMNS columns share.
typedef struct lap_gpu_rows lap_gpu_rows;
// One value for each row, on the GPU.
typedef struct lap_gpu_column lap_gpu_column;

// Reads no column of `chunks`, and keeps no pointer to them. NULL on failure.
lap_gpu_rows *lap_gpu_rows_create(lap_gpu *gpu, lap_rows chunks);
// Destroys its columns too. Takes NULL.
void lap_gpu_rows_destroy(lap_gpu_rows *rows);
uint32_t lap_gpu_rows_tile_count(const lap_gpu_rows *rows);

// Copies a field of the chunks that `rows` was made from; or, if `columns` is set, one column of
// the caller's for each chunk, which holds times if `field` does. Values are narrowed where that
// loses nothing. It submits work and may wait for the GPU. NULL on failure.
lap_gpu_column *lap_gpu_column_upload(lap_gpu_rows *rows, lap_rows chunks, lap_field field,
                                      const lap_column *columns, const lap_workers *workers);

// A lap_column in a buffer with Storage usage. It is read fastest if it is packed, starts at a
// multiple of 16 bytes in a buffer whose size is one, and holds times in 4 bytes.
typedef struct {
  struct WGPUBufferImpl *buffer;
  uint64_t offset_bytes;
  int64_t base;
  uint32_t width_bytes, stride_bytes;
} lap_gpu_source;

// A column in the caller's own buffers, one source for each chunk. Nothing is copied, so the caller
// may rewrite the values between encodings. It holds a reference to each buffer. NULL on failure.
lap_gpu_column *lap_gpu_column_wrap(lap_gpu_rows *rows, const lap_gpu_source *sources);
// A graph that uses the column must not be encoded again. Takes NULL.
void lap_gpu_column_destroy(lap_gpu_column *column);

// As lap_keys. `map` is in the host's memory.
typedef struct {
  const lap_gpu_column *codes;
  const uint32_t *map;
  uint32_t map_count;
} lap_gpu_keys;

// As lap_filter. `allowed` is in the host's memory.
typedef struct {
  lap_gpu_keys keys;
  const uint8_t *allowed;
  uint32_t key_count;
} lap_gpu_filter;

// As lap_selection. All of its columns are of the same rows.
typedef struct {
  const lap_gpu_column *durations;
  const lap_gpu_column *starts;     // needed for a range and for buckets
  const lap_gpu_column *self_times; // NULL for zeros
  const lap_gpu_column *mask;       // rows with 0 are left out; NULL for none
  const lap_gpu_filter *filters;
  uint32_t filter_count;
  bool has_range;
  int64_t from_ns, to_ns;
  uint32_t first_tile, tile_count; // take only these; a count of 0 for all from the first
} lap_gpu_selection;

// ---- Outputs

typedef enum {
  LAP_GPU_UINT64,  // exact
  LAP_GPU_UINT32,  // exact, or UINT32_MAX with LAP_STATUS_CLIPPED
  LAP_GPU_FLOAT32, // the float nearest to the exact value
  LAP_GPU_STATUS,  // a lap_query_status; the length is 1
} lap_gpu_format;

// A series in a buffer with Storage usage, at a multiple of 4 bytes. Times are nanoseconds in every
// format. Zeroed is an output that is not wanted.
typedef struct {
  struct WGPUBufferImpl *buffer;
  uint64_t offset_bytes;
  lap_gpu_format format;
  uint32_t length;
} lap_gpu_view;

// An operation's wanted series have one length: the number of keys, bins or buckets.
typedef struct {
  lap_gpu_view count, sum, self, min, max, mean, status;
} lap_gpu_group_outputs;
typedef struct {
  lap_gpu_view count, status;
} lap_gpu_histogram_outputs;
typedef struct {
  lap_gpu_view count, duration, status;
} lap_gpu_bucket_outputs;

typedef struct {
  const char *name;
  lap_gpu_format format;
  uint32_t length;
} lap_gpu_series;

// Places named series in one buffer, each at a multiple of 256 bytes so that it can be bound alone.
// It borrows the series and owns no buffer.
typedef struct {
  const lap_gpu_series *series;
  uint32_t series_count;
} lap_gpu_layout;

// 0 if it has no series, or one with no name, another's name, no length or an unknown format.
uint64_t lap_gpu_layout_size_bytes(lap_gpu_layout layout);
// For an unknown name, a view of length 0, which operations refuse.
lap_gpu_view lap_gpu_layout_view(lap_gpu_layout layout, struct WGPUBufferImpl *buffer,
                                 const char *name);
// Each points into `bytes`: a copy of the whole buffer, aligned to 8. NULL if the layout has no
// such series in that format, or if `size_bytes` does not reach its end.
const uint64_t *lap_gpu_layout_uint64(lap_gpu_layout layout, const void *bytes, size_t size_bytes,
                                      const char *name);
const uint32_t *lap_gpu_layout_uint32(lap_gpu_layout layout, const void *bytes, size_t size_bytes,
                                      const char *name);
const float *lap_gpu_layout_float32(lap_gpu_layout layout, const void *bytes, size_t size_bytes,
                                    const char *name);
const lap_query_status *lap_gpu_layout_status(lap_gpu_layout layout, const void *bytes,
                                              size_t size_bytes, const char *name);

// ---- Graphs

// Operations, to be encoded any number of times. It owns their scratch memory.
typedef struct lap_gpu_graph lap_gpu_graph;

// Returns NULL if memory runs out.
lap_gpu_graph *lap_gpu_graph_create(lap_gpu *gpu);
// Takes NULL.
void lap_gpu_graph_destroy(lap_gpu_graph *graph);
// Forgets the operations and keeps the scratch memory. Submit what was encoded before the graph is
// compiled again.
void lap_gpu_graph_reset(lap_gpu_graph *graph);

// Each only adds work to a graph: it never compiles, submits or maps. It copies what is in the
// host's memory, and borrows columns and buffers until the graph is reset. A refused operation
// leaves the graph as it was. The results are those of the lap_query function of the same name.
uint32_t lap_gpu_add_groups(lap_gpu_graph *graph, const lap_gpu_selection *selection,
                            const lap_gpu_keys *keys, const lap_gpu_group_outputs *outputs);
uint32_t lap_gpu_add_histogram(lap_gpu_graph *graph, const lap_gpu_selection *selection,
                               const int64_t *edges_ns, const lap_gpu_histogram_outputs *outputs);
uint32_t lap_gpu_add_buckets(lap_gpu_graph *graph, const lap_gpu_selection *selection,
                             int64_t from_ns, int64_t to_ns, const lap_gpu_bucket_outputs *outputs);

// Makes the pipelines that this lap_gpu does not have yet, and the scratch memory and bindings.
uint32_t lap_gpu_graph_compile(lap_gpu_graph *graph);
// Records a compiled graph. Each encoding rewrites every output whole.
uint32_t lap_gpu_graph_encode(lap_gpu_graph *graph, struct WGPUCommandEncoderImpl *encoder);

// For a caller who wants the numbers: encodes and submits a compiled graph, waits, and copies the
// first `size_bytes`, a multiple of 4, of a buffer with CopySrc usage. `graph` may be NULL.
uint32_t lap_gpu_run_and_read(lap_gpu *gpu, lap_gpu_graph *graph, struct WGPUBufferImpl *buffer,
                              void *bytes, size_t size_bytes);

#ifdef __cplusplus
}
#endif
#endif
