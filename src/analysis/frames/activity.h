// What the samples and spans beside a capture add to its summary. explain.h fills it in.
#ifndef LAP_ANALYSIS_FRAMES_ACTIVITY_H
#define LAP_ANALYSIS_FRAMES_ACTIVITY_H

#include "base/string_table.h"

enum { LAP_BREAKDOWN_ITEMS = 3, LAP_MOST_HOT_FUNCTIONS = 100 };

// Time in a built-in function, or in the runtime's code, is charged to the function that called it.
typedef struct {
  lap_string_id name, url;
  uint32_t line; // from 1; 0 if unknown
  int64_t self_ns, total_ns;
} lap_hot_function;

typedef enum {
  LAP_ACTIVITY_FUNCTION,
  LAP_ACTIVITY_GC,
  LAP_ACTIVITY_LAYOUT,
  LAP_ACTIVITY_PASS,
  LAP_ACTIVITY_KIND_COUNT
} lap_activity_kind;

// Something that ran while a frame lasted.
typedef struct {
  lap_activity_kind kind;
  lap_string_id name;
  int64_t duration_ns;     // within the frame
  int64_t submitted_frame; // the engine_frame that submitted a pass, or LAP_UNKNOWN_NS
} lap_frame_activity;

typedef struct {
  uint32_t count;
  lap_frame_activity items[LAP_BREAKDOWN_ITEMS]; // from the likeliest cause
} lap_frame_breakdown;

// Zeroed is empty.
typedef struct {
  lap_strings names;
  int64_t busy_ns;                       // that samples cover, except for idle time
  double frame_busy_ns;                  // the mean in a measured frame, on the frame's thread
  LAP_ARRAY(lap_hot_function) functions; // from the largest self time
} lap_activity;

#endif
