// The safe way to write or replace a file. The file has no name while it is written, and gets one
// only when it is whole and on the disk. So even a killed process leaves no partial file. "-" is
// standard output.
#ifndef LAP_OS_OUTPUT_H
#define LAP_OS_OUTPUT_H

#include "base/error.h"

#include <limits.h>

typedef struct {
  int fd;
  bool is_in_place; // a device or a pipe
  bool has_draft_name;
  char path[PATH_MAX], draft_path[PATH_MAX + 32];
} lap_output;

// On failure errno says why. Close the output whatever the results.
bool lap_output_open(lap_output *file, const char *path);
bool lap_output_publish(lap_output *file);
void lap_output_close(lap_output *file);
// The last step of publishing, for a draft that needs a name while it is written.
bool lap_replace_file(int fd, const char *draft_path, const char *path);

// Sets the error from errno.
void lap_output_explain(const char *path, lap_error *error);

// Whether the file could be opened now, so that long work is not done in vain.
bool lap_output_check(const char *path, lap_error *error);
// All of the above, for a text.
bool lap_output_save(const char *path, const lap_text *text, lap_error *error);

// ---- What each system supplies ----

// Opens the draft and sets `has_draft_name`. Where the system allows it, the draft has no name yet.
int lap_draft_create(lap_output *file, const char *folder);
// Gives such a draft its `draft_path`.
bool lap_draft_give_name(const lap_output *file);

#endif
