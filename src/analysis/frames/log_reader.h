// Reads a capture (docs/capture-format.md) into a frame table, from bytes in pieces of any size.
// Unknown keys and row types are skipped. A damaged or cut line costs only itself, and is counted.
#ifndef LAP_ANALYSIS_FRAMES_LOG_READER_H
#define LAP_ANALYSIS_FRAMES_LOG_READER_H

#include "base/error.h"
#include "base/json_value.h"
#include "base/lines.h"
#include "engine/store/frame_table.h"

enum { LAP_LONGEST_ROW_BYTES = 256 << 20 };

typedef struct {
  uint32_t segment;
  int64_t device, from_ns, uncertainty_ns;
} lap_alignment;

// Zeroed, with the first three members set, is ready.
typedef struct {
  lap_frame_table *table;
  const char *file_name; // for messages
  lap_detail detail;     // of GPU parts; a capture gives at most the detail that it was recorded at

  lap_lines lines;
  lap_text scratch;
  LAP_ARRAY(uint32_t) part_places; // by name id: where the frame in hand has that part
  LAP_ARRAY(uint32_t)
  viewport_places; // by the string id of a viewport's id: its latest entry, plus 1
  LAP_ARRAY(lap_alignment) alignments; // the last word on each stretch of each device
  uint32_t run_count;
  int64_t run_budget_ns;
  int64_t batch_frame_rows; // since the last closing row
  bool has_rows;
  bool lacks_end;
  bool is_cut;
  bool is_out_of_memory;
} lap_log_reader;

// Empty `bytes` end the file. False if it is no capture, or cannot be read on.
bool lap_log_reader_feed(lap_log_reader *reader, lap_str bytes, lap_error *error);
void lap_log_reader_free(lap_log_reader *reader);

// For the reader's own files. frame_row.c:
void lap_log_read_frame(lap_log_reader *reader, lap_json_value row);
// Unknown for anything but a plausible duration. `scale` is the number's digits to nanoseconds.
int64_t lap_log_duration_ns(lap_json_value number, int scale);
int64_t lap_log_moment_ns(lap_json_value usec);
// A row's own, else the run's, else the default.
int64_t lap_log_budget_ns(const lap_log_reader *reader, int64_t own_ns);
bool lap_log_real(lap_json_value number, double *real);
// To the last run of the table's parts.
void lap_log_add_part(lap_log_reader *reader, lap_part_run *run, lap_part part);
// gap_rows.c:
void lap_log_read_gap(lap_log_reader *reader, lap_json_value row);
// game_rows.c:
// NULL without memory.
lap_table_viewport *lap_log_viewport(lap_log_reader *reader, uint32_t segment, lap_json_value id);
void lap_log_read_game_run(lap_log_reader *reader, lap_json_value row);
// Returns the segment's index.
uint32_t lap_log_read_game_segment(lap_log_reader *reader, lap_json_value row);
void lap_log_read_observations(lap_log_reader *reader, uint32_t segment, lap_json_value passes);
// Holds a `capture_end` row to the frame rows before it.
void lap_log_check_batch(lap_log_reader *reader, lap_json_value row);
// A whole number, also as a string; else 0.
int64_t lap_log_segment_id(lap_log_reader *reader, lap_json_value id);
// log_reader.c:
lap_string_id lap_log_intern(lap_log_reader *reader, lap_json_value string);
// The index of the segment of that id in the current run, which is added if need be.
uint32_t lap_log_segment_index(lap_log_reader *reader, int64_t id);

#endif
