// The lock of a native probe.
//
// The WebGPU probe takes it seven times for each pass, and an atomic instruction there must wait
// for all the cache misses of the library's last call. So one thread can be favoured: it takes the
// lock with plain stores, until another thread first wants it. From then on it is an ordinary
// mutex.
#ifndef LAP_HOST_LOCK_H
#define LAP_HOST_LOCK_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  void *_Atomic favoured; // a thread pointer. It never changes once it is set
  atomic_bool has_favour;
  atomic_bool is_held_by_favour; // only the favoured thread writes it
  pthread_mutex_t mutex;
} lap_probe_lock_state;

extern lap_probe_lock_state lap_lock;

void lap_probe_lock_mutex(void);

static inline bool lap_probe_is_favoured(void) {
  return atomic_load_explicit(&lap_lock.favoured, memory_order_relaxed) ==
         __builtin_thread_pointer();
}

static inline void lap_probe_lock(void) {
  if (atomic_load_explicit(&lap_lock.has_favour, memory_order_relaxed) && lap_probe_is_favoured()) {
    atomic_store_explicit(&lap_lock.is_held_by_favour, true, memory_order_relaxed);
    // The thread that ends the favour supplies the processor's barrier for this one.
    atomic_signal_fence(memory_order_seq_cst);
    if (atomic_load_explicit(&lap_lock.has_favour, memory_order_relaxed)) return;
    atomic_store_explicit(&lap_lock.is_held_by_favour, false, memory_order_release);
  }
  lap_probe_lock_mutex();
}

static inline void lap_probe_unlock(void) {
  if (atomic_load_explicit(&lap_lock.is_held_by_favour, memory_order_relaxed) &&
      lap_probe_is_favoured())
    atomic_store_explicit(&lap_lock.is_held_by_favour, false, memory_order_release);
  else
    pthread_mutex_unlock(&lap_lock.mutex);
}

// Favours the calling thread, which holds the lock, unless one has been favoured before.
void lap_probe_favour_thread(void);
// Gives up after `timeout_ns`, as when a signal handler runs while its own thread has the lock.
bool lap_probe_try_lock(int64_t timeout_ns);
// In a forked child.
void lap_probe_reset_lock(void);

#endif
