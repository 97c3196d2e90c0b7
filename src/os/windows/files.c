// The part of files.h that the SDK uses. Paths are UTF-8 here, and UTF-16 for Windows.
#include "os/files.h"

#include "base/array.h"
#include "os/shared_files.h"
#include "os/windows/wide.h"

#include <direct.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <limits.h>
#include <sys/stat.h>

static lap_file_facts facts_from(int result, const struct _stat64 *facts) {
  if (result != 0) return (lap_file_facts){0};
  return (lap_file_facts){.type = S_ISREG(facts->st_mode)   ? LAP_PLAIN_FILE
                                  : S_ISDIR(facts->st_mode) ? LAP_FOLDER
                                                            : LAP_OTHER_FILE,
                          .size_bytes = (uint64_t)facts->st_size};
}

lap_file_facts lap_facts_of_path(const char *path) {
  struct _stat64 facts;
  return facts_from(_wstat64(lap_widen(path).units, &facts), &facts);
}

lap_file_facts lap_facts_of_file(int fd) {
  struct _stat64 facts;
  return facts_from(fd < 0 ? -1 : _fstat64(fd, &facts), &facts);
}

bool lap_can_run(const char *path) {
  return lap_facts_of_path(path).type;
}

static int open_with(const char *path, int flags) {
  return _wopen(lap_widen(path).units, flags | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
}

int lap_file_open(const char *path, bool may_wait) {
  (void)may_wait;
  return open_with(path, _O_RDONLY);
}

int lap_file_create(const char *path) {
  return open_with(path, _O_RDWR | _O_CREAT | _O_EXCL);
}

int lap_file_open_to_append(const char *path) {
  return open_with(path, _O_WRONLY | _O_APPEND);
}

bool lap_file_close(int fd) {
  return fd < 0 || _close(fd) == 0;
}

ptrdiff_t lap_file_read(int fd, char *bytes, size_t size) {
  return _read(fd, bytes, (unsigned)LAP_MIN(size, INT_MAX));
}

size_t lap_write_all(int fd, lap_str bytes) {
  size_t done = 0;
  for (int written; done < bytes.size; done += (size_t)written)
    if ((written = _write(fd, bytes.data + done, (unsigned)LAP_MIN(bytes.size - done, INT_MAX))) <=
        0)
      break;
  return done;
}

bool lap_file_truncate(int fd, uint64_t size_bytes) {
  return (errno = _chsize_s(fd, (long long)size_bytes)) == 0;
}

bool lap_file_sync(int fd) {
  return _commit(fd) == 0;
}

bool lap_real_path(const char *path, char *real) {
  lap_wide full;
  errno = ENAMETOOLONG;
  if (!_wfullpath(full.units, lap_widen(path).units, LAP_COUNT_OF(full.units)) ||
      !lap_narrow(full.units, real, PATH_MAX))
    return false;
  for (; *real; real++)
    if (*real == '\\') *real = '/';
  return true;
}

bool lap_remove_file(const char *path) {
  return _wunlink(lap_widen(path).units) == 0;
}

bool lap_make_folder(const char *path) {
  return _wmkdir(lap_widen(path).units) == 0;
}

// No `gpulap record` on Windows shares memory with a program.
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
void *lap_shared_file_create(const char *path, size_t size_bytes) {
  return errno = ENOSYS, NULL;
}
bool lap_shared_file_publish(const char *draft_path, const char *path) {
  return errno = ENOSYS, false;
}
void *lap_shared_file_map(int fd, size_t size_bytes, bool is_writable) {
  return errno = ENOSYS, NULL;
}
bool lap_shared_file_is_locked(int fd) {
  return false;
}
void lap_unmap(void *mapping, size_t size_bytes) {}
// NOLINTEND(misc-unused-parameters)
