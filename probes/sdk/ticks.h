// The SDK's two clocks. Frame boundaries use the monotonic clock. Scopes use ticks, which are
// cheaper to read. Each frame records its length in both, which gives the conversion.
#ifndef LAP_SDK_TICKS_H
#define LAP_SDK_TICKS_H

#include <stdatomic.h>
#include <stdint.h>

typedef int64_t (*lap_clock_function)(void);

// NULL if ticks come from the CPU's time-timestamp counter. Otherwise ticks are this clock's
// nanoseconds.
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
