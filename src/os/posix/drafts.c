#include "os/files.h"
#include "os/output.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int lap_draft_create(lap_output *file, const char *folder) {
  int fd =
      lap_can_read("/proc/self/fd") ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;
  if (fd < 0) file->has_draft_name = (fd = lap_file_create(file->draft_path)) >= 0;
  return fd;
}

bool lap_draft_give_name(const lap_output *file) {
  char handle[40];
  snprintf(handle, sizeof handle, "/proc/self/fd/%d", file->fd);
  return linkat(AT_FDCWD, handle, AT_FDCWD, file->draft_path, AT_SYMLINK_FOLLOW) == 0;
}
