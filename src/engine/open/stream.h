// The content of a file, of standard input or of memory, whether it is plain, gzip or zstd,
// and whether or not that is inside a zip archive.
#ifndef LAP_ENGINE_OPEN_STREAM_H
#define LAP_ENGINE_OPEN_STREAM_H

#include "base/error.h"
#include "os/compression.h"

typedef struct {
  const char *name; // for messages
  lap_compression compression;
  bool can_seek;         // a plain regular file or plain memory
  uint64_t stored_bytes; // 0 if unknown
  uint64_t taken_bytes;  // of those
  bool is_cut;           // the compressed data ends too early
  lap_error error;       // of reading or unpacking; the content ends there

  int fd; // negative for memory
  bool owns_fd;
  lap_str memory;
  lap_str pending; // stored bytes that have been taken and not yet used
  char *buffer;
  struct lap_zip *zip; // if set, the stored bytes come out of it
  lap_decompressor *decompressor;
  bool is_between_members, has_ended;
} lap_stream;

// "-" is standard input. Close the stream whatever the result; on failure its `error` is set.
bool lap_stream_open(lap_stream *stream, const char *path);
bool lap_stream_open_memory(lap_stream *stream, lap_str bytes, const char *name);
void lap_stream_close(lap_stream *stream);

// Fewer than `size` bytes only at the end.
size_t lap_stream_read(lap_stream *stream, char *bytes, size_t size);
// For a stream that can seek; threads may call it at once. Negative on failure, with errno set.
ptrdiff_t lap_stream_read_at(const lap_stream *stream, uint64_t offset, char *bytes, size_t size);

#endif
