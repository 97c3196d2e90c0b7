// Finds out what listens on a debugging port, and which of its tabs is meant.
#ifndef LAP_RECORDING_CDP_PEER_H
#define LAP_RECORDING_CDP_PEER_H

#include "recording/cdp/endpoint.h"

typedef enum { LAP_PEER_BROWSER, LAP_PEER_NODE, LAP_PEER_DENO } lap_peer_kind;

// To start, zero it and set `endpoint`.
typedef struct {
  lap_endpoint endpoint;
  lap_peer_kind kind;
  lap_text product, user_agent;
  lap_text socket_path;
  lap_text target_id, target_url; // of the tab or the script
  uint32_t match_count;           // tabs that could have been meant
} lap_peer;

// Of the tabs whose address or title contains `wanted`, it takes the one that was most recently in
// front. NULL matches every tab.
bool lap_peer_find(lap_peer *peer, const char *wanted, lap_error *error);
void lap_peer_free(lap_peer *peer);

#endif
