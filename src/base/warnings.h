// What a reader of a result should know: what was dropped, skipped or estimated, and how often.
#ifndef LAP_BASE_WARNINGS_H
#define LAP_BASE_WARNINGS_H

#include "base/array.h"
#include "base/json_writer.h"

typedef struct {
  lap_text code; // stable, for programs
  lap_text text; // a sentence, for people
  uint64_t count;
} lap_warning;

// Zeroed is empty. One entry a code, in the order of first mention.
typedef struct {
  lap_warning *items;
  uint32_t count, capacity;
  bool failed; // memory ran out, so a warning is missing or cut short
} lap_warnings;

void lap_warnings_free(lap_warnings *warnings);
// Adds `count` to the warning with this code, and returns whether the code is new. The text of the
// first call is kept. A count of 0 adds nothing.
bool lap_warn(lap_warnings *warnings, const char *code, uint64_t count, const char *format, ...)
    LAP_PRINTF(4, 5);
void lap_warnings_copy(lap_warnings *into, const lap_warnings *from);
bool lap_has_warning(const lap_warnings *warnings, const char *code);
// As the member "warnings": [{"code", "count", "text"}].
void lap_warnings_put_json(lap_json_writer *json, const lap_warnings *warnings);

void lap_warnings_put_json_as(lap_json_writer *json, const char *key, const lap_warnings *warnings);

#endif
