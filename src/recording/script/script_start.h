// Gets the agent and the profiler into a thread of Node or Deno, before the thread's own code.
#ifndef LAP_RECORDING_SCRIPT_SCRIPT_START_H
#define LAP_RECORDING_SCRIPT_SCRIPT_START_H

#include "recording/script/script.h"

void lap_script_add_thread(lap_script *script, const char *session, bool is_going_to_wait);
// Returns whether the message was a step of the thread's start.
bool lap_script_follow_start(lap_script *script, lap_script_thread *thread,
                             const lap_cdp_message *message);
// Goes on with threads that never said that they wait.
void lap_script_start_overdue_threads(lap_script *script);

void lap_script_evaluate(lap_script *script, const lap_script_thread *thread, lap_str expression);

#endif
