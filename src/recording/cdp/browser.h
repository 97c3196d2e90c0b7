// Runs the browser with a throw-away profile and the debugging pipe.
#ifndef LAP_RECORDING_CDP_BROWSER_H
#define LAP_RECORDING_CDP_BROWSER_H

#include "os/supervised.h"
#include "recording/cdp/connection.h"
#include "recording/cdp/find_browser.h"
#include "recording/cdp/gpu_flags.h"

typedef struct {
  const char *program; // NULL to look for one
  const char *const *extra_arguments;
  size_t extra_argument_count;
  bool headless;
  bool outlives_windows;
  const lap_gpu_flags *gpu_flags;
  uint32_t page_width, page_height; // that the window must have room for; 0 for the default
} lap_browser_options;

// Zeroed is not running.
typedef struct {
  lap_cdp cdp;
  lap_text program;
  lap_text product; // such as "Chrome/156.0.1.2"
  lap_text user_agent;
  lap_text folder;
  lap_supervised process;
} lap_browser;

// Returns once the browser answers, with one blank page. Close it whatever the result.
bool lap_browser_launch(lap_browser *browser, const lap_browser_options *options, lap_error *error);
// Returns once its processes and its profile are gone.
void lap_browser_close(lap_browser *browser);

#endif
