#include "frames/log.h"

void lap_frame_log_free(lap_frame_log *log) {
  lap_strings_free(&log->names);
  LAP_RELEASE(log->frames);
  LAP_RELEASE(log->segments);
  LAP_RELEASE(log->parts);
  LAP_RELEASE(log->markers);
  LAP_RELEASE(log->counters);
  LAP_RELEASE(log->viewports);
  lap_warnings_free(&log->warnings);
}
