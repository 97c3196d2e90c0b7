#include "base/error.h"

#include <stdio.h>

void lap_error_set(lap_error *error, const char *format, ...) {
  if (lap_error_is_set(error)) return;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
}
