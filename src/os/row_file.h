// A file of lines that is written during a run, and that never destroys an earlier file. Nothing is
// created before the first write. With `replace`, an existing file is left alone until the new one
// is finished.
#ifndef LAP_OS_ROW_FILE_H
#define LAP_OS_ROW_FILE_H

#include "base/error.h"

typedef struct {
  const char *wanted_path; // borrowed
  lap_text path;           // where the rows are, once there are some
  int fd;
  bool is_special; // a device or a pipe, which is written in place
  bool replaces;
  bool is_lost; // another program removed or overwrote it, and no copy could be made
  uint64_t size_bytes;
} lap_row_file;

// Checks that the file can be made. Call lap_row_file_free afterwards, whatever the result.
bool lap_row_file_prepare(lap_row_file *file, const char *path, bool replace, lap_error *error);
// Replaces `path` with where this process writes the rows.
void lap_row_file_put_draft_path(const lap_row_file *file, lap_text *path);
// `rows` is whole lines. On failure the file is cut back to its last whole line, and `kept_bytes`
// says how much of `rows` is in it.
bool lap_row_file_append(lap_row_file *file, lap_str rows, size_t *kept_bytes, lap_error *error);
// Closes the file, and if the run went well, moves it to its wanted path. If another program has
// removed or replaced it meanwhile, this fails, and `path` names a copy of the rows.
bool lap_row_file_finish(lap_row_file *file, bool went_well, lap_error *error);
void lap_row_file_free(lap_row_file *file);

#endif
