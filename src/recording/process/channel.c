#include "recording/process/channel.h"

#include "base/array.h"
#include "os/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool make_folder(lap_text *folder) {
  // Memory comes first: a ring on a disk would be written back to it again and again.
  const char *parents[] = {"/dev/shm", getenv("TMPDIR"), "/tmp"};
  for (size_t i = 0; i < LAP_COUNT_OF(parents); i++) {
    if (!parents[i] || *parents[i] != '/') continue;
    lap_text_printf(folder, "%s/gpulap-XXXXXX", parents[i]);
    if (!folder->failed && mkdtemp(folder->data)) return true;
    lap_text_clear(folder);
  }
  return false;
}

static int open_inside(const lap_channel *receiver, const char *name, int flags, bool unlinks) {
  lap_text path = {0};
  lap_text_printf(&path, "%s/%s", receiver->folder.data, name);
  const int fd = open(lap_text_c_string(&path), flags | O_RDWR | O_CLOEXEC | O_NOFOLLOW, 0600);
  if (fd >= 0 && unlinks) unlink(path.data);
  lap_text_free(&path);
  return fd;
}

bool lap_channel_open(lap_channel *receiver, lap_error *error) {
  *receiver = (lap_channel){.settings_fd = -1};
  const lap_channel_settings settings = {.version = LAP_CHANNEL_VERSION};
  if (make_folder(&receiver->folder) &&
      lap_supervise_folder(&receiver->cleaner, receiver->folder.data, error) &&
      (receiver->settings_fd = open_inside(receiver, LAP_CHANNEL_SETTINGS_FILE, O_CREAT, false)) >=
          0 &&
      flock(receiver->settings_fd, LOCK_EX) == 0 &&
      write(receiver->settings_fd, &settings, sizeof settings) == sizeof settings)
    receiver->settings =
        lap_map_shared(receiver->settings_fd, sizeof settings, PROT_READ | PROT_WRITE, 0);
  if (!receiver->settings)
    return LAP_FAIL(error, "cannot make shared memory for the program: %s", strerror(errno));
  return true;
}

void lap_channel_close(lap_channel *receiver) {
  if (receiver->settings) munmap(receiver->settings, sizeof *receiver->settings);
  if (receiver->folder.size) {
    if (receiver->settings_fd >= 0) close(receiver->settings_fd);
    lap_supervised_end(&receiver->cleaner);
    lap_remove_tree(receiver->folder.data);
  }
  lap_text_free(&receiver->folder);
}

static bool map_inbox(int fd, lap_inbox *inbox) {
  struct stat facts;
  lap_ring *ring = NULL;
  if (fstat(fd, &facts) == 0 && facts.st_size == sizeof *ring)
    ring = lap_map_shared(fd, sizeof *ring, PROT_READ | PROT_WRITE, 0);
  if (!ring) {
    close(fd);
    return false;
  }
  *inbox = (lap_inbox){.ring = ring, .fd = fd, .kind = (lap_ring_kind)ring->kind, .pid = ring->pid};
  if (ring->version == LAP_CHANNEL_VERSION && inbox->kind < LAP_RING_KIND_COUNT && inbox->pid > 0)
    return true;
  lap_inbox_close(inbox);
  return false;
}

static int is_ring(const struct dirent *entry) {
  return lap_str_starts_with(lap_str_of(entry->d_name), LAP_RING_PREFIX);
}

bool lap_channel_accept(lap_channel *receiver, lap_inbox *inbox) {
  struct dirent **entries = NULL;
  const int count = scandir(receiver->folder.data, &entries, is_ring, alphasort);
  bool is_open = false;
  for (int i = 0; i < count; i++) {
    const int fd = is_open ? -1 : open_inside(receiver, entries[i]->d_name, 0, true);
    if (fd >= 0) is_open = map_inbox(fd, inbox);
    free(entries[i]);
  }
  free(entries);
  return is_open;
}

void lap_inbox_close(lap_inbox *inbox) {
  if (inbox->ring) {
    munmap(inbox->ring, sizeof *inbox->ring);
    close(inbox->fd);
  }
  lap_text_free(&inbox->bytes);
  *inbox = (lap_inbox){0};
}

size_t lap_inbox_fill(lap_inbox *inbox) {
  lap_ring *ring = inbox->ring;
  if (!ring) return 0;
  if (inbox->used_bytes > inbox->bytes.size / 2) {
    const lap_str unread = lap_inbox_unread(inbox);
    memmove(inbox->bytes.data, unread.data, unread.size);
    lap_text_truncate(&inbox->bytes, unread.size);
    inbox->used_bytes = 0;
  }
  const uint64_t taken = ring->taken_bytes;
  const uint64_t size = ring->written_bytes - taken;
  inbox->is_damaged |= size > LAP_RING_BYTES;
  if (size && !inbox->is_damaged) {
    const size_t place = taken % LAP_RING_BYTES;
    const size_t before_wrap = LAP_MIN(size, LAP_RING_BYTES - place);
    lap_text_append(&inbox->bytes, (lap_str){ring->bytes + place, before_wrap});
    lap_text_append(&inbox->bytes, (lap_str){ring->bytes, size - before_wrap});
    inbox->is_damaged = inbox->bytes.failed;
  }
  if (size) ring->taken_bytes = taken + size;
  return inbox->is_damaged ? 0 : size;
}

bool lap_inbox_is_abandoned(const lap_inbox *inbox) {
  // Either sign alone can mislead: a sandbox may have other process ids, or drop the lock early.
  return !inbox->ring ||
         (flock(inbox->fd, LOCK_SH | LOCK_NB) == 0 && kill(inbox->pid, 0) != 0 && errno == ESRCH);
}
