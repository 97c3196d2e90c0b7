// Turns a block of trace-event text into fixed-size records. This is the part of a load that runs
// on every core, so it touches nothing shared: names go into the worker's own tables.
#ifndef LAP_ENGINE_IMPORT_CHROME_EVENTS_H
#define LAP_ENGINE_IMPORT_CHROME_EVENTS_H

#include "base/array.h"
#include "engine/import/json/scan.h"

// The classifications that an event's phase can give.
typedef enum {
  LAP_CLASS_COMPLETE,
  LAP_CLASS_PAIRED,
  LAP_CLASS_ASYNC,
  LAP_CLASS_LEGACY_ASYNC,
  LAP_CLASS_ASYNC_STEP,
  LAP_CLASS_THREAD,
  LAP_CLASS_PROCESS,
  LAP_CLASS_GLOBAL,
  LAP_CLASS_MARK,
  LAP_CLASS_FLOW_START,
  LAP_CLASS_FLOW_STEP,
  LAP_CLASS_FLOW_END,
  LAP_CLASS_FLOW_END_NEXT,
  LAP_CLASS_COUNT
} lap_event_class;
extern const char *const lap_event_class_names[LAP_CLASS_COUNT];

// Two raw texts: a name and a category, or a process id and a thread id. Each is padded with zeros
// to a multiple of LAP_STEP_BYTES. It never moves.
typedef struct {
  uint32_t sizes[2];
  // A cache for the importing thread: the site id for each class, or the thread id, plus 1.
  uint32_t ids_plus_1[LAP_CLASS_COUNT + 1];
  char text[];
} lap_pair;

static inline size_t lap_pair_room(size_t size) {
  return size ? (size + LAP_STEP_BYTES - 1) & ~(size_t)(LAP_STEP_BYTES - 1) : LAP_STEP_BYTES;
}
static inline lap_str lap_pair_text(const lap_pair *pair, int which) {
  return (lap_str){pair->text + (which ? lap_pair_room(pair->sizes[0]) : 0), pair->sizes[which]};
}

typedef struct {
  uint64_t hash;
  lap_pair *pair;
} lap_pair_slot;

enum { LAP_RECENT_THREAD_BITS = 9 };

// One worker's. Zeroed is empty.
typedef struct {
  lap_pair_slot *slots;
  size_t mask, count;
  uint64_t size_bytes;
  struct {
    uint64_t process, thread; // ids of up to 8 bytes
    lap_pair *pair;
  } recent_threads[1 << LAP_RECENT_THREAD_BITS];
} lap_pair_table;

// Returns NULL if memory runs out.
lap_pair *lap_pair_add(lap_pair_table *table, uint64_t hash, lap_str first, lap_str second);
void lap_pair_table_free(lap_pair_table *table);

enum {
  LAP_EVENT_HAS_ID = 1,
  LAP_EVENT_ID_IS_LOCAL = 2,
  LAP_EVENT_FLOW_IN = 4,
  LAP_EVENT_FLOW_OUT = 8,
  LAP_EVENT_BINDS_ENCLOSING = 16,
  LAP_EVENT_HAS_STACK = 32,
  LAP_EVENT_IS_DAMAGED = 64, // it has no phase, and its `id` is the fault's offset
};

typedef struct {
  int64_t time_ns, duration_ns;
  uint64_t
      id; // a hash of `id` and `scope`; for a complete event, of `bind_id`; for a sample, of `sf`
  lap_pair *site, *thread;
  uint32_t arguments_offset, arguments_size; // in the batch; kept only where they are needed
  char phase;                                // 0 for an item that is not an event
  char scope;
  uint8_t flags;
  uint8_t time_state, duration_state; // lap_number_state
} lap_event;

typedef struct {
  LAP_ARRAY(lap_event) events;
  lap_text arguments;
  uint32_t repaired_count; // of events with bare backslashes
  const char *first_cause; // of its first damaged event
} lap_event_batch;

typedef enum {
  LAP_BLOCK_AT_EVENT,   // the next event starts at or past the limit
  LAP_BLOCK_AT_END,     // there are no more events; `stop` is the ']', or the end of the text
  LAP_BLOCK_NEEDS_MORE, // the text ends inside the event at `stop`, or before what follows it shows
  LAP_BLOCK_DAMAGED,
  LAP_BLOCK_NO_MEMORY,
} lap_block_end;

typedef struct {
  const char *text, *end; // terminated by lap_scan_terminate
  bool is_last;           // the file ends at `end`
  bool keeps_arguments;
  bool recovers;     // a damaged event is recorded as such, and does not end the block
  uint64_t offset;   // of `text` in the file
  const char *limit; // events that start before it are taken
  lap_pair_table *pairs;
  lap_event_batch *batch;

  const char *stop;
  lap_scan_fault fault;
} lap_block;

// `at` is the start of an item.
typedef lap_block_end lap_block_parser(lap_block *block, const char *at);
lap_block_parser lap_parse_block_portable, lap_parse_block_vector;

#endif
