#include "recording/cdp/websocket.h"

#include "base/array.h"
#include "os/machine.h"

enum {
  CONTINUATION,
  TEXT,
  BINARY,
  CLOSE = 8,
  PING,
  PONG,
  OPCODE_BITS = 0x0F,
  RESERVED_BITS = 0x70,
  FINAL_BIT = 0x80
};
enum { SIZE_IN_2_BYTES = 126, SIZE_IN_8_BYTES, SIZE_BITS = 0x7F, MASK_BIT = 0x80 };

static void put_frame(lap_text *wire, unsigned opcode, lap_str payload) {
  const int size_bytes = payload.size < SIZE_IN_2_BYTES ? 0 : payload.size <= UINT16_MAX ? 2 : 8;
  lap_text_put_char(wire, (char)(FINAL_BIT | opcode));
  lap_text_put_char(wire, (char)(MASK_BIT | (size_bytes == 0   ? payload.size
                                             : size_bytes == 2 ? SIZE_IN_2_BYTES
                                                               : SIZE_IN_8_BYTES)));
  for (int i = size_bytes; i-- > 0;)
    lap_text_put_char(wire, (char)((uint64_t)payload.size >> 8 * i));
  char mask[4] = {0};
  lap_random_bytes(mask, sizeof mask);
  lap_text_append(wire, (lap_str){mask, sizeof mask});
  char *out = lap_text_reserve(wire, payload.size);
  if (!out) return;
  for (size_t i = 0; i < payload.size; i++)
    out[i] = (char)(payload.data[i] ^ mask[i % sizeof mask]);
  lap_text_commit(wire, payload.size);
}

void lap_websocket_put_text(lap_text *wire, lap_str text) {
  put_frame(wire, TEXT, text);
}

static bool has_whole_head(const lap_websocket *socket) {
  const unsigned size = socket->head[1] & SIZE_BITS;
  return socket->head_bytes >= 2 && socket->head_bytes == (size == SIZE_IN_8_BYTES   ? 10
                                                           : size == SIZE_IN_2_BYTES ? 4
                                                                                     : 2);
}

static bool begin_frame(lap_websocket *socket, uint64_t most_bytes, lap_error *fault) {
  const unsigned opcode = socket->head[0] & OPCODE_BITS;
  uint64_t size = socket->head_bytes == 2 ? socket->head[1] & SIZE_BITS : 0;
  for (unsigned i = 2; i < socket->head_bytes; i++) size = size << 8 | socket->head[i];
  const bool is_in_order =
      opcode >= CLOSE ? opcode <= PONG && size <= sizeof socket->control
                      : opcode <= BINARY && (opcode == CONTINUATION) == socket->is_in_message;
  if (!is_in_order || socket->head[0] & RESERVED_BITS || socket->head[1] & MASK_BIT)
    return LAP_FAIL(fault, "sent a malformed WebSocket frame");
  if (opcode < CLOSE && size > most_bytes - socket->message_bytes)
    return LAP_FAIL(fault, LAP_TOO_LARGE_FORMAT, (unsigned)(most_bytes >> 20));
  if (opcode < CLOSE) socket->message_bytes += size;
  socket->left_bytes = size;
  socket->control_bytes = 0;
  return socket->is_in_payload = true;
}

static void end_frame(lap_websocket *socket, lap_text *messages, lap_text *replies) {
  const unsigned opcode = socket->head[0] & OPCODE_BITS;
  socket->is_in_payload = false;
  socket->head_bytes = 0;
  socket->is_closed = opcode == CLOSE;
  if (opcode == PING) put_frame(replies, PONG, (lap_str){socket->control, socket->control_bytes});
  if (opcode >= CLOSE) return;
  socket->is_in_message = !(socket->head[0] & FINAL_BIT);
  if (socket->is_in_message) return;
  lap_text_put_char(messages, '\0');
  socket->message_bytes = 0;
}

bool lap_websocket_take(lap_websocket *socket, lap_str wire, uint64_t most_bytes,
                        lap_text *messages, lap_text *replies, lap_error *fault) {
  for (size_t at = 0; at < wire.size && !socket->is_closed;) {
    if (!socket->is_in_payload) {
      socket->head[socket->head_bytes++] = (unsigned char)wire.data[at++];
      if (!has_whole_head(socket)) continue;
      if (!begin_frame(socket, most_bytes, fault)) return false;
    }
    const size_t size = (size_t)LAP_MIN(socket->left_bytes, wire.size - at);
    if ((socket->head[0] & OPCODE_BITS) < CLOSE) {
      lap_text_append(messages, (lap_str){wire.data + at, size});
    } else {
      memcpy(socket->control + socket->control_bytes, wire.data + at, size);
      socket->control_bytes += (uint8_t)size;
    }
    at += size;
    socket->left_bytes -= size;
    if (!socket->left_bytes) end_frame(socket, messages, replies);
  }
  return true;
}
