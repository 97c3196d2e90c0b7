#include "engine/import/chrome/importer.h"
#include "base/decimal.h"
#include "engine/store/scale.h"

const char *const lap_event_class_names[LAP_CLASS_COUNT] = {
    "complete", "paired", "async",      "legacy_async", "async_step", "thread",       "process",
    "global",   "mark",   "flow_start", "flow_step",    "flow_end",   "flow_end_next"};

static uint32_t intern_raw(lap_importer *importer, lap_str raw) {
  return lap_builder_string(importer->builder, lap_unescape(raw, &importer->scratch));
}

static lap_site describe(lap_importer *importer, const lap_pair *pair, const char *classification) {
  const lap_str category = lap_pair_text(pair, 1);
  const char *comma = memchr(category.data, ',', category.size);
  lap_site site;
  site.strings[LAP_BY_NAME] = intern_raw(importer, lap_pair_text(pair, 0));
  site.strings[LAP_BY_CATEGORY] = intern_raw(importer, category);
  site.strings[LAP_BY_GROUP] =
      comma ? intern_raw(importer, (lap_str){category.data, (size_t)(comma - category.data)})
            : site.strings[LAP_BY_CATEGORY];
  site.strings[LAP_BY_CLASSIFICATION] =
      lap_builder_string(importer->builder, lap_str_of(classification));
  return site;
}

static inline uint32_t site_of(lap_importer *importer, const lap_event *event,
                               lap_event_class class) {
  uint32_t *noted = &event->site->ids_plus_1[class];
  if (LAP_RARELY(!*noted))
    *noted = 1 + lap_builder_site(importer->builder,
                                  describe(importer, event->site, lap_event_class_names[class]));
  return *noted - 1;
}

static inline uint32_t thread_of(lap_importer *importer, const lap_event *event) {
  uint32_t *noted = &event->thread->ids_plus_1[0];
  if (LAP_RARELY(!*noted)) {
    const uint32_t process_id = intern_raw(importer, lap_pair_text(event->thread, 0));
    *noted = 1 + lap_builder_thread(importer->builder, process_id,
                                    intern_raw(importer, lap_pair_text(event->thread, 1)));
  }
  return *noted - 1;
}

static bool is_named(const lap_event *event, const char *name) {
  return lap_str_is(lap_pair_text(event->site, 0), name);
}

static inline void add_row(lap_importer *importer, const lap_event *event, lap_kind kind,
                           lap_event_class class, int64_t duration_ns, uint64_t value,
                           lap_str arguments) {
  const lap_row row = {event->time_ns, duration_ns, (int64_t)value, site_of(importer, event, class),
                       arguments.size ? lap_builder_arguments(importer->builder, arguments) : 0};
  lap_builder_add(importer->builder, kind, thread_of(importer, event), row);
}

static void add_bound_flows(lap_importer *importer, const lap_event *event) {
  const bool comes_in = event->flags & LAP_EVENT_FLOW_IN,
             goes_out = event->flags & LAP_EVENT_FLOW_OUT;
  if (comes_in || goes_out)
    add_row(importer, event, LAP_KIND_FLOWS,
            !comes_in  ? LAP_CLASS_FLOW_START
            : goes_out ? LAP_CLASS_FLOW_STEP
                       : LAP_CLASS_FLOW_END,
            0, event->id, LAP_STR(""));
}

static void add_odd_complete(lap_importer *importer, const lap_event *event, lap_str arguments) {
  if (event->duration_state == LAP_NUMBER_NONE) {
    importer->skipped[LAP_SKIP_NO_DURATION]++;
    add_row(importer, event, LAP_KIND_UNCLOSED, LAP_CLASS_COMPLETE, 0, 0, arguments);
  } else {
    importer->skipped[event->duration_state == LAP_NUMBER_JUST_BELOW_ZERO || event->duration_ns < 0
                          ? LAP_SKIP_NEGATIVE
                          : LAP_SKIP_TIME_RANGE]++;
  }
}

// An id counts within its category, and if it is local, within its process.
static uint64_t scoped_id(lap_importer *importer, const lap_event *event, uint32_t site) {
  const uint32_t thread = thread_of(importer, event);
  if (importer->builder->failed) return 0;
  const lap_trace *trace = importer->builder->trace;
  const uint64_t process =
      event->flags & LAP_EVENT_ID_IS_LOCAL ? trace->threads.items[thread].process + UINT64_C(1) : 0;
  return lap_hash_mix(event->id, process << 32 | trace->sites.items[site].strings[LAP_BY_CATEGORY]);
}

static void add_async(lap_importer *importer, const lap_event *event, lap_event_class class,
                      bool is_end, lap_str arguments) {
  const uint32_t site = site_of(importer, event, class);
  lap_async_edge edge = {scoped_id(importer, event, site),
                         event->time_ns,
                         site,
                         lap_builder_arguments(importer->builder, arguments),
                         thread_of(importer, event),
                         is_end};
  // The old kind does not nest, so there the name is part of the id.
  if (class == LAP_CLASS_LEGACY_ASYNC && !importer->builder->failed)
    edge.id =
        lap_hash_mix(edge.id, importer->builder->trace->sites.items[site].strings[LAP_BY_NAME]);
  lap_builder_add_async(importer->builder, edge);
}

static void add_flow(lap_importer *importer, const lap_event *event, lap_event_class class,
                     lap_str arguments) {
  add_row(importer, event, LAP_KIND_FLOWS, class, 0,
          scoped_id(importer, event, site_of(importer, event, class)), arguments);
}

// Each numeric argument is a series, whose key is the row's group.
static void add_counters(lap_importer *importer, const lap_event *event, lap_str arguments) {
  lap_builder *builder = importer->builder;
  uint32_t *last_site = &event->site->ids_plus_1[LAP_CLASS_COUNT];
  bool has_series = false;
  lap_cursor_set_text(&importer->arguments, arguments);
  LAP_EACH_MEMBER (&importer->arguments) {
    double number;
    if (!lap_real_number(lap_cursor_value(&importer->arguments), &number) || builder->failed)
      continue;
    const lap_str series = lap_text_view(&importer->arguments.key);
    if (!*last_site ||
        !lap_str_equal(series, lap_site_text(builder->trace, *last_site - 1, LAP_BY_GROUP))) {
      lap_site site = *last_site ? builder->trace->sites.items[*last_site - 1]
                                 : describe(importer, event->site, "counter");
      site.strings[LAP_BY_GROUP] = lap_builder_string(builder, series);
      *last_site = 1 + lap_builder_site(builder, site);
    }
    lap_builder_add_reading(builder, thread_of(importer, event), *last_site - 1, event->time_ns,
                            number);
    has_series = true;
  }
  importer->skipped[LAP_SKIP_COUNTER] += !has_series;
}

void lap_importer_note_data_loss(lap_importer *importer) {
  lap_warn(&importer->builder->trace->warnings, "data_loss", 1,
           "The trace says that its recorder lost events, so totals may be too low.");
}

void lap_importer_label_process(lap_importer *importer, uint32_t process, uint32_t labels) {
  if (labels)
    (void)LAP_BUILDER_KEEP(importer->builder, importer->labels,
                           (lap_owner){.process = process, .name = labels});
}

// PyTorch gives its CPU and each GPU the same name, and tells them apart by their labels. Of
// several labels for a process the last stands.
static void join_labels(lap_importer *importer) {
  lap_builder *builder = importer->builder;
  lap_text *name = &importer->scratch;
  uint8_t *is_done = calloc((size_t)builder->trace->processes.count + 1, 1);
  for (uint32_t i = importer->labels.count;
       lap_builder_check(builder, is_done) && is_done && i-- > 0;) {
    const lap_owner label = importer->labels.items[i];
    lap_owner *process = &builder->trace->processes.items[label.process];
    if (is_done[label.process]) continue;
    is_done[label.process] = 1;
    lap_text_set(name, lap_texts_get(&builder->trace->strings, process->name));
    lap_text_put(name, process->name ? " [" : "");
    lap_text_append(name, lap_texts_get(&builder->trace->strings, label.name));
    lap_text_put(name, process->name ? "]" : "");
    process->name = lap_builder_string(builder, lap_text_view(name));
  }
  free(is_done);
  LAP_RELEASE(importer->labels);
}

static lap_str text_argument(lap_importer *importer, lap_str arguments, const char *key) {
  lap_cursor_set_text(&importer->arguments, arguments);
  return lap_cursor_find(&importer->arguments, key) ? lap_cursor_text(&importer->arguments)
                                                    : LAP_STR("");
}

static void add_metadata(lap_importer *importer, const lap_event *event, lap_str arguments) {
  lap_builder *builder = importer->builder;
  const bool is_of_process =
      is_named(event, "process_name") || is_named(event, "process_sort_index");
  const bool is_name = is_named(event, "process_name") || is_named(event, "thread_name");
  if (is_named(event, "trace_buffer_overflowed")) lap_importer_note_data_loss(importer);
  if (is_named(event, LAP_WEIGHTS_KEY))
    lap_trace_drop_timeline_named(builder->trace, text_argument(importer, arguments, "unit"));
  if (is_named(event, "process_labels")) {
    const uint32_t process =
        lap_builder_process(builder, intern_raw(importer, lap_pair_text(event->thread, 0)));
    lap_importer_label_process(
        importer, process,
        lap_builder_string(builder, text_argument(importer, arguments, "labels")));
  }
  if (!is_of_process && !is_name && !is_named(event, "thread_sort_index")) return;
  const uint32_t index =
      is_of_process
          ? lap_builder_process(builder, intern_raw(importer, lap_pair_text(event->thread, 0)))
          : thread_of(importer, event);
  lap_cursor_set_text(&importer->arguments, arguments);
  if (builder->failed || !lap_cursor_find(&importer->arguments, is_name ? "name" : "sort_index"))
    return;
  lap_owner *owner = is_of_process ? &builder->trace->processes.items[index]
                                   : &builder->trace->threads.items[index];
  int64_t sort_index;
  if (is_name)
    owner->name = lap_builder_string(builder, lap_cursor_text(&importer->arguments));
  else if (lap_cursor_number(&importer->arguments, 0, &sort_index))
    owner->sort_index = (int32_t)LAP_MAX(LAP_MIN(sort_index, INT32_MAX), INT32_MIN);
}

// Ids repeat across processes, and chunks come from another thread than the one that was sampled.
void lap_importer_add_profile_part(lap_importer *importer, lap_str name, uint32_t thread,
                                   uint64_t id, int64_t time_ns, lap_str arguments) {
  lap_builder *builder = importer->builder;
  if (builder->failed) return;
  const bool is_whole = lap_str_is(name, "CpuProfile"), is_start = lap_str_is(name, "Profile");
  const uint64_t key = lap_hash_mix(id, builder->trace->threads.items[thread].process);
  uint32_t index = importer->profiles.count;
  if ((is_whole || !lap_index_find(&importer->profile_index, key, &index)) &&
      !(lap_builder_charge(builder, 2 * sizeof(lap_profile)) &&
        lap_builder_check(builder,
                          (is_whole || lap_index_add(&importer->profile_index, key, index)) &&
                              LAP_APPEND(importer->profiles,
                                         (lap_profile){.builder = builder, .thread = thread}))))
    return;
  lap_profile *profile = &importer->profiles.items[index];
  if (is_start) {
    profile->thread = thread;
    profile->start = (lap_profile_bound){time_ns, time_ns, true};
  }
  lap_cursor_set_text(&importer->arguments, arguments);
  if (lap_cursor_find(&importer->arguments, "data"))
    lap_profile_read_object(profile, &importer->arguments);
}

static void add_profile_part(lap_importer *importer, const lap_event *event, lap_str arguments) {
  lap_importer_add_profile_part(importer, lap_pair_text(event->site, 0), thread_of(importer, event),
                                event->id, event->time_ns, arguments);
}

static bool take_segment_mark(lap_importer *importer, const lap_event *event, lap_str arguments) {
  if (!importer->marks || !is_named(event, "TimeStamp")) return false;
  lap_cursor *cursor = &importer->arguments;
  lap_cursor_set_text(cursor, arguments);
  if (!lap_cursor_find(cursor, "data") || !lap_cursor_find(cursor, "message")) return false;
  const lap_str text = lap_cursor_text(cursor);
  const lap_str lead = LAP_STR("gpulap ");
  if (!lap_str_starts_with(text, lead.data)) return false;
  const char *first = text.data + lead.size, *end = text.data + text.size;
  const char *space = memchr(first, ' ', (size_t)(end - first));
  int64_t segment, capture_ns;
  if (!space || !lap_decimal_parse((lap_str){first, (size_t)(space - first)}, 0, &segment) ||
      !lap_decimal_parse((lap_str){space + 1, (size_t)(end - space - 1)}, 6, &capture_ns))
    return false;
  const lap_segment_mark mark = {(uint32_t)segment, thread_of(importer, event), event->time_ns,
                                 capture_ns};
  if (lap_builder_charge(importer->builder, 2 * sizeof mark))
    lap_builder_check(importer->builder, LAP_APPEND(*importer->marks, mark));
  return true;
}

static void add_other(lap_importer *importer, const lap_event *event, lap_str arguments) {
  lap_builder_see_time(importer->builder, event->time_ns, event->time_ns);
  switch (event->phase) {
  case 'X': add_odd_complete(importer, event, arguments); break;
  case 'b':
  case 'e': add_async(importer, event, LAP_CLASS_ASYNC, event->phase == 'e', arguments); break;
  case 'S':
  case 'F':
    add_async(importer, event, LAP_CLASS_LEGACY_ASYNC, event->phase == 'F', arguments);
    break;
  case 'n':
  case 'T':
  case 'p':
    add_row(importer, event, LAP_KIND_INSTANTS, LAP_CLASS_ASYNC_STEP, 0,
            scoped_id(importer, event, site_of(importer, event, LAP_CLASS_ASYNC_STEP)), arguments);
    break;
  case 'R': add_row(importer, event, LAP_KIND_INSTANTS, LAP_CLASS_MARK, 0, 0, arguments); break;
  case 'i':
  case 'I':
    if (is_named(event, "CpuProfile"))
      add_profile_part(importer, event, arguments);
    else if (!take_segment_mark(importer, event, arguments))
      add_row(importer, event, LAP_KIND_INSTANTS,
              event->scope == 'g'   ? LAP_CLASS_GLOBAL
              : event->scope == 'p' ? LAP_CLASS_PROCESS
                                    : LAP_CLASS_THREAD,
              0, 0, arguments);
    break;
  case 's': add_flow(importer, event, LAP_CLASS_FLOW_START, arguments); break;
  case 't': add_flow(importer, event, LAP_CLASS_FLOW_STEP, arguments); break;
  case 'f':
    add_flow(importer, event,
             event->flags & LAP_EVENT_BINDS_ENCLOSING ? LAP_CLASS_FLOW_END
                                                      : LAP_CLASS_FLOW_END_NEXT,
             arguments);
    break;
  case 'C': add_counters(importer, event, arguments); break;
  case 'P':
    if (event->flags & LAP_EVENT_HAS_STACK)
      lap_profile_add_listed(&importer->listed, (lap_listed_sample){event->time_ns, event->id,
                                                                    thread_of(importer, event)});
    else if (is_named(event, "Profile") || is_named(event, "ProfileChunk") ||
             is_named(event, "CpuProfile"))
      add_profile_part(importer, event, arguments);
    else
      add_row(importer, event, LAP_KIND_INSTANTS, LAP_CLASS_THREAD, 0, 0, arguments);
    break;
  default: importer->skipped[LAP_SKIP_PHASE]++;
  }
}

static inline bool has_time(const lap_event *event) {
  return event->time_state == LAP_NUMBER_GOOD || event->time_state == LAP_NUMBER_JUST_BELOW_ZERO;
}

// False unless the event is a sound complete span, a begin or an end. Those three come in no order
// that a branch could learn.
static inline bool find_span_duration(const lap_event *event, int64_t *duration_ns) {
  int64_t end_ns;
  const bool is_complete = (event->phase == 'X') & (event->duration_state == LAP_NUMBER_GOOD) &
                           (event->duration_ns >= 0) &
                           !__builtin_add_overflow(event->time_ns, event->duration_ns, &end_ns);
  const bool is_end = event->phase == 'E';
  const int64_t edge_mask = (int64_t)is_complete - 1;
  *duration_ns = (event->duration_ns & ~edge_mask) | ((LAP_ROW_BEGIN - is_end) & edge_mask);
  return has_time(event) & (is_complete | is_end | (event->phase == 'B'));
}

static void add_event(lap_importer *importer, const lap_event_batch *batch,
                      const lap_event *event) {
  const lap_str arguments = {lap_text_c_string(&batch->arguments) + event->arguments_offset,
                             event->arguments_size};
  int64_t duration_ns;
  if (find_span_duration(event, &duration_ns)) {
    add_row(importer, event, LAP_KIND_SYNC, (lap_event_class)(duration_ns < 0), duration_ns, 0,
            arguments);
    if (event->flags && duration_ns != LAP_ROW_END) add_bound_flows(importer, event);
  } else if (event->phase == 'M') {
    add_metadata(importer, event, arguments);
  } else if (event->phase && has_time(event)) {
    add_other(importer, event, arguments);
  } else if (event->flags & LAP_EVENT_IS_DAMAGED) {
    lap_note_damage(&importer->damage, event->id, batch->first_cause);
  } else {
    importer->skipped[!event->phase                          ? LAP_SKIP_NOT_EVENT
                      : event->time_state == LAP_NUMBER_NONE ? LAP_SKIP_NO_TIME
                                                             : LAP_SKIP_TIME_RANGE]++;
  }
}

// Does what add_event would for the usual spans, which need no new id, memory or flow. Returns the
// first other event.
static const lap_event *add_usual_spans(lap_builder *builder, const lap_event *event,
                                        const lap_event *end) {
  lap_thread_rows *const threads = builder->rows.items;
  int64_t first_ns = builder->first_ns, last_ns = builder->last_ns;
  for (int64_t duration_ns; event < end; event++) {
    lap_prefetch_ahead(event);
    if (!find_span_duration(event, &duration_ns) || (event->flags | event->arguments_size)) break;
    const uint32_t site_plus_1 = event->site->ids_plus_1[duration_ns < 0],
                   thread_plus_1 = event->thread->ids_plus_1[0];
    if (!site_plus_1 || !thread_plus_1) break;
    lap_row_list *list = &threads[thread_plus_1 - 1].of_kind[LAP_KIND_SYNC];
    if (list->count == list->capacity) break;
    lap_row_list_add(list, (lap_row){event->time_ns, duration_ns, 0, site_plus_1 - 1, 0});
    first_ns = LAP_MIN(first_ns, event->time_ns);
    last_ns = LAP_MAX(last_ns, event->time_ns + LAP_MAX(duration_ns, 0));
  }
  lap_builder_see_time(builder, first_ns, last_ns);
  return event;
}

void lap_import_events(lap_importer *importer, const lap_event_batch *batch) {
  importer->event_count += batch->events.count;
  importer->repaired_count += batch->repaired_count;
  LAP_EACH (const lap_event, event, batch->events) {
    const lap_event *const last = batch->events.items + batch->events.count - 1;
    if (!importer->builder->failed) event = add_usual_spans(importer->builder, event, last);
    __builtin_prefetch(event[LAP_MIN(8, last - event)].site);
    add_event(importer, batch, event);
  }
}

void lap_importer_finish(lap_importer *importer) {
  static const char *const WARNINGS[LAP_SKIP_COUNT][2] = {
      {"not_an_event", "An item that is not an object with a \"ph\" was skipped."},
      {"no_timestamp", "An event with no usable \"ts\" was skipped."},
      {"time_out_of_range",
       "An event whose time does not fit in 64 bits of nanoseconds was skipped."},
      {"negative_duration", "An event with a negative \"dur\" was skipped."},
      {"no_duration", "A complete event has no usable \"dur\", and is left out of the totals."},
      {"unsupported_phase", "An event of a phase that holds no timing, such as an object or a "
                            "memory dump, was skipped."},
      {"empty_counter", "A counter event with no number was skipped."},
  };
  for (int reason = 0; reason < LAP_SKIP_COUNT; reason++)
    lap_warn(&importer->builder->trace->warnings, WARNINGS[reason][0], importer->skipped[reason],
             "%s", WARNINGS[reason][1]);
  lap_warn(&importer->builder->trace->warnings, "bare_backslashes", importer->repaired_count,
           "A string has backslashes that are not escaped, as in a Windows path. They were kept as "
           "they are.");
  join_labels(importer);
  LAP_EACH (lap_profile, profile, importer->profiles) lap_profile_finish(profile);
  lap_profile_finish(&importer->listed);
  LAP_RELEASE(importer->profiles);
  lap_index_free(&importer->profile_index);
  lap_builder_check(importer->builder, !lap_cursor_lost_text(&importer->arguments) &&
                                           !importer->scratch.has_ever_failed);
  lap_cursor_free(&importer->arguments);
  lap_text_free(&importer->scratch);
}
