// One sentence for the user that says what failed, where, and what to try.
#ifndef LAP_BASE_ERROR_H
#define LAP_BASE_ERROR_H

#include "base/text.h"

// Zeroed is "no error". It owns no memory, so it can report a lack of memory.
typedef struct {
  char message[1024];
} lap_error;

// Sets the message unless one is set: the first cause is the one worth telling.
void lap_error_set(lap_error *error, const char *format, ...) LAP_PRINTF(2, 3);

// For `return LAP_FAIL(error, ...)` in a function that returns whether it worked.
#define LAP_FAIL(...) (lap_error_set(__VA_ARGS__), false)

static inline bool lap_error_is_set(const lap_error *error) {
  return error->message[0] != '\0';
}

#endif
