#ifndef LAP_OS_CLOCK_H
#define LAP_OS_CLOCK_H

#include "base/text.h"
#include "base/units.h"

int64_t lap_monotonic_ns(void);
// Since 1970, UTC.
int64_t lap_wall_ns(void);
// A signal ends the sleep early.
void lap_sleep_ns(int64_t duration_ns);

// Appends a wall time in UTC, in a format of strftime.
void lap_text_put_utc(lap_text *text, int64_t wall_ns, const char *format);

#endif
