// From a stream to a trace: a .lap file is mapped, and text goes to the readers as UTF-8.
#include "base/lines.h"
#include "engine/import/reader.h"
#include "engine/open/blocks.h"
#include "engine/open/identify.h"
#include "engine/open/lean.h"
#include "engine/open/stream.h"
#include "engine/store/lap_file.h"
#include "os/files.h"
#include "os/machine.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>

enum { STEP_BYTES = 1 << 16 };

typedef struct {
  lap_stream stream;
  lap_trace_options options;
  lap_savings savings;
  char head_bytes[8];
  lap_str head; // what was read to tell the format, and has not been passed on
  lap_lines utf16;
  lap_str decoded;
  atomic_int read_error;
  char path[PATH_MAX]; // the real one of a regular file; else empty
} loading;

static size_t read_at(void *context, uint64_t offset, char *bytes, size_t size) {
  loading *load = context;
  const ptrdiff_t got = lap_stream_read_at(&load->stream, offset, bytes, size);
  if (got < 0) load->read_error = errno;
  return got < 0 ? 0 : (size_t)got;
}

static size_t take(lap_str *from, char *bytes, size_t size) {
  size = LAP_MIN(size, from->size);
  if (size) memcpy(bytes, from->data, size);
  if (size) *from = (lap_str){from->data + size, from->size - size};
  return size;
}

static size_t read_on(void *context, char *bytes, size_t size) {
  loading *load = context;
  const size_t done = take(&load->head, bytes, size);
  return done + lap_stream_read(&load->stream, bytes + done, size - done);
}

static size_t read_utf16(void *context, char *bytes, size_t size) {
  loading *load = context;
  size_t done = 0;
  while ((done += take(&load->decoded, bytes + done, size - done)) < size &&
         !load->utf16.has_ended) {
    char units[STEP_BYTES];
    lap_lines_feed(&load->utf16, (lap_str){units, read_on(load, units, sizeof units)});
    load->decoded = lap_lines_take_all(&load->utf16);
    if (load->utf16.text.failed) load->read_error = ENOMEM;
  }
  return done;
}

static bool tell_progress(void *context, uint64_t offset) {
  const loading *load = context;
  return load->options.on_progress(load->options.progress_context,
                                   load->stream.can_seek ? offset : load->stream.taken_bytes,
                                   load->stream.stored_bytes);
}

static bool is_utf16(lap_str head) {
  return lap_detect_encoding(head) != LAP_ENCODING_UTF8;
}

static lap_source source_of(loading *load) {
  const bool needs_decoding = is_utf16(load->head);
  load->stream.can_seek &= !needs_decoding;
  return (lap_source){.context = load,
                      .read_at = load->stream.can_seek ? read_at : NULL,
                      .read = needs_decoding ? read_utf16 : read_on,
                      .unpack = lap_unpack_block,
                      .on_progress = load->options.on_progress ? tell_progress : NULL};
}

static void read_head(loading *load) {
  load->head = (lap_str){load->head_bytes,
                         lap_stream_read(&load->stream, load->head_bytes, sizeof load->head_bytes)};
}

static bool find_regular_file(const char *path, char real_path[PATH_MAX]) {
  const bool is_found = lap_real_path(path, real_path);
  if (is_found && lap_facts_of_path(real_path).type == LAP_PLAIN_FILE) return true;
  if (is_found) errno = EINVAL;
  *real_path = '\0';
  return false;
}

static size_t folder_size_of(const char *real_path) {
  return (size_t)(strrchr(real_path, '/') - real_path) + 1;
}

static void close_beside(lap_source *other, lap_error *fault) {
  loading *side = other->context;
  if (lap_error_is_set(&side->stream.error)) *fault = side->stream.error;
  if (side->read_error)
    lap_error_set(fault, "cannot read %s: %s", side->path, strerror(side->read_error));
  lap_lines_free(&side->utf16);
  lap_stream_close(&side->stream);
  free(side);
}

static bool open_beside(void *context, const char *name, lap_source *other, lap_error *fault) {
  const loading *load = context;
  const size_t folder_size = folder_size_of(load->path);
  lap_text path = {0};
  lap_text_printf(&path, "%.*s%s", (int)folder_size, load->path, name);
  loading *side = calloc(1, sizeof *side);
  const bool is_found = side && find_regular_file(lap_text_c_string(&path), side->path);
  if (!side || path.failed) lap_error_set_no_memory(fault, name);
  if (!is_found)
    lap_error_set(fault, "cannot read %s: %s", name,
                  errno == EINVAL ? "it is not a plain file" : strerror(errno));
  else if (folder_size_of(side->path) != folder_size ||
           memcmp(side->path, load->path, folder_size) != 0)
    lap_error_set(fault, "%s is a link that leads out of the capture's folder", name);
  lap_text_free(&path);
  if (!is_found || lap_error_is_set(fault)) {
    free(side);
    return false;
  }
  side->options = load->options;
  if (!lap_stream_open(&side->stream, side->path)) {
    close_beside(&(lap_source){.context = side}, fault);
    return false;
  }
  read_head(side);
  *other = source_of(side);
  return true;
}

static lap_trace *read_text(loading *load, lap_error *error) {
  lap_stream *stream = &load->stream;
  const bool needs_decoding = is_utf16(load->head);
  lap_source source = source_of(load);
  source.open_beside = *load->path ? open_beside : NULL;
  source.close_beside = close_beside;
  const bool is_packed = stream->compression != LAP_PLAIN || stream->zip;
  char name[600];
  snprintf(name, sizeof name, "%s%s", stream->name,
           is_packed        ? " (unpacked)"
           : needs_decoding ? " (as UTF-8)"
                            : "");
  lap_trace *trace = lap_read_trace(&source, name, &load->options, load->savings, error);
  // Damaged compressed data can look like damaged JSON long before its checksum comes.
  if (!trace && is_packed && error->kind == LAP_FAILURE_DAMAGED)
    for (char rest[STEP_BYTES];
         stream->taken_bytes < UINT64_C(1) << 28 && lap_stream_read(stream, rest, sizeof rest);)
      continue;
  if (!trace || !stream->is_cut || lap_has_warning(&trace->warnings, "truncated")) return trace;
  static const char CUT[] = "The compressed data is cut short. Every whole event in it was read.";
  lap_warn(&trace->warnings, "truncated", 1, CUT);
  if (trace->frames) lap_warn(&trace->frames->warnings, "truncated", 1, CUT);
  return trace;
}

static void release(void *image, size_t size_bytes) {
  (void)size_bytes;
  free(image);
}

static lap_trace *read_image(loading *load, lap_error *error) {
  lap_stream *stream = &load->stream;
  size_t size = (size_t)stream->stored_bytes;
  void *image = stream->can_seek && stream->fd >= 0 ? lap_file_map(stream->fd, size) : NULL;
  void (*release_image)(void *, size_t) = image ? lap_unmap : release;
  if (!image) {
    lap_text copy = {0};
    for (size_t got = 1; got; lap_text_commit(&copy, got)) {
      char *room =
          copy.size < load->options.memory_limit_bytes ? lap_text_reserve(&copy, STEP_BYTES) : NULL;
      if (!room) {
        lap_error_set(error, "%s needs more memory than there is, or than the limit allows",
                      stream->name);
        error->kind = LAP_FAILURE_NO_MEMORY;
        lap_text_free(&copy);
        return NULL;
      }
      got = read_on(load, room, STEP_BYTES);
    }
    image = copy.data;
    size = copy.size;
  }
  lap_trace *trace = lap_image_open(image, size, stream->name, &load->options, error);
  if (trace)
    trace->release_image = release_image;
  else
    release_image(image, size);
  return trace;
}

static lap_trace *load_and_close(loading *load, const lap_trace_options *options,
                                 lap_trace_error *public_error) {
  lap_stream *stream = &load->stream;
  lap_error error = {0};
  lap_trace *trace = NULL;
  if (options) load->options = *options;
  const bool has_own_limit = load->options.memory_limit_bytes;
  if (!has_own_limit) load->options.memory_limit_bytes = lap_memory_bytes() / 4 * 3;
  if (!lap_error_is_set(&stream->error)) {
    read_head(load);
    trace = lap_str_starts_with(load->head, "\x89LAP") ? read_image(load, &error)
                                                       : read_text(load, &error);
  }
  if (trace && (trace->warnings.failed || (trace->frames && trace->frames->warnings.failed)))
    lap_error_set_no_memory(&stream->error, stream->name);
  if (load->read_error)
    lap_error_set(&stream->error, "cannot read %s: %s", stream->name, strerror(load->read_error));
  if (!trace && stream->is_cut)
    lap_error_set(&stream->error, "%s is cut short: its compressed data ends too early",
                  stream->name);
  if (lap_error_is_set(&stream->error)) {
    error = stream->error;
    lap_trace_close(trace);
    trace = NULL;
  }
  const bool is_past_webassembly =
      !LAP_IS_NATIVE_BUILD && error.kind == LAP_FAILURE_NO_MEMORY && !has_own_limit;
  if (public_error)
    snprintf(public_error->message, sizeof public_error->message, "%s%s", error.message,
             is_past_webassembly
                 ? ". WebAssembly has at most 4 GiB, so this file " LAP_NEEDS_NATIVE_BUILD
                 : "");
  lap_lines_free(&load->utf16);
  lap_stream_close(stream);
  return trace;
}

lap_trace *lap_trace_open_lean(const char *path, const lap_trace_options *options,
                               lap_savings savings, lap_trace_error *error) {
  loading load = {.savings = savings};
  if (strcmp(path, "-") != 0) find_regular_file(path, load.path);
  lap_stream_open(&load.stream, path);
  return load_and_close(&load, options, error);
}

lap_trace *lap_trace_open(const char *path, const lap_trace_options *options,
                          lap_trace_error *error) {
  return lap_trace_open_lean(path, options, (lap_savings){0}, error);
}

// Folded stacks and speedscope files are most often gpulap's own exports, so they count as other.
static lap_file_kind kind_of(const lap_format *format) {
  if (format == &lap_capture_format) return LAP_FILE_CAPTURE;
  if (format == &lap_chrome_format || format == &lap_event_lines_format)
    return LAP_FILE_CHROME_TRACE;
  if (format == &lap_perfetto_format) return LAP_FILE_PERFETTO_TRACE;
  if (format == &lap_presentmon_format || format == &lap_mangohud_format) return LAP_FILE_FRAME_LOG;
  return !format || format == &lap_folded_format || format == &lap_speedscope_format
             ? LAP_FILE_OTHER
             : LAP_FILE_CPU_PROFILE;
}

lap_file_kind lap_identify_file(const char *path) {
  loading load = {0};
  if (!find_regular_file(path, load.path)) return LAP_FILE_OTHER;
  lap_file_kind kind = LAP_FILE_OTHER;
  if (lap_stream_open(&load.stream, load.path)) {
    read_head(&load);
    lap_input input = {.source = source_of(&load)};
    lap_cursor cursor = {.input = &input};
    kind = lap_str_starts_with(load.head, "\x89LAP")
               ? LAP_FILE_LAP
               : kind_of(lap_tell_format(&cursor, path, &(lap_error){0}));
    lap_cursor_free(&cursor);
    lap_input_free(&input);
  }
  lap_lines_free(&load.utf16);
  lap_stream_close(&load.stream);
  return kind;
}

lap_trace *lap_trace_read(const void *bytes, size_t size_bytes, const char *name,
                          const lap_trace_options *options, lap_trace_error *error) {
  loading load = {0};
  lap_stream_open_memory(&load.stream, (lap_str){bytes, size_bytes}, name ? name : "the trace");
  return load_and_close(&load, options, error);
}
