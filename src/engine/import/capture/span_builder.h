// Adds a capture's rows to a trace, in which each segment is a process. Frames, GPU commands and
// CPU scopes that have a start become spans. Totals and viewport readings have no start, and become
// counters.
#ifndef LAP_ENGINE_IMPORT_CAPTURE_SPAN_BUILDER_H
#define LAP_ENGINE_IMPORT_CAPTURE_SPAN_BUILDER_H

#include "capture/read/row.h"
#include "engine/import/capture/gpu_placement.h"
#include "engine/import/capture/side_files.h"

// Zero it, and set `builder` here and in `gpu`. The builder's trace must have its frame table.
typedef struct {
  lap_builder *builder;
  lap_gpu_placement gpu;
  lap_named_files files; // that the capture names; the caller frees them

  LAP_ARRAY(uint32_t) strings; // by the table's name id: the builder's string, or 0
  lap_parts lengths;           // of one frame's passes that have no start
  lap_text scratch;
  uint32_t process_id, frame_thread; // of the current row's segment
} lap_span_builder;

// Call it after the row has gone into the frame table.
void lap_span_builder_add(lap_span_builder *spans, const lap_capture_row *row);
// Adds what had to wait for the end of the file.
void lap_span_builder_finish(lap_span_builder *spans);

#endif
