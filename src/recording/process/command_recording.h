// Runs a program, and writes a capture for each of its processes that has frames.
#ifndef LAP_RECORDING_PROCESS_COMMAND_RECORDING_H
#define LAP_RECORDING_PROCESS_COMMAND_RECORDING_H

#include "probe/wire/shared_memory.h"
#include "recording/receive/capture_writer.h"

typedef struct {
  char *const *arguments; // NULL-terminated
  int64_t patience_ns;    // for the first frame, if there is a limit; 0 for the default
  int64_t duration_ns;    // from the first frame; 0 for no limit
  int64_t budget_ns;      // 0 leaves it to the program
  int64_t measure_ns;     // how long to measure for before the program is ended, or 0
  lap_str agent_script;   // for Node and Deno: the bundle of web/agent
  int64_t interval_ns;    // and the time between samples
  lap_probe_choice probe;
  bool keeps_starts;
  bool starts_paused;
  void (*on_switch)(bool is_open); // told when a signal opens or closes a segment
} lap_command_options;

// Zeroed is ready.
typedef struct {
  int exit_status; // the program's own, or 0 if it was ended at a limit
  const char *reason;
  lap_text measurement; // as JSON, if there is one

  // The captures of further processes, beside the first file. Each has its path and its error.
  LAP_ARRAY(lap_capture_writer *) others;
} lap_command_outcome;

// The first process with a frame gets `writer`, whose options the others copy. False if the program
// could not be started. Free the outcome whatever the result.
bool lap_record_program(const lap_command_options *options, lap_capture_writer *writer,
                        lap_command_outcome *outcome, lap_error *error);
void lap_command_outcome_free(lap_command_outcome *outcome);

#endif
