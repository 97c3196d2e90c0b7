#include "os/streams.h"

#include "base/array.h"
#include "os/clock.h"
#include "os/interrupts.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_AWAITED = 8 };

bool lap_make_pipe(int ends[2]) {
  return pipe2(ends, O_CLOEXEC) == 0;
}

void lap_stop_blocking(int fd) {
  fcntl(fd, F_SETFL, O_NONBLOCK);
}

bool lap_wait_for_streams(lap_awaited_stream *streams, size_t count, int64_t timeout_ns) {
  struct pollfd polled[MOST_AWAITED];
  for (size_t i = 0; i < count; i++)
    polled[i] = (struct pollfd){streams[i].fd, streams[i].is_for_writing ? POLLOUT : POLLIN, 0};
  const bool is_any_ready =
      poll(polled, count, (int)LAP_MIN(LAP_MAX(timeout_ns, 0) / LAP_MS_NS, INT32_MAX)) > 0;
  for (size_t i = 0; i < count; i++) streams[i].is_ready = polled[i].revents;
  return is_any_ready;
}

static int connect_to(const struct addrinfo *address, int64_t deadline_ns) {
  const int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (fd < 0) return fd;
  int cause = connect(fd, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
  while (cause == EINPROGRESS) {
    if (lap_wait_for_streams(&(lap_awaited_stream){.fd = fd, .is_for_writing = true}, 1,
                             50 * LAP_MS_NS))
      getsockopt(fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause});
    else if (lap_interrupt_count() || lap_monotonic_ns() > deadline_ns)
      cause = lap_interrupt_count() ? EINTR : ETIMEDOUT;
  }
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  if (!cause) return fd;
  close(fd);
  errno = cause;
  return -1;
}

int lap_connect(const char *host, const char *port, int64_t deadline_ns, const char **cause) {
  struct addrinfo *addresses;
  const int failure = getaddrinfo(
      host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV},
      &addresses);
  *cause = failure ? gai_strerror(failure) : NULL;
  if (failure) return -1;
  int fd = -1;
  for (const struct addrinfo *address = addresses; address && fd < 0; address = address->ai_next)
    fd = connect_to(address, deadline_ns);
  freeaddrinfo(addresses);
  return fd;
}

bool lap_is_terminal(int fd) {
  return isatty(fd);
}

size_t lap_terminal_columns(void) {
  struct winsize size;
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}
