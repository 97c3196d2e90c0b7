// What a trace says about its tracks, threads and processes.
#include "base/words.h"
#include "engine/import/perfetto/state.h"
#include "engine/store/scale.h"

pf_track *pf_track_of(pf_parser *parser, uint64_t uuid) {
  uint32_t index = parser->tracks.count;
  if (!lap_index_find(&parser->track_index, lap_hash_mix(0, uuid), &index) &&
      LAP_BUILDER_KEEP(parser->builder, parser->tracks, (pf_track){.uuid = uuid, .multiplier = 1}))
    lap_builder_check(parser->builder,
                      lap_index_add(&parser->track_index, lap_hash_mix(0, uuid), index));
  return parser->builder->failed ? NULL : &parser->tracks.items[index];
}

static uint32_t thread_of(lap_builder *builder, int64_t pid, int64_t tid) {
  const uint32_t process_id = lap_builder_number(builder, pid);
  return lap_builder_thread(builder, process_id, lap_builder_number(builder, tid));
}

static void give_to_thread(pf_parser *parser, pf_track *track, uint32_t thread) {
  const lap_trace *trace = parser->builder->trace;
  if (parser->builder->failed) return;
  track->role = PF_THREAD_TRACK;
  track->thread = thread;
  track->process_id = trace->processes.items[trace->threads.items[thread].process].id;
}

pf_track *pf_track_of_thread(pf_parser *parser, int64_t pid, int64_t tid) {
  pf_track *track =
      pf_track_of(parser, lap_hash_mix(lap_hash_mix(UINT64_MAX, (uint64_t)pid), (uint64_t)tid));
  if (track && track->role != PF_THREAD_TRACK)
    give_to_thread(parser, track, thread_of(parser->builder, pid, tid));
  return parser->builder->failed ? NULL : track;
}

// A command line is only a stand-in for a name, and any real name replaces it.
static void name_process(lap_builder *builder, uint32_t process_id, lap_str name, bool replaces) {
  const bool is_command = lap_str_starts_with(name, "/");
  if (is_command) name.size = lap_str_find(name, " -");
  const uint32_t process = lap_builder_process(builder, process_id),
                 string = lap_builder_string(builder, name);
  if (!string) return;
  uint32_t *known = &builder->trace->processes.items[process].name;
  if (!*known ||
      (!is_command &&
       (replaces || lap_str_starts_with(lap_texts_get(&builder->trace->strings, *known), "/"))))
    *known = string;
}

uint32_t pf_describe_process(pf_parser *parser, lap_str descriptor) {
  lap_builder *builder = parser->builder;
  const uint32_t process_id =
      lap_builder_number(builder, (int64_t)lap_proto_get(descriptor, PF_PROCESS_PID).value);
  lap_text_truncate(&parser->scratch, 0);
  size_t word_count = 0;
  LAP_EACH_FIELD(field, descriptor) {
    if (field.number == PF_PROCESS_NAME || (field.number == PF_PROCESS_COMMAND && !word_count++))
      name_process(builder, process_id, field.bytes, field.number == PF_PROCESS_NAME);
    if (field.number != PF_PROCESS_LABEL) continue;
    if (parser->scratch.size) lap_text_put_char(&parser->scratch, ',');
    lap_text_append(&parser->scratch, field.bytes);
  }
  const uint32_t process = lap_builder_process(builder, process_id);
  lap_importer_label_process(&parser->chrome, process,
                             lap_builder_string(builder, lap_text_view(&parser->scratch)));
  return process_id;
}

uint32_t pf_describe_thread(pf_parser *parser, lap_str descriptor) {
  lap_builder *builder = parser->builder;
  pf_sequence *sequence = parser->sequence;
  const lap_proto reference = lap_proto_get(descriptor, PF_THREAD_REFERENCE_US);
  sequence->has_thread = true;
  sequence->pid = (int64_t)lap_proto_get(descriptor, PF_THREAD_PID).value;
  sequence->tid = (int64_t)lap_proto_get(descriptor, PF_THREAD_TID).value;
  if (reference.number) sequence->time_us = reference.value;
  const uint32_t thread = thread_of(builder, sequence->pid, sequence->tid);
  lap_builder_name_thread(
      builder, thread, 0,
      lap_builder_string(builder, lap_proto_get(descriptor, PF_THREAD_NAME).bytes));
  return thread;
}

void pf_describe_process_tree(pf_parser *parser, lap_str tree) {
  enum { PROCESS = 1, PID = 1, COMMAND = 3 };
  LAP_EACH_FIELD(entry, tree) {
    if (entry.number != PROCESS) continue;
    const uint32_t process_id =
        lap_builder_number(parser->builder, (int64_t)lap_proto_get(entry.bytes, PID).value);
    LAP_EACH_FIELD(word, entry.bytes) {
      if (word.number != COMMAND) continue;
      name_process(parser->builder, process_id, word.bytes, false);
      break;
    }
  }
}

static void describe_counter(pf_parser *parser, pf_track *track, lap_str descriptor) {
  const int64_t multiplier = (int64_t)lap_proto_get(descriptor, PF_COUNTER_MULTIPLIER).value;
  track->role = PF_COUNTER_TRACK;
  track->is_thread_time = lap_proto_get(descriptor, PF_COUNTER_TYPE).value;
  track->is_incremental = lap_proto_get(descriptor, PF_COUNTER_IS_INCREMENTAL).value;
  track->multiplier = multiplier > 0 ? (double)multiplier : 1;
  track->category =
      lap_builder_string(parser->builder, lap_proto_get(descriptor, PF_COUNTER_CATEGORY).bytes);
}

static void read_description(pf_parser *parser, pf_track *track, lap_str about) {
  lap_builder *builder = parser->builder;
  if (lap_str_is(about, PF_ABOUT_SYNC)) track->role = PF_SYNC_TRACK;
  if (lap_str_is(about, PF_ABOUT_FLOWS)) track->role = PF_FLOW_TRACK;
  if (lap_str_starts_with(about, PF_ABOUT_WEIGHTS))
    lap_trace_drop_timeline_named(builder->trace, lap_str_from(about, strlen(PF_ABOUT_WEIGHTS)));
  if (!lap_str_starts_with(about, PF_ABOUT_SERIES)) return;
  const lap_str series = lap_str_from(about, strlen(PF_ABOUT_SERIES));
  lap_text_set(&parser->scratch, pf_text(parser, track->name)); // it ends in a space and the series
  if (parser->scratch.size <= series.size) return;
  track->name = lap_builder_string(
      builder, (lap_str){parser->scratch.data, parser->scratch.size - series.size - 1});
  track->series = lap_builder_string(builder, series);
}

// Chrome can give the type of a process in place of its name.
static void name_by_chrome_type(pf_parser *parser, const pf_track *track, lap_str descriptor) {
  static const char *const PROCESSES[] = {"",       "Browser",        "Renderer",   "Utility",
                                          "Zygote", "Sandbox helper", "GPU Process"};
  const uint64_t type =
      lap_proto_get(lap_proto_get(descriptor, PF_TRACK_CHROME_PROCESS).bytes, 1).value;
  if (track->role == PF_PROCESS_TRACK && type < LAP_COUNT_OF(PROCESSES))
    name_process(parser->builder, track->process_id, lap_str_of(PROCESSES[type]), false);
}

void pf_describe_track(pf_parser *parser, lap_str descriptor) {
  lap_builder *builder = parser->builder;
  pf_track *track = pf_track_of(parser, lap_proto_get(descriptor, PF_TRACK_UUID).value);
  if (!track) return;
  lap_str about = {0};
  LAP_EACH_FIELD(field, descriptor) {
    switch (field.number) {
    case PF_TRACK_NAME:
    case PF_TRACK_STATIC_NAME:
    case PF_TRACK_ATRACE_NAME: track->name = lap_builder_string(builder, field.bytes); break;
    case PF_TRACK_PARENT: track->parent_uuid = field.value; break;
    case PF_TRACK_THREAD:
      give_to_thread(parser, track, pf_describe_thread(parser, field.bytes));
      break;
    case PF_TRACK_COUNTER: describe_counter(parser, track, field.bytes); break;
    case PF_TRACK_DESCRIPTION: about = field.bytes; break;
    case PF_TRACK_PROCESS:
      track->process_id = pf_describe_process(parser, field.bytes);
      if (track->role != PF_THREAD_TRACK) track->role = PF_PROCESS_TRACK;
      break;
    default: break;
    }
  }
  if (builder->failed) return;
  if (track->role == PF_THREAD_TRACK && !builder->trace->threads.items[track->thread].name)
    lap_builder_name_thread(builder, track->thread, 0, track->name);
  if (track->role == PF_PROCESS_TRACK && track->name &&
      !builder->trace->processes.items[lap_builder_process(builder, track->process_id)].name)
    builder->trace->processes.items[lap_builder_process(builder, track->process_id)].name =
        track->name;
  name_by_chrome_type(parser, track, descriptor);
  if (track->role != PF_THREAD_TRACK) read_description(parser, track, about);
}

// A track below a thread's belongs to that thread. Any other is a thread of its own, by its name.
uint32_t pf_thread_of_track(pf_parser *parser, const pf_track *track) {
  enum { MOST_ANCESTORS = 64 };
  lap_builder *builder = parser->builder;
  const pf_track *owner = track;
  uint32_t name = 0, index;
  for (int i = 0; owner->role != PF_THREAD_TRACK && owner->role != PF_PROCESS_TRACK; i++) {
    if (!name && owner->role != PF_COUNTER_TRACK) name = owner->name;
    if (i == MOST_ANCESTORS || !owner->parent_uuid ||
        !lap_index_find(&parser->track_index, lap_hash_mix(0, owner->parent_uuid), &index))
      break;
    owner = &parser->tracks.items[index];
  }
  if (owner->role == PF_THREAD_TRACK) return owner->thread;
  if (!name)
    name = lap_builder_word(builder, track->role == PF_COUNTER_TRACK ? "counters" : "tracks");
  return lap_builder_thread(builder,
                            owner->role == PF_PROCESS_TRACK ? owner->process_id
                                                            : lap_builder_word(builder, "global"),
                            name);
}
