// The rows of a native program's capture, as "Game logs" in docs/capture-format.md specifies them.
// Each function appends whole lines to `out`.
#ifndef LAP_GAME_LOG_ROWS_H
#define LAP_GAME_LOG_ROWS_H

#include "capture/clock_sync.h"
#include "capture/rows.h"
#include "game/reader.h"

typedef struct {
  const char *target;
  int pid;
  int64_t started_wall_ns;
  int64_t budget_ns;
  const lap_adapter_facts *adapter; // NULL unless WebGPU was recorded
  lap_detail detail;
} lap_process_facts;

// It asks the system about the machine.
void lap_row_game_run(lap_text *out, const lap_process_facts *process,
                      const lap_game_reader *reader);
// A segment that is not the reader's has no definitions.
void lap_row_game_segment(lap_text *out, uint32_t segment, const lap_game_reader *reader);
// A notice if the reader's segment has lost records, else nothing.
void lap_row_game_losses(lap_text *out, const lap_game_reader *reader);

// One frame, from the SDK, the WebGPU probe or both.
typedef struct {
  uint32_t segment;
  const lap_interval *interval;
  const lap_strings *interval_strings;
  const lap_frame *gpu_frame; // or NULL
  const lap_strings *gpu_strings;
  const lap_frame_times *times; // of `gpu_frame`
  int64_t clock_offset_ns;      // from the program's clock to the capture's; whole microseconds
} lap_game_row;

void lap_row_game_frame(lap_text *out, const lap_game_row *row);

// ---- Pieces, for gap rows ----

lap_frame_head lap_head_of_game_row(const lap_game_row *row);
double lap_interval_still_count(const lap_interval *interval, const lap_strings *strings);
// These two follow from a frame's numbers, and never disagree with them.
static inline bool lap_is_derived_marker(lap_str name) {
  return lap_str_is(name, LAP_STILL_MARKER) || lap_str_is(name, LAP_OVER_BUDGET_MARKER);
}
void lap_row_put_number(lap_json_writer *json, const char *key, double number);
void lap_row_put_unsigned(lap_json_writer *json, const char *key, uint64_t value);

#endif
