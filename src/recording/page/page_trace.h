// The Chrome trace of a page recording, from the choice of its file to its row in the capture.
#ifndef LAP_RECORDING_PAGE_PAGE_TRACE_H
#define LAP_RECORDING_PAGE_PAGE_TRACE_H

#include "recording/cdp/tracing.h"
#include "recording/receive/side_file.h"

// Zeroed is no trace.
typedef struct {
  lap_tracing tracing;
  lap_side_file file;
  bool is_remote;      // the browser may have the clock of another machine
  int interrupts;      // when saving began
  uint64_t seen_bytes; // of the file
  int64_t heard_ns;
} lap_page_trace;

void lap_page_trace_begin_saving(lap_page_trace *trace);
// While this is true, the caller passes the connection's messages to `tracing`.
bool lap_page_trace_is_saving(lap_page_trace *trace);
// The frames are complete without the trace, so a failure here is only a notice in the capture.
void lap_page_trace_finish(lap_page_trace *trace, lap_capture_writer *writer);
void lap_page_trace_free(lap_page_trace *trace);

#endif
