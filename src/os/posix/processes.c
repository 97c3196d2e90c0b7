#include "os/processes.h"

#include "base/array.h"
#include "os/files.h"
#include "os/interrupts.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

void lap_send_signal(int pid, int number) {
  kill(pid, number);
}

bool lap_process_exists(int pid) {
  return kill(pid, 0) == 0 || errno != ESRCH;
}

// 0 if the process has gone.
static pid_t parent_of(pid_t pid) {
  char path[40];
  snprintf(path, sizeof path, "/proc/%d/status", (int)pid);
  lap_text facts = {0};
  const char *line =
      lap_read_file(path, &facts) ? strstr(lap_text_c_string(&facts), "\nPPid:") : NULL;
  const pid_t parent = line ? (pid_t)strtol(line + strlen("\nPPid:"), NULL, 10) : 0;
  lap_text_free(&facts);
  return parent;
}

bool lap_is_descendant(int pid, int ancestor) {
  while (pid > 1 && pid != ancestor) pid = parent_of(pid);
  return pid == ancestor && ancestor > 0;
}

static _Noreturn void become_browser(const char *url) {
  const char *programs[] = {getenv("BROWSER"), "xdg-open",      "sensible-browser",
                            "chromium",        "google-chrome", "firefox"};
  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (int fd = 0; nothing >= 0 && fd <= STDERR_FILENO; fd++) dup2(nothing, fd);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  signal(SIGPIPE, SIG_DFL);
  setsid();
  for (size_t i = 0; i < LAP_COUNT_OF(programs); i++)
    if (programs[i] && *programs[i]) execlp(programs[i], programs[i], url, (char *)NULL);
  _exit(1);
}

// The browser is a grandchild, so this process need not wait for it.
void lap_open_url(const char *url) {
  const pid_t child = fork();
  if (child == 0 && fork() == 0) become_browser(url);
  if (child == 0) _exit(0);
  if (child > 0) waitpid(child, NULL, 0);
}

bool lap_filter_program_start(lap_filter_program *filter, const char *const *arguments,
                              int output_fd, lap_error *error) {
  const char *program = arguments[0];
  int pipe_fds[2] = {-1, -1};
  filter->messages_fd = memfd_create("messages", MFD_CLOEXEC);
  int cause = filter->messages_fd < 0 || pipe2(pipe_fds, O_CLOEXEC) != 0 ? errno : 0;
  posix_spawn_file_actions_t actions;
  if (!cause) cause = posix_spawn_file_actions_init(&actions);
  if (!cause) {
    posix_spawn_file_actions_adddup2(&actions, pipe_fds[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, filter->messages_fd, STDERR_FILENO);
    cause = posix_spawn(&filter->pid, program, &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
  }
  close(pipe_fds[0]);
  filter->input_fd = pipe_fds[1];
  lap_ignore_write_signals();
  if (!cause) return true;
  close(filter->input_fd);
  close(filter->messages_fd);
  return LAP_FAIL(error, "cannot run %s: %s", program, strerror(cause));
}

bool lap_filter_program_finish(lap_filter_program *filter, const char *name, lap_error *error) {
  close(filter->input_fd);
  int status = 0;
  while (waitpid(filter->pid, &status, 0) < 0 && errno == EINTR) continue;
  char said[400] = "";
  lap_file_read_at(filter->messages_fd, 0, said, sizeof said - 1);
  close(filter->messages_fd);
  return lap_filter_program_explain(name, WEXITSTATUS(status),
                                    WIFSIGNALED(status) ? WTERMSIG(status) : 0, said, error);
}

bool lap_helper_start(lap_helper *helper, int (*run)(int socket_fd, void *context), void *context) {
  int fds[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) != 0) return false;
  const pid_t pid = fork();
  if (pid == 0) {
    close(fds[0]);
    setsid();
    lap_ignore_write_signals();
    _exit(run(fds[1], context));
  }
  close(fds[1]);
  if (pid < 0)
    close(fds[0]);
  else
    *helper = (lap_helper){pid, fds[0]};
  return pid > 0;
}

void lap_helper_end(lap_helper *helper) {
  close(helper->socket_fd);
  while (waitpid(helper->pid, NULL, 0) < 0 && errno == EINTR) continue;
  *helper = (lap_helper){0};
}
