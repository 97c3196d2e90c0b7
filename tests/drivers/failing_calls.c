// Makes one of gpulap's own allocations or writes fail. The linker's --wrap sends only those here,
// so the profiled program and the system's libraries are left alone.
//
// FAIL_KIND is "allocation" or "write". Calls of that kind count from 1, in the file FAIL_COUNTER,
// and those from FAIL_FIRST to FAIL_LAST fail.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker picks the names
void *__real_mmap(void *at, size_t size, int protection, int flags, int fd, off_t offset);
ssize_t __real_write(int fd, const void *bytes, size_t size);

static _Atomic unsigned *call_count;
static unsigned long first_failing, last_failing;
static bool fails_writes;

__attribute__((constructor(101))) static void read_settings(void) {
  const char *kind = getenv("FAIL_KIND"), *first = getenv("FAIL_FIRST"),
             *last = getenv("FAIL_LAST"), *counter = getenv("FAIL_COUNTER");
  if (!kind || !first || !last || !counter) return;
  fails_writes = strcmp(kind, "write") == 0;
  first_failing = strtoul(first, NULL, 10);
  last_failing = strtoul(last, NULL, 10);
  const int fd = open(counter, O_RDWR);
  call_count = __real_mmap(NULL, sizeof *call_count, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (call_count == MAP_FAILED) abort();
  close(fd);
}

static bool fails(bool is_write) {
  if (!call_count || is_write != fails_writes) return false;
  const unsigned call = ++*call_count;
  if (call < first_failing || call > last_failing) return false;
  errno = is_write ? ENOSPC : ENOMEM;
  return true;
}

#define WRAP(type, name, parameters, arguments, is_write, failure)                                 \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters {                                                                  \
    return fails(is_write) ? failure : __real_##name arguments;                                    \
  }

// clang-format off
WRAP(void *, malloc, (size_t size), (size), false, NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), false, NULL)
WRAP(void *, realloc, (void *old, size_t size), (old, size), false, NULL)
WRAP(void *, mmap, (void *at, size_t size, int protection, int flags, int fd, off_t offset),
     (at, size, protection, flags, fd, offset), false, MAP_FAILED)
WRAP(int, pthread_create, (pthread_t *thread, const pthread_attr_t *how, void *(*run)(void *), void *with),
     (thread, how, run, with), false, EAGAIN)
WRAP(int, fsync, (int fd), (fd), true, -1)
WRAP(int, fdatasync, (int fd), (fd), true, -1)
WRAP(int, posix_fallocate, (int fd, off_t offset, off_t size), (fd, offset, size), true, ENOSPC)
WRAP(int, rename, (const char *from, const char *to), (from, to), true, -1)
// clang-format on

// As a disk fills: the call before the failure writes only a part.
ssize_t __wrap_write(int fd, const void *bytes, size_t size) {
  struct stat facts;
  if (fstat(fd, &facts) != 0 || !S_ISREG(facts.st_mode)) return __real_write(fd, bytes, size);
  if (fails(true)) return -1;
  const bool is_last = call_count && fails_writes && *call_count + 1 == first_failing;
  return __real_write(fd, bytes, is_last ? (size + 1) / 2 : size);
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
