#include "os/files.h"

#include "base/array.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

size_t lap_write_all(int fd, lap_str bytes) {
  size_t done = 0;
  while (done < bytes.size) {
    const ssize_t written = write(fd, bytes.data + done, bytes.size - done);
    if (written < 0 && errno != EINTR) break;
    if (written > 0) done += (size_t)written;
  }
  return done;
}

bool lap_read_file(const char *path, lap_text *text) {
  enum { STEP_BYTES = 1 << 16 };
  const int fd = open(path, O_RDONLY | O_CLOEXEC);
  lap_text_clear(text);
  if (fd < 0) return false;
  ssize_t size = -1;
  for (char *room;
       (room = lap_text_reserve(text, STEP_BYTES)) && (size = read(fd, room, STEP_BYTES)) > 0;)
    lap_text_commit(text, (size_t)size);
  const int cause = errno;
  close(fd);
  errno = cause;
  return size == 0;
}

bool lap_real_path(const char *path, lap_text *real) {
  char found[PATH_MAX];
  const bool exists = realpath(path, found);
  lap_text_set(real, lap_str_of(exists ? found : ""));
  return exists && !real->failed;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
  (void)facts, (void)kind, (void)walk;
  remove(path);
  return 0;
}

bool lap_remove_tree(const char *path) {
  nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
  return access(path, F_OK) != 0;
}

static bool is_program(const lap_text *path) {
  struct stat facts;
  return stat(lap_text_c_string(path), &facts) == 0 && S_ISREG(facts.st_mode) &&
         access(lap_text_c_string(path), X_OK) == 0;
}

bool lap_find_program(const char *name, lap_text *path) {
  lap_text_set(path, lap_str_of(name));
  if (strchr(name, '/')) return is_program(path);
  for (const char *folder = getenv("PATH"); folder && *folder;) {
    const size_t size = strcspn(folder, ":");
    lap_text_clear(path);
    lap_text_printf(path, "%.*s/%s", (int)size, folder, name);
    if (size && is_program(path)) return true;
    folder += size + (folder[size] == ':');
  }
  return false;
}

bool lap_find_beside_program(const char *relative, char *path) {
  char program[PATH_MAX];
  if (!realpath("/proc/self/exe", program)) return false;
  lap_text candidate = {0};
  lap_text_printf(&candidate, "%s/%s", dirname(program), relative);
  const bool is_found = realpath(lap_text_c_string(&candidate), path);
  lap_text_free(&candidate);
  return is_found;
}

void *lap_map_shared(int fd, size_t size_bytes, int protection, int flags) {
  void *mapping = mmap(NULL, size_bytes, protection, MAP_SHARED | flags, fd, 0);
  return lap_counted(mapping == MAP_FAILED ? NULL : mapping);
}
