// Reads a trace in any text format, which it recognises by the content.
#ifndef LAP_ENGINE_IMPORT_READER_H
#define LAP_ENGINE_IMPORT_READER_H

#include "engine/import/capture/side_files.h"
#include "engine/import/chrome/importer.h"
#include "engine/import/json/cursor.h"
#include "engine/store/builder.h"

// The source gives UTF-8. `name` is for messages, and `memory_limit_bytes` must be set.
// NULL on failure.
lap_trace *lap_read_trace(const lap_source *source, const char *name,
                          const lap_trace_options *options, lap_error *error);

// The key of the frame table in the Chrome JSON that gpulap writes: an array of base64 strings.
#define LAP_FRAME_TABLE_KEY "gpulapFrames"

// The rest is private to this folder.
#define LAP_OTHER_JSON                                                                             \
  "JSON of another kind: it has no trace events, no CPU profile and no rows of a capture"

typedef enum {
  LAP_CONTENT_OTHER,
  LAP_CONTENT_DOCUMENT,
  LAP_CONTENT_PROFILE,
  LAP_CONTENT_EVENT_LINES,
  LAP_CONTENT_CAPTURE
} lap_content;

// file_kind.c: looks at the start of the text and leaves the cursor there. For other content,
// `error` says what it is instead, unless the cursor has stopped.
lap_content lap_tell_content(lap_cursor *cursor, const char *name, lap_error *error);
// capture/importer.c: reads a capture from the cursor's place on, and the files that it names.
void lap_read_capture(lap_builder *builder, lap_cursor *cursor, const char *name,
                      const lap_trace_options *options, lap_error *error);

typedef struct {
  uint32_t process_id, thread_id; // for the samples of a CPU profile
  bool has_profile;               // it was one
  lap_segment_marks marks;
} lap_side_reading;

// reader.c: adds a trace or a profile to a builder. What came before a fault stays.
void lap_read_side_file(lap_builder *builder, const lap_source *source, const char *name,
                        const lap_trace_options *options, lap_side_reading *side, lap_error *fault);

#endif
