// The state that a sequence's packets share: interned names and defaults.
#include "engine/import/perfetto/state.h"

bool pf_enter_sequence(pf_parser *parser, uint64_t id) {
  if (parser->sequence && parser->sequence->id == id) return true;
  uint32_t index = parser->sequences.count;
  parser->sequence = NULL;
  if (!lap_index_find(&parser->sequence_index, lap_hash_mix(0, id), &index)) {
    const pf_sequence added = {.id = id,
                               .generation = ++parser->generation,
                               .clock = pf_clock_of(&parser->clocks, id, PF_BOOTTIME)};
    if (!LAP_BUILDER_KEEP(parser->builder, parser->sequences, added) ||
        !lap_builder_check(parser->builder,
                           lap_index_add(&parser->sequence_index, lap_hash_mix(0, id), index)))
      return false;
  }
  parser->sequence = &parser->sequences.items[index];
  return true;
}

void pf_clear_sequence(pf_parser *parser) {
  pf_sequence *sequence = parser->sequence;
  sequence->generation = ++parser->generation;
  sequence->is_whole = true;
  sequence->interned.count = 0;
  lap_index_free(&sequence->interned_index);
  sequence->interned_index = (lap_index){0};
  pf_set_defaults(parser, LAP_STR(""));
}

void pf_set_defaults(pf_parser *parser, lap_str defaults) {
  pf_sequence *sequence = parser->sequence;
  const uint64_t clock_id = lap_proto_get(defaults, PF_PACKET_CLOCK).value;
  const lap_str of_events = lap_proto_get(defaults, PF_DEFAULTS_TRACK_EVENT).bytes;
  sequence->clock = pf_clock_of(&parser->clocks, sequence->id, clock_id ? clock_id : PF_BOOTTIME);
  sequence->track_uuid = lap_proto_get(of_events, PF_EVENT_TRACK).value;
  for (int is_double = 0; is_double < 2; is_double++) {
    sequence->extra_tracks[is_double].count = 0;
    LAP_EACH_REPEATED(uuid, of_events,
                      is_double ? PF_EVENT_EXTRA_DOUBLE_TRACKS : PF_EVENT_EXTRA_INT_TRACKS,
                      LAP_WIRE_VARINT) {
      const pf_track *track = pf_track_of(parser, uuid.value);
      if (track)
        (void)LAP_BUILDER_KEEP(parser->builder, sequence->extra_tracks[is_double],
                               (uint32_t)(track - parser->tracks.items));
    }
  }
}

// A cleared sequence reuses its entries, so only growth counts against the memory limit.
static void intern(pf_parser *parser, uint64_t key, pf_interned entry) {
  pf_sequence *sequence = parser->sequence;
  const uint32_t capacity = sequence->interned.capacity;
  uint32_t index = sequence->interned.count;
  if (!lap_index_find(&sequence->interned_index, key, &index)) {
    if (!lap_builder_check(parser->builder,
                           LAP_RESERVE(sequence->interned, index + 1) &&
                               lap_index_add(&sequence->interned_index, key, index)))
      return;
    sequence->interned.count++;
    lap_builder_charge(parser->builder,
                       4 * sizeof entry * (sequence->interned.capacity - capacity));
  }
  if (sequence->interned.items) sequence->interned.items[index] = entry;
}

void pf_add_interned(pf_parser *parser, lap_str data) {
  lap_builder *builder = parser->builder;
  LAP_EACH_FIELD(field, data) {
    const uint32_t table = field.number;
    const bool is_for_arguments = table == PF_INTERNED_SOURCE || table == PF_INTERNED_LOG_BODY;
    if (is_for_arguments ? !builder->keeps_arguments
                         : table > PF_INTERNED_ARGUMENT_NAME && table != PF_INTERNED_GPU_NAME &&
                               table != PF_INTERNED_ARGUMENT_TEXT)
      continue;
    const uint64_t id = lap_proto_get(field.bytes, PF_ENTRY_ID).value;
    pf_interned entry = {
        .text = lap_builder_string(builder, lap_proto_get(field.bytes, PF_ENTRY_TEXT).bytes)};
    if (table == PF_INTERNED_SOURCE)
      entry.second_text =
          lap_builder_string(builder, lap_proto_get(field.bytes, PF_SOURCE_FUNCTION).bytes);
    intern(parser, pf_interned_key(table, id), entry);
  }
}

void pf_free_sequences(pf_parser *parser) {
  LAP_EACH (pf_sequence, sequence, parser->sequences) {
    LAP_RELEASE(sequence->interned);
    LAP_RELEASE(sequence->extra_tracks[0]);
    LAP_RELEASE(sequence->extra_tracks[1]);
    lap_index_free(&sequence->interned_index);
  }
  LAP_RELEASE(parser->sequences);
  lap_index_free(&parser->sequence_index);
}
