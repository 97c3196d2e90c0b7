// Records a Node or Deno process that is already running, and leaves it running.
#ifndef LAP_RECORDING_SCRIPT_ATTACHED_SCRIPT_H
#define LAP_RECORDING_SCRIPT_ATTACHED_SCRIPT_H

#include "recording/script/script.h"

typedef struct {
  lap_script_options script;
  const lap_peer *peer;
  int64_t duration_ns; // 0 for no limit
  lap_text *measured;  // as in lap_page_options
} lap_attached_options;

// As lap_record_page.
bool lap_record_attached_script(const lap_attached_options *options, lap_capture_writer *writer,
                                const char **reason, lap_error *error);

#endif
