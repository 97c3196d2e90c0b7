// Track events, in the new style that has a type, and in the old one that has a phase of Chrome
// JSON.
#include "base/json_value.h"
#include "engine/import/perfetto/state.h"

#define ARGUMENT_FIELDS                                                                            \
  (PF_BIT(PF_EVENT_ARGUMENT) | PF_BIT(PF_EVENT_TASK) | PF_BIT(PF_EVENT_LOG) |                      \
   PF_BIT(PF_EVENT_SOURCE) | PF_BIT(PF_EVENT_SOURCE_ID))
#define FLOW_FIELDS                                                                                \
  (PF_BIT(PF_EVENT_OLD_FLOWS) | PF_BIT(PF_EVENT_OLD_ENDING_FLOWS) | PF_BIT(PF_EVENT_FLOWS) |       \
   PF_BIT(PF_EVENT_ENDING_FLOWS))
// The fields from 24 to 29 and these are Chrome's own arguments. Bit 0 stands for all extensions.
#define TYPED_FIELDS                                                                               \
  (PF_BIT(0) | (PF_BIT(30) - PF_BIT(24)) | PF_BIT(32) | PF_BIT(35) | (PF_BIT(42) - PF_BIT(38)) |   \
   PF_BIT(43) | PF_BIT(49) | PF_BIT(50) | PF_BIT(55) | PF_BIT(56))

static uint32_t categories_of(pf_parser *parser, const pf_event *read, uint32_t *first) {
  lap_text *text = &parser->scratch;
  lap_text_truncate(text, 0);
  LAP_EACH_REPEATED(id, read->message, PF_EVENT_CATEGORY_ID, LAP_WIRE_VARINT) {
    if (text->size > parser->builder->room_bytes) break;
    if (text->size) lap_text_put_char(text, ',');
    lap_text_append(text,
                    pf_text(parser, pf_interned_text(parser, PF_INTERNED_CATEGORY, id.value)));
  }
  LAP_EACH_FIELD(field, read->message) {
    if (field.number != PF_EVENT_CATEGORY) continue;
    if (text->size) lap_text_put_char(text, ',');
    lap_text_append(text, field.bytes);
  }
  *first = lap_builder_string(parser->builder,
                              (lap_str){text->data, strcspn(lap_text_c_string(text), ",")});
  return lap_builder_string(parser->builder, lap_text_view(text));
}

static uint32_t site_of(pf_parser *parser, const pf_event *read, lap_event_class class) {
  pf_interned *name =
      read->name_id ? pf_find_interned(parser, PF_INTERNED_NAME, read->name_id) : NULL;
  const bool is_usual = name && read->category_count < 2;
  if (is_usual && name->site_plus_1 && name->site_category_id == read->category_id &&
      name->site_class == class)
    return name->site_plus_1 - 1;
  parser->skipped[PF_SKIP_NAME] += read->name_id && !name;
  lap_site site = {{name ? name->text : lap_builder_string(parser->builder, read->name)}};
  site.strings[LAP_BY_CATEGORY] = categories_of(parser, read, &site.strings[LAP_BY_GROUP]);
  site.strings[LAP_BY_CLASSIFICATION] = parser->classes[class];
  const uint32_t id = lap_builder_site(parser->builder, site);
  if (is_usual) *name = (pf_interned){name->text, 0, id + 1, class, read->category_id};
  return id;
}

static inline uint32_t arguments_of(pf_parser *parser, const pf_event *read) {
  return parser->builder->keeps_arguments && read->fields & ARGUMENT_FIELDS
             ? lap_builder_arguments(parser->builder, pf_arguments_json(parser, read->message))
             : 0;
}

static void add_row(pf_parser *parser, const pf_event *read, lap_row_list *list,
                    lap_event_class class, int64_t duration_ns, uint64_t value) {
  const uint32_t site = site_of(parser, read, class);
  lap_builder_add_to(
      parser->builder, list,
      (lap_row){read->time_ns, duration_ns, (int64_t)value, site, arguments_of(parser, read)});
}

static inline void add_edge(pf_parser *parser, const pf_event *read, pf_track *track, bool is_end) {
  const uint32_t site = is_end ? 0 : site_of(parser, read, LAP_CLASS_PAIRED);
  pf_add_edge(parser, track,
              (lap_row){read->time_ns, is_end ? LAP_ROW_END : LAP_ROW_BEGIN, 0, site,
                        arguments_of(parser, read)});
}

static void add_flow_point(pf_parser *parser, const pf_event *read, pf_track *track,
                           lap_event_class class, uint64_t id) {
  lap_builder_add_to(
      parser->builder, &track->lists[PF_FLOWS],
      (lap_row){read->time_ns, 0, (int64_t)lap_hash_mix(0, id), site_of(parser, read, class), 0});
}

static void add_flows(pf_parser *parser, const pf_event *read, pf_track *track) {
  static const uint32_t FIELDS[] = {PF_EVENT_OLD_FLOWS, PF_EVENT_FLOWS, PF_EVENT_OLD_ENDING_FLOWS,
                                    PF_EVENT_ENDING_FLOWS};
  for (size_t i = 0; i < LAP_COUNT_OF(FIELDS); i++)
    if (read->fields & PF_BIT(FIELDS[i]))
      LAP_EACH_REPEATED(id, read->message, FIELDS[i], i % 2 ? LAP_WIRE_FIXED64 : LAP_WIRE_VARINT)
  add_flow_point(parser, read, track, i < 2 ? LAP_CLASS_FLOW_STEP : LAP_CLASS_FLOW_END, id.value);
}

// An event can carry readings of counters, whose tracks it lists or leaves to the defaults.
static void add_extra_readings(pf_parser *parser, const pf_event *read, bool are_doubles) {
  const uint32_t tracks_field =
      are_doubles ? PF_EVENT_EXTRA_DOUBLE_TRACKS : PF_EVENT_EXTRA_INT_TRACKS;
  lap_proto_list uuids = lap_proto_list_of(read->message, tracks_field, LAP_WIRE_VARINT);
  uint32_t index = 0;
  LAP_EACH_REPEATED(item, read->message, are_doubles ? PF_EVENT_EXTRA_DOUBLES : PF_EVENT_EXTRA_INTS,
                    are_doubles ? LAP_WIRE_FIXED64 : LAP_WIRE_VARINT) {
    pf_track *track = NULL;
    if (read->fields & PF_BIT(tracks_field))
      track = lap_proto_list_next(&uuids) ? pf_track_of(parser, uuids.value) : NULL;
    else if (index < parser->sequence->extra_tracks[are_doubles].count)
      track = &parser->tracks.items[parser->sequence->extra_tracks[are_doubles].items[index++]];
    if (track)
      pf_add_reading(parser, track, read->time_ns,
                     are_doubles ? lap_proto_double(item.value) : (double)(int64_t)item.value);
  }
}

static inline pf_track *track_of(pf_parser *parser, const pf_event *read) {
  pf_sequence *sequence = parser->sequence;
  const uint64_t uuid =
      read->fields & PF_BIT(PF_EVENT_TRACK) ? read->track_uuid : sequence->track_uuid;
  if (!uuid && !read->type && sequence->has_thread && !(read->fields & PF_BIT(PF_EVENT_TRACK)))
    return pf_track_of_thread(parser, sequence->pid, sequence->tid);
  if (sequence->track_plus_1 && parser->tracks.items[sequence->track_plus_1 - 1].uuid == uuid)
    return &parser->tracks.items[sequence->track_plus_1 - 1];
  pf_track *track = pf_track_of(parser, uuid);
  if (track) sequence->track_plus_1 = (uint32_t)(track - parser->tracks.items) + 1;
  return track;
}

// An id counts within its category and scope, and if it is local, within its process.
static uint64_t legacy_id(pf_parser *parser, const pf_event *read, const uint64_t *legacy,
                          uint32_t site, uint32_t thread) {
  const lap_trace *trace = parser->builder->trace;
  const lap_str scope = lap_proto_get(read->legacy, PF_LEGACY_ID_SCOPE).bytes;
  const uint64_t process = lap_proto_get(read->legacy, PF_LEGACY_LOCAL_ID).number
                               ? trace->threads.items[thread].process + UINT64_C(1)
                               : 0;
  const uint64_t id =
      lap_hash_mix(scope.size ? lap_hash_bytes(scope.data, scope.size) : 0,
                   legacy[PF_LEGACY_ID] | legacy[PF_LEGACY_LOCAL_ID] | legacy[PF_LEGACY_GLOBAL_ID]);
  return lap_hash_mix(id, process << 32 | trace->sites.items[site].strings[LAP_BY_CATEGORY]);
}

static void add_legacy_counters(pf_parser *parser, const pf_event *read, uint32_t thread,
                                uint32_t site) {
  lap_builder *builder = parser->builder;
  lap_site named = builder->trace->sites.items[site];
  lap_json_value series;
  named.strings[LAP_BY_CLASSIFICATION] = lap_builder_word(builder, "counter");
  if (!lap_json_parse(pf_arguments_json(parser, read->message), &series, &(lap_json_fault){0}))
    return;
  LAP_JSON_EACH_MEMBER (key, value, series) {
    named.strings[LAP_BY_GROUP] = lap_builder_string(builder, lap_json_str(key, &parser->scratch));
    if (value.type == LAP_JSON_NUMBER)
      lap_builder_add_reading(builder, thread, lap_builder_site(builder, named), read->time_ns,
                              lap_json_real(value));
  }
}

static bool is_profile_name(lap_str name) {
  return lap_str_is(name, "Profile") || lap_str_is(name, "ProfileChunk") ||
         lap_str_is(name, "CpuProfile");
}

// The phases that go by an id, or straight to a thread.
static void add_legacy_by_id(pf_parser *parser, const pf_event *read, const uint64_t *legacy,
                             pf_track *track, char phase) {
  lap_builder *builder = parser->builder;
  const lap_event_class class = phase == 'b' || phase == 'e'        ? LAP_CLASS_ASYNC
                                : phase == 'S' || phase == 'F'      ? LAP_CLASS_LEGACY_ASYNC
                                : phase == 's'                      ? LAP_CLASS_FLOW_START
                                : phase == 't'                      ? LAP_CLASS_FLOW_STEP
                                : phase != 'f'                      ? LAP_CLASS_ASYNC_STEP
                                : legacy[PF_LEGACY_BINDS_ENCLOSING] ? LAP_CLASS_FLOW_END
                                                                    : LAP_CLASS_FLOW_END_NEXT;
  const uint32_t site = site_of(parser, read, class), thread = pf_thread_of_track(parser, track);
  if (builder->failed) return;
  const uint32_t name = builder->trace->sites.items[site].strings[LAP_BY_NAME];
  const uint64_t id = legacy_id(parser, read, legacy, site, thread);
  if (phase == 'C') {
    add_legacy_counters(parser, read, thread, site);
  } else if (phase == 'P' && is_profile_name(pf_text(parser, name))) {
    const lap_str arguments = pf_arguments_json(parser, read->message);
    lap_importer_add_profile_part(&parser->chrome, pf_text(parser, name), thread, id, read->time_ns,
                                  arguments);
  } else if (phase == 'e' && !name && (read->name_id || read->name.data)) {
    parser->skipped[PF_SKIP_EMPTY_END]++; // in Perfetto only an end with no name at all closes any
                                          // span
  } else if (class == LAP_CLASS_ASYNC || class == LAP_CLASS_LEGACY_ASYNC) {
    lap_builder_add_async(builder,
                          (lap_async_edge){class == LAP_CLASS_ASYNC ? id : lap_hash_mix(id, name),
                                           read->time_ns, site, arguments_of(parser, read), thread,
                                           phase == 'e' || phase == 'F'});
  } else {
    add_row(parser, read, &track->lists[class == LAP_CLASS_ASYNC_STEP ? PF_INSTANTS : PF_FLOWS],
            class, 0, id);
  }
}

static void add_legacy(pf_parser *parser, pf_event *read, pf_track *track) {
  static const char TYPE_PHASES[] = "?BEI";
  static const lap_event_class SCOPES[] = {LAP_CLASS_THREAD, LAP_CLASS_GLOBAL, LAP_CLASS_PROCESS,
                                           LAP_CLASS_THREAD};
  static const lap_event_class DIRECTIONS[] = {LAP_CLASS_FLOW_STEP, LAP_CLASS_FLOW_END,
                                               LAP_CLASS_FLOW_START, LAP_CLASS_FLOW_STEP};
  uint64_t legacy[PF_LEGACY_TID + 1] = {0};
  LAP_EACH_FIELD(field, read->legacy)
  if (field.number <= PF_LEGACY_TID) legacy[field.number] = field.value;
  if (legacy[PF_LEGACY_PID] || legacy[PF_LEGACY_TID]) {
    const int64_t pid =
        legacy[PF_LEGACY_PID] ? (int64_t)legacy[PF_LEGACY_PID] : parser->sequence->pid;
    track = pf_track_of_thread(parser, pid,
                               legacy[PF_LEGACY_TID] ? (int64_t)legacy[PF_LEGACY_TID] : pid);
  }
  if (!track) return;
  if (!read->name_id) read->name_id = legacy[PF_LEGACY_NAME_ID];
  const char phase = (char)(legacy[PF_LEGACY_PHASE] ? legacy[PF_LEGACY_PHASE]
                                                    : (uint64_t)TYPE_PHASES[read->type % 4]);
  const uint64_t duration_us = legacy[PF_LEGACY_DURATION_US];
  if (phase == 'B' || phase == 'E')
    add_edge(parser, read, track, phase == 'E');
  else if (phase == 'X' && duration_us > (uint64_t)(INT64_MAX - read->time_ns) / LAP_US_NS)
    parser->skipped[PF_SKIP_NEGATIVE]++;
  else if (phase == 'X')
    add_row(parser, read, &track->lists[PF_COMPLETE], LAP_CLASS_COMPLETE,
            (int64_t)duration_us * LAP_US_NS, 0);
  else if (phase == 'I' || phase == 'i' || phase == 'R')
    add_row(parser, read, &track->lists[PF_INSTANTS],
            phase == 'R' ? LAP_CLASS_MARK : SCOPES[legacy[PF_LEGACY_INSTANT_SCOPE] % 4], 0, 0);
  else if (phase && strchr("beSFnTpstfCP", phase))
    add_legacy_by_id(parser, read, legacy, track, phase);
  else
    parser->skipped[PF_SKIP_PHASE]++;
  if (legacy[PF_LEGACY_FLOW_DIRECTION] && phase != 'E')
    add_flow_point(parser, read, track, DIRECTIONS[legacy[PF_LEGACY_FLOW_DIRECTION] % 4],
                   legacy[PF_LEGACY_BIND_ID]);
  if (read->fields & FLOW_FIELDS) add_flows(parser, read, track);
}

// An event in the old style has its own time, in microseconds of the monotonic clock.
static void take_own_time(pf_parser *parser, pf_event *read) {
  pf_sequence *sequence = parser->sequence;
  const bool is_delta = read->fields & PF_BIT(PF_EVENT_DELTA_US);
  const uint64_t time_us = is_delta ? sequence->time_us += read->time_us : read->time_us;
  if ((is_delta && !sequence->is_whole) ||
      !pf_convert_time(&parser->clocks, pf_clock_of(&parser->clocks, 0, PF_MONOTONIC),
                       time_us * LAP_US_NS, &read->time_ns))
    read->time_ns = LAP_UNKNOWN_NS;
}

void pf_add_event(pf_parser *parser, pf_event *read) {
  if (read->fields & (PF_BIT(PF_EVENT_DELTA_US) | PF_BIT(PF_EVENT_ABSOLUTE_US)))
    take_own_time(parser, read);
  if (read->time_ns == LAP_UNKNOWN_NS) {
    parser->skipped[PF_SKIP_NO_TIME]++;
    return;
  }
  parser->skipped[PF_SKIP_TYPED_ARGUMENTS] += !!(read->fields & TYPED_FIELDS);
  if (read->fields & PF_BIT(PF_EVENT_EXTRA_INTS)) add_extra_readings(parser, read, false);
  if (read->fields & PF_BIT(PF_EVENT_EXTRA_DOUBLES)) add_extra_readings(parser, read, true);
  pf_track *track = track_of(parser, read);
  if (!track) return;
  if (read->legacy.size && read->type != PF_TYPE_COUNTER) {
    add_legacy(parser, read, track);
    return;
  }
  if (read->type == PF_TYPE_BEGIN || read->type == PF_TYPE_END)
    add_edge(parser, read, track, read->type == PF_TYPE_END);
  else if (read->type == PF_TYPE_INSTANT)
    add_row(parser, read, &track->lists[PF_INSTANTS],
            track->role == PF_PROCESS_TRACK ? LAP_CLASS_PROCESS
            : track->uuid                   ? LAP_CLASS_THREAD
                                            : LAP_CLASS_GLOBAL,
            0, 0);
  else if (read->type == PF_TYPE_COUNTER)
    pf_add_reading(parser, track, read->time_ns, read->value);
  else
    parser->skipped[PF_SKIP_PHASE]++;
  if (read->fields & FLOW_FIELDS) add_flows(parser, read, track);
}
