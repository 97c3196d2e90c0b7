// Calls from WebAssembly to the JavaScript that runs it: web/command under Node, and
// web/viewer/files in the viewer's worker. The host carries calls out, and decides nothing.
#ifndef LAP_OS_NODE_HOST_H
#define LAP_OS_NODE_HOST_H

#include "base/json_value.h"

// Calls the host's function of that name. Each letter of `types` stands for one argument:
//   i  int            s  a string, or NULL          b  a lap_str, whose bytes the host may also
//   fill l  int64_t        S  strings that end with NULL j  JSON text
// The result lasts until the next call. After a failure it is absent, and errno is set.
lap_json_value lap_host_call(const char *name, const char *types, ...);

// -1 after a failure.
static inline int64_t lap_host_number(lap_json_value result) {
  return lap_json_scaled(result, 0, -1);
}

static inline int lap_host_member(lap_json_value result, const char *key) {
  return (int)lap_json_scaled(lap_json_get(result, key), 0, 0);
}

// Appends a result that is a string.
void lap_host_put_text(lap_text *out, lap_json_value result);

// Whether this thread may be asked to answer a request now. In http.c.
bool lap_http_takes_requests(void);

#endif
