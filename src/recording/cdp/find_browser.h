// Finds Chromium, Chrome, Edge or Brave where this system keeps them.
#ifndef LAP_RECORDING_CDP_FIND_BROWSER_H
#define LAP_RECORDING_CDP_FIND_BROWSER_H

#include "base/error.h"

// `wanted` is NULL, or what the user named.
bool lap_browser_find(const char *wanted, lap_text *path, lap_error *error);
// The command or step that gets this system a browser.
const char *lap_how_to_install_browser(void);

#endif
