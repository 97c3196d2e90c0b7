// The framing of a WebSocket client, with no socket. It is our own so that a message is refused by
// its announced size, and so that no read ever blocks.
#ifndef LAP_RECORDING_CDP_WEBSOCKET_H
#define LAP_RECORDING_CDP_WEBSOCKET_H

#include "base/error.h"
#include "base/text.h"

#define LAP_TOO_LARGE_FORMAT "sent a message larger than the limit of %u MiB"

// Zeroed is at the start of a stream.
typedef struct {
  unsigned char head[10];
  uint8_t head_bytes;
  bool is_in_payload, is_in_message, is_closed;
  uint64_t left_bytes; // of the frame
  uint64_t message_bytes;
  char control[125];
  uint8_t control_bytes;
} lap_websocket;

void lap_websocket_put_text(lap_text *wire, lap_str text);
// Appends the messages in `wire` to `messages`, each with a NUL, and any answers owed to `replies`.
// False if the peer breaks the protocol, or announces a message of more than `most_bytes`.
bool lap_websocket_take(lap_websocket *socket, lap_str wire, uint64_t most_bytes,
                        lap_text *messages, lap_text *replies, lap_error *fault);

#endif
