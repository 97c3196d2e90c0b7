// Files and folders. An open file, pipe or socket is a small integer, which is negative after a
// failure. A function that fails sets errno.
#ifndef LAP_OS_FILES_H
#define LAP_OS_FILES_H

#include "base/text.h"

enum { LAP_STANDARD_INPUT, LAP_STANDARD_OUTPUT, LAP_STANDARD_ERROR };

typedef enum { LAP_NO_FILE, LAP_PLAIN_FILE, LAP_FOLDER, LAP_PIPE, LAP_OTHER_FILE } lap_file_type;

typedef struct {
  lap_file_type type;
  uint64_t size_bytes;
  uint64_t device, inode; // equal for two paths that lead to one file
  uint32_t permissions;
} lap_file_facts;

// The first follows links.
lap_file_facts lap_facts_of_path(const char *path);
lap_file_facts lap_facts_of_file(int fd);
bool lap_can_read(const char *path);
bool lap_can_write(const char *path);
bool lap_can_run(const char *path);
// What follows the last slash, or on Windows the last slash or backslash.
const char *lap_file_name_of(const char *path);

// Opens a file for reading. Without `may_wait`, opening and reading a pipe return at once.
int lap_file_open(const char *path, bool may_wait);
// Makes a file for writing and reading, and fails if the path is taken.
int lap_file_create(const char *path);
// Opens a file, a device or a pipe that exists, to write at its end.
int lap_file_open_to_append(const char *path);
// Does nothing for a negative number.
bool lap_file_close(int fd);
// Each returns the bytes read, which is 0 only at the end, and negative on failure.
ptrdiff_t lap_file_read(int fd, char *bytes, size_t size);
ptrdiff_t lap_file_read_at(int fd, uint64_t offset, char *bytes, size_t size);
bool lap_file_is_at_start(int fd);
// Returns the bytes written. That is fewer than all after a failure, or when a stream is full.
size_t lap_write_all(int fd, lap_str bytes);

bool lap_file_truncate(int fd, uint64_t size_bytes);
// Returns once the file's bytes are on the disk.
bool lap_file_sync(int fd);
void lap_file_set_permissions(int fd, uint32_t permissions);
// Maps a file for reading. NULL on failure.
void *lap_file_map(int fd, size_t size_bytes);
void lap_unmap(void *mapping, size_t size_bytes);

// Replaces `text` with the whole file.
bool lap_read_file(const char *path, lap_text *text);

// Each writes an absolute path without links to `real`, which has room for PATH_MAX bytes. It has
// slashes on every system. The second finds an open file that has been renamed. The third looks in
// the folder of this program.
bool lap_real_path(const char *path, char *real);
bool lap_path_of_file(int fd, char *real);
bool lap_find_beside_program(const char *relative, char *real);

// Replaces `path` with the path of a program: `name` itself if it has a slash, else one on the
// PATH.
bool lap_find_program(const char *name, lap_text *path);

// Appends the name of each entry that is not hidden, and a NUL after it.
void lap_list_folder(const char *path, lap_text *names);
bool lap_rename_file(const char *from, const char *to);
bool lap_remove_file(const char *path);
bool lap_make_folder(const char *path);
bool lap_make_link(const char *target, const char *path);
// Makes a private folder with a new name in `parent`, and replaces `path` with its path.
bool lap_make_temporary_folder(const char *parent, lap_text *path);
// Removes a folder and all that is in it. It follows no links.
bool lap_remove_tree(const char *path);

#endif
