// The recorder's table of names. Names that are no longer used are swept out now and then, so that
// a program which makes new labels in every frame does not fill memory.
#ifndef LAP_PROBE_RECORDER_NAMES_H
#define LAP_PROBE_RECORDER_NAMES_H

#include "base/string_table.h"

typedef enum {
  LAP_JOIN_PATH, // "sim › advect"
  LAP_JOIN_LIST, // "sky, ground"
  LAP_JOIN_PAIR, // "vertex + fragment"
} lap_join;

// Names that the recorder itself gives or looks for. They are never swept.
typedef enum {
  LAP_WORD_RENDER_PASS = 1,
  LAP_WORD_COMPUTE_PASS,
  LAP_WORD_ANONYMOUS,
  LAP_WORD_UNNAMED,
  LAP_WORD_MAIN,
  LAP_WORD_MORE,
  LAP_WORD_END
} lap_word;

enum { LAP_JOIN_CACHE_SIZE = 2048 };

typedef struct {
  uint32_t left_and_join;
  lap_string_id right;
  lap_string_id joined;
} lap_joined;

typedef struct {
  lap_strings strings;

  lap_text scratch;
  LAP_ARRAY(bool) is_kept; // by id, during a sweep
  uint32_t count_after_sweep;
  uint32_t epoch;
  lap_joined join_cache[LAP_JOIN_CACHE_SIZE];
} lap_names;

// On zeroed names. Each lap_word is then its own string id. Returns false if memory runs out.
bool lap_names_init(lap_names *names);
void lap_names_free(lap_names *names);

lap_string_id lap_names_intern(lap_names *names, lap_str text);
// If one side is 0, the other.
lap_string_id lap_names_join(lap_names *names, lap_string_id left, lap_join join,
                             lap_string_id right);

static inline uint32_t lap_names_hash(const lap_names *names, lap_string_id id) {
  return names->strings.entries.items[id].hash;
}

// If a sweep is due, this starts it and returns true. The caller must then mark every id that it
// holds as kept, and end the sweep.
bool lap_names_begin_sweep(lap_names *names);
static inline void lap_names_keep(lap_names *names, lap_string_id id) {
  names->is_kept.items[id] = true;
}
void lap_names_end_sweep(lap_names *names);

#endif
