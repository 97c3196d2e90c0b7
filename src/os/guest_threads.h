// Threads of a probe, inside someone else's program. On Windows they are MinGW's winpthreads.
#ifndef LAP_OS_GUEST_THREADS_H
#define LAP_OS_GUEST_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

// Declares NAME() and set_NAME(value) for a value, no larger than a pointer, that each thread has
// for itself. It is 0 at first. GCC for Windows frees a _Thread_local before destructors have run.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments form declarations
#ifdef _WIN32
uintptr_t lap_get_thread_value(_Atomic uint32_t *slot);
void lap_set_thread_value(_Atomic uint32_t *slot, uintptr_t value);
#define LAP_THREAD_VALUE(type, name)                                                               \
  static _Atomic uint32_t name##_slot;                                                             \
  static inline type name(void) {                                                                  \
    return (type)lap_get_thread_value(&name##_slot);                                               \
  }                                                                                                \
  static inline void set_##name(type value) {                                                      \
    lap_set_thread_value(&name##_slot, (uintptr_t)value);                                          \
  }
#else
#define LAP_THREAD_VALUE(type, name)                                                               \
  static _Thread_local type name##_value;                                                          \
  static inline type name(void) {                                                                  \
    return name##_value;                                                                           \
  }                                                                                                \
  static inline void set_##name(type value) {                                                      \
    name##_value = value;                                                                          \
  }
#endif
// NOLINTEND(bugprone-macro-parentheses)

// Starts a thread that takes neither the program's signals, nor those of a file size limit or a
// broken pipe.
bool lap_start_quiet_thread(pthread_t *thread, void *(*run)(void *));
// Whether the process is ending, and has already stopped its other threads wherever they were.
// Windows does that before it runs a DLL's destructors.
bool lap_other_threads_are_gone(void);
// On Windows, asks for a call before that moment, after the program's own exit handlers. It comes
// only if the program has the same C library. Elsewhere destructors run early enough.
void lap_call_before_threads_end(void (*function)(void));

#endif
