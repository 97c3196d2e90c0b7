#include "engine/open/stream.h"

#include "base/array.h"
#include "engine/open/zip.h"
#include "os/files.h"

#include <errno.h>

enum { BUFFER_BYTES = 1 << 18, MOST_STEP_BYTES = 1 << 30 };

static size_t read_stored(lap_stream *stream, char *bytes, size_t size) {
  if (stream->zip) return lap_zip_read(stream->zip, bytes, size);
  size_t done = 0;
  if (stream->fd < 0) {
    done = (size_t)lap_stream_read_at(stream, stream->taken_bytes, bytes, size);
  } else {
    for (ptrdiff_t got = 1; got && done < size;) {
      got = lap_file_read(stream->fd, bytes + done, size - done);
      if (got > 0) done += (size_t)got;
      if (got >= 0) continue;
      lap_error_set(&stream->error, "cannot read %s: %s", stream->name,
                    errno == EISDIR ? "it is a folder" : strerror(errno));
      break;
    }
  }
  stream->taken_bytes += done;
  return done;
}

static bool has_pending(lap_stream *stream) {
  if (!stream->pending.size)
    stream->pending = (lap_str){stream->buffer, read_stored(stream, stream->buffer, BUFFER_BYTES)};
  return stream->pending.size;
}

static void use_pending(lap_stream *stream, size_t size) {
  stream->pending = (lap_str){stream->pending.data + size, stream->pending.size - size};
}

static bool lack_memory(lap_stream *stream) {
  lap_error_set_no_memory(&stream->error, stream->name);
  return false;
}

static bool begin(lap_stream *stream) {
  stream->buffer = malloc(BUFFER_BYTES);
  if (!stream->buffer) return lack_memory(stream);
  has_pending(stream);
  if (lap_str_starts_with(stream->pending, "PK\x03\x04") ||
      lap_str_starts_with(stream->pending, "PK\x05\x06")) {
    stream->zip = lap_zip_open(stream);
    if (!stream->zip) return false;
    stream->can_seek = false;
    stream->pending.size = 0;
    has_pending(stream);
  }
  const lap_str head = stream->pending;
  const bool is_skippable_frame = head.size > 3 && (head.data[0] & 0xF0) == 0x50 &&
                                  memcmp(head.data + 1, "\x2A\x4D\x18", 3) == 0;
  if (lap_str_starts_with(head, "\x1F\x8B")) stream->compression = LAP_GZIP;
  if (lap_str_starts_with(head, "\x28\xB5\x2F\xFD") || is_skippable_frame)
    stream->compression = LAP_ZSTD;
  if (stream->compression != LAP_PLAIN &&
      !(stream->decompressor = lap_decompressor_create(stream->compression)))
    return lack_memory(stream);
  stream->can_seek &= stream->compression == LAP_PLAIN;
  return !lap_error_is_set(&stream->error);
}

bool lap_stream_open(lap_stream *stream, const char *path) {
  const bool is_input = strcmp(path, "-") == 0;
  *stream = (lap_stream){.name = is_input ? "standard input" : path,
                         .fd = is_input ? LAP_STANDARD_INPUT : lap_file_open(path, true)};
  if (stream->fd < 0) return LAP_FAIL(&stream->error, "cannot read %s: %s", path, strerror(errno));
  stream->owns_fd = !is_input;
  const lap_file_facts facts = lap_facts_of_file(stream->fd);
  stream->can_seek =
      facts.type == LAP_PLAIN_FILE && facts.size_bytes && lap_file_is_at_start(stream->fd);
  if (stream->can_seek) stream->stored_bytes = facts.size_bytes;
  return begin(stream);
}

bool lap_stream_open_memory(lap_stream *stream, lap_str bytes, const char *name) {
  *stream = (lap_stream){
      .name = name, .can_seek = true, .stored_bytes = bytes.size, .fd = -1, .memory = bytes};
  return begin(stream);
}

void lap_stream_close(lap_stream *stream) {
  lap_zip_close(stream->zip);
  if (stream->owns_fd) lap_file_close(stream->fd);
  lap_decompressor_destroy(stream->decompressor);
  free(stream->buffer);
}

// A file that grows meanwhile is read as it was when it was opened.
ptrdiff_t lap_stream_read_at(const lap_stream *stream, uint64_t offset, char *bytes, size_t size) {
  if (offset >= stream->stored_bytes) return 0;
  size = (size_t)LAP_MIN(size, stream->stored_bytes - offset);
  if (stream->fd < 0) {
    memcpy(bytes, stream->memory.data + offset, size);
    return (ptrdiff_t)size;
  }
  size_t done = 0;
  for (ptrdiff_t got = 1; got && done < size;) {
    got = lap_file_read_at(stream->fd, offset + done, bytes + done, size - done);
    if (got < 0) return -1;
    if (got > 0) done += (size_t)got;
  }
  return (ptrdiff_t)done;
}

// Unpacks what is pending, and returns the bytes that it made.
static size_t step_packed(lap_stream *stream, char *bytes, size_t size) {
  const bool is_gzip = stream->compression == LAP_GZIP;
  if (is_gzip && stream->is_between_members) {
    while (stream->pending.size && !*stream->pending.data) use_pending(stream, 1); // padding
    if (!stream->pending.size) return 0;
  }
  const lap_codec_step step = lap_decompress(stream->decompressor, stream->pending, bytes, size);
  use_pending(stream, step.taken_bytes);
  if (step.damage)
    lap_error_set(&stream->error, "%s is damaged at or before byte %llu of its %s data: %s",
                  stream->name, (unsigned long long)(stream->taken_bytes - stream->pending.size),
                  is_gzip ? "gzip" : "zstd", step.damage);
  stream->is_between_members = step.is_whole;
  return step.made_bytes;
}

static size_t step_plain(lap_stream *stream, char *bytes, size_t size) {
  if (!stream->pending.size) return read_stored(stream, bytes, size);
  size = LAP_MIN(size, stream->pending.size);
  memcpy(bytes, stream->pending.data, size);
  use_pending(stream, size);
  return size;
}

size_t lap_stream_read(lap_stream *stream, char *bytes, size_t size) {
  size_t done = 0;
  while (done < size && !stream->has_ended && !lap_error_is_set(&stream->error)) {
    const bool is_packed = stream->compression != LAP_PLAIN,
               has_input = is_packed && has_pending(stream);
    const size_t made = (is_packed ? step_packed : step_plain)(
        stream, bytes + done, LAP_MIN(size - done, MOST_STEP_BYTES));
    done += made;
    stream->has_ended = !made && !has_input;
    stream->is_cut = stream->has_ended && is_packed && !stream->is_between_members;
  }
  return done;
}
