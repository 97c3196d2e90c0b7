// Small jobs on files. On failure, errno says why.
#ifndef LAP_OS_FILES_H
#define LAP_OS_FILES_H

#include "base/text.h"

// Returns the bytes written, which are fewer than all only on failure.
size_t lap_write_all(int fd, lap_str bytes);
// Replaces `text` with the whole file.
bool lap_read_file(const char *path, lap_text *text);
// Maps the start of a file for sharing, with mmap's `protection` and further `flags`. A failure is
// NULL, and counts as a failed allocation.
void *lap_map_shared(int fd, size_t size_bytes, int protection, int flags);
// Replaces `real` with the absolute path of an existing file, without links.
bool lap_real_path(const char *path, lap_text *real);
// Removes a folder and all in it, following no links.
bool lap_remove_tree(const char *path);
// Replaces `path` with that of an executable file: `name` itself if it has a slash, else on the
// PATH.
bool lap_find_program(const char *name, lap_text *path);
// Writes to `path`, of PATH_MAX bytes, the real path of what lies at `relative` from the folder of
// this program.
bool lap_find_beside_program(const char *relative, char *path);

#endif
