// The command's end of the shared memory. It checks every value that comes from a ring.
#ifndef LAP_RECORDING_PROCESS_CHANNEL_H
#define LAP_RECORDING_PROCESS_CHANNEL_H

#include "base/error.h"
#include "os/supervised.h"
#include "probe/wire/shared_memory.h"

typedef struct {
  lap_text folder;
  lap_supervised cleaner; // removes the folder even if this process is killed
  lap_channel_settings *settings;
} lap_channel;

// Makes the folder, with zeroed settings. Close the channel whatever the result.
bool lap_channel_open(lap_channel *channel, lap_error *error);
// Removes the folder.
void lap_channel_close(lap_channel *channel);

// One ring, and what was taken out of it. Zeroed is none.
typedef struct {
  lap_ring *ring;
  int fd;
  lap_ring_kind kind;
  int pid;
  lap_text bytes;
  size_t used_bytes; // of `bytes`
  bool is_damaged;
} lap_inbox;

// Opens the oldest ring that is new. False if there is none.
bool lap_channel_accept(lap_channel *channel, lap_inbox *inbox);
void lap_inbox_close(lap_inbox *inbox);
// Empties the ring into `bytes`, and returns how many came.
size_t lap_inbox_fill(lap_inbox *inbox);
// Whether its writer has exited or crashed.
bool lap_inbox_is_abandoned(const lap_inbox *inbox);

static inline lap_str lap_inbox_unread(const lap_inbox *inbox) {
  return (lap_str){lap_text_c_string(&inbox->bytes) + inbox->used_bytes,
                   inbox->bytes.size - inbox->used_bytes};
}
// `rest` is the end of what lap_inbox_unread gave.
static inline void lap_inbox_keep(lap_inbox *inbox, lap_str rest) {
  inbox->used_bytes = inbox->bytes.size - rest.size;
}

#endif
