// The recording over the life of a process: its start, forks and exit.
#include "host/host.h"
#include "os/clock.h"

lap_probe_state lap_probe;

__attribute__((destructor)) static void tell_of_losses(void) {
  lap_tell_of_failed_allocations();
}

static void collect_at_exit(void) {
  // A signal handler may call exit while its own thread has the lock.
  if (!lap_probe_try_lock(LAP_SECOND_NS)) return;
  if (lap_probe.recorder && !lap_probe.has_left) {
    lap_api_finish();
    lap_recorder_give_up(lap_probe.recorder);
    lap_probe_send_finished(lap_monotonic_ns(), true);
    lap_probe_leave();
  }
  lap_probe_unlock();
}

static void start_forked_child(void) {
  static lap_probe_state inherited;
  memcpy(&inherited, &lap_probe, sizeof lap_probe);
  memset(&lap_probe, 0, sizeof lap_probe);
  lap_probe.sender = inherited.sender;
  lap_probe.sender.ring = NULL;
  lap_probe_reset_lock();
  lap_api_forget();
}

static bool create_recorder(void) {
  if (lap_probe.has_left || !(lap_probe.recorder = lap_recorder_create())) return false;
  lap_recorder_set_detail(lap_probe.recorder, (lap_detail)LAP_MIN(lap_probe.sender.settings->detail,
                                                                  LAP_DETAIL_COUNT - 1));
  pthread_atfork(NULL, NULL, start_forked_child);
  return true;
}

bool lap_probe_start(void) {
  if (!lap_probe.recorder && !create_recorder()) return false;
  // Handlers run in reverse, so this comes before those that this device's driver has registered.
  atexit(collect_at_exit);
  return true;
}
