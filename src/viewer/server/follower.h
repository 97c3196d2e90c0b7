// Shows a capture while it is being written. During the run the view has only the latest frames, so
// a refresh costs the same after an hour as after a second. Once the closing row has come, the view
// has the whole file.
#ifndef LAP_VIEWER_SERVER_FOLLOWER_H
#define LAP_VIEWER_SERVER_FOLLOWER_H

#include "base/lines.h"
#include "viewer/server/view_server.h"
#include "viewer/server/viewed_trace.h"

// Zeroed, with the first members set and `fd` at -1, is ready. It lasts as long as its process.
typedef struct {
  lap_view_server *server;
  const char *path; // it need not exist yet, and may be renamed or replaced
  const char *name; // that the page shows
  int64_t budget_ns;
  int fd;

  lap_lines lines;
  lap_text other_rows, frame_rows;
  uint64_t read_bytes;
  lap_text tail; // the bytes that were read last, which tell whether the file has been written anew
  bool has_rows, has_news, has_ended;
  lap_error problem; // why the file cannot be followed
  lap_viewed_trace viewed;
  uint32_t generation;
  int64_t origin_ns, next_refresh_ns;
  uint64_t requests_seen;
} lap_follower;

// Reads what is new, and refreshes the view if a page is looking. Call it a few times a second.
// With `is_last` it shows the whole file, whether or not that has a closing row.
void lap_follower_step(lap_follower *follower, bool is_last);

#endif
