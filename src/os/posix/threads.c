#include "os/threads.h"

#include <pthread.h>
#include <sys/resource.h>

_Static_assert(sizeof(pthread_rwlock_t) <= sizeof(lap_lock), "a lock is held in place");

void lap_lock_shared(lap_lock *lock) {
  pthread_rwlock_rdlock((void *)lock);
}

void lap_lock_exclusive(lap_lock *lock) {
  pthread_rwlock_wrlock((void *)lock);
}

void lap_unlock(lap_lock *lock) {
  pthread_rwlock_unlock((void *)lock);
}

bool lap_run_on_new_thread(void *(*function)(void *context), void *context, bool waits_for_it) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 8 << 20);
  const bool has_started = pthread_create(&thread, &attributes, function, context) == 0;
  pthread_attr_destroy(&attributes);
  return has_started && (waits_for_it ? pthread_join(thread, NULL) : pthread_detach(thread)) == 0;
}

// Linux keeps a priority for each thread.
void lap_lower_thread_priority(int niceness) {
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);
}
