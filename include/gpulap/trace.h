// Opens a trace of any format that gpulap reads, and gives its rows. See docs/trace-api.md.
//
// Ownership: the caller closes a trace, which owns all that it points to. Arguments are borrowed
// for the call.
// Threads: an open trace never changes, so any number may read it.
// Units: times are nanoseconds on the trace's own clock.
// Failure: opening gives NULL and saving false, with the cause in `error`. Nothing aborts.
#ifndef GPULAP_TRACE_H
#define GPULAP_TRACE_H

#include "gpulap/columns.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lap_trace lap_trace;

// Each kind has rows of its own. The comments say what LAP_FIELD_VALUE holds.
typedef enum {
  LAP_KIND_SYNC,     // closed spans of a thread
  LAP_KIND_ASYNC,    // closed async spans: a hash of the id
  LAP_KIND_SAMPLES,  // each lasts for its weight: the stack, for lap_trace_frame
  LAP_KIND_UNCLOSED, // spans with no end, which are given the trace's
  LAP_KIND_INSTANTS, // for a step of an async span, a hash of its id
  LAP_KIND_COUNTERS, // the bits of a double
  LAP_KIND_FLOWS,    // a hash of the id
  LAP_KIND_COUNT
} lap_kind;

typedef enum {
  LAP_BY_NAME,
  LAP_BY_CATEGORY,
  LAP_BY_GROUP,
  LAP_BY_CLASSIFICATION,
  LAP_BY_LANE,
  LAP_BY_DEPTH,
  LAP_BY_THREAD,
  LAP_BY_PROCESS,
  LAP_DIMENSION_COUNT
} lap_dimension;

// One sentence that names the file and the cause.
typedef struct {
  char message[1024];
} lap_trace_error;

// Zeroed is the default.
typedef struct {
  const lap_workers *workers;
  bool keep_arguments;         // keep the text of each event's `args`, unparsed
  bool skip_checksums;         // of a .lap file's columns, so that opening it reads none of them
  bool avoid_vectors;          // use the portable tokenizer, whose results are the same
  uint32_t block_bytes;        // how much text a thread takes at a time; 0 for 128 KiB
  uint64_t memory_limit_bytes; // 0 for three quarters of the machine's
  // Called on the calling thread, in bytes of the file as stored. `total_bytes` is 0 if unknown.
  // Returning false cancels the load.
  bool (*on_progress)(void *context, uint64_t done_bytes, uint64_t total_bytes);
  void *progress_context;
  uint64_t reserved[4];
} lap_trace_options;

// "-" is standard input. NULL on failure. `options` and `error` may be NULL.
lap_trace *lap_trace_open(const char *path, const lap_trace_options *options,
                          lap_trace_error *error);
// The same for a file's content, which is not needed afterwards. `name` is for messages.
lap_trace *lap_trace_read(const void *bytes, size_t size_bytes, const char *name,
                          const lap_trace_options *options, lap_trace_error *error);
// Ends the life of every pointer that the trace gave. Takes NULL.
void lap_trace_close(lap_trace *trace);

// A chunk holds rows of one thread. The rows of a lane are in order of start, and a span comes
// before its children.
lap_rows lap_trace_rows(const lap_trace *trace, lap_kind kind);
uint64_t lap_trace_row_count(const lap_trace *trace, lap_kind kind);
// The time of the first event that is not metadata, and of the last end.
int64_t lap_trace_origin_ns(const lap_trace *trace);
int64_t lap_trace_end_ns(const lap_trace *trace);

lap_keys lap_trace_keys(const lap_trace *trace, lap_dimension dimension);
uint32_t lap_trace_key_count(const lap_trace *trace, lap_dimension dimension);
// Writes a key's UTF-8 label as snprintf does, and returns its whole size.
size_t lap_trace_key_label(const lap_trace *trace, lap_dimension dimension, uint32_t key,
                           char *label, size_t capacity);
// Sets allowed[key] to 1 for each key that `text` names, and returns how many it names. A thread or
// a process goes by its label, its name or its id. `allowed` has lap_trace_key_count bytes.
uint32_t lap_trace_find_keys(const lap_trace *trace, lap_dimension dimension, const char *text,
                             uint8_t *allowed);

// The JSON text of a row's arguments, not NUL-terminated; NULL if it has none. `next` gets the
// arguments of the span's end event, or 0.
const char *lap_trace_arguments(const lap_trace *trace, uint32_t arguments, size_t *size_bytes,
                                uint32_t *next);

// A function call in a sampled stack. Stack 0 is the empty one.
typedef struct {
  uint32_t parent; // a smaller stack
  uint32_t site;   // a code of LAP_FIELD_SITE
  uint32_t line;   // from 1; 0 if unknown
} lap_stack_frame;

// NULL for the empty stack, and for one that does not exist.
const lap_stack_frame *lap_trace_frame(const lap_trace *trace, uint32_t stack);

typedef struct {
  const char *code; // stable
  const char *text;
  uint64_t count;
} lap_trace_warning;

// What was skipped, cut or estimated. False past the last.
bool lap_trace_warning_at(const lap_trace *trace, uint32_t index, lap_trace_warning *warning);

typedef enum {
  LAP_FORMAT_CHROME,
  LAP_FORMAT_SPEEDSCOPE,
  LAP_FORMAT_FOLDED,
  LAP_FORMAT_CSV,
  LAP_FORMAT_LAP,
  LAP_FORMAT_PERFETTO,
} lap_trace_format;

// The file appears whole or not at all; "-" is standard output. Folded stacks and CSV hold the rows
// of `kind`, and the other formats all that they can.
bool lap_trace_save(const lap_trace *trace, const char *path, lap_trace_format format,
                    lap_kind kind, lap_trace_error *error);

#ifdef __cplusplus
}
#endif
#endif
