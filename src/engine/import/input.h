// Reads a file's text by offset, whether or not the file can seek. For a stream it keeps a window
// in memory, from the last released offset to the last fetched one.
#ifndef LAP_ENGINE_IMPORT_INPUT_H
#define LAP_ENGINE_IMPORT_INPUT_H

#include "base/array.h"
#include "base/error.h"
#include "base/lines.h"
#include "gpulap/trace.h"

#define LAP_VALUE_TOO_LONG "a single line, event or value is longer than the limit of 512 MiB"

typedef enum { LAP_PACKED_ZLIB, LAP_PACKED_ZSTD } lap_packing;

// Both return fewer than `size` bytes only at the end of the text, or on a failure that the source
// itself reports afterwards.
typedef struct lap_source {
  void *context;
  size_t (*read_at)(void *context, uint64_t offset, char *bytes,
                    size_t size);                          // thread-safe, or NULL
  size_t (*read)(void *context, char *bytes, size_t size); // if there is no `read_at`
  // Told how far the text has been used. False cancels the load.
  bool (*on_progress)(void *context, uint64_t offset);
  // For a file with a folder: opens another one there, and closes it. Both set `fault` for what
  // went wrong.
  bool (*open_beside)(void *context, const char *name, struct lap_source *other, lap_error *fault);
  void (*close_beside)(struct lap_source *other, lap_error *fault);
  // Appends the content of a compressed block, and stops once `out` is longer than `most_bytes`.
  // False if the block is damaged. It may be NULL.
  bool (*unpack)(lap_packing packing, lap_str block, size_t most_bytes, lap_text *out);
} lap_source;

// To start, zero it and set `source`.
typedef struct {
  lap_source source;
  lap_text window;
  uint64_t window_offset;
  size_t ahead_room, ahead_bytes;
  uint64_t memory_limit_bytes; // 0 for none
  bool has_ended, is_cancelled, is_over_limit;
} lap_input;

// How much text a thread takes at a time.
static inline size_t lap_block_bytes(const lap_trace_options *options) {
  enum { USUAL_BYTES = 128 << 10, MOST_BYTES = 64 << 20 };
  return options->block_bytes ? LAP_MIN(options->block_bytes, MOST_BYTES) : USUAL_BYTES;
}

void lap_input_free(lap_input *input);
// Makes the text before `end_offset` available to lap_input_copy.
void lap_input_fetch(lap_input *input, uint64_t end_offset);
// Returns fewer than `size` bytes at the end of what is available. Threads may call it at once.
size_t lap_input_copy(const lap_input *input, uint64_t offset, char *bytes, size_t size);
// Says that the text before `offset` is no longer needed. False if the load cannot go on.
bool lap_input_release(lap_input *input, uint64_t offset);

// The longest line, event or value that may be held. The memory limit can make it lower than
// LAP_LONGEST_VALUE_BYTES.
size_t lap_input_most_value_bytes(const lap_input *input);
// Call it for a value that is longer. Sets `is_over_limit` if the memory limit is the reason.
void lap_input_note_long_value(lap_input *input);

// lap_input_fetch in three steps, of which the second may run while other threads copy.
void lap_input_plan_ahead(lap_input *input, uint64_t end_offset);
void lap_input_read_ahead(lap_input *input);
void lap_input_publish(lap_input *input);

#endif
