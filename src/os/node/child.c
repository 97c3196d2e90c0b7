// The user's script and its relay. It always runs in a session of its own, as only scripts are
// recorded here. Node cannot make a terminal, so its standard error is a pipe.
#include "os/child.h"

#include "os/clock.h"
#include "os/files.h"
#include "os/interrupts.h"
#include "os/node/host.h"
#include "os/processes.h"
#include "os/streams.h"

#include <errno.h>
#include <stdio.h>

enum { CANNOT_RUN_STATUS = 126, NOT_FOUND_STATUS = 127, SIGNAL_STATUS = 128 };
enum { STEP_BYTES = 1 << 20 };

bool lap_child_start(lap_child *child, char *const *arguments, char *const *environment,
                     lap_relay *relay, lap_error *error) {
  *child = (lap_child){.exit_status = CANNOT_RUN_STATUS, .relay = relay, .is_holding = true};
  char descriptors[32];
  snprintf(descriptors, sizeof descriptors, "[0,1,%d]", relay->child_fd);
  lap_catch_interrupts();
  lap_host_call("catchSignals", "S", (const char *[]){"SIGQUIT", "SIGUSR2", NULL});
  const int pid =
      (int)lap_host_number(lap_host_call("spawn", "SSj", arguments, environment, descriptors));
  if (pid < 0 && errno == ENOENT) child->exit_status = NOT_FOUND_STATUS;
  if (pid < 0) return LAP_FAIL(error, "cannot run %s: %s", arguments[0], strerror(errno));
  lap_host_call("supervise", "is", pid, NULL);
  child->pid = pid;
  return true;
}

void lap_child_release(lap_child *child) {
  if (child->is_holding && child->held_signal && child->pid)
    lap_send_signal(-child->pid, child->held_signal);
  child->is_holding = false;
}

bool lap_child_watch(lap_child *child, int64_t timeout_ns) {
  if (!child->pid) return false;
  if (timeout_ns) lap_sleep_ns(timeout_ns);
  const int number = (int)lap_host_number(lap_host_call("takeSignal", ""));
  if (child->is_holding && (number == LAP_SIGNAL_INTERRUPT || number == LAP_SIGNAL_TERMINATE ||
                            number == LAP_SIGNAL_HANG_UP)) {
    child->held_signal = number;
    child->held_count++;
  } else if (number > 0) {
    lap_send_signal(-child->pid, number);
  }
  const lap_json_value end = lap_host_call("endOf", "i", child->pid);
  if (end.type != LAP_JSON_OBJECT) return true;
  child->pid = 0;
  child->signal = lap_host_member(end, "signal");
  child->exit_status =
      child->signal ? SIGNAL_STATUS + child->signal : lap_host_member(end, "status");
  return false;
}

bool lap_relay_open(lap_relay *relay, lap_error *error) {
  int ends[2];
  if (!lap_make_pipe(ends)) return LAP_FAIL(error, "cannot make a pipe: %s", strerror(errno));
  lap_stop_blocking(ends[0]);
  *relay = (lap_relay){.read_fd = ends[0], .child_fd = ends[1]};
  return true;
}

void lap_relay_hand_over(lap_relay *relay) {
  if (relay->child_fd) lap_file_close(relay->child_fd);
  relay->child_fd = 0;
}

static void stop_reading(lap_relay *relay) {
  if (relay->read_fd) lap_file_close(relay->read_fd);
  relay->read_fd = 0;
}

void lap_relay_read(lap_relay *relay, lap_text *text) {
  char *room = relay->read_fd ? lap_text_reserve(text, STEP_BYTES) : NULL;
  if (!room) return;
  const ptrdiff_t size = lap_file_read(relay->read_fd, room, STEP_BYTES);
  if (size > 0)
    lap_text_commit(text, (size_t)size);
  else if (size == 0 || errno != EAGAIN)
    stop_reading(relay);
}

void lap_relay_write(lap_relay *relay, lap_str bytes) {
  if (lap_write_all(LAP_STANDARD_ERROR, bytes) < bytes.size) stop_reading(relay);
}

void lap_relay_close(lap_relay *relay) {
  lap_relay_hand_over(relay);
  lap_text text = {0};
  do {
    lap_text_clear(&text);
    lap_relay_read(relay, &text);
    lap_relay_write(relay, lap_text_view(&text));
  } while (text.size == STEP_BYTES);
  lap_text_free(&text);
  stop_reading(relay);
}
