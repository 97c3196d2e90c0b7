// Stands between a child and this process's standard error, so that what it writes can be looked at
// first. The child gets a terminal if that is one. If standard output goes to the same place, it is
// relayed too, which keeps the two in order.
#ifndef LAP_OS_RELAY_H
#define LAP_OS_RELAY_H

#include "base/error.h"
#include "base/text.h"

// Zeroed is closed.
typedef struct {
  int read_fd;
  int child_fd;
  bool has_output;
  bool is_terminal;
} lap_relay;

bool lap_relay_open(lap_relay *relay, lap_error *error);
// In the child, and in this process once the child runs.
void lap_relay_adopt(const lap_relay *relay);
void lap_relay_hand_over(lap_relay *relay);
// Appends what has come, without waiting.
void lap_relay_read(lap_relay *relay, lap_text *text);
// Writes to the real standard error. If that fails, the child's writes fail from then on, as they
// would have without the relay.
void lap_relay_write(lap_relay *relay, lap_str bytes);
void lap_relay_copy_window_size(const lap_relay *relay);
// Processes that outlive the child are relayed on, by a process of their own.
void lap_relay_close(lap_relay *relay);

#endif
