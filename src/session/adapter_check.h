// Asks a browser which WebGPU adapter a page would get.
#ifndef LAP_SESSION_ADAPTER_CHECK_H
#define LAP_SESSION_ADAPTER_CHECK_H

#include "capture/rows.h"
#include "cdp/browser.h"

typedef struct {
  bool is_found;
  lap_adapter_facts facts; // views into `texts`
  lap_text texts[4];
  lap_text product; // of the browser
} lap_adapter_check;

// Starts a browser for the purpose, and closes it again. False if the browser did not work.
bool lap_check_adapter(lap_adapter_check *check, const lap_browser_options *options,
                       lap_error *error);
void lap_adapter_check_free(lap_adapter_check *check);

#endif
