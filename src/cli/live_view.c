#include "cli/live_view.h"

#include "cli/terminal.h"
#include "cli/viewing.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/interrupts.h"
#include "os/streams.h"
#include "os/threads.h"
#include "viewer/server/follower.h"

#include <errno.h>

enum { STEP_MS = 100, PARTING_MS = 800, MOST_PARTING_STEPS = 4, NICENESS = 10 };

typedef struct {
  const char *name;
  lap_text path;
  lap_view_settings settings;
} following;

// It sends a byte once it listens, gets one when the run is over, and ends when the socket closes.
static int follow(int socket_fd, void *context) {
  const following *wanted = context;
  const lap_view_settings *settings = &wanted->settings;
  lap_view_server *server = lap_start_view_server(settings);
  if (!server) return LAP_EXIT_BAD_INPUT;
  lap_follower follower = {
      .server = server, .path = lap_text_c_string(&wanted->path), .name = wanted->name, .fd = -1};
  lap_text url = {0};
  lap_view_server_put_url(server, &url);
  lap_print_note("gpulap: the run is live at %s", lap_text_c_string(&url));
  lap_open_browser(lap_text_c_string(&url), settings);
  lap_lower_thread_priority(NICENESS);
  lap_write_all(socket_fd, LAP_STR("."));
  while (!lap_wait_for_streams(&(lap_awaited_stream){.fd = socket_fd}, 1, STEP_MS * LAP_MS_NS))
    lap_follower_step(&follower, false);
  lap_follower_step(&follower, true);
  while (lap_file_read(socket_fd, &(char){0}, 1) > 0) continue;
  // An open page gets the time to draw the whole run.
  uint64_t request_count = 0;
  for (int step = 0;
       step < MOST_PARTING_STEPS && request_count != lap_view_server_request_count(server);
       step++) {
    request_count = lap_view_server_request_count(server);
    lap_sleep_ns(PARTING_MS * LAP_MS_NS);
  }
  lap_text_free(&url);
  return LAP_EXIT_OK;
}

int lap_live_viewer_start(lap_helper *viewer, const lap_row_file *capture, int64_t port,
                          bool stays_closed) {
  if (capture->is_special)
    return lap_print_error("--live needs the capture in a file, and %s is none",
                           capture->wanted_path);
  following wanted = {capture->wanted_path,
                      .settings = {.port = port, .stays_closed = stays_closed}};
  lap_row_file_put_draft_path(capture, &wanted.path);
  const int status = !lap_helper_start(viewer, follow, &wanted)
                         ? lap_print_error("cannot start the viewer: %s", strerror(errno))
                     : lap_file_read(viewer->socket_fd, &(char){0}, 1) == 1 ? LAP_EXIT_OK
                                                                            : LAP_EXIT_BAD_INPUT;
  lap_text_free(&wanted.path);
  return status;
}

void lap_live_viewer_end(lap_helper *viewer, bool has_content) {
  if (!viewer->pid) return;
  lap_ignore_write_signals();
  const bool is_running = lap_write_all(viewer->socket_fd, LAP_STR(".")) == 1;
  if (is_running && has_content && lap_is_terminal(LAP_STANDARD_INPUT) &&
      lap_is_terminal(LAP_STANDARD_ERROR))
    lap_wait_for_interrupt("gpulap: the viewer has the whole run, until Ctrl-C\n");
  lap_helper_end(viewer);
}
