// A client of the Chrome DevTools Protocol over the debugging pipe: NUL-terminated JSON.
// It never blocks on a write, so a busy browser cannot deadlock it. Not thread-safe.
#ifndef LAP_CDP_CONNECTION_H
#define LAP_CDP_CONNECTION_H

#include "base/error.h"
#include "base/json_value.h"

typedef struct {
  int read_fd;
  int write_fd;
  bool is_closed; // by the other side; messages may still wait to be taken
  uint32_t last_id;
  lap_text outbox;
  size_t sent_bytes;
  lap_text inbox;
  size_t taken_bytes;
  size_t searched_bytes;
} lap_cdp;

// Views into the inbox, valid until the next wait. Members that a message lacks are absent.
typedef struct {
  uint32_t id; // of the command that it answers; 0 for an event
  lap_json_value method;
  lap_json_value session;
  lap_json_value params;
  lap_json_value result;
  lap_json_value error;
} lap_cdp_message;

// Takes over the descriptors.
void lap_cdp_open(lap_cdp *cdp, int read_fd, int write_fd);
void lap_cdp_close(lap_cdp *cdp);

// Queues a command and returns its id. `session` is NULL for the browser, and `params` is the JSON
// text of an object, or NULL.
uint32_t lap_cdp_send(lap_cdp *cdp, const char *session, const char *method, const char *params);
// The same for params that are one string member followed by `more`, the JSON text of members.
uint32_t lap_cdp_send_string(lap_cdp *cdp, const char *session, const char *method, const char *key,
                             lap_str value, const char *more);

// Moves bytes both ways, waiting at most `timeout_ns` for some. A signal ends the wait.
void lap_cdp_wait(lap_cdp *cdp, int64_t timeout_ns);
bool lap_cdp_next(lap_cdp *cdp, lap_cdp_message *message);
// Waits for the answer to `id` and drops all else. False on a timeout, a closed pipe or Ctrl-C.
bool lap_cdp_await(lap_cdp *cdp, uint32_t id, int64_t timeout_ns, lap_cdp_message *answer);

#endif
