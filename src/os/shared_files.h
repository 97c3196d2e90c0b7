// Files that two processes map into memory. The process that makes one locks it for as long as it
// lives, which lets the other one see when it has gone. A function that fails sets errno.
#ifndef LAP_OS_SHARED_FILES_H
#define LAP_OS_SHARED_FILES_H

#include "base/text.h"

// Makes a zeroed, locked file, and maps it for writing. The mapping keeps the lock, and a forked
// child does not inherit it. NULL on failure.
void *lap_shared_file_create(const char *path, size_t size_bytes);
// Gives the file the name under which the other process looks for it. On failure it is removed.
bool lap_shared_file_publish(const char *draft_path, const char *path);

// Opens the first file, by name, that starts with `prefix`, and removes its name from the folder.
// Negative if there is none.
int lap_shared_file_take(const char *folder, const char *prefix);
// NULL on failure, which counts as a failed allocation.
void *lap_shared_file_map(int fd, size_t size_bytes, bool is_writable);
bool lap_shared_file_is_locked(int fd);

#endif
