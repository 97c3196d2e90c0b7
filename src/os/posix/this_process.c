#include "os/this_process.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

int lap_process_id(void) {
  return getpid();
}

const char *lap_program_name(void) {
  return program_invocation_short_name;
}

const char *lap_trusted_variable(const char *name) {
  return secure_getenv(name);
}
