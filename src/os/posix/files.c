#include "os/files.h"

#include <dirent.h>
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

static lap_file_facts facts_from(int result, const struct stat *facts) {
  if (result != 0) return (lap_file_facts){0};
  const lap_file_type type = S_ISREG(facts->st_mode)    ? LAP_PLAIN_FILE
                             : S_ISDIR(facts->st_mode)  ? LAP_FOLDER
                             : S_ISFIFO(facts->st_mode) ? LAP_PIPE
                                                        : LAP_OTHER_FILE;
  return (lap_file_facts){type, (uint64_t)facts->st_size, (uint64_t)facts->st_dev, facts->st_ino,
                          facts->st_mode & 0777};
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

bool lap_can_write(const char *path) {
  return access(path, W_OK) == 0;
}

bool lap_can_run(const char *path) {
  return access(path, X_OK) == 0;
}

int lap_file_create(const char *path) {
  return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

int lap_file_open_to_append(const char *path) {
  return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
}

int lap_file_open(const char *path, bool may_wait) {
  return open(path, O_RDONLY | O_CLOEXEC | (may_wait ? 0 : O_NONBLOCK));
}

bool lap_file_close(int fd) {
  return fd < 0 || close(fd) == 0;
}

ptrdiff_t lap_file_read(int fd, char *bytes, size_t size) {
  ssize_t got;
  while ((got = read(fd, bytes, size)) < 0 && errno == EINTR) continue;
  return got;
}

ptrdiff_t lap_file_read_at(int fd, uint64_t offset, char *bytes, size_t size) {
  ssize_t got;
  while ((got = pread(fd, bytes, size, (off_t)offset)) < 0 && errno == EINTR) continue;
  return got;
}

bool lap_file_is_at_start(int fd) {
  return lseek(fd, 0, SEEK_CUR) == 0;
}

bool lap_file_truncate(int fd, uint64_t size_bytes) {
  return ftruncate(fd, (off_t)size_bytes) == 0;
}

bool lap_file_sync(int fd) {
  return fsync(fd) == 0;
}

void lap_file_set_permissions(int fd, uint32_t permissions) {
  fchmod(fd, (mode_t)permissions);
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

void lap_list_folder(const char *path, lap_text *names) {
  struct dirent **entries = NULL;
  const int count = scandir(path, &entries, NULL, alphasort);
  for (int i = 0; i < count; free(entries[i++]))
    if (*entries[i]->d_name != '.')
      lap_text_append(names, (lap_str){entries[i]->d_name, strlen(entries[i]->d_name) + 1});
  free(entries);
}

bool lap_rename_file(const char *from, const char *to) {
  return rename(from, to) == 0;
}

bool lap_remove_file(const char *path) {
  return unlink(path) == 0;
}

bool lap_make_folder(const char *path) {
  return mkdir(path, 0777) == 0;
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

bool lap_find_beside_program(const char *relative, char *real) {
  char program[PATH_MAX];
  if (!realpath("/proc/self/exe", program)) return false;
  lap_text candidate = {0};
  lap_text_printf(&candidate, "%s/%s", dirname(program), relative);
  const bool is_found = realpath(lap_text_c_string(&candidate), real);
  lap_text_free(&candidate);
  return is_found;
}
