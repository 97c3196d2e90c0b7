// A file is written under no name, and gets its own only once it is whole and on the disk. So not
// even a killed process leaves a part of one.
#include "formats/write/export.h"
#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  int fd;
  bool is_in_place; // a device or a pipe
  bool has_draft_name;
  char path[PATH_MAX], draft_path[PATH_MAX + 32];
} output;

static bool write_bytes(void *context, lap_str bytes) {
  return lap_write_all(((const output *)context)->fd, bytes) == bytes.size;
}

static bool open_output(output *file, const char *path) {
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

static bool publish(output *file) {
  if (file->is_in_place) return true;
  if (fdatasync(file->fd) != 0) return false;
  char handle[40];
  snprintf(handle, sizeof handle, "/proc/self/fd/%d", file->fd);
  if (!file->has_draft_name)
    file->has_draft_name =
        linkat(AT_FDCWD, handle, AT_FDCWD, file->draft_path, AT_SYMLINK_FOLLOW) == 0;
  return file->has_draft_name && rename(file->draft_path, file->path) == 0;
}

bool lap_trace_save(const lap_trace *trace, const char *path, lap_trace_format format,
                    lap_kind kind, lap_trace_error *error) {
  output file = {.fd = -1};
  errno = EINVAL;
  const bool went_well = (unsigned)format <= LAP_FORMAT_LAP && (unsigned)kind < LAP_KIND_COUNT &&
                         open_output(&file, path) &&
                         lap_export(trace, format, kind, &(lap_sink){write_bytes, &file}) &&
                         publish(&file);
  if (error) *error->message = '\0';
  if (error && !went_well)
    snprintf(error->message, sizeof error->message, "cannot write %s: %s", path,
             errno == EISDIR ? "it is a folder" : strerror(errno));
  if (!went_well && file.has_draft_name) unlink(file.draft_path);
  if (file.fd >= 0) close(file.fd);
  return went_well;
}
