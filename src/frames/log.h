// A capture as a table in memory: one row a frame, with its time by name. Reports and comparisons
// work on this. It holds what the file says, and works nothing out.
#ifndef LAP_FRAMES_LOG_H
#define LAP_FRAMES_LOG_H

#include "base/warnings.h"
#include "capture/frame.h"

typedef enum { LAP_SIDE_GPU, LAP_SIDE_CPU, LAP_SIDE_COUNT } lap_side;

// A run of the log's `parts`, with each name once.
typedef struct {
  uint32_t first;
  uint32_t count;
} lap_part_run;

typedef struct {
  int64_t engine_frame; // this and the times may be LAP_UNKNOWN_NS, but for frame_ns and budget_ns
  int64_t start_ns;
  int64_t frame_ns;
  int64_t budget_ns;
  int64_t total_ns[LAP_SIDE_COUNT]; // the GPU's busy time; the time in frame callbacks
  lap_part_run parts[LAP_SIDE_COUNT];
  uint32_t segment; // an index into the log's `segments`
  uint32_t bad_stamps;
  uint32_t own_query_passes; // untimed, since the program times them itself
  lap_gpu_status gpu_status;
  bool has_gpu_work;
  bool has_estimates;
  bool partial;
  bool split;
  bool is_burst;
} lap_logged_frame;

typedef struct {
  uint32_t run; // counts run rows: captures that were joined end to end stay apart
  int64_t id;
  lap_string_id context;
  lap_string_id url;
} lap_logged_segment;

// Zeroed is empty.
typedef struct {
  lap_strings names;
  LAP_ARRAY(lap_logged_frame) frames;
  LAP_ARRAY(lap_logged_segment) segments;
  lap_parts parts;
  lap_warnings warnings; // about the file, and the notices in it

  // Of the first run.
  lap_string_id target;
  lap_string_id adapter;
  lap_string_id browser;
  bool is_software;
  int64_t clock_step_ns; // 0 if unknown
} lap_frame_log;

void lap_frame_log_free(lap_frame_log *log);

static inline lap_str lap_frame_log_name(const lap_frame_log *log, lap_string_id id) {
  return lap_strings_get(&log->names, id);
}

#endif
