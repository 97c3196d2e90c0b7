// One row of a capture, as the decoder gives it. docs/capture-format.md specifies the rows.
//
// Every number has been checked. A duration is between 0 and LAP_LONGEST_DURATION_NS, and a moment
// is within LAP_FURTHEST_MOMENT_NS of 0. A time that is absent or outside those bounds is
// LAP_UNKNOWN_NS. Segments and viewports are indices into the decoder's lists.
#ifndef LAP_CAPTURE_READ_ROW_H
#define LAP_CAPTURE_READ_ROW_H

#include "capture/clock_sync.h"
#include "capture/program_errors.h"
#include "capture/segment.h"
#include "capture/totals.h"

typedef enum {
  LAP_CAPTURE_RUN,
  LAP_CAPTURE_SEGMENT,
  LAP_CAPTURE_FRAME,
  LAP_CAPTURE_GAP,
  LAP_CAPTURE_DEVICE,
  LAP_CAPTURE_CLOCK,
  LAP_CAPTURE_CLOCK_SYNC,
  LAP_CAPTURE_SURFACE,
  LAP_CAPTURE_SIDE_FILE,
  LAP_CAPTURE_ERROR,
  LAP_CAPTURE_GPU_STATE,
  LAP_CAPTURE_NOTICE,
  LAP_CAPTURE_FRAME_GRAPH,
  LAP_CAPTURE_MEASUREMENT,
  LAP_CAPTURE_RENAME,
  LAP_CAPTURE_SAMPLES, // in `frame`: segment, engine_frame and causes
  LAP_CAPTURE_MEMORY,  // in `frame`: segment, end_ns, resources and the count of memory
  LAP_CAPTURE_DRAWS,   // in `frame`: segment and draws
  LAP_CAPTURE_END,
  LAP_CAPTURE_UNKNOWN // a type that a later version may have added
} lap_capture_row_type;

// A GPU part's time in a gap, with its name at each level of detail.
typedef struct {
  lap_part sum;
  lap_string_id pass, group;
  lap_string_id whole; // the name at the detail `dispatch` of a part that is draws; else 0
  uint32_t passes;
} lap_gap_part;

// Only the members for `type` are set. They are valid until the next row is decoded.
typedef struct {
  lap_capture_row_type type;
  lap_str source;   // the row's JSON, on one line
  uint32_t segment; // of a segment, frame, gap, clock_sync or side_file row

  struct {
    lap_string_id target, started_utc, detail, browser, renderer;
  } run;
  struct {
    lap_string_id name;
    bool is_software;
  } adapter;                                // of a run or device row
  LAP_ARRAY(lap_thread_definition) threads; // of a segment row

  lap_frame frame; // a reading's viewport_id is the viewport's index
  // The frame's start and end are whole microseconds, so its length and totals come with it.
  int64_t frame_ns, total_ns[LAP_SIDE_COUNT];
  LAP_ARRAY(lap_str) command_sources; // the JSON of each of the frame's commands

  struct {
    lap_gap_totals totals;
    LAP_ARRAY(lap_frame_bin) bins;
    LAP_ARRAY(lap_gap_part) parts[LAP_SIDE_COUNT];
    LAP_ARRAY(lap_gap_marker) markers;
    LAP_ARRAY(lap_gap_counter) counters;
    lap_viewport_list viewports; // here `id` is the viewport's index
  } gap;

  lap_clock_facts clock;
  lap_clock_sync sync;
  lap_gpu_state gpu_state;
  struct {
    int64_t width, height;
  } surface;
  struct {
    lap_string_id name, thread;
    int64_t offset_ns;
    bool has_segment;
  } side_file;
  struct {
    lap_program_error_kind kind;
    lap_string_id message;
    uint64_t count;
  } error;
  struct {
    lap_string_id code, text;
  } notice;
  lap_rename rename;
} lap_capture_row;

#endif
