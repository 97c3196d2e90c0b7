// The process's own file: closed segments go into it as batches of rows, each whole or not at all.
#ifndef LAP_SDK_LOG_FILE_H
#define LAP_SDK_LOG_FILE_H

#include "base/array.h"
#include "base/error.h"
#include "channel/spool.h"

#include <sys/types.h>

typedef struct {
  lap_spool records;
  int64_t opened_wall_ns;
} lap_closed_segment;

typedef LAP_ARRAY(lap_closed_segment) lap_closed_segments;

// Zeroed has no file yet.
typedef struct {
  lap_text path;     // absolute; empty until a batch is in it
  off_t whole_bytes; // up to the end of the last batch
} lap_log_file;

// Appends the segments as one batch. `folder` matters only for the first. On failure the file is as
// it was before.
bool lap_log_file_append(lap_log_file *file, const char *folder,
                         const lap_closed_segments *segments, uint64_t *frame_count,
                         lap_error *error);

#endif
