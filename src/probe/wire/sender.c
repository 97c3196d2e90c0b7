#include "probe/wire/sender.h"

#include "base/array.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/shared_files.h"
#include "os/this_process.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

#define CHECK_INTERVAL_NS (100 * LAP_MS_NS)
// A command that was stopped must not hold up the program's exit for ever.
#define LONGEST_STALL_NS (10 * LAP_SECOND_NS)

static int open_settings(const lap_sender *sender) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/" LAP_CHANNEL_SETTINGS_FILE, lap_text_c_string(&sender->folder));
  return lap_file_open(path, true);
}

bool lap_sender_find(lap_sender *sender, lap_error *error) {
  const char *folder = lap_trusted_variable(LAP_CHANNEL_VARIABLE);
  if (!folder || !*folder) return false;
  lap_text_set(&sender->folder, lap_str_of(folder));
  const int fd = open_settings(sender);
  if (fd < 0)
    return LAP_FAIL(error, "cannot reach gpulap record in %s: %s", folder, strerror(errno));
  uint32_t version = 0;
  if (!lap_shared_file_is_locked(fd))
    lap_error_set(error, "the gpulap record that started this program has ended");
  else if (lap_file_read(fd, (char *)&version, sizeof version) != sizeof version ||
           version != LAP_CHANNEL_VERSION)
    lap_error_set(error,
                  "gpulap record speaks version %u of the channel, and this program version %d",
                  version, LAP_CHANNEL_VERSION);
  else if (!(sender->settings = lap_shared_file_map(fd, sizeof(lap_channel_settings), false)))
    lap_error_set(error, "cannot map the settings of gpulap record: %s", strerror(errno));
  lap_file_close(fd);
  return sender->settings;
}

bool lap_sender_connect(lap_sender *sender, lap_ring_kind kind, lap_error *error) {
  // The command sees the ring only once it is whole. The names sort by age.
  char draft_path[PATH_MAX];
  char path[PATH_MAX];
  const char *folder = lap_text_c_string(&sender->folder);
  const long long now_ns = lap_monotonic_ns();
  snprintf(draft_path, sizeof draft_path, "%s/draft-%lld-%d-%d", folder, now_ns, lap_process_id(),
           kind);
  snprintf(path, sizeof path, "%s/" LAP_RING_PREFIX "%020lld-%d-%d", folder, now_ns,
           lap_process_id(), kind);
  lap_ring *ring = lap_shared_file_create(draft_path, sizeof *ring);
  if (ring) {
    ring->version = LAP_CHANNEL_VERSION;
    ring->kind = kind;
    ring->pid = lap_process_id();
    snprintf(ring->program, sizeof ring->program, "%s", lap_program_name());
    if (lap_shared_file_publish(draft_path, path)) sender->ring = ring;
  }
  if (!sender->ring) {
    lap_error_set(error, "cannot share memory with gpulap record in %s: %s", folder,
                  strerror(errno));
    if (ring) lap_unmap(ring, sizeof *ring);
  }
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
  const bool lives = fd < 0 ? errno != ENOENT : lap_shared_file_is_locked(fd);
  lap_file_close(fd);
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
    lap_sleep_ns(LAP_MS_NS);
  }
  sender->ring->has_ended = true;
}
