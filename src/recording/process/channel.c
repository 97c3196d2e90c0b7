#include "recording/process/channel.h"

#include "base/array.h"
#include "os/files.h"
#include "os/machine.h"
#include "os/processes.h"
#include "os/shared_files.h"

#include <errno.h>

// The build for Node records only scripts, which need no channel. Nothing ever comes through its
// own.
static lap_channel_settings unshared_settings;

static bool make_folder(lap_text *folder) {
  // Memory comes first: a ring on a disk would be written back to it again and again.
  const char *parents[] = {"/dev/shm", getenv("TMPDIR"), "/tmp"};
  for (size_t i = 0; i < LAP_COUNT_OF(parents); i++)
    if (parents[i] && *parents[i] == '/' && lap_make_temporary_folder(parents[i], folder))
      return true;
  return false;
}

bool lap_channel_open(lap_channel *channel, lap_error *error) {
  *channel = (lap_channel){0};
  if (!LAP_IS_NATIVE_BUILD) return (channel->settings = &unshared_settings);
  lap_text path = {0};
  if (make_folder(&channel->folder) &&
      lap_supervise_folder(&channel->cleaner, channel->folder.data, error)) {
    lap_text_printf(&path, "%s/" LAP_CHANNEL_SETTINGS_FILE, channel->folder.data);
    channel->settings = lap_shared_file_create(lap_text_c_string(&path), sizeof *channel->settings);
  }
  if (channel->settings)
    channel->settings->version = LAP_CHANNEL_VERSION;
  else
    lap_error_set(error, "cannot make shared memory for the program: %s", strerror(errno));
  lap_text_free(&path);
  return channel->settings;
}

void lap_channel_close(lap_channel *channel) {
  if (channel->settings) lap_unmap(channel->settings, sizeof *channel->settings);
  lap_supervised_end(&channel->cleaner);
  if (channel->folder.size) lap_remove_tree(channel->folder.data);
  lap_text_free(&channel->folder);
}

static bool map_inbox(int fd, lap_inbox *inbox) {
  lap_ring *ring = lap_facts_of_file(fd).size_bytes == sizeof *ring
                       ? lap_shared_file_map(fd, sizeof *ring, true)
                       : NULL;
  if (!ring) {
    lap_file_close(fd);
    return false;
  }
  *inbox = (lap_inbox){.ring = ring, .fd = fd, .kind = (lap_ring_kind)ring->kind, .pid = ring->pid};
  if (ring->version == LAP_CHANNEL_VERSION && inbox->kind < LAP_RING_KIND_COUNT && inbox->pid > 0)
    return true;
  lap_inbox_close(inbox);
  return false;
}

bool lap_channel_accept(lap_channel *channel, lap_inbox *inbox) {
  for (int fd; (fd = lap_shared_file_take(channel->folder.data, LAP_RING_PREFIX)) >= 0;)
    if (map_inbox(fd, inbox)) return true;
  return false;
}

void lap_inbox_close(lap_inbox *inbox) {
  if (inbox->ring) {
    lap_unmap(inbox->ring, sizeof *inbox->ring);
    lap_file_close(inbox->fd);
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
  return !inbox->ring || (!lap_shared_file_is_locked(inbox->fd) && !lap_process_exists(inbox->pid));
}
