// `gpulap record -- COMMAND`. Standard output is the program's, so only --json writes to it.
#ifndef LAP_CLI_RECORD_PROGRAM_H
#define LAP_CLI_RECORD_PROGRAM_H

#include "cli/recording.h"

typedef struct {
  int probe; // a lap_probe_choice
  bool starts_paused;
  bool keeps_starts;
} lap_program_settings;

// A budget of 0 leaves it to the program. Returns the exit status.
int lap_record_program_command(const lap_recording_settings *settings,
                               const lap_program_settings *program, char *const *arguments);

#endif
