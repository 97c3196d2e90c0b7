// The .lap format: a trace's own memory as a file. docs/lap-format.md has the layout.
#ifndef LAP_ENGINE_STORE_LAP_FILE_H
#define LAP_ENGINE_STORE_LAP_FILE_H

#include "base/error.h"
#include "engine/store/store.h"

#define LAP_IMAGE_MAGIC "\x89LAP\r\n\x1A\n"

// Takes the bytes of a file in order, and is false if it cannot.
typedef struct {
  bool (*write)(void *context, lap_str bytes);
  void *context;
} lap_sink;

// Writes the rows, without the frame table. False if the sink fails, or if memory runs out.
bool lap_image_write(const lap_trace *trace, const lap_sink *sink);
// The same, followed by the frame table, and by the zoom index if the trace has at least
// `least_rows`, and there is the memory to build it.
bool lap_image_write_indexed(const lap_trace *trace, uint64_t least_rows, const lap_sink *sink);
// Fewer rows are indexed as they open, in about a tenth of a second.
enum { LAP_IMAGE_INDEXED_ROWS = 1 << 22 };

// Checks an image and makes a trace that borrows it; the caller may then set `release_image`.
// `image` is aligned to 8 bytes. Of `options`, only `workers` and `skip_checksums` apply.
lap_trace *lap_image_open(void *image, size_t size_bytes, const char *name,
                          const lap_trace_options *options, lap_error *error);

#endif
