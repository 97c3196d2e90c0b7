// Gets past an event that is not JSON. The results depend on the text alone, and never on where a
// block ends, so every way of dividing a file gives the same trace.
#ifndef LAP_ENGINE_IMPORT_CHROME_RECOVERY_H
#define LAP_ENGINE_IMPORT_CHROME_RECOVERY_H

#include "engine/import/json/scan.h"

// `start` is a damaged item in text that was terminated at `end`. Returns where the next item or
// the array's ']' starts, or NULL if the text ends before that is certain.
const char *lap_skip_damaged_event(const char *start, const char *end, bool is_last);

// Replaces `out` with the event, terminated for scanning. In a string that has an unknown escape,
// such as a Windows path, every backslash is taken as itself. False if there is no such string.
bool lap_repair_backslashes(lap_str event, lap_text *out);

// The likely cause of a fault in the event at `start`, as static text.
const char *lap_likely_cause(const char *start, lap_scan_fault fault);

#endif
