#include "cli/live_view.h"

#include "cli/terminal.h"
#include "cli/viewing.h"
#include "viewer/server/follower.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STEP_MS = 100, PARTING_MS = 800, MOST_PARTING_STEPS = 4, NICENESS = 10 };

// It sends a byte once it listens, gets one when the run is over, and ends when the socket closes.
static int follow(int socket_fd, const char *path, const char *name,
                  const lap_view_settings *settings) {
  lap_view_server *server = lap_start_view_server(settings);
  if (!server) return LAP_EXIT_BAD_INPUT;
  lap_follower follower = {.server = server, .path = path, .name = name, .fd = -1};
  lap_text url = {0};
  lap_view_server_put_url(server, &url);
  lap_print_note("gpulap: the run is live at %s", lap_text_c_string(&url));
  lap_open_browser(lap_text_c_string(&url), settings);
  setpriority(PRIO_PROCESS, 0, NICENESS);
  char byte = 0;
  send(socket_fd, &byte, 1, MSG_NOSIGNAL);
  while (poll(&(struct pollfd){socket_fd, POLLIN, 0}, 1, STEP_MS) <= 0)
    lap_follower_step(&follower, false);
  lap_follower_step(&follower, true);
  while (read(socket_fd, &byte, 1) > 0) continue;
  // An open page gets the time to draw the whole run.
  uint64_t request_count = 0;
  for (int step = 0;
       step < MOST_PARTING_STEPS && request_count != lap_view_server_request_count(server);
       step++) {
    request_count = lap_view_server_request_count(server);
    poll(NULL, 0, PARTING_MS);
  }
  lap_text_free(&url);
  return LAP_EXIT_OK;
}

int lap_live_viewer_start(lap_live_viewer *viewer, const lap_row_file *capture, int64_t port,
                          bool stays_closed) {
  if (capture->is_special)
    return lap_print_error("--live needs the capture in a file, and %s is none",
                           capture->wanted_path);
  int fds[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) != 0)
    return lap_print_error("cannot start the viewer: %s", strerror(errno));
  lap_text path = {0};
  lap_row_file_put_draft_path(capture, &path);
  const pid_t pid = fork();
  if (pid == 0) {
    close(fds[0]);
    setsid(); // Ctrl-C is for the recording
    _exit(follow(fds[1], lap_text_c_string(&path), capture->wanted_path,
                 &(lap_view_settings){.port = port, .stays_closed = stays_closed}));
  }
  if (pid < 0) lap_print_error("cannot start the viewer: %s", strerror(errno));
  lap_text_free(&path);
  close(fds[1]);
  *viewer = (lap_live_viewer){pid, fds[0]};
  return read(fds[0], &(char){0}, 1) == 1 ? LAP_EXIT_OK : LAP_EXIT_BAD_INPUT;
}

static void wait_for_interrupt(void) {
  sigset_t endings;
  sigemptyset(&endings);
  sigaddset(&endings, SIGINT);
  sigaddset(&endings, SIGTERM);
  sigaddset(&endings, SIGHUP);
  sigprocmask(SIG_BLOCK, &endings, NULL);
  lap_print_note("gpulap: the viewer has the whole run, until Ctrl-C");
  sigwait(&endings, &(int){0});
}

void lap_live_viewer_end(lap_live_viewer *viewer, bool has_frames) {
  if (!viewer->pid) return;
  const bool is_running = send(viewer->socket_fd, "", 1, MSG_NOSIGNAL) == 1;
  if (is_running && has_frames && isatty(STDIN_FILENO) && isatty(STDERR_FILENO))
    wait_for_interrupt();
  close(viewer->socket_fd);
  while (viewer->pid > 0 && waitpid(viewer->pid, NULL, 0) < 0 && errno == EINTR) continue;
  *viewer = (lap_live_viewer){0};
}
