// Runs the user's program as a shell would: on the same descriptors, terminal and process group.
// Signals sent to this process go on to it. There is one such child at a time.
#ifndef LAP_OS_CHILD_H
#define LAP_OS_CHILD_H

#include "base/error.h"
#include "os/relay.h"

typedef struct {
  int pid;                 // 0 once it has ended
  int exit_status;         // as a shell gives it: 128 and the signal for a program that one ended
  int signal;              // that ended it, or 0
  uint32_t switch_signals; // how often SIGUSR1 came, which is the one signal that is not passed on
  lap_relay *relay;
  // With a relay: the signal to stop that has not yet been passed to the child, or 0, and how many
  // such signals have come.
  int held_signal;
  uint32_t held_count;
  bool is_holding;
} lap_child;

// `environment` is NULL-terminated NAME=VALUE entries to set. On failure `exit_status` is 126 or
// 127. With a relay the child runs in a session of its own, so that Ctrl-C comes
// only here, and requests to end are held until lap_child_release.
bool lap_child_start(lap_child *child, char *const *arguments, char *const *environment,
                     lap_relay *relay, lap_error *error);
// Passes on the signal that is held, and all later ones.
void lap_child_release(lap_child *child);
// Returns after a signal or the timeout. False once the child has ended.
bool lap_child_watch(lap_child *child, int64_t timeout_ns);

#endif
