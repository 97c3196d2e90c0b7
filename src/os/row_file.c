#include "os/row_file.h"

#include "os/files.h"
#include "os/output.h"
#include "os/this_process.h"

#include <errno.h>

static bool fail_to_write(const char *path, lap_error *error) {
  return LAP_FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

static bool can_create(const char *path) {
  lap_text folder = {0};
  lap_text_printf(&folder, "%.*s.", (int)(lap_file_name_of(path) - path), path);
  const bool is_writable = !folder.failed && lap_can_write(folder.data);
  const int cause = errno;
  lap_text_free(&folder);
  errno = cause;
  return is_writable;
}

bool lap_row_file_prepare(lap_row_file *file, const char *path, bool replace, lap_error *error) {
  *file = (lap_row_file){.wanted_path = path, .fd = -1};
  const lap_file_type type = lap_facts_of_path(path).type;
  if (!type) {
    if (errno == ENOENT && *lap_file_name_of(path) && can_create(path)) return true;
    return fail_to_write(path, error);
  }
  if (type == LAP_FOLDER) return LAP_FAIL(error, "cannot write %s: it is a folder", path);
  file->is_special = type != LAP_PLAIN_FILE;
  file->replaces = !file->is_special;
  if (file->replaces && !replace)
    return LAP_FAIL(
        error, "%s already exists. Choose another name with -o, or replace it with --force", path);
  return (file->is_special ? lap_can_write(path) : can_create(path)) || fail_to_write(path, error);
}

void lap_row_file_put_draft_path(const lap_row_file *file, lap_text *path) {
  lap_text_set(path, lap_str_of(file->wanted_path));
  if (file->replaces) lap_text_printf(path, ".%d.part", lap_process_id());
}

static bool create(lap_row_file *file) {
  lap_row_file_put_draft_path(file, &file->path);
  if (file->path.failed) return false;
  file->fd = (file->is_special ? lap_file_open_to_append : lap_file_create)(file->path.data);
  return file->fd >= 0;
}

static bool has_expected_size(const lap_row_file *file) {
  const lap_file_facts facts = lap_facts_of_file(file->fd);
  return !facts.type || facts.size_bytes == file->size_bytes;
}

static bool is_still_at_its_path(const lap_row_file *file) {
  const lap_file_facts opened = lap_facts_of_file(file->fd),
                       named = lap_facts_of_path(file->path.data);
  return opened.type && named.type && opened.device == named.device && opened.inode == named.inode;
}

// The open descriptor still holds the rows of a file that has lost its name.
static bool copy_to_new_file(lap_row_file *file) {
  lap_text_clear(&file->path);
  lap_text_printf(&file->path, "%s.%d.recovered", file->wanted_path, lap_process_id());
  const int fd = lap_file_create(lap_text_c_string(&file->path));
  if (fd < 0) return false;
  char bytes[1 << 14];
  uint64_t offset = 0;
  for (ptrdiff_t size; (size = lap_file_read_at(file->fd, offset, bytes, sizeof bytes)) > 0 &&
                       lap_write_all(fd, (lap_str){bytes, (size_t)size}) == (size_t)size;)
    offset += (uint64_t)size;
  return lap_file_close(fd) && offset == file->size_bytes;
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
  if (!is_whole && !file->is_special && !lap_file_truncate(file->fd, file->size_bytes))
    return false;
  return is_whole;
}

bool lap_row_file_finish(lap_row_file *file, bool went_well, lap_error *error) {
  if (file->fd < 0) return true;
  if (!file->is_special && file->size_bytes && !check_identity(file, error)) return false;
  if (file->size_bytes == 0 && !file->is_special) lap_remove_file(file->path.data);
  const bool replaces_now = went_well && file->replaces;
  const bool is_stored = !replaces_now ||
                         lap_replace_file(file->fd, file->path.data, file->wanted_path) ||
                         fail_to_write(file->wanted_path, error);
  if (replaces_now && is_stored) lap_text_set(&file->path, lap_str_of(file->wanted_path));
  const bool is_closed = lap_file_close(file->fd) || fail_to_write(file->wanted_path, error);
  file->fd = -1;
  return is_stored && is_closed;
}

void lap_row_file_free(lap_row_file *file) {
  if (file->wanted_path) lap_file_close(file->fd);
  lap_text_free(&file->path);
}
