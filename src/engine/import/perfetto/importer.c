// Cuts a Perfetto trace into packets as it streams in, and hands each part of a packet on.
#include "engine/import/perfetto/batch.h"
#include "engine/import/perfetto/state.h"
#include "engine/store/tasks.h"

enum { STEP_BYTES = 1 << 19, PARSE_TASKS = 12 };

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

static void read_packet(pf_parser *parser, lap_str message, uint64_t offset, bool is_unpacked);

static bool is_stopped(const pf_parser *parser) {
  return parser->builder->failed || parser->reading->cursor->stop;
}

static bool read_compressed(pf_parser *parser, const pf_packet *read, uint64_t offset) {
  lap_cursor *cursor = parser->reading->cursor;
  const size_t most_bytes = lap_input_most_value_bytes(cursor->input);
  lap_text_truncate(&parser->unpacked, 0);
  bool is_damaged = !cursor->input->source.unpack(read->kind == PF_PACKET_ZLIB ? LAP_PACKED_ZLIB
                                                                               : LAP_PACKED_ZSTD,
                                                  read->content, most_bytes, &parser->unpacked);
  if (parser->unpacked.size > most_bytes) lap_cursor_refuse_long(cursor, offset);
  if (!lap_builder_check(parser->builder, !parser->unpacked.failed) || cursor->stop) return true;
  lap_str rest = lap_text_view(&parser->unpacked);
  while (rest.size && !is_damaged && !is_stopped(parser)) {
    pf_packet_place place;
    uint32_t count;
    const size_t used = pf_cut_packets(rest, &place, 1, &count, &is_damaged);
    if (!count) return false;
    read_packet(parser, pf_message_at(rest.data, place), offset, true);
    rest = (lap_str){rest.data + used, rest.size - used};
  }
  return !is_damaged;
}

// `event` is the packet's, or NULL if that is damaged. Returns false if the packet is damaged.
__attribute__((always_inline)) static inline bool add_packet(pf_parser *parser,
                                                             const pf_packet *read, pf_event *event,
                                                             uint64_t offset, bool is_unpacked) {
  if (!pf_enter_sequence(parser, read->sequence_id)) return true;
  pf_sequence *sequence = parser->sequence;
  if (read->flags & PF_FLAG_STATE_CLEARED)
    pf_clear_sequence(parser);
  else if (read->follows_loss)
    sequence->is_whole = false;
  if (read->defaults.data) pf_set_defaults(parser, read->defaults);
  if (read->interned.size) pf_add_interned(parser, read->interned);
  if (read->snapshot.size) pf_add_snapshot(&parser->clocks, sequence->id, read->snapshot);
  if (read->track.data) pf_describe_track(parser, read->track);
  if (read->flags & PF_FLAG_NEEDS_STATE && !sequence->is_whole) {
    parser->skipped[PF_SKIP_LOST_STATE]++;
    return true;
  }
  // Any packet advances an incremental clock, but only an event's time settles the trace's clock.
  int64_t time_ns = LAP_UNKNOWN_NS;
  if (read->has_time && !read->snapshot.size) {
    const uint32_t clock = read->clock_id
                               ? pf_clock_of(&parser->clocks, sequence->id, read->clock_id)
                               : sequence->clock;
    const bool is_event =
        read->kind == PF_PACKET_TRACK_EVENT || read->kind == PF_PACKET_RENDER_STAGE;
    if (parser->builder->failed) return true;
    if (!is_event)
      pf_advance_clock(&parser->clocks.list.items[clock], read->time);
    else if (!pf_convert_time(&parser->clocks, clock, read->time, &time_ns))
      time_ns = LAP_UNKNOWN_NS;
  }
  switch (read->kind) {
  case 0: break;
  case PF_PACKET_TRACK_EVENT:
    if (!event) return false;
    event->time_ns = time_ns;
    pf_add_event(parser, event);
    break;
  case PF_PACKET_RENDER_STAGE: pf_add_render_stage(parser, read->content, time_ns); break;
  case PF_PACKET_THREAD: pf_describe_thread(parser, read->content); break;
  case PF_PACKET_PROCESS: pf_describe_process(parser, read->content); break;
  case PF_PACKET_PROCESS_TREE: pf_describe_process_tree(parser, read->content); break;
  case PF_PACKET_STATS: pf_note_stats(parser, read->content); break;
  case PF_PACKET_ZLIB:
  case PF_PACKET_ZSTD:
    return !is_unpacked && parser->reading->cursor->input->source.unpack &&
           read_compressed(parser, read, offset);
  default: parser->unread[read->kind < PF_COUNTED_FIELDS ? read->kind : 0]++;
  }
  return true;
}

static void read_packet(pf_parser *parser, lap_str message, uint64_t offset, bool is_unpacked) {
  pf_packet read = {0};
  pf_event event = {0};
  parser->packet_count++;
  const bool is_sound = pf_parse_packet(message, &read);
  const bool has_event = read.kind == PF_PACKET_TRACK_EVENT && pf_parse_event(read.content, &event);
  if (!is_sound || !add_packet(parser, &read, has_event ? &event : NULL, offset, is_unpacked))
    lap_note_damage(&parser->damage, offset,
                    "a packet is not valid protobuf, or cannot be unpacked");
}

static inline void add_plain_event(pf_parser *parser, const pf_plain_event *plain,
                                   lap_str message) {
  const pf_packet read = {.sequence_id = plain->sequence_id,
                          .time = plain->time,
                          .has_time = true,
                          .flags = plain->flags,
                          .kind = PF_PACKET_TRACK_EVENT};
  pf_event event = {.message = {message.data + plain->start, plain->size},
                    .fields = plain->fields,
                    .type = plain->type,
                    .name_id = plain->name_id,
                    .category_id = plain->category_id,
                    .track_uuid = plain->track_uuid,
                    .category_count = plain->category_count};
  parser->packet_count++;
  add_packet(parser, &read, &event, 0, false);
}

static void add_batch(pf_parser *parser, const pf_batch *batch) {
  uint64_t offset = batch->offset;
  for (uint32_t i = 0; i < batch->places.count && !is_stopped(parser); i++) {
    const pf_packet_place place = batch->places.items[i];
    const lap_str message = pf_message_at(batch->buffer.data, place);
    if (batch->events.items[i].size)
      add_plain_event(parser, &batch->events.items[i], message);
    else
      read_packet(parser, message, offset, false);
    offset = batch->offset + place.start + place.size;
  }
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

typedef enum { MORE_FOLLOWS, AT_END, AT_CUT, AT_DAMAGE, AT_LONG_PACKET } batch_end;

// Takes the packets from `offset` on, and moves it past them.
static batch_end load_batch(pf_parser *parser, pf_batch *batch, uint64_t *offset) {
  lap_input *input = parser->reading->cursor->input;
  const size_t most_bytes = lap_input_most_value_bytes(input);
  batch->offset = *offset;
  for (size_t size = STEP_BYTES;; size = LAP_MIN(size * 4, most_bytes)) {
    char *room = lap_text_reserve(&batch->buffer, size);
    if (!lap_builder_check(parser->builder, room && lap_input_release(input, *offset)))
      return AT_END;
    lap_input_fetch(input, *offset + size);
    const lap_str bytes = {room, lap_input_copy(input, *offset, room, size)};
    const uint32_t most_count = (uint32_t)LAP_MIN(bytes.size / 2 + 1, PF_MOST_BATCH_PACKETS);
    if (!lap_builder_check(parser->builder, LAP_RESERVE(batch->places, most_count) &&
                                                LAP_RESERVE(batch->events, most_count)))
      return AT_END;
    bool is_damaged = false;
    const size_t used =
        pf_cut_packets(bytes, batch->places.items, most_count, &batch->places.count, &is_damaged);
    *offset += used;
    if (is_damaged) return AT_DAMAGE;
    if (bytes.size < size && batch->places.count < most_count)
      return used < bytes.size ? AT_CUT : AT_END;
    if (used) return MORE_FOLLOWS;
    if (size >= most_bytes) return AT_LONG_PACKET;
  }
}

// One thread adds a batch while the others parse the next.
typedef struct {
  pf_parser *parser;
  pf_batch parsed, loaded;
} pipeline;

static void run_task(void *context, uint32_t index, uint32_t worker) {
  (void)worker;
  pipeline *work = context;
  if (index)
    pf_parse_batch_part(&work->loaded, index - 1, PARSE_TASKS);
  else
    add_batch(work->parser, &work->parsed);
}

static void read_file(pf_parser *parser) {
  lap_cursor *cursor = parser->reading->cursor;
  pipeline work = {.parser = parser};
  uint64_t offset = lap_cursor_offset(cursor);
  batch_end end = MORE_FOLLOWS;
  while (end == MORE_FOLLOWS && !is_stopped(parser)) {
    end = load_batch(parser, &work.loaded, &offset);
    lap_run_tasks(parser->reading->options->workers, run_task, &work, 1 + PARSE_TASKS);
    const pf_batch spare = work.parsed;
    work.parsed = work.loaded;
    work.loaded = spare;
    work.loaded.places.count = 0;
  }
  add_batch(parser, &work.parsed);
  if (!is_stopped(parser) && end == AT_LONG_PACKET) lap_cursor_refuse_long(cursor, offset);
  if (!is_stopped(parser) && (end == AT_CUT || end == AT_DAMAGE))
    stop_at(parser, offset, end == AT_DAMAGE);
  pf_batch_free(&work.parsed);
  pf_batch_free(&work.loaded);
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
