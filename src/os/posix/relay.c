#include "os/relay.h"

#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

enum { STEP_BYTES = 1 << 16, MOST_STEPS = 16 };

static bool open_terminal(lap_relay *relay) {
  struct termios modes;
  if (tcgetattr(STDERR_FILENO, &modes) != 0) return false;
  const int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  const char *path =
      master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0 ? ptsname(master) : NULL;
  const int slave = path ? open(path, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
  if (slave < 0) {
    if (master >= 0) close(master);
    return false;
  }
  modes.c_oflag &= ~(tcflag_t)OPOST; // the real terminal does that
  tcsetattr(slave, TCSANOW, &modes);
  *relay = (lap_relay){.read_fd = master, .child_fd = slave, .is_terminal = true};
  lap_relay_copy_window_size(relay);
  return true;
}

bool lap_relay_open(lap_relay *relay, lap_error *error) {
  if (!open_terminal(relay)) {
    int fds[2];
    if (pipe2(fds, O_CLOEXEC) != 0)
      return LAP_FAIL(error, "cannot make a pipe: %s", strerror(errno));
    *relay = (lap_relay){.read_fd = fds[0], .child_fd = fds[1]};
    // Node drops what a full pipe has not taken when it exits, as it would not with a file.
    fcntl(fds[0], F_SETPIPE_SZ, STEP_BYTES * MOST_STEPS);
  }
  fcntl(relay->read_fd, F_SETFL, O_NONBLOCK);
  struct stat output, errors;
  relay->has_output = fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
                      output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
  return true;
}

void lap_relay_adopt(const lap_relay *relay) {
  dup2(relay->child_fd, STDERR_FILENO);
  if (relay->has_output) dup2(relay->child_fd, STDOUT_FILENO);
}

void lap_relay_hand_over(lap_relay *relay) {
  if (relay->child_fd) close(relay->child_fd);
  relay->child_fd = 0;
}

static void stop_reading(lap_relay *relay) {
  if (relay->read_fd) close(relay->read_fd);
  relay->read_fd = 0;
}

void lap_relay_read(lap_relay *relay, lap_text *text) {
  for (const size_t end = text->size + (size_t)STEP_BYTES * MOST_STEPS;
       relay->read_fd && text->size < end;) {
    // Without memory it is passed on as it is: a closed pipe would end the program.
    char spare[256];
    char *room = lap_text_reserve(text, STEP_BYTES);
    const ssize_t size =
        read(relay->read_fd, room ? room : spare, room ? STEP_BYTES : sizeof spare);
    if (size > 0 && !room) {
      lap_relay_write(relay, (lap_str){spare, (size_t)size});
      return;
    }
    if (size > 0)
      lap_text_commit(text, (size_t)size);
    else if (size < 0 && (errno == EAGAIN || errno == EINTR))
      return;
    else
      stop_reading(relay);
  }
}

void lap_relay_write(lap_relay *relay, lap_str bytes) {
  for (size_t done = 0;
       (done += lap_write_all(STDERR_FILENO, (lap_str){bytes.data + done, bytes.size - done})) <
       bytes.size;) {
    if (errno != EAGAIN) {
      stop_reading(relay);
      return;
    }
    poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, -1);
  }
}

void lap_relay_copy_window_size(const lap_relay *relay) {
  struct winsize size;
  if (relay->is_terminal && relay->read_fd && ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0)
    ioctl(relay->read_fd, TIOCSWINSZ, &size);
}

static void pass_on(lap_relay *relay) {
  lap_text text = {0};
  lap_relay_read(relay, &text);
  lap_relay_write(relay, lap_text_view(&text));
  lap_text_free(&text);
}

void lap_relay_close(lap_relay *relay) {
  lap_relay_hand_over(relay);
  pass_on(relay);
  if (relay->read_fd && fork() == 0) {
    relay->read_fd = dup2(relay->read_fd, STDERR_FILENO + 1);
    closefrom(relay->read_fd + 1);
    close(STDOUT_FILENO);
    while (relay->read_fd && poll(&(struct pollfd){relay->read_fd, POLLIN, 0}, 1, -1) >= 0)
      pass_on(relay);
    _exit(0);
  }
  stop_reading(relay);
}
