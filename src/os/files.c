// The part of files.h that is the same on every system.
#include "os/files.h"

#include "os/machine.h"

#include <errno.h>
#include <stdlib.h>

bool lap_read_file(const char *path, lap_text *text) {
  enum { STEP_BYTES = 1 << 16 };
  const int fd = lap_file_open(path, true);
  lap_text_clear(text);
  if (fd < 0) return false;
  ptrdiff_t size = -1;
  for (char *room; (room = lap_text_reserve(text, STEP_BYTES)) &&
                   (size = lap_file_read(fd, room, STEP_BYTES)) > 0;)
    lap_text_commit(text, (size_t)size);
  const int cause = errno;
  lap_file_close(fd);
  errno = cause;
  return size == 0;
}

const char *lap_file_name_of(const char *path) {
  const char *name = path + strlen(path);
  while (name > path && name[-1] != '/' && (name[-1] != '\\' || lap_this_system() != LAP_WINDOWS))
    name--;
  return name;
}

static bool is_runnable_file(const lap_text *path) {
  return lap_facts_of_path(lap_text_c_string(path)).type == LAP_PLAIN_FILE &&
         lap_can_run(lap_text_c_string(path));
}

// On Windows it adds the ending that a program's name may leave out.
static bool complete_program(lap_text *path) {
  if (lap_this_system() != LAP_WINDOWS) return is_runnable_file(path);
  if (strchr(lap_file_name_of(lap_text_c_string(path)), '.') && is_runnable_file(path)) return true;
  lap_text_put(path, ".exe");
  return is_runnable_file(path);
}

bool lap_find_program(const char *name, lap_text *path) {
  const char *separator = lap_this_system() == LAP_WINDOWS ? ";" : ":";
  lap_text_set(path, lap_str_of(name));
  if (lap_file_name_of(name) != name) return complete_program(path);
  for (const char *folder = getenv("PATH"); folder && *folder;) {
    const size_t size = strcspn(folder, separator);
    lap_text_clear(path);
    lap_text_printf(path, "%.*s/%s", (int)size, folder, name);
    if (size && complete_program(path)) return true;
    folder += size + (folder[size] == *separator);
  }
  return false;
}
