// When a frame's submits and callbacks took place, on its host's clock.
#ifndef LAP_CAPTURE_FRAME_TIMES_H
#define LAP_CAPTURE_FRAME_TIMES_H

#include "base/string_table.h"

typedef struct {
  int64_t began_ns;
  uint32_t command_count; // they follow those of the submit before it
} lap_submit_time;

typedef struct {
  int64_t start_ns;
  int64_t end_ns;
  lap_string_id name; // also one of the frame's `callbacks`
} lap_callback_time;

// Zeroed is empty.
typedef struct {
  LAP_ARRAY(lap_submit_time) submits;
  LAP_ARRAY(lap_callback_time) callbacks;
} lap_frame_times;

static inline void lap_frame_times_free(lap_frame_times *times) {
  LAP_RELEASE(times->submits);
  LAP_RELEASE(times->callbacks);
}

#endif
