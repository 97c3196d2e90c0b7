// What the SDK records, as the records of a spool. The same bytes wait in memory for a save, or go
// to `gpulap record`. Each segment stands alone: it defines the names that it uses.
//
// Programs keep the SDK that they were built with, so this is a stored format. Readers skip kinds
// that they do not know, and a struct that no text follows may gain members at its end.
#ifndef LAP_PROBE_WIRE_SDK_RECORDS_H
#define LAP_PROBE_WIRE_SDK_RECORDS_H

#include "capture/format.h"
#include "capture/frame.h"
#include "probe/wire/spool.h"

enum { LAP_MOST_GAME_NAMES = 1 << 16, LAP_MOST_GAME_TEXT_BYTES = 4096 };

// With the payload of each.
typedef enum {
  LAP_GAME_OPEN = 1,     // uint32_t: the segment's id
  LAP_GAME_CLOSE,        // uint64_t: how many records were lost for lack of memory
  LAP_GAME_NAME,         // uint32_t id, then its text
  LAP_GAME_RUN_FACT,     // lap_game_fact, key, text
  LAP_GAME_SEGMENT_FACT, // the same
  LAP_GAME_VIEWPORT,     // lap_game_viewport, path, name
  LAP_GAME_SCOPE,        // lap_game_scope: one thread's time under one name
  LAP_GAME_MARKER,       // uint32_t name
  LAP_GAME_COUNTER,      // lap_game_counter
  LAP_GAME_OBSERVATION,  // lap_viewport_reading
  LAP_GAME_SPAN,         // lap_game_span, which only earlier SDKs write
  LAP_GAME_FRAME,        // lap_game_frame: ends a frame, to which the five kinds above belong
  LAP_GAME_TICK_SPANS,   // lap_game_tick_spans, then each lap_game_tick_span; also of a frame
} lap_game_record_kind;

typedef struct {
  double number;
  uint32_t key_bytes;
  uint32_t is_text;
} lap_game_fact;

typedef struct {
  uint64_t id;
  int64_t engine_frame;
  uint64_t path_bytes;
} lap_game_viewport;

typedef struct {
  uint32_t name;
  uint32_t calls;
  int64_t duration_ns;
} lap_game_scope;

typedef struct {
  uint64_t name;
  double value;
} lap_game_counter;

_Static_assert(sizeof(lap_viewport_reading) + LAP_RECORD_HEAD_BYTES <= 56,
               "an observation takes at most 56 bytes");

typedef struct {
  uint16_t name;
  uint16_t thread_name;
  uint32_t thread;
  int64_t start_ns;
  int64_t duration_ns;
} lap_game_span;

// One thread's spans as it wrote them. The reader converts their times, which spares the program.
typedef struct {
  uint32_t thread;
  uint32_t thread_name;
  int64_t origin_ns; // the same moment on both clocks
  uint64_t origin_ticks;
  double tick_ns;
  uint64_t start_base_ticks; // what each span's start is counted from, and each end
  uint64_t end_base_ticks;
} lap_game_tick_spans;

typedef struct __attribute__((packed)) {
  uint32_t start_ticks;
  uint32_t end_ticks;
  uint16_t name;
} lap_game_tick_span;
_Static_assert(sizeof(lap_game_tick_span) == 10, "every compiler writes the same bytes");

// Rounded to the nearest. A time that no clock could give becomes 0.
static inline int64_t lap_ns_of_ticks(int64_t ticks, double tick_ns) {
  const double ns = (double)ticks * tick_ns;
  return ns > -1e18 && ns < 1e18 ? (int64_t)(ns < 0 ? ns - 0.5 : ns + 0.5) : 0;
}

typedef struct {
  int64_t engine_frame;
  int64_t start_ns;
  int64_t end_ns;
  int64_t budget_ns;
  int64_t recorder_ns;
  uint32_t partial;
  uint32_t gpu_frame; // one more than the index of the WebGPU probe's frame at that time, or 0
} lap_game_frame;

#endif
