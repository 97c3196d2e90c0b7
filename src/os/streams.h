// Pipes, sockets and the terminal. They are read, written and closed as files are (os/files.h).
#ifndef LAP_OS_STREAMS_H
#define LAP_OS_STREAMS_H

#include "base/error.h"

// `ends[0]` is for reading, and `ends[1]` for writing.
bool lap_make_pipe(int ends[2]);
// From now on a read or a write does what it can at once, and otherwise fails with EAGAIN.
void lap_stop_blocking(int fd);

typedef struct {
  int fd; // ignored if it is negative
  bool is_for_writing;
  bool is_ready; // set by the wait; a stream that has ended is ready too
} lap_awaited_stream;

// Waits until one of at most 8 streams is ready. False after the timeout or a signal.
bool lap_wait_for_streams(lap_awaited_stream *streams, size_t count, int64_t timeout_ns);

// Opens a TCP connection that does not block. On failure it is negative, and `*cause` is set if the
// host is unknown, and errno otherwise. Ctrl-C gives EINTR, and the deadline ETIMEDOUT.
int lap_connect(const char *host, const char *port, int64_t deadline_ns, const char **cause);

bool lap_is_terminal(int fd);
// The width of standard output, or 0 if that is not a terminal.
size_t lap_terminal_columns(void);

#endif
