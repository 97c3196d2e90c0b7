// The log file that the SDK writes when gpulap is not recording it. Closed segments are appended in
// batches, and a batch is either written completely or not at all.
#ifndef LAP_SDK_LOG_FILE_H
#define LAP_SDK_LOG_FILE_H

#include "base/array.h"
#include "base/error.h"
#include "probe/wire/sdk_reader.h"

typedef struct {
  lap_spool records;
  int64_t opened_wall_ns;
} lap_closed_segment;

typedef LAP_ARRAY(lap_closed_segment) lap_closed_segments;

// Zeroed has no file yet.
typedef struct {
  lap_text path;        // absolute; empty until a batch is in it
  uint64_t whole_bytes; // up to the end of the last batch
} lap_log_file;

// Appends the segments as one batch. `folder` is used only when the file is created. On failure the
// file is left as it was.
bool lap_log_file_append(lap_log_file *file, const char *folder,
                         const lap_closed_segments *segments, uint64_t *frame_count,
                         lap_error *error);
// The same for rows that are already formatted. `head` is written before them if the file is new.
bool lap_log_file_append_rows(lap_log_file *file, const char *folder, const lap_text *head,
                              const lap_text *rows, lap_error *error);

// The first row of the file, and the last of a batch.
void lap_row_own_run(lap_text *out, int64_t started_wall_ns, int64_t budget_ns,
                     const lap_game_reader *reader);
void lap_row_batch_end(lap_text *out, uint64_t frame_count, uint32_t segment_count);

#endif
