// Takes a packet apart. This needs no state, so any thread can do it.
#ifndef LAP_ENGINE_IMPORT_PERFETTO_PACKET_H
#define LAP_ENGINE_IMPORT_PERFETTO_PACKET_H

#include "engine/import/perfetto/fields.h"
#include "engine/import/protobuf.h"

#define PF_BIT(field) (UINT64_C(1) << (field))

typedef struct {
  lap_str message, name, legacy;
  uint64_t fields; // a bit for each number that it has
  uint64_t type, name_id, category_id, track_uuid, time_us;
  uint32_t category_count;
  double value;
  int64_t time_ns; // set by whoever knows the clocks
} pf_event;

typedef struct {
  uint64_t sequence_id, time, clock_id, flags;
  bool has_time, follows_loss;
  uint32_t kind; // the number of the field that has its content
  lap_str content, interned, defaults, snapshot, track;
} pf_packet;

// Each fills a zeroed struct, and returns false if the message is damaged.
__attribute__((always_inline)) static inline bool pf_parse_packet(lap_str message,
                                                                  pf_packet *read) {
  lap_proto field = lap_proto_of(message);
  while (lap_proto_next(&field)) {
    switch (field.number) {
    case PF_PACKET_TIMESTAMP: read->time = field.value, read->has_time = true; break;
    case PF_PACKET_SEQUENCE: read->sequence_id = field.value; break;
    case PF_PACKET_CLOCK: read->clock_id = field.value; break;
    case PF_PACKET_FLAGS: read->flags |= field.value; break;
    case PF_PACKET_STATE_CLEARED: read->flags |= field.value ? PF_FLAG_STATE_CLEARED : 0; break;
    case PF_PACKET_PREVIOUS_DROPPED: read->follows_loss = field.value; break;
    case PF_PACKET_INTERNED: read->interned = field.bytes; break;
    case PF_PACKET_DEFAULTS: read->defaults = field.bytes; break;
    case PF_PACKET_CLOCK_SNAPSHOT: read->snapshot = field.bytes; break;
    case PF_PACKET_TRACK: read->track = field.bytes; break;
    default:
      if (field.wire != LAP_WIRE_BYTES) break;
      read->kind = field.number;
      read->content = field.bytes;
    }
  }
  return !field.is_damaged;
}

__attribute__((always_inline)) static inline bool pf_parse_event(lap_str message, pf_event *read) {
  lap_proto field = lap_proto_of(message);
  read->message = message;
  while (lap_proto_next(&field)) {
    read->fields |= PF_BIT(field.number < 64 ? field.number : 0);
    switch (field.number) {
    case PF_EVENT_TYPE: read->type = field.value; break;
    case PF_EVENT_NAME_ID: read->name_id = field.value; break;
    case PF_EVENT_TRACK: read->track_uuid = field.value; break;
    case PF_EVENT_NAME: read->name = field.bytes; break;
    case PF_EVENT_LEGACY: read->legacy = field.bytes; break;
    case PF_EVENT_DELTA_US:
    case PF_EVENT_ABSOLUTE_US: read->time_us = field.value; break;
    case PF_EVENT_INT: read->value = (double)(int64_t)field.value; break;
    case PF_EVENT_DOUBLE: read->value = lap_proto_double(field.value); break;
    case PF_EVENT_CATEGORY:
    case PF_EVENT_CATEGORY_ID: // only a single id can be remembered with a name
      read->category_id = field.value;
      read->category_count += field.wire == LAP_WIRE_VARINT ? 1 : 2;
      break;
    default: break;
    }
  }
  return !field.is_damaged;
}

#endif
