#include "viewer/server/follower.h"

#include "capture/read/decoder.h"
#include "os/clock.h"
#include "os/files.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

// Refreshing takes at most about a tenth of one core from the program that is being recorded.
enum { WINDOW_BYTES = 2 << 20, REST_PER_WORK = 9 };

static void take_line(lap_follower *follower, lap_str line) {
  lap_capture_row_type type;
  if (!lap_capture_type_of_line(line, &type)) return;
  const bool is_frame = type == LAP_CAPTURE_FRAME || type == LAP_CAPTURE_GAP,
             is_end = type == LAP_CAPTURE_END;
  follower->has_news = true;
  if (is_frame || is_end) follower->has_ended = is_end;
  if (is_end || type == LAP_CAPTURE_SIDE_FILE) return;
  lap_text *rows = is_frame ? &follower->frame_rows : &follower->other_rows;
  lap_text_append(rows, line);
  lap_text_put_char(rows, '\n');
}

static void drop_old_frames(lap_text *rows) {
  if (rows->size <= WINDOW_BYTES) return;
  const char *before = memrchr(rows->data, '\n', rows->size - WINDOW_BYTES);
  if (!before) return;
  const size_t kept_bytes = rows->size - (size_t)(before + 1 - rows->data);
  memmove(rows->data, before + 1, kept_bytes);
  lap_text_truncate(rows, kept_bytes);
}

static void read_news(lap_follower *follower) {
  char bytes[1 << 16];
  if (follower->fd < 0) follower->fd = lap_file_open(follower->path, false);
  for (ptrdiff_t size;
       follower->fd >= 0 && (size = lap_file_read(follower->fd, bytes, sizeof bytes)) > 0;) {
    lap_lines_feed(&follower->lines, (lap_str){bytes, (size_t)size});
    for (lap_str line; lap_lines_next(&follower->lines, &line);) take_line(follower, line);
    if (follower->frame_rows.size > 4 * WINDOW_BYTES) drop_old_frames(&follower->frame_rows);
  }
}

static bool refresh(lap_follower *follower, bool is_whole, bool is_last) {
  char path[PATH_MAX] = "";
  lap_text rows = {0};
  lap_view_source source = {.path = is_whole ? path : follower->name,
                            .budget_ns = follower->budget_ns};
  if (!lap_path_of_file(follower->fd, path)) snprintf(path, sizeof path, "%s", follower->path);
  if (!is_whole) {
    drop_old_frames(&follower->frame_rows);
    lap_text_append(&rows, lap_text_view(&follower->other_rows));
    lap_text_append(&rows, lap_text_view(&follower->frame_rows));
    source.content = lap_text_view(&rows);
  }
  lap_viewed_trace next = {0};
  lap_error error = {0};
  bool went_well = lap_viewed_trace_open(&next, &source, &error);
  if (went_well && !follower->generation) follower->origin_ns = lap_trace_origin_ns(next.trace);
  went_well =
      went_well && lap_viewed_trace_index(&next,
                                          (lap_view_options){.generation = follower->generation + 1,
                                                             .is_live = !is_whole,
                                                             .origin_ns = follower->origin_ns},
                                          &error);
  if (went_well) {
    const lap_viewed_trace before = follower->viewed;
    follower->viewed = next;
    next = before;
    follower->generation++;
  }
  lap_view_server_show(follower->server, follower->viewed.view, follower->generation,
                       is_last ? LAP_VIEW_READY : LAP_VIEW_FOLLOWING);
  lap_viewed_trace_close(&next);
  lap_text_free(&rows);
  return went_well;
}

void lap_follower_step(lap_follower *follower, bool is_last) {
  const uint64_t request_count = lap_view_server_request_count(follower->server);
  const int64_t began_ns = lap_monotonic_ns();
  if (!follower->generation) lap_view_server_show(follower->server, NULL, 0, LAP_VIEW_FOLLOWING);
  if (!is_last &&
      (request_count == follower->requests_seen || began_ns < follower->next_refresh_ns))
    return;
  follower->requests_seen = request_count;
  read_news(follower);
  if (!is_last && (!follower->has_news || !follower->frame_rows.size)) return;
  const int64_t read_ns = lap_monotonic_ns();
  follower->has_news = !refresh(follower, is_last || follower->has_ended, is_last);
  follower->next_refresh_ns = read_ns + (lap_monotonic_ns() - read_ns) * (1 + REST_PER_WORK);
}
