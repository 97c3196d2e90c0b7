// The sets of browser flags that are known to give WebGPU a hardware GPU. On Linux no set works on
// every desktop and driver, so they are tried in turn.
#ifndef LAP_RECORDING_CDP_GPU_FLAGS_H
#define LAP_RECORDING_CDP_GPU_FLAGS_H

#include "os/machine.h"

typedef struct {
  bool headless;
  bool has_x11;
  bool has_wayland;
  lap_system system;
} lap_display_facts;

typedef enum {
  LAP_NO_WINDOW,
  LAP_WINDOW_ON_X11,
  LAP_WINDOW_ON_WAYLAND,
  LAP_ON_MACOS,
  LAP_ON_WINDOWS
} lap_window_system;

typedef struct {
  lap_window_system window_system;
  const char *name;      // for messages
  const char *arguments; // separated by spaces
  const char *features;  // for --enable-features; may be empty
} lap_gpu_flags;

// SwiftShader, with or without a window.
extern const lap_gpu_flags LAP_SOFTWARE_FLAGS;

// The next set to try after `previous`, which is NULL for the first. NULL after the last.
const lap_gpu_flags *lap_next_gpu_flags(const lap_gpu_flags *previous, lap_display_facts display);

#endif
