#include "os/clock.h"

#include <time.h>

void lap_sleep_ns(int64_t duration_ns) {
  nanosleep(&(struct timespec){duration_ns / LAP_SECOND_NS, duration_ns % LAP_SECOND_NS}, NULL);
}
