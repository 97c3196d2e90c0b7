// What a trace is made of. Every table is a flat array of fixed-size records with ids for pointers,
// so a .lap file is the same memory on disk. docs/lap-format.md has the layout.
#ifndef LAP_ENGINE_STORE_STORE_H
#define LAP_ENGINE_STORE_STORE_H

#include "base/warnings.h"
#include "engine/store/compact_arguments.h"
#include "engine/store/frame_table.h"
#include "gpulap/trace.h"

enum { LAP_CHUNK_ROWS = 1 << 15 };

typedef struct {
  uint64_t offset;
  uint32_t size;
  uint32_t next; // of arguments: those of the span's end
} lap_text_entry;

// Entry 0 is empty. A NUL follows each text.
typedef struct {
  lap_text bytes;
  LAP_ARRAY(lap_text_entry) entries;
} lap_texts;

enum { LAP_SITE_DIMENSIONS = LAP_BY_LANE };

typedef struct {
  uint32_t strings[LAP_SITE_DIMENSIONS]; // by lap_dimension
} lap_site;

// A row of the timeline: its spans never overlap. Spans of one tier nest; a span that would overlap
// another in part goes to a further tier.
typedef struct {
  uint32_t thread, kind, tier, depth;
} lap_lane;

// A thread or a process. For a process, `process` is its own index.
typedef struct {
  uint32_t process;
  uint32_t id, name; // strings
  int32_t sort_index;
} lap_owner;

typedef struct {
  uint32_t *map;     // by site or lane; NULL where the code is the key
  uint32_t *strings; // by key, for a dimension of sites
  uint32_t key_count;
} lap_dimension_table;

typedef LAP_ARRAY(lap_chunk) lap_chunks;
typedef LAP_ARRAY(void *) lap_allocations;

struct lap_trace {
  // These seven are in the image if there is one.
  lap_texts strings, arguments;
  LAP_ARRAY(lap_site) sites;
  LAP_ARRAY(lap_lane) lanes;
  LAP_ARRAY(lap_owner) threads, processes;
  LAP_ARRAY(lap_stack_frame) stacks;

  // Empty unless the load asked for them. These have the ids from 1, and `arguments` the later
  // ones.
  lap_compact_arguments compact_arguments;

  lap_chunks chunks[LAP_KIND_COUNT];
  int64_t origin_ns, end_ns;
  lap_warnings warnings;   // with those of the frames
  lap_frame_table *frames; // NULL unless the trace came from a capture; it is owned
  lap_dimension_table dimensions[LAP_DIMENSION_COUNT];
  lap_allocations column_memory;

  void *image; // of a .lap file
  size_t image_bytes;
  struct { // of the image's zoom index, if it has one
    const struct lap_image_lane *items;
    uint32_t count;
  } stored_lanes;
  void (*release_image)(void *image, size_t size_bytes);
};

// "a|b|c", in the order of the enum.
#define LAP_KIND_WORDS "sync|async|samples|unclosed|instants|counters|flows"
#define LAP_DIMENSION_WORDS "name|category|group|classification|lane|depth|thread|process"
const char *lap_kind_name(lap_kind kind);
const char *lap_dimension_name(lap_dimension dimension);

static inline bool lap_text_entry_is_sound(const lap_texts *texts, const lap_text_entry *entry) {
  return entry->offset < texts->bytes.size && entry->size < texts->bytes.size - entry->offset;
}

// Empty for a text that does not exist, or whose entry in an unchecked .lap file is damaged.
static inline lap_str lap_texts_get(const lap_texts *texts, uint32_t id) {
  if (id >= texts->entries.count || !lap_text_entry_is_sound(texts, &texts->entries.items[id]))
    return LAP_STR("");
  return (lap_str){texts->bytes.data + texts->entries.items[id].offset,
                   texts->entries.items[id].size};
}

// One more than the last id.
static inline uint32_t lap_arguments_count(const lap_trace *trace) {
  return trace->compact_arguments.offsets.count + trace->arguments.entries.count;
}

// The place of an id in `arguments`; 0 for one that is compact.
static inline uint32_t lap_arguments_entry(const lap_trace *trace, uint32_t id) {
  return id - LAP_MIN(id, trace->compact_arguments.offsets.count);
}

// The JSON of a row's arguments, which may be in `scratch`; empty if it has none. Moves `*id` on to
// the arguments of the span's end.
lap_str lap_arguments_text(const lap_trace *trace, uint32_t *id, lap_text *scratch);

// Empty for a site that does not exist, which a .lap file with unchecked columns can name.
static inline lap_str lap_site_text(const lap_trace *trace, uint64_t site,
                                    lap_dimension dimension) {
  if (site >= trace->sites.count) return LAP_STR("");
  return lap_texts_get(&trace->strings, trace->sites.items[site].strings[dimension]);
}

// Gives the trace the frame table that lap_frame_table_encode stored. On failure it has none.
lap_failure lap_trace_decode_frames(lap_trace *trace, lap_str bytes);
void lap_trace_drop_frames(lap_trace *trace);

// Sync, or samples for a trace with samples and no spans.
lap_kind lap_trace_default_kind(const lap_trace *trace);

// Fills `dimensions` from the sites and lanes. Returns false if memory runs out.
bool lap_trace_index_dimensions(lap_trace *trace);
void lap_trace_put_label(const lap_trace *trace, lap_dimension dimension, uint32_t key,
                         lap_text *out);

// A span is inside those before it that last until then. One of no length is not inside a span that
// ends at the same time.
static inline int64_t lap_held_until_ns(int64_t start_ns, int64_t end_ns) {
  return end_ns + (end_ns == start_ns && end_ns < INT64_MAX);
}

#endif
