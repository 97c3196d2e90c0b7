#include "probe/wire/sdk_reader.h"

#include "capture/write/rows.h"

#include <stdio.h>

// Far above real use; it keeps a damaged stream from overflowing a sum.
#define MOST_TIME_NS (INT64_C(1) << 61)

void lap_game_reader_free(lap_game_reader *reader) {
  lap_strings_free(&reader->strings);
  LAP_RELEASE(reader->run_facts);
  LAP_RELEASE(reader->segment.facts);
  LAP_RELEASE(reader->segment.viewports);
  LAP_RELEASE(reader->segment.threads);
  lap_frame_free(&reader->frame);
  LAP_RELEASE(reader->names);
  LAP_RELEASE(reader->scope_places);
}

static void clear_frame(lap_game_reader *reader) {
  lap_frame_clear(&reader->frame);
  reader->frame_is_whole = false;
}

static bool is_time(int64_t time_ns) {
  return time_ns > -MOST_TIME_NS && time_ns < MOST_TIME_NS;
}

static bool is_duration(int64_t duration_ns) {
  return duration_ns >= 0 && duration_ns < MOST_TIME_NS;
}

static lap_string_id name_of(const lap_game_reader *reader, uint64_t id) {
  return id < reader->names.count ? reader->names.items[id] : 0;
}

static uint32_t take_u32(lap_spooled *record) {
  uint32_t value;
  lap_spooled_take_fixed(record, &value, sizeof value);
  return value;
}

static lap_string_id take_string(lap_game_reader *reader, lap_spooled *record, size_t size) {
  return lap_strings_intern(&reader->strings, lap_spooled_take_text(record, size));
}

static bool read_open(lap_game_reader *reader, lap_spooled *record) {
  lap_segment *segment = &reader->segment;
  segment->id = take_u32(record);
  reader->lost_records = segment->facts.count = segment->viewports.count = segment->threads.count =
      0;
  reader->has_segment_changed = true;
  clear_frame(reader);
  return segment->id != 0;
}

static bool read_name(lap_game_reader *reader, lap_spooled *record) {
  const uint32_t id = take_u32(record);
  if (id >= LAP_MOST_GAME_NAMES || !LAP_RESERVE(reader->names, id + 1)) return false;
  reader->names.count = LAP_MAX(reader->names.count, id + 1);
  reader->names.items[id] = take_string(reader, record, SIZE_MAX);
  return true;
}

static bool read_fact(lap_game_reader *reader, lap_spooled *record, lap_program_facts *facts) {
  lap_game_fact head;
  lap_spooled_take_fixed(record, &head, sizeof head);
  lap_program_fact fact = {.key = take_string(reader, record, head.key_bytes),
                           .is_text = head.is_text,
                           .number = head.number};
  fact.text = take_string(reader, record, SIZE_MAX);
  reader->has_segment_changed |= facts == &reader->segment.facts;
  LAP_EACH (lap_program_fact, known, *facts) {
    if (known->key != fact.key) continue;
    *known = fact;
    return true;
  }
  return LAP_APPEND(*facts, fact);
}

static bool read_viewport(lap_game_reader *reader, lap_spooled *record) {
  lap_game_viewport head;
  lap_spooled_take_fixed(record, &head, sizeof head);
  LAP_EACH (const lap_viewport_definition, known, reader->segment.viewports) {
    if (known->id == head.id) return true;
  }
  lap_viewport_definition viewport = {.id = head.id,
                                      .engine_frame = head.engine_frame,
                                      .path = take_string(reader, record, (size_t)head.path_bytes)};
  viewport.name = take_string(reader, record, SIZE_MAX);
  reader->has_segment_changed = true;
  return LAP_APPEND(reader->segment.viewports, viewport);
}

static bool read_scope(lap_game_reader *reader, lap_spooled *record) {
  lap_game_scope scope;
  lap_spooled_take_fixed(record, &scope, sizeof scope);
  const lap_part part = {name_of(reader, scope.name), scope.calls, scope.duration_ns};
  if (!is_duration(part.duration_ns) || !LAP_RESERVE(reader->scope_places, part.name + 1))
    return false;
  lap_parts *scopes = &reader->frame.cpu_parts;
  uint32_t *place = &reader->scope_places.items[part.name];
  if (*place >= scopes->count || scopes->items[*place].name != part.name) {
    *place = scopes->count;
    return LAP_APPEND(*scopes, part);
  }
  scopes->items[*place].calls += part.calls;
  return is_duration(scopes->items[*place].duration_ns += part.duration_ns);
}

static bool read_marker(lap_game_reader *reader, lap_spooled *record) {
  const lap_string_id name = name_of(reader, take_u32(record));
  return LAP_APPEND(reader->frame.markers, name);
}

static bool read_counter(lap_game_reader *reader, lap_spooled *record) {
  lap_game_counter counter;
  lap_spooled_take_fixed(record, &counter, sizeof counter);
  return LAP_APPEND(reader->frame.counters,
                    (lap_counter){name_of(reader, counter.name), counter.value});
}

static bool read_observation(lap_game_reader *reader, lap_spooled *record) {
  lap_viewport_reading observation;
  lap_spooled_take_fixed(record, &observation, sizeof observation);
  return is_time(observation.observed_ns) && LAP_APPEND(reader->frame.observations, observation);
}

static bool define_thread(lap_game_reader *reader, uint32_t thread, uint32_t name) {
  lap_segment *segment = &reader->segment;
  for (uint32_t i = segment->threads.count; i-- > 0;)
    if (segment->threads.items[i].thread == thread) return true;
  reader->has_segment_changed = true;
  return LAP_APPEND(segment->threads, (lap_thread_definition){thread, name_of(reader, name)});
}

static bool add_span(lap_game_reader *reader, lap_cpu_span span) {
  return is_time(span.start_ns) && is_duration(span.duration_ns) &&
         LAP_APPEND(reader->frame.spans, span);
}

static bool read_span(lap_game_reader *reader, lap_spooled *record) {
  lap_game_span span;
  lap_spooled_take_fixed(record, &span, sizeof span);
  return define_thread(reader, span.thread, span.thread_name) &&
         add_span(reader, (lap_cpu_span){name_of(reader, span.name), span.thread, span.start_ns,
                                         span.duration_ns});
}

static bool read_tick_spans(lap_game_reader *reader, lap_spooled *record) {
  lap_game_tick_spans head;
  lap_spooled_take_fixed(record, &head, sizeof head);
  if (!is_time(head.origin_ns) || record->payload.size % sizeof(lap_game_tick_span) ||
      !define_thread(reader, head.thread, head.thread_name))
    return false;
  while (record->payload.size) {
    lap_game_tick_span span;
    lap_spooled_take_fixed(record, &span, sizeof span);
    // Both ends are converted, so that rounding never lets a child outlast its parent.
    const int64_t start_ns = lap_ns_of_ticks(
        (int64_t)(head.start_base_ticks + span.start_ticks - head.origin_ticks), head.tick_ns);
    const int64_t end_ns = lap_ns_of_ticks(
        (int64_t)(head.end_base_ticks + span.end_ticks - head.origin_ticks), head.tick_ns);
    if (!add_span(reader, (lap_cpu_span){name_of(reader, span.name), head.thread,
                                         head.origin_ns + start_ns, LAP_MAX(end_ns - start_ns, 0)}))
      return false;
  }
  return true;
}

static bool read_frame(lap_game_reader *reader, lap_spooled *record) {
  lap_game_frame sent;
  lap_spooled_take_fixed(record, &sent, sizeof sent);
  lap_frame *frame = &reader->frame;
  frame->start_ns = sent.start_ns;
  frame->end_ns = sent.end_ns;
  frame->source = LAP_FRAME_MARK;
  frame->partial = sent.partial;
  frame->cpu_names = &reader->strings;
  frame->has_scopes = true;
  frame->segment = reader->segment.id;
  frame->engine_frame = sent.engine_frame;
  frame->budget_ns = sent.budget_ns;
  frame->recorder_ns = sent.recorder_ns;
  reader->gpu_frame = sent.gpu_frame;
  reader->frame_is_whole = true;
  return reader->segment.id && is_time(sent.start_ns) && is_time(sent.end_ns) &&
         sent.end_ns >= sent.start_ns && is_duration(sent.budget_ns) &&
         is_duration(sent.recorder_ns);
}

static bool read_record(lap_game_reader *reader, lap_spooled *record) {
  switch (record->kind) {
  case LAP_GAME_OPEN: return read_open(reader, record);
  case LAP_GAME_NAME: return read_name(reader, record);
  case LAP_GAME_RUN_FACT: return read_fact(reader, record, &reader->run_facts);
  case LAP_GAME_SEGMENT_FACT: return read_fact(reader, record, &reader->segment.facts);
  case LAP_GAME_VIEWPORT: return read_viewport(reader, record);
  case LAP_GAME_SCOPE: return read_scope(reader, record);
  case LAP_GAME_MARKER: return read_marker(reader, record);
  case LAP_GAME_COUNTER: return read_counter(reader, record);
  case LAP_GAME_OBSERVATION: return read_observation(reader, record);
  case LAP_GAME_SPAN: return read_span(reader, record);
  case LAP_GAME_TICK_SPANS: return read_tick_spans(reader, record);
  case LAP_GAME_FRAME: return read_frame(reader, record);
  case LAP_GAME_CLOSE:
    lap_spooled_take_fixed(record, &reader->lost_records, sizeof(uint64_t));
    return true;
  default: return true;
  }
}

lap_game_event lap_game_read(lap_game_reader *reader, lap_str *bytes) {
  if (reader->frame_is_whole) clear_frame(reader);
  for (lap_spooled record; !reader->is_damaged && lap_spooled_next(bytes, &record);) {
    reader->is_damaged = !read_record(reader, &record) || reader->strings.failed;
    if (reader->is_damaged) break;
    if (record.kind == LAP_GAME_FRAME) return LAP_GAME_READ_FRAME;
    if (record.kind == LAP_GAME_CLOSE) return LAP_GAME_READ_CLOSE;
  }
  return reader->is_damaged ? LAP_GAME_READ_DAMAGE : LAP_GAME_READ_ALL;
}

void lap_game_write_losses(const lap_game_reader *reader, lap_text *out) {
  if (!reader->lost_records) return;
  char text[100];
  snprintf(text, sizeof text, "The program ran out of memory, and %llu records are missing.",
           (unsigned long long)reader->lost_records);
  lap_row_notice(out, reader->segment.id, "lost_records", text);
}
