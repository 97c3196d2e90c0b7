// Cuts a Perfetto trace into packets as it streams in, and hands each part of a packet on.
#include "engine/import/perfetto/state.h"

enum { STEP_BYTES = 1 << 18 };

typedef struct {
  uint64_t sequence_id, time, clock_id, flags;
  bool has_time, follows_loss;
  uint32_t kind; // the number of the field that has its content
  lap_str content, interned, defaults, snapshot, track;
} packet;

static bool starts(lap_head head) {
  lap_proto field = lap_proto_of(head.bytes);
  size_t count = 0;
  for (; count < 4 && lap_proto_next_cut(&field); count++) {
    lap_proto inner = lap_proto_of(field.bytes);
    while (lap_proto_next_cut(&inner)) continue;
    if (field.number != PF_TRACE_PACKET || field.wire != LAP_WIRE_BYTES ||
        (inner.is_damaged && !field.value))
      break;
  }
  return head.is_binary && (count > 1 || (count && field.at == field.end));
}

static inline bool parse_packet(lap_str message, packet *read) {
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

static size_t read_packets(pf_parser *parser, lap_str bytes, uint64_t offset, bool are_unpacked,
                           bool *is_damaged);

static bool read_compressed(pf_parser *parser, const packet *read, uint64_t offset) {
  lap_cursor *cursor = parser->reading->cursor;
  const size_t most_bytes = lap_input_most_value_bytes(cursor->input);
  lap_text_truncate(&parser->unpacked, 0);
  bool is_damaged = !cursor->input->source.unpack(read->kind == PF_PACKET_ZLIB ? LAP_PACKED_ZLIB
                                                                               : LAP_PACKED_ZSTD,
                                                  read->content, most_bytes, &parser->unpacked);
  if (parser->unpacked.size > most_bytes) lap_cursor_refuse_long(cursor, offset);
  if (!lap_builder_check(parser->builder, !parser->unpacked.failed) || cursor->stop) return true;
  return !is_damaged && read_packets(parser, lap_text_view(&parser->unpacked), offset, true,
                                     &is_damaged) == parser->unpacked.size;
}

// False if the packet is damaged.
static inline bool read_packet(pf_parser *parser, lap_str message, uint64_t offset,
                               bool is_unpacked) {
  packet read = {0};
  if (!parse_packet(message, &read)) return false;
  if (!pf_enter_sequence(parser, read.sequence_id)) return true;
  pf_sequence *sequence = parser->sequence;
  if (read.flags & PF_FLAG_STATE_CLEARED)
    pf_clear_sequence(parser);
  else if (read.follows_loss)
    sequence->is_whole = false;
  if (read.defaults.data) pf_set_defaults(parser, read.defaults);
  if (read.interned.size) pf_add_interned(parser, read.interned);
  if (read.snapshot.size) pf_add_snapshot(&parser->clocks, sequence->id, read.snapshot);
  if (read.track.data) pf_describe_track(parser, read.track);
  if (read.flags & PF_FLAG_NEEDS_STATE && !sequence->is_whole) {
    parser->skipped[PF_SKIP_LOST_STATE]++;
    return true;
  }
  // Any packet advances an incremental clock, but only an event's time settles the trace's clock.
  int64_t time_ns = LAP_UNKNOWN_NS;
  if (read.has_time && !read.snapshot.size) {
    const uint32_t clock =
        read.clock_id ? pf_clock_of(&parser->clocks, sequence->id, read.clock_id) : sequence->clock;
    const bool is_event = read.kind == PF_PACKET_TRACK_EVENT || read.kind == PF_PACKET_RENDER_STAGE;
    if (parser->builder->failed) return true;
    if (!is_event)
      pf_advance_clock(&parser->clocks.list.items[clock], read.time);
    else if (!pf_convert_time(&parser->clocks, clock, read.time, &time_ns))
      time_ns = LAP_UNKNOWN_NS;
  }
  switch (read.kind) {
  case 0: break;
  case PF_PACKET_TRACK_EVENT: return pf_add_event(parser, read.content, time_ns);
  case PF_PACKET_RENDER_STAGE: pf_add_render_stage(parser, read.content, time_ns); break;
  case PF_PACKET_THREAD: pf_describe_thread(parser, read.content); break;
  case PF_PACKET_PROCESS: pf_describe_process(parser, read.content); break;
  case PF_PACKET_PROCESS_TREE: pf_describe_process_tree(parser, read.content); break;
  case PF_PACKET_STATS: pf_note_stats(parser, read.content); break;
  case PF_PACKET_ZLIB:
  case PF_PACKET_ZSTD:
    return !is_unpacked && parser->reading->cursor->input->source.unpack &&
           read_compressed(parser, &read, offset);
  default: parser->unread[read.kind < PF_COUNTED_FIELDS ? read.kind : 0]++;
  }
  return true;
}

// Returns the bytes of the whole packets that it read. `is_damaged` says that no packet starts
// there.
static size_t read_packets(pf_parser *parser, lap_str bytes, uint64_t offset, bool are_unpacked,
                           bool *is_damaged) {
  lap_proto field = lap_proto_of(bytes);
  size_t used = 0;
  for (; used < bytes.size && !parser->builder->failed && !parser->reading->cursor->stop;
       used = (size_t)(field.at - bytes.data)) {
    *is_damaged = bytes.data[used] != (PF_TRACE_PACKET << 3 | LAP_WIRE_BYTES);
    if (*is_damaged || !lap_proto_next(&field)) break;
    const uint64_t packet_offset = offset + (are_unpacked ? 0 : used);
    parser->packet_count++;
    if (!read_packet(parser, field.bytes, packet_offset, are_unpacked))
      lap_note_damage(&parser->damage, packet_offset,
                      "a packet is not valid protobuf, or cannot be unpacked");
  }
  return used;
}

// Nothing says where the next packet starts after damage between packets, so the reading ends
// there.
static void stop_at(pf_parser *parser, uint64_t offset, bool is_damaged) {
  lap_cursor *cursor = parser->reading->cursor;
  if (!is_damaged) lap_cursor_stop(cursor, LAP_STOP_CUT, offset, NULL);
  lap_warn(&parser->builder->trace->warnings, "truncated", is_damaged,
           "No packet starts at byte %llu, so the file is damaged there. Every packet before that "
           "was read.",
           (unsigned long long)offset);
}

static void read_file(pf_parser *parser) {
  lap_cursor *cursor = parser->reading->cursor;
  lap_input *input = cursor->input;
  const size_t most_bytes = lap_input_most_value_bytes(input);
  lap_text buffer = {0};
  uint64_t offset = lap_cursor_offset(cursor);
  for (size_t size = STEP_BYTES; !cursor->stop;) {
    char *room = lap_text_reserve(&buffer, size);
    if (!lap_builder_check(parser->builder, room && lap_input_release(input, offset))) break;
    lap_input_fetch(input, offset + size);
    const lap_str bytes = {room, lap_input_copy(input, offset, room, size)};
    bool is_damaged = false;
    const size_t used = read_packets(parser, bytes, offset, false, &is_damaged);
    offset += used;
    if (is_damaged || bytes.size < size) {
      if (used < bytes.size) stop_at(parser, offset, is_damaged);
      break;
    }
    if (!used && size >= most_bytes) lap_cursor_refuse_long(cursor, offset);
    size = used ? STEP_BYTES : LAP_MIN(size * 4, most_bytes);
  }
  lap_text_free(&buffer);
}

// V8 writes the start and the end of a profile on the monotonic clock, whatever the trace's is.
static void place_profile_bound(pf_parser *parser, lap_profile_bound *bound) {
  const uint32_t clock = pf_clock_of(&parser->clocks, 0, PF_MONOTONIC);
  if (bound->is_known && !parser->builder->failed && parser->clocks.list.items[clock].links.count)
    pf_convert_time(&parser->clocks, clock, (uint64_t)bound->ns, &bound->ns);
}

static void read_perfetto(const lap_reading *reading) {
  lap_builder *builder = reading->builder;
  pf_parser parser = {.reading = reading,
                      .builder = builder,
                      .chrome = {.builder = builder, .listed.builder = builder},
                      .clocks.builder = builder};
  for (int which = 0; which < LAP_CLASS_COUNT; which++)
    parser.classes[which] = lap_builder_word(builder, lap_event_class_names[which]);
  read_file(&parser);
  pf_free_sequences(&parser);
  pf_finish_tracks(&parser);
  LAP_EACH (lap_profile, profile, parser.chrome.profiles) {
    place_profile_bound(&parser, &profile->start);
    place_profile_bound(&parser, &profile->end);
  }
  lap_importer_finish(&parser.chrome);
  pf_warn(&parser);
  pf_clocks_free(&parser.clocks);
  lap_text *texts[] = {&parser.scratch, &parser.json, &parser.unpacked};
  for (size_t i = 0; i < LAP_COUNT_OF(texts); i++) {
    lap_builder_check(builder, !texts[i]->has_ever_failed);
    lap_text_free(texts[i]);
  }
  LAP_RELEASE(parser.gpu_names[0]);
  LAP_RELEASE(parser.gpu_names[1]);
}

const lap_format lap_perfetto_format = {"a Perfetto trace", .starts = starts,
                                        .read = read_perfetto};
