// Reads a trace in any format but .lap, which it recognises by the content.
#ifndef LAP_ENGINE_IMPORT_READER_H
#define LAP_ENGINE_IMPORT_READER_H

#include "engine/import/capture/side_files.h"
#include "engine/import/format.h"

// The source gives text as UTF-8. `name` is for messages, and `memory_limit_bytes` must be set.
// NULL on failure.
lap_trace *lap_read_trace(const lap_source *source, const char *name,
                          const lap_trace_options *options, lap_savings savings, lap_error *error);

// The key of the frame table in the Chrome JSON that gpulap writes: an array of base64 strings.
#define LAP_FRAME_TABLE_KEY "gpulapFrames"

// The rest is private to this folder.
// capture/importer.c: reads a capture from the cursor's place on, and the files that it names.
void lap_read_capture(lap_builder *builder, lap_cursor *cursor, const char *name,
                      const lap_trace_options *options, lap_error *error);

// reader.c: adds a trace or a profile to a builder. What came before a fault stays.
void lap_read_side_file(lap_builder *builder, const lap_source *source, const char *name,
                        const lap_trace_options *options, lap_side_reading *side, lap_error *fault);

#endif
