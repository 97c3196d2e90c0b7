// The profiled program's end of the shared memory. It keeps no file open, and only
// lap_sender_finish ever waits. Not thread-safe.
#ifndef LAP_PROBE_WIRE_SENDER_H
#define LAP_PROBE_WIRE_SENDER_H

#include "base/error.h"
#include "probe/wire/shared_memory.h"
#include "probe/wire/spool.h"

// Zeroed is not connected.
typedef struct {
  const lap_channel_settings *settings; // stays mapped for good, also in a forked child
  lap_ring *ring;
  lap_text folder;
  int64_t checked_ns; // when it last looked whether the command lives
} lap_sender;

// Maps the settings. False if no command records this program, or with `error` set if one does and
// cannot be reached.
bool lap_sender_find(lap_sender *sender, lap_error *error);
// Makes this process's ring. A forked child does not inherit it, and must set `ring` to NULL.
bool lap_sender_connect(lap_sender *sender, lap_ring_kind kind, lap_error *error);
// Moves what fits from the spool to the ring. False once the command has gone.
bool lap_sender_flush(lap_sender *sender, lap_spool *spool);
// Sends all, waiting while the command lives and reads, and marks a normal end.
void lap_sender_finish(lap_sender *sender, lap_spool *spool);

// Prints a line on standard error if memory ever ran out. Call it when the program ends. It is not
// sent as a record, since that would need memory too.
void lap_tell_of_failed_allocations(void);

#endif
