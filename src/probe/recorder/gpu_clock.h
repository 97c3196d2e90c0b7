// Converts one device's raw timestamps into nanoseconds since its first, and works out the clock's
// step and resets. A raw timestamp can be zero, reversed, reset, above 2^53, or in ticks.
#ifndef LAP_PROBE_RECORDER_GPU_CLOCK_H
#define LAP_PROBE_RECORDER_GPU_CLOCK_H

#include "capture/frame.h"

// CPU times between which all of a frame's GPU work must have run.
typedef struct {
  int64_t opened_ns;
  int64_t read_back_ns;
} lap_cpu_window;

// To start, zero it and set `period_ns` and `facts.device`.
typedef struct {
  lap_clock_facts facts;
  bool facts_changed; // cleared by whoever passes them on
  double period_ns;

  bool is_anchored;
  uint64_t anchor_ticks;
  int64_t anchor_ns;
  int64_t latest_end_ns;
  int64_t floor_ns;       // no command of this frame can end before this
  int64_t frame_first_ns; // the begin of this frame's first command, or unknown
  lap_cpu_window window;  // of this frame

  uint64_t previous_ticks;
  uint32_t step_ticks; // the greatest common divisor of the gaps between timestamps
  uint32_t gap_count;

  int64_t reference_ns; // a GPU time to check the rate against, or unknown
  lap_cpu_window reference_window;
} lap_gpu_clock;

// Frames come in order, and so do a frame's commands.
void lap_gpu_clock_begin_frame(lap_gpu_clock *clock, lap_cpu_window window);
// Converts the command's begin_ns and end_ns from raw ticks, in place. Returns false if the
// timestamps are impossible.
bool lap_gpu_clock_convert(lap_gpu_clock *clock, lap_command *command);
// The time of a raw timestamp, once a command has been converted.
int64_t lap_gpu_clock_time_ns(const lap_gpu_clock *clock, uint64_t ticks);

#endif
