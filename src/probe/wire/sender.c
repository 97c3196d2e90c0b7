#include "probe/wire/sender.h"

#include "base/array.h"
#include "os/clock.h"
#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#define CHECK_INTERVAL_NS (100 * LAP_MS_NS)
// A command that was stopped must not hold up the program's exit for ever.
#define LONGEST_STALL_NS (10 * LAP_SECOND_NS)

static int open_settings(const lap_sender *sender) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/" LAP_CHANNEL_SETTINGS_FILE, lap_text_c_string(&sender->folder));
  return open(path, O_RDONLY | O_CLOEXEC);
}

static bool is_locked(int fd) {
  return flock(fd, LOCK_SH | LOCK_NB) != 0;
}

bool lap_sender_find(lap_sender *sender, lap_error *error) {
  const char *folder = secure_getenv(LAP_CHANNEL_VARIABLE);
  if (!folder || !*folder) return false;
  lap_text_set(&sender->folder, lap_str_of(folder));
  const int fd = open_settings(sender);
  if (fd < 0)
    return LAP_FAIL(error, "cannot reach gpulap record in %s: %s", folder, strerror(errno));
  uint32_t version = 0;
  if (!is_locked(fd))
    lap_error_set(error, "the gpulap record that started this program has ended");
  else if (read(fd, &version, sizeof version) != sizeof version || version != LAP_CHANNEL_VERSION)
    lap_error_set(error,
                  "gpulap record speaks version %u of the channel, and this program version %d",
                  version, LAP_CHANNEL_VERSION);
  else if (!(sender->settings = lap_map_shared(fd, sizeof(lap_channel_settings), PROT_READ, 0)))
    lap_error_set(error, "cannot map the settings of gpulap record: %s", strerror(errno));
  close(fd);
  return sender->settings;
}

// The space is taken now, since a write to a hole in a full file system would be a bus error.
static lap_ring *map_ring(int fd) {
  if (flock(fd, LOCK_EX | LOCK_NB) != 0 || (errno = posix_fallocate(fd, 0, sizeof(lap_ring))))
    return NULL;
  lap_ring *ring = lap_map_shared(fd, sizeof *ring, PROT_READ | PROT_WRITE, MAP_POPULATE);
  if (ring) madvise(ring, sizeof *ring, MADV_DONTFORK);
  return ring;
}

bool lap_sender_connect(lap_sender *sender, lap_ring_kind kind, lap_error *error) {
  // The command sees the ring only once it is whole. The names sort by age.
  char draft_path[PATH_MAX];
  char path[PATH_MAX];
  const char *folder = lap_text_c_string(&sender->folder);
  snprintf(draft_path, sizeof draft_path, "%s/draft-XXXXXX", folder);
  const int fd = mkostemp(draft_path, O_CLOEXEC);
  lap_ring *ring = fd < 0 ? NULL : map_ring(fd);
  if (ring) {
    ring->version = LAP_CHANNEL_VERSION;
    ring->kind = kind;
    ring->pid = getpid();
    snprintf(ring->program, sizeof ring->program, "%s", program_invocation_short_name);
    snprintf(path, sizeof path, "%s/" LAP_RING_PREFIX "%020lld-%d", folder,
             (long long)lap_monotonic_ns(), ring->pid);
    if (rename(draft_path, path) == 0) sender->ring = ring;
  }
  if (!sender->ring) {
    lap_error_set(error, "cannot share memory with gpulap record in %s: %s", folder,
                  strerror(errno));
    if (ring) munmap(ring, sizeof *ring);
    if (fd >= 0) unlink(draft_path);
  }
  if (fd >= 0) close(fd); // the mapping keeps the lock
  return sender->ring;
}

void lap_tell_of_failed_allocations(void) {
  const uint32_t count = lap_failed_allocation_count();
  if (count)
    fprintf(stderr, "gpulap: memory ran out %u times, so frames or their parts may be missing\n",
            count);
}

static bool command_lives(lap_sender *sender) {
  const int64_t now_ns = lap_monotonic_ns();
  if (now_ns - sender->checked_ns < CHECK_INTERVAL_NS) return true;
  const int saved_errno = errno;
  const int fd = open_settings(sender);
  const bool lives = fd < 0 ? errno != ENOENT : is_locked(fd);
  if (fd >= 0) close(fd);
  if (lives) sender->checked_ns = now_ns;
  errno = saved_errno;
  return lives;
}

bool lap_sender_flush(lap_sender *sender, lap_spool *spool) {
  lap_ring *ring = sender->ring;
  uint64_t written = atomic_load_explicit(&ring->written_bytes, memory_order_relaxed);
  for (lap_str bytes; (bytes = lap_spool_peek(spool)).size;) {
    const uint64_t used = written - atomic_load_explicit(&ring->taken_bytes, memory_order_acquire);
    if (used >= LAP_RING_BYTES) return command_lives(sender);
    const size_t place = written % LAP_RING_BYTES;
    const size_t size = LAP_MIN(bytes.size, LAP_RING_BYTES - LAP_MAX(used, place));
    memcpy(ring->bytes + place, bytes.data, size);
    lap_spool_take(spool, size);
    atomic_store_explicit(&ring->written_bytes, written += size, memory_order_release);
  }
  return true;
}

void lap_sender_finish(lap_sender *sender, lap_spool *spool) {
  uint64_t written = 0;
  int64_t progress_ns = lap_monotonic_ns();
  while (lap_sender_flush(sender, spool) && lap_spool_peek(spool).size) {
    if (written != sender->ring->written_bytes) progress_ns = lap_monotonic_ns();
    if (lap_monotonic_ns() - progress_ns > LONGEST_STALL_NS) return;
    written = sender->ring->written_bytes;
    poll(NULL, 0, 1);
  }
  sender->ring->has_ended = true;
}
