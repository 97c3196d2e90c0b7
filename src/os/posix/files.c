#include "os/files.h"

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

static lap_file_facts facts_from(int result, const struct stat *facts) {
  if (result != 0) return (lap_file_facts){LAP_NO_FILE, 0, 0, 0};
  const lap_file_type type = S_ISREG(facts->st_mode)    ? LAP_PLAIN_FILE
                             : S_ISDIR(facts->st_mode)  ? LAP_FOLDER
                             : S_ISFIFO(facts->st_mode) ? LAP_PIPE
                                                        : LAP_OTHER_FILE;
  return (lap_file_facts){type, (uint64_t)facts->st_size, facts->st_dev, facts->st_ino};
}

lap_file_facts lap_facts_of_path(const char *path) {
  struct stat facts;
  return facts_from(stat(path, &facts), &facts);
}

lap_file_facts lap_facts_of_file(int fd) {
  struct stat facts;
  return facts_from(fstat(fd, &facts), &facts);
}

bool lap_can_read(const char *path) {
  return access(path, R_OK) == 0;
}

int lap_file_open(const char *path, bool may_wait) {
  return open(path, O_RDONLY | O_CLOEXEC | (may_wait ? 0 : O_NONBLOCK));
}

void lap_file_close(int fd) {
  if (fd >= 0) close(fd);
}

ptrdiff_t lap_file_read(int fd, char *bytes, size_t size) {
  return TEMP_FAILURE_RETRY(read(fd, bytes, size));
}

ptrdiff_t lap_file_read_at(int fd, uint64_t offset, char *bytes, size_t size) {
  return TEMP_FAILURE_RETRY(pread(fd, bytes, size, (off_t)offset));
}

bool lap_file_is_at_start(int fd) {
  return lseek(fd, 0, SEEK_CUR) == 0;
}

void *lap_file_map(int fd, size_t size_bytes) {
  void *mapping = mmap(NULL, size_bytes, PROT_READ, MAP_PRIVATE, fd, 0);
  return mapping == MAP_FAILED ? NULL : mapping;
}

void lap_unmap(void *mapping, size_t size_bytes) {
  munmap(mapping, size_bytes);
}

bool lap_real_path(const char *path, char *real) {
  return realpath(path, real);
}

bool lap_path_of_file(int fd, char *real) {
  char handle[40];
  snprintf(handle, sizeof handle, "/proc/self/fd/%d", fd);
  return realpath(handle, real);
}

bool lap_make_link(const char *target, const char *path) {
  return symlink(target, path) == 0;
}

bool lap_make_temporary_folder(const char *parent, lap_text *path) {
  lap_text_clear(path);
  lap_text_printf(path, "%s/gpulap-XXXXXX", parent);
  if (!path->failed && mkdtemp(path->data)) return true;
  lap_text_clear(path);
  return false;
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
  return lap_facts_of_path(lap_text_c_string(path)).type == LAP_PLAIN_FILE &&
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

bool lap_find_beside_program(const char *relative, char *real) {
  char program[PATH_MAX];
  if (!realpath("/proc/self/exe", program)) return false;
  lap_text candidate = {0};
  lap_text_printf(&candidate, "%s/%s", dirname(program), relative);
  const bool is_found = realpath(lap_text_c_string(&candidate), real);
  lap_text_free(&candidate);
  return is_found;
}
