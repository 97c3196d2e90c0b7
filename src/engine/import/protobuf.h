// Reads the protobuf wire format in place, one field at a time.
//
//   LAP_EACH_FIELD (field, message)
//     if (field.number == 2) name = field.bytes;
#ifndef LAP_ENGINE_IMPORT_PROTOBUF_H
#define LAP_ENGINE_IMPORT_PROTOBUF_H

#include "base/text.h"

enum { LAP_WIRE_VARINT = 0, LAP_WIRE_FIXED64 = 1, LAP_WIRE_BYTES = 2, LAP_WIRE_FIXED32 = 5 };

typedef struct {
  const char *at, *end;
  bool is_damaged; // the message ends inside a field, or has no valid tag there
  // The current field. `value` is 0 for bytes, and `bytes` is empty for a number.
  uint32_t number, wire;
  uint64_t value;
  lap_str bytes;
} lap_proto;

static inline lap_proto lap_proto_of(lap_str message) {
  return (lap_proto){.at = message.data,
                     .end = message.size ? message.data + message.size : message.data};
}

static inline bool lap_proto_varint(lap_proto *proto, uint64_t *value) {
  if (proto->at != proto->end && !(*proto->at & 0x80)) {
    *value = (uint8_t)*proto->at++;
    return true;
  }
  *value = 0;
  for (unsigned shift = 0; proto->at != proto->end && shift < 64; shift += 7) {
    const uint8_t byte = (uint8_t)*proto->at++;
    *value |= (uint64_t)(byte & 0x7F) << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

static inline bool lap_proto_fixed(lap_proto *proto, size_t size, uint64_t *value) {
  *value = 0;
  if ((size_t)(proto->end - proto->at) < size) return false;
  memcpy(value, proto->at, size);
  proto->at += size;
  return true;
}

// Like lap_proto_next, for the start of a message. Bytes that reach past its end are given as far
// as they go, and then `value` is the number that is missing.
__attribute__((always_inline)) static inline bool lap_proto_next_cut(lap_proto *proto) {
  if (proto->at == proto->end || proto->is_damaged) return false;
  uint64_t tag = 0;
  bool is_sound = lap_proto_varint(proto, &tag) && tag >> 3 && tag <= UINT32_MAX;
  proto->number = (uint32_t)(tag >> 3);
  proto->wire = tag & 7;
  proto->bytes = (lap_str){proto->at, 0};
  if (proto->wire == LAP_WIRE_VARINT) {
    is_sound &= lap_proto_varint(proto, &proto->value);
  } else if (proto->wire == LAP_WIRE_BYTES) {
    is_sound &= lap_proto_varint(proto, &proto->value);
    const size_t left = (size_t)(proto->end - proto->at);
    proto->bytes = (lap_str){proto->at, proto->value < left ? (size_t)proto->value : left};
    proto->at += proto->bytes.size;
    proto->value -= proto->bytes.size;
  } else if (proto->wire == LAP_WIRE_FIXED64) {
    is_sound &= lap_proto_fixed(proto, 8, &proto->value);
  } else {
    is_sound &= proto->wire == LAP_WIRE_FIXED32 && lap_proto_fixed(proto, 4, &proto->value);
  }
  proto->is_damaged = !is_sound;
  return is_sound;
}

// Moves to the next field. False after the last one, and at damage.
__attribute__((always_inline)) static inline bool lap_proto_next(lap_proto *proto) {
  if (!lap_proto_next_cut(proto)) return false;
  proto->is_damaged = proto->wire == LAP_WIRE_BYTES && proto->value;
  return !proto->is_damaged;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `field` is declared
#define LAP_EACH_FIELD(field, message)                                                             \
  for (lap_proto field = lap_proto_of(message); lap_proto_next(&field);)
// NOLINTEND(bugprone-macro-parentheses)

// The last field of this number. Its value is 0 and its bytes are empty if there is none.
static inline lap_proto lap_proto_get(lap_str message, uint32_t number) {
  lap_proto found = {0};
  LAP_EACH_FIELD(field, message)
  if (field.number == number) found = field;
  return found;
}

static inline double lap_proto_double(uint64_t bits) {
  double number;
  memcpy(&number, &bits, sizeof number);
  return number;
}

// The values of a repeated number, whether they are packed or not. `wire` is that of one value.
typedef struct {
  lap_proto fields, packed;
  uint32_t number, wire;
  uint64_t value;
} lap_proto_list;

static inline lap_proto_list lap_proto_list_of(lap_str message, uint32_t number, uint32_t wire) {
  return (lap_proto_list){.fields = lap_proto_of(message), .number = number, .wire = wire};
}

bool lap_proto_list_next(lap_proto_list *list);

// NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared
#define LAP_EACH_REPEATED(item, message, number, wire)                                             \
  for (lap_proto_list item = lap_proto_list_of(message, number, wire); lap_proto_list_next(&item);)
// NOLINTEND(bugprone-macro-parentheses)

#endif
