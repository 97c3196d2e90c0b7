// Chrome tracing, streamed to a gzip file that DevTools can open. The trace passes through here one
// piece at a time, so memory does not grow with it.
//
// Events come through Tracing.dataCollected. The browser's own trace streams are not used: unless a
// page has painted something, the browser delays them for minutes after it starts.
#ifndef LAP_RECORDING_CDP_TRACING_H
#define LAP_RECORDING_CDP_TRACING_H

#include "os/compression.h"
#include "recording/cdp/built_scripts.h"
#include "recording/cdp/connection.h"

// Frames, tasks and JavaScript samples. Network categories would put URLs and keys into the file.
#define LAP_DEFAULT_TRACE_CATEGORIES                                                               \
  "devtools.timeline,disabled-by-default-devtools.timeline,disabled-by-default-devtools.timeline." \
  "frame,disabled-by-default-v8.cpu_profiler,v8.execute,blink.user_timing,gpu.dawn"

typedef enum {
  LAP_TRACING_OFF,
  LAP_TRACING_STARTING,
  LAP_TRACING_ON,
  LAP_TRACING_FLUSHING,

  LAP_TRACING_ENDED
} lap_tracing_phase;

// Zeroed is off.
typedef struct {
  lap_cdp *cdp;
  lap_built_scripts *scripts; // may be set after the start, to translate the profile's functions
  lap_tracing_phase phase;
  uint32_t awaited_id;
  int fd;              // borrowed
  uint64_t size_bytes; // of the file
  bool lost_data;      // the browser's buffer was full
  lap_error error;
  lap_text session;
  lap_text scratch;
  bool drops_network; // the default categories have events with addresses and headers
  bool has_events;
  lap_gzip_writer *gzip;
} lap_tracing;

// `categories` are separated by commas; one that starts with - is left out.
void lap_tracing_start(lap_tracing *tracing, lap_cdp *cdp, const char *session,
                       const char *categories);
// Asks for the trace, which is written to `fd` until the phase is LAP_TRACING_ENDED.
void lap_tracing_end(lap_tracing *tracing, int fd);
// Looks at every message of the connection.
void lap_tracing_handle(lap_tracing *tracing, const lap_cdp_message *message);
void lap_tracing_free(lap_tracing *tracing);

#endif
