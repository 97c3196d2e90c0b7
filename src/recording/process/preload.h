// The environment that gets the SDK and the WebGPU probe to talk to the command.
#ifndef LAP_RECORDING_PROCESS_PRELOAD_H
#define LAP_RECORDING_PROCESS_PRELOAD_H

#include "base/error.h"

enum { LAP_PRELOAD_VARIABLES = 3 };

// Zeroed is ready.
typedef struct {
  char *environment[LAP_PRELOAD_VARIABLES + 1]; // NULL-terminated NAME=VALUE entries
  lap_text texts[LAP_PRELOAD_VARIABLES];
} lap_preload;

// False if there is no probe; the environment then still serves the SDK.
bool lap_preload_prepare(lap_preload *preload, const char *channel_folder, lap_error *error);
void lap_preload_free(lap_preload *preload);

#endif
