// What a recording asks of its agents and then waits for, in a browser or in a script runtime.
#ifndef LAP_RECORDING_RECEIVE_AGENTS_H
#define LAP_RECORDING_RECEIVE_AGENTS_H

#include "recording/receive/agent_messages.h"

typedef struct {
  lap_realms *realms;
  lap_cdp *cdp;
  // Waits for at most one tick, and handles the messages that came. Returns how many times the user
  // has asked to stop.
  int (*pump)(void *owner);
  void *owner;
  bool may_end_scripts; // the browser is gpulap's own, and is about to be closed
  int64_t renewed_ns;
} lap_agents;

typedef struct {
  lap_str bundle; // of web/agent
  const lap_capture_options *capture;
  bool shows_panel;
  bool is_guest;            // in a process that gpulap did not start, and must leave as it found it
  const char *more_options; // JavaScript members, or NULL
} lap_agent_script;

void lap_put_agent_script(lap_text *out, const lap_agent_script *script);

// Another request to stop ends each of these waits.
// The result is in the realms' `measurement`.
void lap_agents_measure(lap_agents *agents, lap_error *error);
// Stops them, and writes their last frames.
void lap_agents_drain(lap_agents *agents);
// Call it often. An agent in an attached process removes itself when these calls stop, so it goes
// away even if the connection is lost.
void lap_agents_renew(lap_agents *agents);
void lap_agents_leave(lap_agents *agents);

#endif
