// A capture as a table in memory: one row a frame, with its time by name. Reports and comparisons
// work on this. It holds what the file says, and works nothing out.
#ifndef LAP_ENGINE_STORE_FRAME_TABLE_H
#define LAP_ENGINE_STORE_FRAME_TABLE_H

#include "base/warnings.h"
#include "capture/frame.h"
#include "capture/program_errors.h"

typedef enum { LAP_SIDE_GPU, LAP_SIDE_CPU, LAP_SIDE_COUNT } lap_side;

extern const char *const lap_side_names[LAP_SIDE_COUNT];

// A run of the table's `parts`, with each name once.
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
  lap_part_run markers;  // a run of the table's `markers`
  lap_part_run counters; // and of its `counters`
  uint32_t segment;      // an index into the table's `segments`
  uint32_t bad_stamps;
  uint32_t own_query_passes; // untimed, since the program times them itself
  lap_gpu_status gpu_status;
  bool has_gpu_work;
  bool has_estimates;
  bool partial;
  bool split;
  bool is_burst;
} lap_table_frame;

// A frame in which no scope ran spent no time in them. One without GPU times is unknown.
static inline bool lap_frame_has_times(const lap_table_frame *frame, lap_side side) {
  return side == LAP_SIDE_CPU || frame->total_ns[side] != LAP_UNKNOWN_NS;
}

// So many measured frames took this long.
typedef struct {
  int64_t frame_ns;
  uint64_t count;
} lap_frame_bin;

// Frames of one segment that were left out, as with `record --spikes`. Their sums are exact.
typedef struct {
  uint32_t segment;
  uint32_t next_frame;  // the index of the frame row after it in the file
  int64_t engine_frame; // of its first frame; this and the next two may be LAP_UNKNOWN_NS
  int64_t start_ns, end_ns;
  int64_t budget_ns;
  uint64_t frames, partial, split, measured; // the first is the sum of the others
  uint64_t bursts;
  double duration_ns;
  uint64_t by_gpu_status[LAP_GPU_STATUS_COUNT]; // from LAP_GPU_DROPPED on
  uint64_t bad_stamps, own_query_passes, estimated_frames;

  // Of the measured frames.
  uint64_t over_budget;
  double measured_ns;
  int64_t max_ns, max_engine_frame;
  lap_part_run bins; // a run of the table's `bins`, whose times are rounded to three digits
  uint64_t total_frames[LAP_SIDE_COUNT]; // that have a total
  double total_ns[LAP_SIDE_COUNT];
  lap_part_run parts[LAP_SIDE_COUNT]; // sums; the GPU's are over the frames with a total
} lap_table_gap;

// The frames that a side's parts are summed over.
static inline uint64_t lap_gap_part_frames(const lap_table_gap *gap, lap_side side) {
  return side == LAP_SIDE_GPU ? gap->total_frames[side] : gap->measured;
}

typedef struct {
  uint32_t segment;
  lap_string_id name;
  uint64_t frames, measured, over_budget;
  double measured_ns;
} lap_gap_marker;

typedef struct {
  uint32_t segment;
  lap_string_id name;
  uint64_t frames;
  double total, max;
} lap_gap_counter;

typedef struct {
  uint32_t run; // counts run rows: captures that were joined end to end stay apart
  int64_t id;
  lap_string_id context;
  lap_string_id url;
  lap_string_id scene;
} lap_table_segment;

// The usable readings of one timer.
typedef struct {
  uint64_t count;
  double sum_ns;
  int64_t max_ns;
  uint64_t requested_count; // read while the viewport was set to draw
  double requested_sum_ns;
} lap_readings;

// A viewport in one segment. Its readings have no known source frame, so they are kept with none.
typedef struct {
  uint32_t segment;
  lap_string_id id;   // as text, since writers differ
  uint32_t earlier;   // one more than the index of the entry before it with that id, or 0
  lap_string_id name; // 0 if the segment does not define it
  int64_t width;      // the latest; 0 if unknown
  int64_t height;
  uint64_t observations;
  uint64_t draws_requested;
  lap_readings readings[LAP_SIDE_COUNT];
} lap_table_viewport;

typedef struct {
  uint32_t frame, viewport;           // indices; the frame is the one in which it was read
  int64_t reading_ns[LAP_SIDE_COUNT]; // not above 0 if unusable
} lap_table_observation;

// One reading of the GPU's sensors. A figure that the driver did not give is NAN.
typedef struct {
  int64_t at_ns;
  double clock_mhz, memory_clock_mhz, power_w, temperature_c, busy_percent, other_busy_percent;
  bool is_throttled;
} lap_gpu_state;

// A scope that ran inside another on the same thread, at any depth.
typedef struct {
  lap_string_id outer, inner;
} lap_nesting;

typedef LAP_ARRAY(lap_nesting) lap_nestings;

bool lap_is_nested(const lap_nestings *nestings, lap_string_id outer, lap_string_id inner);

void lap_viewport_join(lap_table_viewport *into, const lap_table_viewport *later);

// Zeroed is empty.
typedef struct {
  lap_strings names;
  LAP_ARRAY(lap_table_frame) frames;
  LAP_ARRAY(lap_table_segment) segments;
  lap_parts parts;
  LAP_ARRAY(lap_string_id) markers; // but for the budget's own
  LAP_ARRAY(lap_counter) counters;
  LAP_ARRAY(lap_table_viewport) viewports;
  LAP_ARRAY(lap_table_observation) observations; // of the frames, and not of the gaps
  // With this set, `frames` are no fair sample: the whole run is they and the gaps together.
  bool keeps_only_spikes;
  LAP_ARRAY(lap_table_gap) gaps;
  LAP_ARRAY(lap_frame_bin) bins;
  LAP_ARRAY(lap_gap_marker) gap_markers;
  LAP_ARRAY(lap_gap_counter) gap_counters;
  LAP_ARRAY(lap_gpu_state) gpu_states;
  lap_program_errors errors;
  lap_nestings nestings; // from a sample of the frames
  bool has_scope_starts; // without start times, `nestings` is empty whatever the program did
  uint32_t run_count;
  uint32_t side_file_count;
  lap_warnings warnings; // about the file, and the notices in it

  // Of the first run.
  lap_string_id target;
  lap_string_id started_utc;
  lap_string_id detail; // that it was recorded at
  lap_string_id adapter;
  lap_string_id browser;
  lap_string_id renderer;
  bool is_software;
  int64_t surface_width, surface_height; // the largest, in pixels; 0 if unknown
  int64_t clock_step_ns;                 // 0 if unknown
  int64_t alignment_ns; // how far off a GPU time can be on the CPU's clock; 0 if unknown
} lap_frame_table;

void lap_frame_table_free(lap_frame_table *table);

static inline lap_str lap_frame_table_name(const lap_frame_table *table, lap_string_id id) {
  return lap_strings_get(&table->names, id);
}

#endif
