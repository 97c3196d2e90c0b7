// Threads of a probe, inside someone else's program. On Windows they are MinGW's winpthreads.
#ifndef LAP_OS_GUEST_THREADS_H
#define LAP_OS_GUEST_THREADS_H

#include <pthread.h>
#include <stdbool.h>

// Starts a thread that takes neither the program's signals, nor those of a file size limit or a
// broken pipe.
bool lap_start_quiet_thread(pthread_t *thread, void *(*run)(void *));
// Whether the process is ending, and has already stopped its other threads wherever they were.
// Windows does that before it runs a DLL's destructors.
bool lap_other_threads_are_gone(void);

#endif
