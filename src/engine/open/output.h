// A file is written under no name, and gets its own only once it is whole and on the disk. So not
// even a killed process leaves a part of one. "-" is standard output.
#ifndef LAP_ENGINE_OPEN_OUTPUT_H
#define LAP_ENGINE_OPEN_OUTPUT_H

#include "base/error.h"

#include <limits.h>

typedef struct {
  int fd;
  bool is_in_place; // a device or a pipe
  bool has_draft_name;
  uint32_t harmless_failure_count; // failed allocations that cannot have touched the content
  char path[PATH_MAX], draft_path[PATH_MAX + 32];
} lap_output;

// On failure errno says why. Close the output whatever the results. It is not published if any
// other allocation of the process has failed.
bool lap_output_open(lap_output *file, const char *path);
bool lap_output_publish(lap_output *file);
void lap_output_close(lap_output *file);
// Sets the error from errno.
void lap_output_explain(const char *path, lap_error *error);

// Whether the file could be opened now, so that long work is not done in vain.
bool lap_output_check(const char *path, lap_error *error);
// All of the above, for a text.
bool lap_output_save(const char *path, const lap_text *text, lap_error *error);

#endif
