#include "frames/log.h"

void lap_frame_log_free(lap_frame_log *log) {
  lap_strings_free(&log->names);
  LAP_RELEASE(log->frames);
  LAP_RELEASE(log->segments);
  LAP_RELEASE(log->parts);
  lap_warnings_free(&log->warnings);
}
