// Takes a page through its --click and --setup steps, one after the other. Each step runs in the
// page (web/agent/setup.ts), and starts only once the page has loaded and has stopped setting
// WebGPU up.
#ifndef LAP_RECORDING_PAGE_PAGE_SETUP_H
#define LAP_RECORDING_PAGE_PAGE_SETUP_H

#include "recording/receive/agent_messages.h"

typedef struct {
  const char *name; // a selector to click, or the path of a script
  bool is_script;
  lap_text source; // of the script
} lap_setup_step;

typedef LAP_ARRAY(lap_setup_step) lap_setup_steps;

// To start, zero it and set the first four members.
typedef struct {
  const lap_setup_steps *steps;
  lap_realms *realms;
  lap_cdp *cdp;
  int64_t patience_ns; // for an element to appear

  lap_text session;  // of the page
  lap_text frame_id; // of its main frame
  uint32_t next_step;
  uint32_t step_id, input_id; // of the commands that are under way, or 0
  bool has_sent_input;        // in this step
  bool is_loading;
  bool is_leaving;     // a navigation has begun, and the old document is still there
  int64_t changed_ns;  // when the page last loaded or set WebGPU up
  int64_t deadline_ns; // of the step
  int64_t ended_ns;    // the last step's end, on the capture's clock
  lap_error error;
} lap_page_setup;

// Once the page is on its way to its address. `is_loading` is false for a tab that is already
// there.
void lap_page_setup_begin(lap_page_setup *setup, const char *session, lap_str frame_id,
                          bool is_loading);
// Looks at every message of the connection, and at every JSON message of an agent.
void lap_page_setup_handle(lap_page_setup *setup, const lap_cdp_message *message);
void lap_page_setup_take_agent_message(lap_page_setup *setup, lap_json_value message);
// Call it often. It starts the next step when that is due, and the recording after the last.
void lap_page_setup_poll(lap_page_setup *setup);
void lap_page_setup_free(lap_page_setup *setup);

static inline bool lap_page_setup_is_done(const lap_page_setup *setup) {
  return setup->next_step == setup->steps->count;
}

#endif
