// What a probe has learned about the draws inside render passes, at the detail `draw`.
// docs/draws.md explains each figure.
#ifndef LAP_CAPTURE_DRAWS_H
#define LAP_CAPTURE_DRAWS_H

#include "base/string_table.h"

// A single draw that takes a large share of its pass. Its times are estimates.
typedef struct {
  lap_string_id part;
  lap_string_id label;          // of its debug group or its vertex buffer; or 0
  uint32_t number, pass_draws;  // it was draw `number` of `pass_draws`, counted from 1
  uint32_t vertices, instances; // 0 if unknown, as for an indirect draw or a bundle
  double triangles;
  int64_t mean_ns; // over the whole frames that drew it
  int64_t busy_ns; // the mean GPU time of those frames
} lap_dear_draw;

typedef enum {
  LAP_NOTE_NONE,
  LAP_NOTE_DISTORTED, // it was divided, and its pieces add up to far more than the whole
  // The others are reasons to leave a pass whole.
  LAP_NOTE_OWN_TIMESTAMPS,
  LAP_NOTE_TRANSIENT,
  LAP_NOTE_UNKNOWN_TARGET,
  LAP_NOTE_DRAW_LIMIT,
  LAP_NOTE_UNKNOWN_FEATURE,
  LAP_NOTE_SHARED_BUFFER,
  LAP_NOTE_SIMULTANEOUS,
  LAP_NOTE_OWN_QUERIES,
  LAP_NOTE_KIND_COUNT
} lap_pass_note_kind;

typedef struct {
  lap_string_id pass;
  lap_pass_note_kind kind;
  int64_t whole_ns, pieces_ns; // of a distorted pass
} lap_pass_note;

// Zeroed is empty.
typedef struct {
  LAP_ARRAY(lap_dear_draw) dearest;
  LAP_ARRAY(lap_pass_note) notes;
} lap_draw_list;

// The name that files use, and a clause that follows "because".
extern const char *const lap_pass_note_names[LAP_NOTE_KIND_COUNT];
extern const char *const lap_pass_note_reasons[LAP_NOTE_KIND_COUNT];

static inline bool lap_draw_list_is_empty(const lap_draw_list *list) {
  return !list->dearest.count && !list->notes.count;
}

#endif
