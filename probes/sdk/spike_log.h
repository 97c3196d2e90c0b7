// Writes segments that keep only the frames around their spikes. Their rows are written during the
// run, so that memory does not grow.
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
// Appends the pending rows. On failure the file is left as it was, and the rows stay pending.
bool lap_spike_log_write(lap_spike_log *log, lap_log_file *file, const char *folder,
                         lap_error *error);
void lap_spike_log_free(lap_spike_log *log);

#endif
