#include "engine/open/stream.h"

#include "base/array.h"
#include "engine/open/zip.h"
#include "os/files.h"

#include <errno.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

enum { BUFFER_BYTES = 1 << 18, MOST_STEP_BYTES = 1 << 30, LARGEST_ZSTD_WINDOW_BITS = 31 };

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

static bool begin(lap_stream *stream) {
  stream->buffer = malloc(BUFFER_BYTES);
  if (!stream->buffer) return LAP_FAIL(&stream->error, "out of memory");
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
  if (lap_str_starts_with(head, "\x1F\x8B")) {
    stream->compression = LAP_GZIP;
    stream->unpacker = malloc(sizeof(struct inflate_state));
    stream->is_between_members = true;
  } else if (lap_str_starts_with(head, "\x28\xB5\x2F\xFD") || is_skippable_frame) {
    stream->compression = LAP_ZSTD;
    stream->unpacker = ZSTD_createDCtx();
    if (stream->unpacker)
      ZSTD_DCtx_setParameter(stream->unpacker, ZSTD_d_windowLogMax, LARGEST_ZSTD_WINDOW_BITS);
  }
  if (stream->compression != LAP_PLAIN && !stream->unpacker)
    return LAP_FAIL(&stream->error, "out of memory");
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
  if (stream->compression == LAP_ZSTD)
    ZSTD_freeDCtx(stream->unpacker);
  else
    free(stream->unpacker);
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

static void note_damage(lap_stream *stream, const char *format_name, const char *cause) {
  lap_error_set(&stream->error, "%s is damaged at or before byte %llu of its %s data: %s",
                stream->name, (unsigned long long)(stream->taken_bytes - stream->pending.size),
                format_name, cause);
}

// Each unpacks what is pending, and returns the bytes that it made.
static size_t step_gzip(lap_stream *stream, char *bytes, size_t size) {
  struct inflate_state *state = stream->unpacker;
  if (stream->is_between_members) {
    while (stream->pending.size && !*stream->pending.data) use_pending(stream, 1); // padding
    if (!stream->pending.size) return 0;
    isal_inflate_init(state);
    state->crc_flag = ISAL_GZIP;
  }
  state->next_in = (uint8_t *)stream->pending.data;
  state->avail_in = (uint32_t)stream->pending.size;
  state->next_out = (uint8_t *)bytes;
  state->avail_out = (uint32_t)size;
  const int result = isal_inflate(state);
  // After damage, ISA-L's counts of what is left can have wrapped around.
  if (state->avail_in > stream->pending.size) state->avail_in = 0;
  if (state->avail_out > size) state->avail_out = (uint32_t)size;
  use_pending(stream, stream->pending.size - state->avail_in);
  if (result != ISAL_DECOMP_OK && result != ISAL_END_INPUT)
    note_damage(stream, "gzip",
                result == ISAL_INCORRECT_CHECKSUM ? "the checksum is wrong"
                : result == ISAL_INVALID_WRAPPER  ? "a member has no gzip header"
                                                  : "it cannot be unpacked");
  stream->is_between_members = state->block_state == ISAL_BLOCK_FINISH;
  return size - state->avail_out;
}

static size_t step_zstd(lap_stream *stream, char *bytes, size_t size) {
  if (stream->is_between_members && !stream->pending.size) return 0;
  ZSTD_inBuffer in = {stream->pending.data, stream->pending.size, 0};
  ZSTD_outBuffer out = {bytes, size, 0};
  const size_t result = ZSTD_decompressStream(stream->unpacker, &out, &in);
  use_pending(stream, in.pos);
  if (ZSTD_isError(result)) note_damage(stream, "zstd", ZSTD_getErrorName(result));
  stream->is_between_members = result == 0;
  return out.pos;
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
    const size_t made = (!is_packed                        ? step_plain
                         : stream->compression == LAP_GZIP ? step_gzip
                                                           : step_zstd)(
        stream, bytes + done, LAP_MIN(size - done, MOST_STEP_BYTES));
    done += made;
    stream->has_ended = !made && !has_input;
    stream->is_cut = stream->has_ended && is_packed && !stream->is_between_members;
  }
  return done;
}
