// Segments that keep only their spikes. Their rows are written as the run goes, so that memory does
// not grow.
#ifndef LAP_SDK_SPIKE_LOG_H
#define LAP_SDK_SPIKE_LOG_H

#include "capture/spikes/filter.h"
#include "probe/wire/sdk_reader.h"
#include "sdk/log_file.h"

// Zeroed is ready.
typedef struct {
  lap_game_reader reader;
  lap_spike_filter filter;
  lap_text rows; // that are not in the file yet
  int64_t opened_wall_ns, budget_ns;
  uint64_t frame_count;  // since the last save
  uint64_t closed_count; // of frame rows before the last closing row
  uint32_t row_segment;  // the last one whose row was made
  bool has_written;
} lap_spike_log;

void lap_spike_log_open(lap_spike_log *log, uint32_t context_frames, int64_t opened_wall_ns);
// Takes in records, and frees them.
void lap_spike_log_add(lap_spike_log *log, lap_spool *records);
// Appends the rows that wait. On failure the file is as it was before, and they wait on.
bool lap_spike_log_write(lap_spike_log *log, lap_log_file *file, const char *folder,
                         lap_error *error);
void lap_spike_log_free(lap_spike_log *log);

#endif
