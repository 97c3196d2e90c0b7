// Other processes, apart from the recorded program (os/child.h) and the browser (os/supervised.h).
#ifndef LAP_OS_PROCESSES_H
#define LAP_OS_PROCESSES_H

#include "base/error.h"

// These numbers are the same on every POSIX system.
enum {
  LAP_SIGNAL_HANG_UP = 1,
  LAP_SIGNAL_INTERRUPT = 2,
  LAP_SIGNAL_KILL = 9,
  LAP_SIGNAL_TERMINATE = 15
};

void lap_send_signal(int pid, int number);
bool lap_process_exists(int pid);
// Whether the process runs, and is `ancestor` or one of its descendants.
bool lap_is_descendant(int pid, int ancestor);

// Starts the user's browser on a URL. The browser outlives this process and its Ctrl-C.
void lap_open_url(const char *url);

// A program that reads a pipe and writes a file.
typedef struct {
  int pid;
  int input_fd;    // the pipe to its standard input
  int messages_fd; // a file that takes its standard error
} lap_filter_program;

// `arguments` ends with NULL, and starts with the program's path.
bool lap_filter_program_start(lap_filter_program *filter, const char *const *arguments,
                              int output_fd, lap_error *error);
// Closes its input and waits for it. If it failed, the error has `name` and its first message.
bool lap_filter_program_finish(lap_filter_program *filter, const char *name, lap_error *error);

// For each system's lap_filter_program_finish. `signal` is the one that ended the program, or 0.
static inline bool lap_filter_program_explain(const char *name, int status, int signal,
                                              const char *messages, lap_error *error) {
  if (signal) return LAP_FAIL(error, "%s was ended by signal %d", name, signal);
  if (status && *messages)
    return LAP_FAIL(error, "%s failed: %.*s", name, (int)strcspn(messages, "\n"), messages);
  return !status || LAP_FAIL(error, "%s failed with status %d", name, status);
}

// A copy of this process that Ctrl-C does not reach, with a socket to it. Zeroed is none.
typedef struct {
  int pid;
  int socket_fd;
} lap_helper;

// The copy calls `run` with its end of the socket, and exits with the result. Call this before any
// thread starts.
bool lap_helper_start(lap_helper *helper, int (*run)(int socket_fd, void *context), void *context);
// Closes the socket, and waits for the helper to exit.
void lap_helper_end(lap_helper *helper);

#endif
