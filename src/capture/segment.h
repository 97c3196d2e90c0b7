// A segment is one continuous run of one program's frames: a page load, a worker, or the time
// between a game's opening and closing of its log. This file has the definitions that a segment's
// frames refer to.
#ifndef LAP_CAPTURE_SEGMENT_H
#define LAP_CAPTURE_SEGMENT_H

#include "base/string_table.h"

// Something that the program said about itself, such as its scene.
typedef struct {
  lap_string_id key;
  lap_string_id text;
  bool is_text;
  double number;
} lap_program_fact;

typedef LAP_ARRAY(lap_program_fact) lap_program_facts;

typedef struct {
  uint64_t id;
  int64_t engine_frame; // in which it was registered
  lap_string_id path;
  lap_string_id name;
} lap_viewport_definition;

typedef struct {
  int64_t thread; // as in lap_cpu_span
  lap_string_id name;
} lap_thread_definition;

// It owns its arrays. Its string ids belong to a table that comes with it.
typedef struct {
  uint32_t id;
  lap_program_facts facts;
  LAP_ARRAY(lap_viewport_definition) viewports;
  LAP_ARRAY(lap_thread_definition) threads;
} lap_segment;

#endif
