#include "host/lock.h"

#include "os/clock.h"

#include <errno.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

lap_probe_lock_state lap_lock = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static bool call_membarrier(int command) {
  const int saved_errno = errno;
  const bool is_done = syscall(SYS_membarrier, command, 0, 0) == 0;
  errno = saved_errno;
  return is_done;
}

void lap_probe_favour_thread(void) {
  if (lap_lock.favoured || !call_membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)) return;
  lap_lock.favoured = __builtin_thread_pointer();
  lap_lock.has_favour = true;
}

// Needs the mutex. Returns false if the favoured thread still holds the lock at the deadline.
static bool end_favour(int64_t deadline_ns) {
  // After the barrier, that thread either sees the favour gone, or is seen to hold the lock. If a
  // sandbox has come to refuse the call, its store gets far more time than any processor needs.
  if (lap_lock.has_favour) {
    lap_lock.has_favour = false;
    if (!call_membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) lap_sleep_ns(LAP_MS_NS);
  }
  while (lap_lock.is_held_by_favour) {
    if (lap_wall_ns() > deadline_ns) return false;
    lap_sleep_ns(20 * LAP_US_NS);
  }
  return true;
}

void lap_probe_lock_mutex(void) {
  pthread_mutex_lock(&lap_lock.mutex);
  end_favour(INT64_MAX);
}

bool lap_probe_try_lock(int64_t timeout_ns) {
  const int64_t deadline_ns = lap_wall_ns() + timeout_ns;
  const struct timespec deadline = {deadline_ns / LAP_SECOND_NS, deadline_ns % LAP_SECOND_NS};
  if (pthread_mutex_timedlock(&lap_lock.mutex, &deadline) != 0) return false;
  if (end_favour(deadline_ns)) return true;
  pthread_mutex_unlock(&lap_lock.mutex);
  return false;
}

void lap_probe_reset_lock(void) {
  lap_lock.favoured = NULL;
  lap_lock.has_favour = lap_lock.is_held_by_favour = false;
  pthread_mutex_init(&lap_lock.mutex, NULL);
}
