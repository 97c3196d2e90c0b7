#include "os/child.h"

#include "base/array.h"
#include "base/units.h"
#include "os/interrupts.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN_STATUS = 126, NOT_FOUND_STATUS = 127, SIGNAL_STATUS = 128 };

static sigset_t watched;

static _Noreturn void become(char *const *arguments, char *const *environment, int cause_fd) {
  for (; *environment; environment++) putenv(*environment);
  execvp(arguments[0], arguments);
  const int cause = errno;
  _exit(write(cause_fd, &cause, sizeof cause) < 0 ? CANNOT_RUN_STATUS : NOT_FOUND_STATUS);
}

static void start_own_session(const lap_relay *relay) {
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL); // a signal to this process's group no longer reaches it
  lap_relay_adopt(relay);
}

bool lap_child_start(lap_child *child, char *const *arguments, char *const *environment,
                     lap_relay *relay, lap_error *error) {
  static const int SIGNALS[] = {SIGCHLD, SIGINT,  SIGTERM, SIGHUP,  SIGQUIT,
                                SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};
  *child = (lap_child){.exit_status = CANNOT_RUN_STATUS, .relay = relay, .is_holding = relay};
  sigemptyset(&watched);
  if (relay) sigaddset(&watched, SIGTSTP);
  for (size_t i = 0; i < LAP_COUNT_OF(SIGNALS); i++) sigaddset(&watched, SIGNALS[i]);
  int pipe_fds[2];
  if (pipe2(pipe_fds, O_CLOEXEC) != 0)
    return LAP_FAIL(error, "cannot run %s: %s", arguments[0], strerror(errno));
  // They are blocked and not handled, so the child inherits the dispositions that this process got.
  sigset_t mask_before;
  sigprocmask(SIG_BLOCK, &watched, &mask_before);
  void (*const on_child_before)(int) = signal(SIGCHLD, SIG_DFL);
  const pid_t pid = fork();
  if (pid == 0) {
    signal(SIGCHLD, on_child_before);
    sigprocmask(SIG_SETMASK, &mask_before, NULL);
    if (relay) start_own_session(relay);
    become(arguments, environment, pipe_fds[1]);
  }
  int cause = pid < 0 ? errno : 0;
  close(pipe_fds[1]);
  if (pid > 0 && read(pipe_fds[0], &cause, sizeof cause) > 0) waitpid(pid, NULL, 0);
  close(pipe_fds[0]);
  lap_ignore_write_signals();
  if (cause == ENOENT) child->exit_status = NOT_FOUND_STATUS;
  if (cause) return LAP_FAIL(error, "cannot run %s: %s", arguments[0], strerror(cause));
  child->pid = pid;
  return true;
}

// Does for the child's group what the terminal would have done.
static void forward_to_own_session(lap_child *child, int number, bool is_for_group) {
  if (number == SIGWINCH) lap_relay_copy_window_size(child->relay);
  if (number == SIGTSTP) {
    kill(-child->pid, SIGSTOP);
    raise(SIGSTOP);
    kill(-child->pid, SIGCONT);
  } else if (child->is_holding && (number == SIGINT || number == SIGTERM || number == SIGHUP)) {
    child->held_signal = number;
    child->held_count++;
  } else {
    kill(is_for_group ? -child->pid : child->pid, number);
  }
}

void lap_child_release(lap_child *child) {
  if (child->is_holding && child->held_signal && child->pid) kill(-child->pid, child->held_signal);
  child->is_holding = false;
}

bool lap_child_watch(lap_child *child, int64_t timeout_ns) {
  if (!child->pid) return false;
  siginfo_t info;
  const int number = sigtimedwait(
      &watched, &info, &(struct timespec){timeout_ns / LAP_SECOND_NS, timeout_ns % LAP_SECOND_NS});
  // The terminal signals its whole process group, the child included; but a hang-up only its
  // leader.
  const bool child_has_it =
      number > 0 && info.si_code == SI_KERNEL && !(number == SIGHUP && getsid(0) == getpid());
  if (number == SIGUSR1)
    child->switch_signals++;
  else if (number > 0 && number != SIGCHLD && child->relay && info.si_pid != child->pid)
    forward_to_own_session(child, number, info.si_code == SI_KERNEL);
  else if (number > 0 && number != SIGCHLD && !child_has_it && info.si_pid != child->pid)
    kill(child->pid, number);
  int status;
  if (waitpid(child->pid, &status, WNOHANG) != child->pid) return true;
  child->pid = 0;
  child->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  child->exit_status = child->signal ? SIGNAL_STATUS + child->signal : WEXITSTATUS(status);
  return false;
}
