// What a peer sends over a WebSocket. How the bytes are cut into reads must not matter.
#include "base/array.h"
#include "fuzz/fuzzing.h"
#include "recording/cdp/websocket.h"

static bool take(lap_str wire, size_t piece_bytes, lap_text *messages) {
  lap_websocket socket = {0};
  lap_text replies = {0};
  lap_error fault = {0};
  bool is_valid = true;
  for (size_t at = 0; is_valid && at < wire.size; at += piece_bytes) {
    const lap_str piece = {wire.data + at, LAP_MIN(piece_bytes, wire.size - at)};
    is_valid = lap_websocket_take(&socket, piece, 1 << 20, messages, &replies, &fault);
  }
  if (is_valid == lap_error_is_set(&fault)) abort();
  lap_text_free(&replies);
  return is_valid;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const lap_str wire = {(const char *)data, size};
  lap_text whole = {0}, cut = {0};
  if (take(wire, size, &whole) != take(wire, 1 + size % 7, &cut) ||
      !lap_str_equal(lap_text_view(&whole), lap_text_view(&cut)))
    abort();
  lap_text_free(&whole);
  lap_text_free(&cut);
  return 0;
}
