#include "os/output.h"

#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool lap_output_open(lap_output *file, const char *path) {
  *file = (lap_output){.fd = -1};
  struct stat facts;
  const bool is_standard = strcmp(path, "-") == 0, exists = !is_standard && stat(path, &facts) == 0;
  file->is_in_place = is_standard || (exists && !S_ISREG(facts.st_mode));
  if (file->is_in_place)
    return (file->fd = is_standard ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_CLOEXEC)) >= 0;
  if (exists && access(path, W_OK) != 0) return false;
  errno = ENAMETOOLONG;
  if (exists ? !realpath(path, file->path)
             : snprintf(file->path, sizeof file->path, "%s", path) >= PATH_MAX)
    return false;
  const char *slash = strrchr(file->path, '/');
  const int folder_size = slash ? (int)(slash - file->path) + 1 : 0;
  snprintf(file->draft_path, sizeof file->draft_path, "%.*s.", folder_size, file->path);
  file->fd = access("/proc/self/fd", F_OK) == 0
                 ? open(file->draft_path, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)
                 : -1;
  snprintf(file->draft_path, sizeof file->draft_path, "%.*s.gpulap-%d.part", folder_size,
           file->path, (int)gettid());
  if (file->fd < 0)
    file->has_draft_name =
        (file->fd = open(file->draft_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) >= 0;
  if (file->fd >= 0 && exists) fchmod(file->fd, facts.st_mode & 0777);
  return file->fd >= 0;
}

bool lap_replace_file(int fd, const char *draft_path, const char *path) {
  return fdatasync(fd) == 0 && rename(draft_path, path) == 0;
}

bool lap_output_publish(lap_output *file) {
  if (file->is_in_place) return true;
  if (!file->has_draft_name) {
    // The slow sync comes first, so that the draft has a name only for a moment.
    char handle[40];
    snprintf(handle, sizeof handle, "/proc/self/fd/%d", file->fd);
    file->has_draft_name =
        fdatasync(file->fd) == 0 &&
        linkat(AT_FDCWD, handle, AT_FDCWD, file->draft_path, AT_SYMLINK_FOLLOW) == 0;
  }
  if (!file->has_draft_name || !lap_replace_file(file->fd, file->draft_path, file->path))
    return false;
  file->has_draft_name = false;
  return true;
}

void lap_output_close(lap_output *file) {
  if (file->has_draft_name) unlink(file->draft_path);
  if (file->fd >= 0) close(file->fd);
}

void lap_output_explain(const char *path, lap_error *error) {
  lap_error_set(error, "cannot write %s: %s", path,
                errno == EISDIR ? "it is a folder" : strerror(errno));
}

bool lap_output_check(const char *path, lap_error *error) {
  struct stat facts;
  if (stat(path, &facts) == 0 && S_ISFIFO(facts.st_mode))
    return true; // closing it would end its reader
  lap_output file;
  const bool can_open = lap_output_open(&file, path);
  if (!can_open) lap_output_explain(path, error);
  lap_output_close(&file);
  return can_open;
}

bool lap_output_save(const char *path, const lap_text *text, lap_error *error) {
  if (text->failed) return LAP_FAIL(error, "out of memory");
  lap_output file;
  const bool went_well = lap_output_open(&file, path) &&
                         lap_write_all(file.fd, lap_text_view(text)) == text->size &&
                         lap_output_publish(&file);
  if (!went_well) lap_output_explain(path, error);
  lap_output_close(&file);
  return went_well;
}
