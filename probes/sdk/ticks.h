// The SDK's two clocks. Frame boundaries are on the monotonic clock. Scopes are in ticks, which are
// cheaper to read, and each frame says how many ticks its length came to.
#ifndef LAP_SDK_TICKS_H
#define LAP_SDK_TICKS_H

#include <stdatomic.h>
#include <stdint.h>

typedef int64_t (*lap_clock_function)(void);

// NULL while ticks are those of the CPU's time-stamp counter; else they are its nanoseconds.
extern _Atomic lap_clock_function lap_tick_clock;

// Call it before any scope. `own_clock` replaces both clocks unless it is NULL.
void lap_ticks_choose(lap_clock_function own_clock);

static inline uint64_t lap_ticks_now(void) {
  const lap_clock_function clock = atomic_load_explicit(&lap_tick_clock, memory_order_relaxed);
#ifdef __x86_64__
  if (__builtin_expect(!clock, 1)) return __builtin_ia32_rdtsc();
#endif
  return (uint64_t)clock();
}

int64_t lap_sdk_now_ns(void);

// One moment on both clocks.
typedef struct {
  int64_t ns;
  uint64_t ticks;
} lap_moment;

lap_moment lap_moment_now(void);

#endif
