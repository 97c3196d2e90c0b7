// How a function that can fail tells its caller why: it returns false or NULL, and sets a
// lap_error. Containers such as lap_text and the builders instead keep a `failed` flag, which their
// owner checks once and turns into a lap_error.
#ifndef LAP_BASE_ERROR_H
#define LAP_BASE_ERROR_H

#include "base/text.h"

// Code branches on this, and never on the message.
typedef enum {
  LAP_NO_FAILURE,
  LAP_FAILURE_OTHER,
  LAP_FAILURE_DAMAGED,
  LAP_FAILURE_NO_MEMORY
} lap_failure;

// Zeroed means no error. It owns no memory, so it can report a lack of memory.
typedef struct {
  lap_failure kind;
  char message[1024]; // one sentence for the user: what failed, where, and what to try
} lap_error;

// Each does nothing if the error is already set, since the first cause is the one worth telling.
void lap_error_set(lap_error *error, const char *format, ...) LAP_PRINTF(2, 3);
void lap_error_set_damaged(lap_error *error, const char *file_name, uint64_t offset_bytes,
                           const char *cause);
void lap_error_set_no_memory(lap_error *error, const char *file_name);
void lap_error_set_over_limit(lap_error *error, const char *file_name, uint64_t limit_bytes);

// For `return LAP_FAIL(error, ...)` in a function that returns whether it worked.
#define LAP_FAIL(...) (lap_error_set(__VA_ARGS__), false)

static inline bool lap_error_is_set(const lap_error *error) {
  return error->kind != LAP_NO_FAILURE;
}

#endif
