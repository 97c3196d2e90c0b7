// Puts the SDK's records together into segments and frames. It trusts nothing in them.
#ifndef LAP_GAME_READER_H
#define LAP_GAME_READER_H

#include "capture/frame.h"
#include "game/records.h"

// Something that the program said of itself.
typedef struct {
  lap_string_id key;
  lap_string_id text;
  bool is_text;
  double number;
} lap_fact;

typedef LAP_ARRAY(lap_fact) lap_facts;

typedef struct {
  uint64_t id;
  int64_t engine_frame;
  lap_string_id path;
  lap_string_id name;
} lap_viewport_definition;

typedef struct {
  uint32_t thread;
  lap_string_id name;
} lap_thread_definition;

typedef struct {
  uint32_t id;
  bool has_changed; // cleared by whoever writes its row
  uint64_t lost_records;
  lap_facts facts;
  LAP_ARRAY(lap_viewport_definition) viewports;
  LAP_ARRAY(lap_thread_definition) threads;
} lap_game_segment;

typedef struct {
  lap_string_id name;
  uint32_t thread;
  int64_t start_ns;
  int64_t duration_ns;
} lap_scope_span;

// All that the SDK knows of one frame. Names are ids in the reader's strings.
typedef struct {
  lap_game_frame frame;
  lap_parts scopes; // each name once
  LAP_ARRAY(lap_string_id) markers;
  LAP_ARRAY(lap_game_counter) counters;
  LAP_ARRAY(lap_game_observation) observations;
  LAP_ARRAY(lap_scope_span) spans;
} lap_interval;

void lap_interval_free(lap_interval *interval);

// Zeroed is ready.
typedef struct {
  lap_strings strings;
  lap_facts run_facts;
  lap_game_segment segment;
  lap_interval interval; // after LAP_GAME_READ_FRAME, until the next read

  LAP_ARRAY(lap_string_id) names;   // by the SDK's id
  LAP_ARRAY(uint32_t) scope_places; // by string id
  bool interval_is_whole;
  bool is_damaged;
} lap_game_reader;

typedef enum {
  LAP_GAME_READ_ALL, // no whole record is left
  LAP_GAME_READ_FRAME,
  LAP_GAME_READ_CLOSE,
  LAP_GAME_READ_DAMAGE, // or a lack of memory; the stream cannot go on
} lap_game_event;

// Takes records off `bytes` up to the next event.
lap_game_event lap_game_read(lap_game_reader *reader, lap_str *bytes);
void lap_game_reader_free(lap_game_reader *reader);

#endif
