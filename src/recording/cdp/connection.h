// A client of the Chrome DevTools Protocol over the debugging pipe, or over a WebSocket.
// It never blocks on a write, so a busy browser cannot deadlock it. Not thread-safe.
#ifndef LAP_RECORDING_CDP_CONNECTION_H
#define LAP_RECORDING_CDP_CONNECTION_H

#include "base/error.h"
#include "base/json_value.h"
#include "recording/cdp/websocket.h"

enum { LAP_MOST_MESSAGE_BYTES = 256 << 20 };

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

  lap_error fault; // why this side gave up, worded to follow the peer's name
  bool is_websocket;
  // As Node does it: messages of a worker's session travel inside those of the main thread.
  bool nests_sessions;
  int waking_fd; // if above 0, input on it also ends a wait
  lap_websocket websocket;
  lap_text scratch;
  lap_text unwrapped;
  int64_t heard_ns;
  int64_t asked_ns; // when the peer was asked for a sign of life that it still owes, or 0
} lap_cdp;

// Views into the inbox, valid until the next wait or message. Members that a message lacks are
// absent.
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

// Queues a command and returns its id. `session` is NULL or empty for the peer itself, and `params`
// is the JSON text of an object, or NULL.
uint32_t lap_cdp_send(lap_cdp *cdp, const char *session, const char *method, const char *params);
// The same for params that are one string member followed by `more`, the JSON text of members.
uint32_t lap_cdp_send_string(lap_cdp *cdp, const char *session, const char *method, const char *key,
                             lap_str value, const char *more);

// Moves bytes both ways, waiting at most `timeout_ns` for some. A signal ends the wait.
void lap_cdp_wait(lap_cdp *cdp, int64_t timeout_ns);
bool lap_cdp_next(lap_cdp *cdp, lap_cdp_message *message);
// Waits for the answer to `id` and drops all else. False on a timeout, a closed pipe or Ctrl-C.
bool lap_cdp_await(lap_cdp *cdp, uint32_t id, int64_t timeout_ns, lap_cdp_message *answer);

// Call it often. It asks a quiet peer for `method`, and gives up on one that then stays silent.
void lap_cdp_expect_life(lap_cdp *cdp, const char *method, int64_t patience_ns);
// Why a connection is closed, as words that can follow the peer's name, such as "closed the
// connection".
const char *lap_cdp_why_closed(const lap_cdp *cdp);

#endif
