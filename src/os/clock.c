// MinGW declares gmtime_r only on request.
#ifdef _WIN32
#define _POSIX_THREAD_SAFE_FUNCTIONS 200112L
#endif
#include "os/clock.h"

#include <time.h>

static int64_t read_clock_ns(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * LAP_SECOND_NS + now.tv_nsec;
}

int64_t lap_monotonic_ns(void) {
  return read_clock_ns(CLOCK_MONOTONIC);
}

int64_t lap_wall_ns(void) {
  return read_clock_ns(CLOCK_REALTIME);
}

void lap_text_put_utc(lap_text *text, int64_t wall_ns, const char *format) {
  const time_t seconds = wall_ns / LAP_SECOND_NS;
  struct tm parts;
  char formatted[128];
  lap_text_append(text, (lap_str){formatted, strftime(formatted, sizeof formatted, format,
                                                      gmtime_r(&seconds, &parts))});
}
