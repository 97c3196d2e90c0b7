// Gives a page mouse and keyboard input that it cannot tell from a person's.
#ifndef LAP_RECORDING_PAGE_PAGE_INPUT_H
#define LAP_RECORDING_PAGE_PAGE_INPUT_H

#include "recording/cdp/connection.h"

// Carries out an `input` message of web/agent/setup.ts. Returns the id of the last command, whose
// answer means that the page has handled the input; or 0, with `error` set.
uint32_t lap_send_page_input(lap_cdp *cdp, const char *session, lap_json_value message,
                             lap_error *error);

#endif
