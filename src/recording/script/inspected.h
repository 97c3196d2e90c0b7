// Starts Node or Deno so that it waits for a debugger on loopback. The inspector's messages about
// that are removed from the program's output.
#ifndef LAP_RECORDING_SCRIPT_INSPECTED_H
#define LAP_RECORDING_SCRIPT_INSPECTED_H

#include "base/array.h"
#include "os/relay.h"
#include "recording/cdp/peer.h"

// Zeroed is ready.
typedef struct {
  lap_peer_kind kind;
  LAP_ARRAY(char *) arguments; // NULL-terminated
  lap_text variable;           // NAME=VALUE to set, or empty
  lap_text agent_options;      // with which the agent takes that out again
  lap_relay relay;
  lap_text address; // ws://..., once the inspector has said it
  lap_text unsent;
  uint32_t said; // a bit for each line of chatter, as each comes once
} lap_inspected;

// False for a command that is not one of these runtimes, or that only starts others.
bool lap_inspected_prepare(lap_inspected *inspected, char *const *arguments);
// Passes on the program's output. Call it often, and with `is_last` once the program has ended.
void lap_inspected_relay(lap_inspected *inspected, bool is_last);
void lap_inspected_free(lap_inspected *inspected);

#endif
