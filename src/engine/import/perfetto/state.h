// Shared by the files of this folder, whose names start with pf_. A trace is a run of packets. Each
// belongs to a sequence, which keeps names and defaults for its later packets, and each event is on
// a track, which a descriptor ties to a thread or a process at any point in the file.
#ifndef LAP_ENGINE_IMPORT_PERFETTO_STATE_H
#define LAP_ENGINE_IMPORT_PERFETTO_STATE_H

#include "base/units.h"
#include "engine/import/format.h"
#include "engine/import/perfetto/clocks.h"
#include "engine/import/perfetto/packet.h"

typedef struct {
  uint32_t text, second_text; // strings; the second is the function of a source location
  // For an event's name: the site that it last had, and with which category's id and class.
  uint32_t site_plus_1, site_class;
  uint64_t site_category_id;
} pf_interned;

typedef struct {
  uint64_t id;
  uint32_t generation; // is new, in the whole trace, each time that the state is cleared
  bool is_whole;       // no packet has been lost since then
  LAP_ARRAY(pf_interned) interned;
  lap_index interned_index;
  uint32_t clock;                      // the default one's index
  uint64_t track_uuid;                 // the default one
  LAP_ARRAY(uint32_t) extra_tracks[2]; // the default tracks of extra integers, and of doubles
  uint32_t track_plus_1;               // the last one that was used
  // From a thread's descriptor, for events in the old style.
  bool has_thread;
  int64_t pid, tid;
  uint64_t time_us;
} pf_sequence;

typedef enum {
  PF_OTHER_TRACK,
  PF_PROCESS_TRACK,
  PF_THREAD_TRACK,
  PF_COUNTER_TRACK,
  PF_SYNC_TRACK,
  PF_FLOW_TRACK
} pf_track_role;
// The lists of a track's rows.
enum { PF_SLICES, PF_COMPLETE, PF_INSTANTS, PF_READINGS, PF_FLOWS, PF_LIST_COUNT };

typedef struct {
  uint64_t uuid, parent_uuid;
  pf_track_role role;
  uint32_t name, category, series; // strings
  uint32_t process_id;             // a string, for a process's or a thread's own track
  uint32_t thread;                 // for a thread's own track
  lap_row_list lists[PF_LIST_COUNT];
  // While slices come in order of time, they are paired at once, which halves the rows. The value
  // of an open one is what `open_plus_1` was before it.
  uint32_t open_plus_1;
  bool is_unordered;
  int64_t latest_ns;
  // Of a counter.
  bool is_incremental, is_thread_time;
  uint32_t generation;
  double multiplier, total;
} pf_track;

typedef enum {
  PF_SKIP_NO_TIME,
  PF_SKIP_LOST_STATE,
  PF_SKIP_PHASE,
  PF_SKIP_TYPED_ARGUMENTS,
  PF_SKIP_THREAD_TIME,
  PF_SKIP_NAME,
  PF_SKIP_NEGATIVE,
  PF_SKIP_EMPTY_END,
  PF_SKIP_COUNT
} pf_skip_reason;
enum { PF_COUNTED_FIELDS = 160 };

typedef struct {
  const lap_reading *reading;
  lap_builder *builder;
  lap_importer chrome; // for V8's samples, and the labels of processes
  pf_clocks clocks;
  LAP_ARRAY(pf_sequence) sequences;
  LAP_ARRAY(pf_track) tracks;
  lap_index sequence_index, track_index;
  pf_sequence *sequence; // of the current packet
  uint32_t generation;
  LAP_ARRAY(uint32_t) gpu_names[2];  // of queues and of stages, in old traces
  uint32_t classes[LAP_CLASS_COUNT]; // strings
  lap_text scratch, json, unpacked;
  lap_damage damage;
  uint64_t packet_count;
  uint64_t skipped[PF_SKIP_COUNT];
  uint64_t unread[PF_COUNTED_FIELDS]; // packets, by the number of their field; 0 for higher ones
} pf_parser;

// sequences.c
bool pf_enter_sequence(pf_parser *parser, uint64_t id);
void pf_clear_sequence(pf_parser *parser);
void pf_set_defaults(pf_parser *parser, lap_str defaults);
void pf_add_interned(pf_parser *parser, lap_str data);
void pf_free_sequences(pf_parser *parser);

static inline uint64_t pf_interned_key(uint32_t table, uint64_t id) {
  return lap_hash_mix((uint64_t)table << 56, id);
}
// NULL if the current sequence has no such entry.
static inline pf_interned *pf_find_interned(const pf_parser *parser, uint32_t table, uint64_t id) {
  uint32_t index;
  return lap_index_find(&parser->sequence->interned_index, pf_interned_key(table, id), &index)
             ? &parser->sequence->interned.items[index]
             : NULL;
}
static inline uint32_t pf_interned_text(const pf_parser *parser, uint32_t table, uint64_t id) {
  const pf_interned *entry = pf_find_interned(parser, table, id);
  return entry ? entry->text : 0;
}
// Valid until the builder next gets a string.
static inline lap_str pf_text(const pf_parser *parser, uint32_t string) {
  return lap_texts_get(&parser->builder->trace->strings, string);
}

// descriptors.c. A track is valid until the next is added, and NULL if the builder has failed.
pf_track *pf_track_of(pf_parser *parser, uint64_t uuid);
pf_track *pf_track_of_thread(pf_parser *parser, int64_t pid, int64_t tid);
void pf_describe_track(pf_parser *parser, lap_str descriptor);
// Each returns the builder's id for what it describes: a string for a process, and a thread.
uint32_t pf_describe_process(pf_parser *parser, lap_str descriptor);
uint32_t pf_describe_thread(pf_parser *parser, lap_str descriptor);
void pf_describe_process_tree(pf_parser *parser, lap_str tree);
// The thread that shows the track's rows, going by the descriptors so far.
uint32_t pf_thread_of_track(pf_parser *parser, const pf_track *track);

// tracks.c
void pf_add_edge(pf_parser *parser, pf_track *track, lap_row edge);
void pf_add_reading(pf_parser *parser, pf_track *track, int64_t time_ns, double value);
// Moves every track's rows to the builder, and frees the tracks.
void pf_finish_tracks(pf_parser *parser);

// events.c. The event's `time_ns` is the packet's, or LAP_UNKNOWN_NS.
void pf_add_event(pf_parser *parser, pf_event *read);
// arguments.c: an event's arguments as a JSON object, valid until the next call; empty if it has
// none.
lap_str pf_arguments_json(pf_parser *parser, lap_str event);
// render_stages.c
void pf_add_render_stage(pf_parser *parser, lap_str stage, int64_t time_ns);
// losses.c
void pf_note_stats(pf_parser *parser, lap_str stats);
void pf_warn(pf_parser *parser);

#endif
