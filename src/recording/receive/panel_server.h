// Answers the requests of the panel that the agent shows on a page (web/api/remote_profile.ts). The
// panel's data is kept here and not in the page, because only the command has the frames of every
// frame and worker.
#ifndef LAP_RECORDING_RECEIVE_PANEL_SERVER_H
#define LAP_RECORDING_RECEIVE_PANEL_SERVER_H

#include "recording/receive/agent_messages.h"

// A question whose answer a realm is working on.
typedef struct {
  const char *answer_type; // of the message that will bring it
  int64_t id;
  int64_t context_id;
  uint32_t segment; // of that realm
  lap_text session;
} lap_panel_question;

// To start, zero it and set the first three members.
typedef struct {
  lap_realms *realms;
  lap_cdp *cdp;
  lap_detail detail;
  lap_live live;
  uint32_t realms_told; // of the detail
  LAP_ARRAY(lap_panel_question) questions;
} lap_panel_server;

void lap_panel_server_free(lap_panel_server *server);
// Looks at each message of an agent, with the params that it came in. True for a panel's question.
bool lap_panel_server_handle(lap_panel_server *server, const char *session, lap_json_value params,
                             lap_json_value message);

#endif
