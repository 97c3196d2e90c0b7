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
} lap_file_facts;

// The first follows links.
lap_file_facts lap_facts_of_path(const char *path);
lap_file_facts lap_facts_of_file(int fd);
bool lap_can_read(const char *path);

// Opens a file for reading. Without `may_wait`, opening and reading a pipe return at once.
int lap_file_open(const char *path, bool may_wait);
// Does nothing for a negative number.
void lap_file_close(int fd);
// Each returns the bytes read, which is 0 only at the end, and negative on failure.
ptrdiff_t lap_file_read(int fd, char *bytes, size_t size);
ptrdiff_t lap_file_read_at(int fd, uint64_t offset, char *bytes, size_t size);
bool lap_file_is_at_start(int fd);
// Returns the bytes written. That is fewer than all after a failure, or when a stream is full.
size_t lap_write_all(int fd, lap_str bytes);

// Maps a file for reading. NULL on failure.
void *lap_file_map(int fd, size_t size_bytes);
void lap_unmap(void *mapping, size_t size_bytes);

// Replaces `text` with the whole file.
bool lap_read_file(const char *path, lap_text *text);

// Each writes an absolute path without links to `real`, which has room for PATH_MAX bytes. The
// second finds an open file that has been renamed. The third looks in the folder of this program.
bool lap_real_path(const char *path, char *real);
bool lap_path_of_file(int fd, char *real);
bool lap_find_beside_program(const char *relative, char *real);

// Replaces `path` with the path of a program: `name` itself if it has a slash, else one on the
// PATH.
bool lap_find_program(const char *name, lap_text *path);

bool lap_make_link(const char *target, const char *path);
// Makes a private folder with a new name in `parent`, and replaces `path` with its path.
bool lap_make_temporary_folder(const char *parent, lap_text *path);
// Removes a folder and all that is in it. It follows no links.
bool lap_remove_tree(const char *path);

#endif
