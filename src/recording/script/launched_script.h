// The part of `record -- COMMAND` that is for Node and Deno, from the start of the process to the
// end of its capture.
#ifndef LAP_RECORDING_SCRIPT_LAUNCHED_SCRIPT_H
#define LAP_RECORDING_SCRIPT_LAUNCHED_SCRIPT_H

#include "os/child.h"
#include "recording/script/inspected.h"
#include "recording/script/script.h"

// To start, zero it and set the first four members.
typedef struct {
  lap_script_options options; // its `on_tick` need not relay
  lap_capture_writer *writer;
  int64_t duration_ns; // 0 for no limit
  bool measures;

  lap_inspected inspected;
  lap_script script;
  lap_child *child;
  bool never_ran;    // it was ended while it waited for a debugger that could not connect
  const char *limit; // the reason, if the recording ended at one
} lap_launched_script;

// For a command that lap_inspected_prepare has taken. `environment` is as for lap_child_start.
bool lap_launched_script_start(lap_launched_script *launched, lap_child *child,
                               char *const *environment, lap_error *error);
// Returns when the program exits, the user asks for that, or a limit is reached. The profiles are
// then saved.
void lap_launched_script_record(lap_launched_script *launched);
// Once the process has ended.
void lap_launched_script_close(lap_launched_script *launched, const char *reason, int exit_status,
                               int signal);
void lap_launched_script_free(lap_launched_script *launched);

#endif
