// Guards for the files that a command reads and writes.
#ifndef LAP_CLI_INPUT_H
#define LAP_CLI_INPUT_H

#include "base/error.h"
#include "engine/open/identify.h"

// Whether both lead to one regular file, so that writing the output would replace the input.
bool lap_is_same_file(const char *input, const char *output);

// Refuses an output that would replace a capture or trace with a file of another kind. Returns
// LAP_GO_ON, or the exit status after printing an error.
int lap_guard_output(const char *path, lap_file_kind new_kind, bool is_forced);

// Replaces `text` with a small file as UTF-8, whichever way an editor saved it.
bool lap_read_text_file(const char *path, lap_text *text, lap_error *error);

#endif
