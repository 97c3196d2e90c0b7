#include "os/shared_files.h"

#include "base/array.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

// Linux's additions. Elsewhere no `gpulap record` shares memory, so this only has to compile.
#ifndef __linux__
#define MAP_POPULATE 0
#define posix_fallocate(fd, offset, size) (ftruncate(fd, size) == 0 ? 0 : errno)
#define madvise(mapping, size, advice) (void)0
#endif

static void *map(int fd, size_t size_bytes, int protection, int flags) {
  void *mapping = mmap(NULL, size_bytes, protection, MAP_SHARED | flags, fd, 0);
  return lap_counted(mapping == MAP_FAILED ? NULL : mapping);
}

static bool remove_keeping_errno(const char *path) {
  const int cause = errno;
  unlink(path);
  errno = cause;
  return false;
}

void *lap_shared_file_create(const char *path, size_t size_bytes) {
  const int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0) return NULL;
  // The space is taken now, since a write to a hole in a full file system would be a bus error.
  void *mapping =
      flock(fd, LOCK_EX | LOCK_NB) == 0 && (errno = posix_fallocate(fd, 0, (off_t)size_bytes)) == 0
          ? map(fd, size_bytes, PROT_READ | PROT_WRITE, MAP_POPULATE)
          : NULL;
  if (mapping)
    madvise(mapping, size_bytes, MADV_DONTFORK);
  else
    remove_keeping_errno(path);
  close(fd);
  return mapping;
}

bool lap_shared_file_publish(const char *draft_path, const char *path) {
  return rename(draft_path, path) == 0 || remove_keeping_errno(draft_path);
}

int lap_shared_file_take(const char *folder, const char *prefix) {
  struct dirent **entries = NULL;
  const int count = scandir(folder, &entries, NULL, alphasort);
  int fd = -1;
  for (int i = 0; i < count; free(entries[i++])) {
    if (fd >= 0 || !lap_str_starts_with(lap_str_of(entries[i]->d_name), prefix)) continue;
    lap_text path = {0};
    lap_text_printf(&path, "%s/%s", folder, entries[i]->d_name);
    fd = open(lap_text_c_string(&path), O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (fd >= 0) unlink(lap_text_c_string(&path));
    lap_text_free(&path);
  }
  free(entries);
  return fd;
}

void *lap_shared_file_map(int fd, size_t size_bytes, bool is_writable) {
  return map(fd, size_bytes, PROT_READ | (is_writable ? PROT_WRITE : 0), 0);
}

bool lap_shared_file_is_locked(int fd) {
  return flock(fd, LOCK_SH | LOCK_NB) != 0;
}
