// Keeps the first things that went wrong in a page, to explain why it gave no frames.
#ifndef LAP_RECORDING_PAGE_PAGE_FAULTS_H
#define LAP_RECORDING_PAGE_PAGE_FAULTS_H

#include "recording/receive/agent_messages.h"

// To start, zero it and set `url`.
typedef struct {
  const char *url;
  bool has_loaded;
  uint32_t status_question_id;
  int64_t http_status;  // of the page itself
  lap_text first_error; // an exception, or another file that failed to load
} lap_page_faults;

void lap_page_faults_free(lap_page_faults *faults);
void lap_page_faults_loaded(lap_page_faults *faults, lap_cdp *cdp, const char *session);
// Looks at every message of the connection.
void lap_page_faults_handle(lap_page_faults *faults, const lap_cdp_message *message);
void lap_page_faults_explain(const lap_page_faults *faults, const lap_realms *realms,
                             const char *target, lap_error *error);

#endif
