// The recorder's table of names. Names that are no longer used are swept out now and then, so that
// a program which makes new labels in every frame does not fill memory.
#ifndef LAP_PROBE_RECORDER_NAMES_H
#define LAP_PROBE_RECORDER_NAMES_H

#include "capture/frame.h"

typedef enum {
  LAP_JOIN_PATH,  // "sim › advect"
  LAP_JOIN_LIST,  // "sky, ground"
  LAP_JOIN_PAIR,  // "vertex + fragment"
  LAP_JOIN_WORDS, // "render to canvas"
  LAP_JOIN_ARROW, // "main → particles"
} lap_join;

// Names that the recorder itself gives or looks for. They are never swept.
typedef enum {
  LAP_WORD_RENDER_PASS = 1,
  LAP_WORD_COMPUTE_PASS,
  LAP_WORD_ANONYMOUS,
  LAP_WORD_UNNAMED,
  LAP_WORD_MAIN,
  LAP_WORD_MORE,
  LAP_WORD_AFTER_WAIT,
  LAP_WORD_RENDER_TO,
  LAP_WORD_CANVAS,
  LAP_WORD_TEXTURE,
  LAP_WORD_WITH_DEPTH,
  LAP_WORD_COPY_TO,
  LAP_WORD_BUNDLE,
  LAP_WORD_CLEAR_AND_STORE,
  LAP_WORD_NEW_DRAWS,
  LAP_WORD_END
} lap_word;

enum { LAP_JOIN_CACHE_SIZE = 2048 };

typedef struct {
  uint32_t left_and_join;
  lap_string_id right;
  lap_string_id joined;
} lap_joined;

// What has been worked out about one name since the last sweep. Zeroed is nothing.
typedef struct {
  lap_string_id shown, former; // the halves of a pair; for another name, both are that name
  lap_string_id namesake;      // of "name (2)", if gpulap added the number: "name"
  bool is_listed;              // as a rename
  bool has_meaning;            // the next three are set
  bool is_layer;
  uint8_t worth; // a lap_label_worth
  lap_string_id meaning;
} lap_name_notes;

typedef struct {
  lap_strings strings;
  LAP_ARRAY(lap_name_notes) notes; // by id
  lap_name_notes spare_notes;      // for when memory runs out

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

// The result is valid until the next call on the names.
lap_name_notes *lap_names_notes(lap_names *names, lap_string_id id);

// A pair is one id for two names of the same part: the one to show, and the one that version 0.1
// gave. It travels through the recorder as a name does, until its frame is finished.
lap_string_id lap_names_pair(lap_names *names, lap_string_id shown, lap_string_id former);
lap_string_id lap_names_shown(lap_names *names, lap_string_id id);
lap_string_id lap_names_former(lap_names *names, lap_string_id id);
// Returns the name to show, and adds a pair that has not been listed yet to `renames`.
lap_string_id lap_names_unpair(lap_names *names, lap_string_id id, lap_renames *renames);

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
