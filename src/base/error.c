#include "base/error.h"

#include "base/decimal.h"

#include <stdio.h>

void lap_error_set(lap_error *error, const char *format, ...) {
  if (lap_error_is_set(error)) return;
  error->kind = LAP_FAILURE_OTHER;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
}

void lap_error_set_damaged(lap_error *error, const char *file_name, uint64_t offset_bytes,
                           const char *cause) {
  if (lap_error_is_set(error)) return;
  lap_text offset = {0}; // the WebAssembly builds cannot print 64-bit numbers
  lap_decimal_append(&offset, (int64_t)offset_bytes, 0);
  lap_error_set(error, "%s is damaged at byte %s: %s", file_name, lap_text_c_string(&offset),
                cause);
  error->kind = LAP_FAILURE_DAMAGED;
  lap_text_free(&offset);
}

void lap_error_set_no_memory(lap_error *error, const char *file_name) {
  if (lap_error_is_set(error)) return;
  lap_error_set(error, "out of memory while reading %s", file_name);
  error->kind = LAP_FAILURE_NO_MEMORY;
}

void lap_error_set_over_limit(lap_error *error, const char *file_name, uint64_t limit_bytes) {
  if (lap_error_is_set(error)) return;
  lap_error_set(error, "%s needs more memory than the limit of %u MiB", file_name,
                (unsigned)(limit_bytes >> 20));
  error->kind = LAP_FAILURE_NO_MEMORY;
}
