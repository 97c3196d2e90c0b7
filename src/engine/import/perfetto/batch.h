// A run of packets. Most are plain events, which other threads take apart while the batch before is
// added to the trace.
#ifndef LAP_ENGINE_IMPORT_PERFETTO_BATCH_H
#define LAP_ENGINE_IMPORT_PERFETTO_BATCH_H

#include "base/array.h"
#include "engine/import/perfetto/packet.h"

enum { PF_MOST_BATCH_PACKETS = 1 << 14 };

typedef struct {
  uint32_t start, size; // of its message, within the batch
} pf_packet_place;

// All that there is to a plain event: it has a time and ids, and changes no state of its sequence.
typedef struct {
  uint64_t time, track_uuid, fields;
  uint32_t sequence_id, name_id, category_id;
  uint16_t start, size; // of the event, within its packet; the size is 0 for any other packet
  uint8_t type, flags, category_count;
} pf_plain_event;

typedef struct {
  lap_text buffer;
  uint64_t offset; // in the file
  LAP_ARRAY(pf_packet_place) places;
  LAP_ARRAY(pf_plain_event) events; // one for each place
} pf_batch;

// Finds the whole packets at the start of `bytes`, which are less than 4 GiB, and returns their
// size. `is_damaged` says that no packet starts after them.
size_t pf_cut_packets(lap_str bytes, pf_packet_place *places, uint32_t most_count, uint32_t *count,
                      bool *is_damaged);
// Fills one of `part_count` equal parts of `events`.
void pf_parse_batch_part(pf_batch *batch, uint32_t part, uint32_t part_count);
void pf_batch_free(pf_batch *batch);

static inline lap_str pf_message_at(const char *bytes, pf_packet_place place) {
  return (lap_str){bytes + place.start, place.size};
}

#endif
