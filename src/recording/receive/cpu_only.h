// Pages that have frames and use no GPU API, such as those that draw with Canvas 2D. A context that
// animates without a device is a candidate (web/agent/trial.ts). It is dismissed as soon as any
// context has a device, since it was then a loading screen or the shell around the real program.
#ifndef LAP_RECORDING_RECEIVE_CPU_ONLY_H
#define LAP_RECORDING_RECEIVE_CPU_ONLY_H

#include "recording/receive/agent_messages.h"

void lap_candidates_add(lap_realms *realms, const char *session, int64_t context_id,
                        lap_json_value message);
// Makes realms of them, unless a device is on its way. Returns whether it made any.
bool lap_candidates_accept(lap_realms *realms);
void lap_candidates_dismiss(lap_realms *realms);
// For contexts that are gone. A NULL `session` stands for all, and a negative `context_id` for all
// of the session's.
void lap_candidates_forget(lap_realms *realms, const char *session, int64_t context_id);

// At the end of a recording.
void lap_warn_if_cpu_only(const lap_realms *realms);

#endif
