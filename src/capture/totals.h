// The parts of a capture that are not frames: what it says about its segments, its viewports, the
// frames that it left out, and the GPU's sensors. The decoder makes these, and the frame table
// stores them as they are.
#ifndef LAP_CAPTURE_TOTALS_H
#define LAP_CAPTURE_TOTALS_H

#include "capture/frame.h"

// Each frame's time is divided twice: into GPU parts, such as passes, and into CPU parts.
typedef enum { LAP_SIDE_GPU, LAP_SIDE_CPU, LAP_SIDE_COUNT } lap_side;

// A range of items in some array.
typedef struct {
  uint32_t first;
  uint32_t count;
} lap_part_run;

typedef struct {
  uint32_t run;        // counts `run` rows, so that captures that were joined end to end stay apart
  int64_t id;          // 0 if the file's id is not a number
  lap_string_id label; // the id as text
  lap_string_id context, url, scene;
} lap_segment_info;
typedef LAP_ARRAY(lap_segment_info) lap_segment_list;

// `count` measured frames took this long.
typedef struct {
  int64_t frame_ns;
  uint64_t count;
} lap_frame_bin;

// A gap: frames of one segment that `record --spikes` left out. Their sums are exact.
typedef struct {
  uint32_t segment;     // an index into the list of segments
  int64_t engine_frame; // of its first frame; this and the next two may be LAP_UNKNOWN_NS
  int64_t start_ns, end_ns;
  int64_t budget_ns;
  uint64_t frames, partial, split, measured; // the first is the sum of the others
  uint64_t bursts;
  double duration_ns;
  uint64_t by_gpu_status[LAP_GPU_STATUS_COUNT]; // counted from LAP_GPU_DROPPED on
  uint64_t bad_stamps, own_query_passes, estimated_frames;

  // Of the measured frames.
  uint64_t over_budget;
  double measured_ns;
  int64_t max_ns, max_engine_frame;
  uint64_t total_frames[LAP_SIDE_COUNT]; // how many have a total on that side
  double total_ns[LAP_SIDE_COUNT];

  // The frame table sets these.
  uint32_t next_frame;                // the index of the frame that follows the gap in the file
  lap_part_run bins;                  // frame times, rounded to three digits
  lap_part_run parts[LAP_SIDE_COUNT]; // sums; the GPU's are over the frames with a total
  lap_part_run coarser_parts[LAP_DETAIL_DRAW]; // the GPU's, by lap_detail
} lap_gap_totals;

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

// The usable readings of one timer.
typedef struct {
  uint64_t count;
  double sum_ns;
  int64_t max_ns;
  uint64_t requested_count; // read while the viewport was set to draw
  double requested_sum_ns;
} lap_readings;

// A game's viewport in one segment. Nobody knows which frame a reading of its timers measured, so
// the readings are summed here and not charged to frames.
typedef struct {
  uint32_t segment;
  lap_string_id id;      // as text, since some writers use strings
  lap_string_id name;    // 0 if the segment does not define the viewport
  int64_t width, height; // the latest; 0 if unknown
  uint64_t observations;
  uint64_t draws_requested;
  lap_readings readings[LAP_SIDE_COUNT];
} lap_viewport_totals;
typedef LAP_ARRAY(lap_viewport_totals) lap_viewport_list;

// One reading of the GPU's sensors. A figure that the driver did not give is NAN.
typedef struct {
  int64_t at_ns;
  double clock_mhz, memory_clock_mhz, power_w, temperature_c, busy_percent, other_busy_percent;
  bool is_throttled;
} lap_gpu_state;

#endif
