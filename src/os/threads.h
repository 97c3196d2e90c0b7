// Threads and locks, for the servers. Parallel work on a trace uses lap_workers instead.
#ifndef LAP_OS_THREADS_H
#define LAP_OS_THREADS_H

#include <stdbool.h>

// Any number of threads may hold a lock shared, or one thread exclusively. Zeroed is unlocked.
typedef struct {
  _Alignas(16) char state[64];
} lap_lock;

void lap_lock_shared(lap_lock *lock);
void lap_lock_exclusive(lap_lock *lock);
void lap_unlock(lap_lock *lock);

// Calls the function on a new thread with 8 MiB of stack. False if no thread could be started.
bool lap_run_on_new_thread(void *(*function)(void *context), void *context, bool waits_for_it);

// Adds to the niceness of this thread, and of the threads that it starts.
void lap_lower_thread_priority(int niceness);

// Calls the function, and returns false if it called abort(). A library that aborts has left its
// objects in an unknown state, so they must not be used or released afterwards.
bool lap_call_catching_abort(void (*function)(void *context), void *context);

#endif
