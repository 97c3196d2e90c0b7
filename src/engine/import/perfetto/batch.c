#include "engine/import/perfetto/batch.h"

size_t pf_cut_packets(lap_str bytes, pf_packet_place *places, uint32_t most_count, uint32_t *count,
                      bool *is_damaged) {
  lap_proto field = lap_proto_of(bytes);
  size_t used = 0;
  uint32_t found = 0;
  for (; used < bytes.size && found < most_count; used = (size_t)(field.at - bytes.data)) {
    if (bytes.data[used] != (PF_TRACE_PACKET << 3 | LAP_WIRE_BYTES)) {
      *is_damaged = true;
      break;
    }
    field.at++;
    uint64_t size;
    if (!lap_proto_varint(&field, &size) || size > (size_t)(field.end - field.at)) break;
    places[found++] = (pf_packet_place){(uint32_t)(field.at - bytes.data), (uint32_t)size};
    field.at += size;
  }
  *count = found;
  return used;
}

// The fields whose values a pf_plain_event has no room for.
#define VALUE_FIELDS                                                                               \
  (PF_BIT(PF_EVENT_NAME) | PF_BIT(PF_EVENT_LEGACY) | PF_BIT(PF_EVENT_DELTA_US) |                   \
   PF_BIT(PF_EVENT_ABSOLUTE_US) | PF_BIT(PF_EVENT_INT) | PF_BIT(PF_EVENT_DOUBLE))

static inline pf_plain_event plain_event_of(lap_str message) {
  pf_packet packet = {0};
  pf_event event = {0};
  if (message.size > UINT16_MAX || !pf_parse_packet(message, &packet) ||
      packet.kind != PF_PACKET_TRACK_EVENT || !packet.has_time || packet.clock_id ||
      packet.follows_loss || packet.flags & ~(uint64_t)PF_FLAG_NEEDS_STATE ||
      packet.interned.data || packet.defaults.data || packet.snapshot.data || packet.track.data ||
      !pf_parse_event(packet.content, &event) || event.fields & VALUE_FIELDS ||
      (packet.sequence_id | event.name_id | event.category_id) > UINT32_MAX ||
      (event.type | event.category_count) > UINT8_MAX)
    return (pf_plain_event){0};
  return (pf_plain_event){.time = packet.time,
                          .track_uuid = event.track_uuid,
                          .fields = event.fields,
                          .sequence_id = (uint32_t)packet.sequence_id,
                          .name_id = (uint32_t)event.name_id,
                          .category_id = (uint32_t)event.category_id,
                          .start = (uint16_t)(packet.content.data - message.data),
                          .size = (uint16_t)packet.content.size,
                          .type = (uint8_t)event.type,
                          .flags = (uint8_t)packet.flags,
                          .category_count = (uint8_t)event.category_count};
}

void pf_parse_batch_part(pf_batch *batch, uint32_t part, uint32_t part_count) {
  const uint32_t count = batch->places.count, past = count * (part + 1) / part_count;
  for (uint32_t i = count * part / part_count; i < past; i++)
    batch->events.items[i] =
        plain_event_of(pf_message_at(batch->buffer.data, batch->places.items[i]));
}

void pf_batch_free(pf_batch *batch) {
  lap_text_free(&batch->buffer);
  LAP_RELEASE(batch->places);
  LAP_RELEASE(batch->events);
}
