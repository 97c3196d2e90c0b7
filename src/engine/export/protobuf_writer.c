#include "engine/export/protobuf_writer.h"

#include "base/varint.h"
#include "engine/import/protobuf.h"

static size_t encode(char *bytes, uint64_t value) {
  return (size_t)(lap_varint_put(bytes, value) - bytes);
}

static void put_varint(lap_text *out, uint64_t value) {
  char bytes[LAP_MOST_VARINT_BYTES];
  lap_text_append(out, (lap_str){bytes, encode(bytes, value)});
}

void lap_proto_put_number(lap_text *out, uint32_t field, uint64_t value) {
  put_varint(out, field << 3 | LAP_WIRE_VARINT);
  put_varint(out, value);
}

void lap_proto_put_fixed(lap_text *out, uint32_t field, uint64_t bits) {
  put_varint(out, field << 3 | LAP_WIRE_FIXED64);
  lap_text_append(out, (lap_str){(const char *)&bits, sizeof bits});
}

void lap_proto_put_bytes(lap_text *out, uint32_t field, lap_str bytes) {
  put_varint(out, field << 3 | LAP_WIRE_BYTES);
  put_varint(out, bytes.size);
  lap_text_append(out, bytes);
}

// One byte is kept for the size, and the message is moved if it needs more.
size_t lap_proto_open(lap_text *out, uint32_t field) {
  lap_proto_put_bytes(out, field, LAP_STR(""));
  return out->size;
}

void lap_proto_close(lap_text *out, size_t start) {
  char bytes[LAP_MOST_VARINT_BYTES];
  const size_t size = out->size - start, size_bytes = encode(bytes, size);
  lap_text_append(out, (lap_str){bytes, size_bytes - 1});
  if (out->failed) return;
  memmove(out->data + start + size_bytes - 1, out->data + start, size);
  memcpy(out->data + start - 1, bytes, size_bytes);
}
