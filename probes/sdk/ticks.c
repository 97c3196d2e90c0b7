#include "sdk/ticks.h"

#include "os/clock.h"
#include "os/files.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

_Atomic lap_clock_function lap_tick_clock = lap_monotonic_ns;

// It must run at one rate in all power states, and the kernel must have found the cores in step.
static bool has_steady_counter(void) {
#ifdef __x86_64__
  enum { POWER_LEAF = 7, INVARIANT_BIT = 1 << 8 };
  unsigned unused, features;
  lap_text sources = {0};
  const bool is_steady =
      __get_cpuid(0x80000000U + POWER_LEAF, &unused, &unused, &unused, &features) &&
      features & INVARIANT_BIT &&
      lap_read_file("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                    &sources) &&
      strstr(lap_text_c_string(&sources), "tsc");
  lap_text_free(&sources);
  return is_steady;
#else
  return false;
#endif
}

void lap_ticks_choose(lap_clock_function own_clock) {
  lap_tick_clock = own_clock ? own_clock : has_steady_counter() ? NULL : lap_monotonic_ns;
}

int64_t lap_sdk_now_ns(void) {
  const lap_clock_function clock = lap_tick_clock;
  return clock ? clock() : lap_monotonic_ns();
}

lap_moment lap_moment_now(void) {
  enum { MOST_TRIES = 4, MOST_GAP_TICKS = 2000 };
  lap_moment moment;
  if (lap_tick_clock) {
    moment.ns = lap_sdk_now_ns();
    moment.ticks = (uint64_t)moment.ns;
    return moment;
  }
  // If the thread is put off its core between the two clocks, they are read again.
  for (int tries = 1;; tries++) {
    const uint64_t before_ticks = lap_ticks_now();
    moment.ns = lap_monotonic_ns();
    moment.ticks = lap_ticks_now();
    if (moment.ticks - before_ticks < MOST_GAP_TICKS || tries == MOST_TRIES) return moment;
  }
}
