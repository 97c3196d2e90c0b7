#include "os/row_file.h"

#include "os/files.h"
#include "os/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_to_write(const char *path, lap_error *error) {
  return LAP_FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

static bool can_create(const char *path) {
  lap_text folder = {0};
  lap_text_put(&folder, path);
  const bool is_writable = folder.size && access(dirname(folder.data), W_OK | X_OK) == 0;
  const int cause = errno;
  lap_text_free(&folder);
  errno = cause;
  return is_writable;
}

bool lap_row_file_prepare(lap_row_file *file, const char *path, bool replace, lap_error *error) {
  *file = (lap_row_file){.wanted_path = path, .fd = -1};
  struct stat facts;
  if (stat(path, &facts) != 0) {
    if (errno == ENOENT && *path && path[strlen(path) - 1] != '/' && can_create(path)) return true;
    return fail_to_write(path, error);
  }
  if (S_ISDIR(facts.st_mode)) return LAP_FAIL(error, "cannot write %s: it is a folder", path);
  file->is_special = !S_ISREG(facts.st_mode);
  file->replaces = !file->is_special;
  if (file->replaces && !replace)
    return LAP_FAIL(
        error, "%s already exists. Choose another name with -o, or replace it with --force", path);
  return (file->is_special ? access(path, W_OK) == 0 : can_create(path)) ||
         fail_to_write(path, error);
}

void lap_row_file_put_draft_path(const lap_row_file *file, lap_text *path) {
  lap_text_set(path, lap_str_of(file->wanted_path));
  if (file->replaces) lap_text_printf(path, ".%d.part", (int)getpid());
}

static bool create(lap_row_file *file) {
  lap_row_file_put_draft_path(file, &file->path);
  if (file->path.failed) return false;
  file->fd = open(file->path.data,
                  O_CLOEXEC | (file->is_special ? O_WRONLY : O_RDWR | O_CREAT | O_EXCL), 0666);
  return file->fd >= 0;
}

static bool has_expected_size(const lap_row_file *file) {
  struct stat facts;
  return fstat(file->fd, &facts) != 0 || (uint64_t)facts.st_size == file->size_bytes;
}

static bool is_still_at_its_path(const lap_row_file *file) {
  struct stat opened, named;
  return fstat(file->fd, &opened) == 0 && stat(file->path.data, &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

// The open descriptor still holds the rows of a file that has lost its name.
static bool copy_to_new_file(lap_row_file *file) {
  lap_text_clear(&file->path);
  lap_text_printf(&file->path, "%s.%d.recovered", file->wanted_path, (int)getpid());
  const int fd =
      open(lap_text_c_string(&file->path), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
  if (fd < 0) return false;
  off_t offset = 0;
  while (sendfile(fd, file->fd, &offset, 1 << 30) > 0) continue;
  return close(fd) == 0 && (uint64_t)offset == file->size_bytes;
}

// Fails if another program has deleted, moved, replaced or rewritten the file.
static bool check_identity(lap_row_file *file, lap_error *error) {
  const bool is_intact = has_expected_size(file);
  if (is_intact && is_still_at_its_path(file)) return true;
  file->is_lost = !is_intact || !copy_to_new_file(file);
  return LAP_FAIL(error, "%s was %s while it was being written", file->wanted_path,
                  is_intact ? "deleted, moved or replaced" : "overwritten by another program");
}

bool lap_row_file_append(lap_row_file *file, lap_str rows, size_t *kept_bytes, lap_error *error) {
  *kept_bytes = 0;
  if (file->fd < 0 && !create(file)) return fail_to_write(file->wanted_path, error);
  // After a truncation, the next write would fill the file up with zeros and hide the loss.
  if (!file->is_special && !has_expected_size(file)) return check_identity(file, error);
  size_t written_bytes = lap_write_all(file->fd, rows);
  const bool is_whole = written_bytes == rows.size || fail_to_write(file->wanted_path, error);
  while (written_bytes && rows.data[written_bytes - 1] != '\n') written_bytes--;
  *kept_bytes = written_bytes;
  file->size_bytes += written_bytes;
  // If this fails too, the file ends in half a line, which readers put up with.
  if (!is_whole && !file->is_special && ftruncate(file->fd, (off_t)file->size_bytes) != 0)
    return false;
  return is_whole;
}

bool lap_row_file_finish(lap_row_file *file, bool went_well, lap_error *error) {
  if (file->fd < 0) return true;
  if (!file->is_special && file->size_bytes && !check_identity(file, error)) return false;
  if (file->size_bytes == 0 && !file->is_special) unlink(file->path.data);
  const bool replaces_now = went_well && file->replaces;
  const bool is_stored = !replaces_now ||
                         lap_replace_file(file->fd, file->path.data, file->wanted_path) ||
                         fail_to_write(file->wanted_path, error);
  if (replaces_now && is_stored) lap_text_set(&file->path, lap_str_of(file->wanted_path));
  const bool is_closed = close(file->fd) == 0 || fail_to_write(file->wanted_path, error);
  file->fd = -1;
  return is_stored && is_closed;
}

void lap_row_file_free(lap_row_file *file) {
  if (file->wanted_path && file->fd >= 0) close(file->fd);
  lap_text_free(&file->path);
}
