// A debugging port: its HTTP documents, and its WebSocket. Each call ends within its timeout, or at
// Ctrl-C. Only the host that was named is ever contacted.
#ifndef LAP_RECORDING_CDP_ENDPOINT_H
#define LAP_RECORDING_CDP_ENDPOINT_H

#include "recording/cdp/connection.h"

typedef struct {
  char host[256]; // without the brackets of an IPv6 address
  char port[6];
  char name[272]; // HOST:PORT, for messages
  int64_t timeout_ns;
} lap_endpoint;

// For HOST:PORT, or a bare PORT of this machine. A leading http:// or ws:// and a path are skipped.
bool lap_endpoint_parse(lap_endpoint *endpoint, const char *text, int64_t timeout_ns,
                        lap_error *error);
// The path of a ws:// address; empty if it has none, or one that could not be sent as it is.
const char *lap_path_of_address(const char *address);
// Replaces `body` with the document.
bool lap_endpoint_get(const lap_endpoint *endpoint, const char *path, lap_text *body,
                      lap_error *error);
// Close `cdp` whatever the result.
bool lap_endpoint_connect(const lap_endpoint *endpoint, const char *path, lap_cdp *cdp,
                          lap_error *error);

#endif
