// An input file that may be read more than once, and whether it is a capture.
#ifndef LAP_CLI_INPUT_H
#define LAP_CLI_INPUT_H

#include "base/error.h"
#include "engine/open/identify.h"

typedef struct {
  const char *path; // to open. What came through a pipe has been copied to memory
  bool is_capture;
  int copy_fd; // 0 for none
  char copy_path[32];
} lap_input_file;

// "-" is standard input. Close the input whatever the result, and do not move it.
bool lap_input_file_open(lap_input_file *input, const char *path, lap_error *error);
void lap_input_file_close(lap_input_file *input);

// Whether both lead to one regular file, so that writing the output would replace the input.
bool lap_is_same_file(const char *input, const char *output);

// Refuses an output that would replace a capture or trace with a file of another kind. Returns
// LAP_GO_ON, or the exit status after a complaint.
int lap_guard_output(const char *path, lap_file_kind new_kind, bool is_forced);

// Replaces `text` with a small file as UTF-8, whichever way an editor saved it.
bool lap_read_text_file(const char *path, lap_text *text, lap_error *error);

#endif
