// What the samples and spans beside a capture add to its summary. src/explain fills it in.
#ifndef LAP_FRAMES_ACTIVITY_H
#define LAP_FRAMES_ACTIVITY_H

#include "base/string_table.h"

enum { LAP_MOST_FILLINGS = 3, LAP_MOST_HOT_FUNCTIONS = 100 };

// Time in built-in functions and in the runtime's own counts as their caller's.
typedef struct {
  lap_string_id name, url;
  uint32_t line; // from 1; 0 if unknown
  int64_t self_ns, total_ns;
} lap_hot_function;

typedef enum {
  LAP_FILLED_BY_FUNCTION,
  LAP_FILLED_BY_GC,
  LAP_FILLED_BY_LAYOUT,
  LAP_FILLED_BY_PASS,
  LAP_FILLING_KIND_COUNT
} lap_filling_kind;

// Something that ran while a frame lasted.
typedef struct {
  lap_filling_kind kind;
  lap_string_id name;
  int64_t duration_ns;     // within the frame
  int64_t submitted_frame; // the engine_frame that submitted a pass, or LAP_UNKNOWN_NS
} lap_filling;

typedef struct {
  uint32_t count;
  lap_filling items[LAP_MOST_FILLINGS]; // from the likeliest cause
} lap_fillings;

// Zeroed is empty.
typedef struct {
  lap_strings names;
  int64_t busy_ns;                       // that samples cover, but for idle time
  LAP_ARRAY(lap_hot_function) functions; // from the largest self time
} lap_activity;

#endif
