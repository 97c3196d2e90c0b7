// The environment that gets the SDK, the WebGPU probe and the Vulkan layer to talk to the command.
#ifndef LAP_RECORDING_PROCESS_PRELOAD_H
#define LAP_RECORDING_PROCESS_PRELOAD_H

#include "base/text.h"

enum { LAP_PRELOAD_VARIABLES = 5 };

// Zeroed is ready.
typedef struct {
  char *environment[LAP_PRELOAD_VARIABLES + 1]; // NULL-terminated NAME=VALUE entries
  lap_text texts[LAP_PRELOAD_VARIABLES];
  size_t count;
} lap_preload;

// `tell` hears of a probe that is missing, and may be NULL. The environment still serves the
// others.
void lap_preload_prepare(lap_preload *preload, const char *channel_folder,
                         void (*tell)(const char *text));
void lap_preload_free(lap_preload *preload);

#endif
