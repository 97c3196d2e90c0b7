// Adds a capture's rows to a trace, in which each segment is a process. Frames, GPU commands and
// CPU scopes that have a start become spans. Totals and viewport readings have no start, and become
// counters.
#ifndef LAP_ENGINE_IMPORT_CAPTURE_SPAN_BUILDER_H
#define LAP_ENGINE_IMPORT_CAPTURE_SPAN_BUILDER_H

#include "capture/read/row.h"
#include "engine/import/capture/gpu_placement.h"
#include "engine/import/capture/side_files.h"

// What a name can stand for, where its site depends on nothing else.
typedef enum {
  LAP_USE_GPU_TOTAL = LAP_SIDE_GPU,
  LAP_USE_CPU_TOTAL = LAP_SIDE_CPU,
  LAP_USE_MARKER,
  LAP_USE_COUNTER,
  LAP_USE_SCOPE,
  LAP_USE_COUNT
} lap_name_use;

// The builder's ids for one of the table's names. Each is 0 until it is needed.
typedef struct {
  uint32_t string;
  uint32_t sites_plus_1[LAP_USE_COUNT];
  struct { // the latest GPU command of this name
    uint32_t site_plus_1, group, kind;
    uint32_t arguments_memo;
  } command;
} lap_name_ids;

typedef struct {
  int64_t number;
  uint32_t process_id, thread_plus_1;
} lap_recent_thread;

enum { LAP_FRAME_CLASS_COUNT = 4, LAP_RECENT_THREADS = 32 };

// Zero it, and set `builder` here and in `gpu`. The builder's trace must have its frame table.
typedef struct {
  lap_builder *builder;
  lap_gpu_placement gpu;
  lap_named_files files; // that the capture names; the caller frees them

  lap_parts lengths; // of one frame's passes that have no start
  lap_text scratch;
  uint32_t process_id, frame_thread; // of the current row's segment

  // Caches of the builder's ids, since every frame needs nearly the same ones.
  LAP_ARRAY(lap_name_ids) names; // by the table's name id
  uint32_t frame_sites_plus_1[LAP_FRAME_CLASS_COUNT], busy_site_plus_1, frame_arguments_memo;
  uint32_t frame_segment_plus_1; // whose frames `frame_thread` holds
  lap_recent_thread recent_threads[LAP_SIDE_COUNT][LAP_RECENT_THREADS];
} lap_span_builder;

// Call it after the row has gone into the frame table.
void lap_span_builder_add(lap_span_builder *spans, const lap_capture_row *row);
// Adds what had to wait for the end of the file.
void lap_span_builder_finish(lap_span_builder *spans);

#endif
