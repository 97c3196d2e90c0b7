// A trace with its notes, ready to be viewed.
#ifndef LAP_VIEWER_SERVER_VIEWED_TRACE_H
#define LAP_VIEWER_SERVER_VIEWED_TRACE_H

#include "base/error.h"
#include "viewer/answers/view.h"

typedef struct {
  const char *path;  // "-" for standard input
  lap_str content;   // if it has data, it is read in place of the file
  int64_t budget_ns; // 0 for a capture's own
  bool is_saved;     // it goes into a report file, which needs all of it
  lap_trace_options trace;
} lap_view_source;

// Zeroed is closed.
typedef struct {
  lap_trace *trace;
  lap_text notes;
  lap_view *view;
} lap_viewed_trace;

// Loads the trace and its notes. Close it whatever the result.
bool lap_viewed_trace_open(lap_viewed_trace *viewed, const lap_view_source *source,
                           lap_error *error);
// Then makes its view. The options need no notes.
bool lap_viewed_trace_index(lap_viewed_trace *viewed, lap_view_options options, lap_error *error);
void lap_viewed_trace_close(lap_viewed_trace *viewed);

#endif
