#include "os/supervised.h"

#include "os/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INPUT_FD = 3, OUTPUT_FD, LIFELINE_FD, FD_COUNT };

// Leaves exactly the descriptors 0 to 5 open.
static void arrange_descriptors(const lap_supervised_options *options, int lifeline_fd) {
  const int log_fd = open(options->log_path, O_WRONLY | O_CREAT | O_APPEND, 0600);
  int sources[FD_COUNT] = {open("/dev/null", O_RDONLY), log_fd,     log_fd, options->input_fd,
                           options->output_fd,          lifeline_fd};
  for (int fd = 0; fd < FD_COUNT; fd++) sources[fd] = fcntl(sources[fd], F_DUPFD, FD_COUNT);
  for (int fd = 0; fd < FD_COUNT; fd++) dup2(sources[fd] < 0 ? sources[0] : sources[fd], fd);
  closefrom(FD_COUNT);
}

static void become_program(const lap_supervised_options *options) {
  static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};
  for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) signal(signals[i], SIG_DFL);
  setpgid(0, 0);
  close(LIFELINE_FD);
  for (char *const *entry = options->environment; *entry; entry++) putenv(*entry);
  execv(options->arguments[0], options->arguments);
  dprintf(STDERR_FILENO, "cannot run it: %s\n", strerror(errno));
  _exit(127);
}

// A child's id stays its own until it is reaped, so this can hit no other process.
static void kill_children(void) {
  DIR *processes = opendir("/proc");
  if (!processes) return;
  for (const struct dirent *entry; (entry = readdir(processes));) {
    const pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
    siginfo_t state;
    if (id > 0 && waitid(P_PID, (id_t)id, &state, WEXITED | WNOHANG | WNOWAIT) == 0)
      kill(id, SIGKILL);
  }
  closedir(processes);
}

static void supervise(const lap_supervised_options *options, int lifeline_fd) {
  // In a group of its own, it is spared what a terminal sends to the caller's.
  setpgid(0, 0);
  signal(SIGINT, SIG_IGN);
  signal(SIGTERM, SIG_IGN);
  signal(SIGHUP, SIG_IGN);
  // Descendants that leave their parent, such as a crash handler, become this process's children.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  arrange_descriptors(options, lifeline_fd);
  const pid_t program = options->arguments ? fork() : -1;
  if (program == 0) become_program(options);
  close(INPUT_FD);
  close(OUTPUT_FD);

  char unused;
  while (read(LIFELINE_FD, &unused, 1) < 0 && errno == EINTR) continue;
  if (program > 0) kill(-program, SIGKILL);
  do kill_children();
  while (wait(NULL) > 0);
  lap_remove_tree(options->folder);
  _exit(0);
}

bool lap_supervised_start(lap_supervised *process, const lap_supervised_options *options,
                          lap_error *error) {
  int lifeline[2];
  if (pipe2(lifeline, O_CLOEXEC) != 0)
    return LAP_FAIL(error, "cannot make a pipe: %s", strerror(errno));
  const pid_t supervisor = fork();
  if (supervisor == 0) supervise(options, lifeline[0]);
  if (supervisor > 0)
    setpgid(supervisor, supervisor); // at once, in case the caller's group is killed
  if (supervisor < 0) {
    lap_error_set(error, "cannot start a process: %s", strerror(errno));
    close(lifeline[1]);
  } else {
    *process = (lap_supervised){supervisor, lifeline[1]};
  }
  close(lifeline[0]);
  return supervisor > 0;
}

bool lap_supervise_folder(lap_supervised *process, const char *folder, lap_error *error) {
  const lap_supervised_options options = {
      .folder = folder, .log_path = "/dev/null", .input_fd = -1, .output_fd = -1};
  return lap_supervised_start(process, &options, error);
}

void lap_supervised_end(lap_supervised *process) {
  if (!process->supervisor) return;
  close(process->lifeline_fd);
  while (waitpid(process->supervisor, NULL, 0) < 0 && errno == EINTR) continue;
  *process = (lap_supervised){0};
}
