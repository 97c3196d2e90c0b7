// Shared by the files of this folder: the view's state, the current request, and the handlers.
#ifndef LAP_VIEWER_ANSWERS_STATE_H
#define LAP_VIEWER_ANSWERS_STATE_H

#include "base/json_value.h"
#include "base/units.h"
#include "engine/arguments/arguments.h"
#include "engine/store/zoom.h"
#include "viewer/answers/derived_rows.h"
#include "viewer/answers/notes.h"
#include "viewer/answers/tree.h"
#include "viewer/answers/view.h"

enum { LAP_VIEW_MOST_PX = 8192, LAP_VIEW_LABEL_BYTES = 400, LAP_VIEW_MOST_ARGUMENTS = 8 };

// Names take the first colours. web/viewer/theme.ts has their values.
enum {
  LAP_NAME_COLOURS = 16,
  LAP_COLOUR_WITHIN_BUDGET = 16,
  LAP_COLOUR_OVER_BUDGET,
  LAP_COLOUR_MUTED,
  LAP_COLOUR_GAP
};

typedef struct {
  const char *backend; // "cpu", "gpu", or "stored" for a shortened report's totals
  uint64_t bad_rows;
} lap_view_outcome;

struct lap_view {
  const lap_trace *trace;
  lap_view_options options;
  lap_zoom zoom;
  int64_t end_ns;
  uint8_t *colours;      // by site
  uint32_t *name_sites;  // by the key of a name: the site whose colour stands for it
  uint32_t *sync_tracks; // by thread: an index plus 1
  lap_functions functions;
  bool is_shortened;
  struct {
    const lap_view_frame *items;
    uint32_t count;
  } frames, means;
  struct {
    const lap_view_gap *items;
    uint32_t count;
  } gaps;

  // Caches, each of one turn.
  lap_tree tree;
  uint8_t *mask_bytes;
  lap_column *masks;
  uint64_t masks_hash;
  struct { // the last table's totals, which serve for another order, text or limit
    lap_group *groups;
    int64_t *percentiles_ns; // NULL unless they were asked for
    uint64_t hash;
    lap_view_outcome outcome;
    lap_argument_values arguments; // if it is by one
  } table;
};

typedef struct {
  lap_view *view;
  const lap_view *newer; // the same, unless `view` is its base run
  lap_json_value request;
  lap_json_writer json; // inside the reply's object
  lap_text words, scratch;
  const char *error; // if set, the reply is only this
} lap_asking;

#define LAP_VIEW_NO_MEMORY "There is not enough memory for this."

// request.c: a member of the request, clamped to the bounds.
int64_t lap_asked_int(const lap_asking *ask, const char *key, int64_t least, int64_t most,
                      int64_t fallback);
// "from" and "to", which default to the whole trace, and "to" is after "from".
lap_view_range lap_asked_range(const lap_asking *ask);
// The lane that "lane" names; NULL, with an error, if there is none.
const lap_zoom_lane *lap_asked_lane(lap_asking *ask);
void lap_put_words(lap_asking *ask, const void *words, size_t size_bytes);
// Writes the text as "csv", and frees it.
void lap_put_csv(lap_asking *ask, lap_text *csv);
// Cut to LAP_VIEW_LABEL_BYTES.
void lap_put_label(lap_asking *ask, const char *key, lap_str label);
// Whether a member of the request is true.
bool lap_asked_flag(const lap_asking *ask, const char *key);
// In these three, `by` is a lap_dimension or LAP_BY_FUNCTION. The label is valid until `scratch` is
// next used.
lap_str lap_key_label(lap_asking *ask, uint32_t by, uint32_t key);
lap_keys lap_view_keys(const lap_functions *functions, lap_kind kind, uint32_t by);
uint32_t lap_view_key_count(const lap_functions *functions, uint32_t by);
// Its word in a request.
const char *lap_view_dimension_name(uint32_t by);
// A span's whole-number argument; -1 unless the span is of that category and has one.
int64_t lap_span_argument(const lap_view *view, const lap_zoom_node *span, const char *category,
                          const char *key);
// A number that identifies a label in requests and URLs. It depends only on the text, so it is the
// same in every trace and at every moment of a live run.
int64_t lap_label_id(lap_str label);
// Ignores the case of ASCII letters.
bool lap_text_contains(lap_str text, lap_str part);
int64_t lap_view_clock_ns(const lap_view *view, int64_t time_ns);

// colours.c: fills `colours` and `name_sites`. Returns false if memory runs out.
bool lap_choose_colours(lap_view *view);

static inline uint32_t lap_view_colour(const lap_view *view, uint32_t site) {
  return site < view->trace->sites.count ? view->colours[site] : LAP_COLOUR_MUTED;
}

// In a shortened report one row can stand for several. Its self time is then minus their number.
static inline int64_t lap_view_merged_count(const lap_view *view, uint32_t row) {
  const int64_t self_ns = view->is_shortened ? lap_zoom_field(&view->zoom, row, LAP_FIELD_SELF) : 0;
  return self_ns < 0 && self_ns > INT64_MIN ? -self_ns : 0;
}

// pick.c: spans of no length can share their start with others in a lane. A span's rank is the
// number of those that come after it, so a lane, a start and a rank name one span.
uint32_t lap_span_rank(const lap_view *view, uint32_t lane, const lap_zoom_node *span);
// Writes a span's "lane", "start", "rank" and "duration".
void lap_put_place(lap_asking *ask, uint32_t lane, const lap_zoom_node *span);

// search.c: the text of a search, in `scratch`. "Frame 12" becomes a search for that frame's
// number.
lap_str lap_asked_search(lap_asking *ask, const char *key);
// Whether a row's arguments match a search. Plain text matches a part of any value, and
// "arg:KEY=VALUE", "arg:KEY~PART" and "arg:KEY" match as --where does.
bool lap_arguments_match(lap_argument_reader *reader, const lap_trace *trace, uint32_t arguments,
                         lap_str search);

// scope.c: the rows that a request's "kind", "from", "to", "clip", "where" and bins choose.
typedef struct {
  lap_kind kind;
  lap_selection selection;
  lap_filter filters[LAP_BY_ARGUMENT + LAP_VIEW_MOST_ARGUMENTS + 1];
  lap_derived_rows derived;
  lap_argument_values arguments[LAP_VIEW_MOST_ARGUMENTS]; // that the filters are on
  uint32_t argument_count;
  lap_view_range durations; // those that the histogram's brush takes; all without one
  bool has_brush, uses_kept_totals, clips;
  bool is_of_totals; // the rows are the counters that hold each frame's total of a part
  uint64_t hash;
} lap_time_scope;

// False, with an error. Close the scope whatever the result.
bool lap_scope_open(lap_time_scope *scope, lap_asking *ask);
// Then makes the rows that the scope needs, which can take a pass over the trace's.
bool lap_scope_derive_rows(lap_time_scope *scope, lap_asking *ask);
// Both, and turns the brush into the selection's masks. Only for a request in LAP_TURN_QUERIES.
bool lap_scope_open_masked(lap_time_scope *scope, lap_asking *ask);
void lap_scope_close(lap_time_scope *scope);
// Whether every row that starts in the range is there.
bool lap_view_has_all_rows(const lap_view *view, lap_view_range range);

// flame.c: the tree of the request's scope, from the cache if that is the same. NULL with an error.
const lap_tree *lap_asked_tree(lap_asking *ask);
// Writes a call path's name and times, and leaves its object open.
void lap_open_call(lap_asking *ask, const lap_tree_node *node);

// The function of a call path, as lap_label_id gives it.
int64_t lap_call_id(lap_asking *ask, const lap_tree_node *node);

// frame_passes.c: writes the places of the GPU's spans that a frame submitted.
void lap_put_frame_passes(lap_asking *ask, const lap_view_frame *frame);

// frame_strip.c
void lap_put_frame(lap_asking *ask, const lap_view_frame *frame, uint32_t flags);
// A row's colour. A frame's span has the colour of its bar, which follows the view's budget and not
// the recorded one.
uint32_t lap_row_colour(const lap_view *view, const lap_zoom_node *node);
void lap_put_markers(lap_asking *ask, const lap_view_frame *frame);
// `index` counts from the frame's first part.
lap_view_part lap_frame_part(const lap_view *view, const lap_view_frame *frame, uint32_t index,
                             lap_str *name);
enum { LAP_VIEW_MOST_PARTS = 2000 };

// The request's "segment", or -1 for all.
static inline int64_t lap_asked_segment(const lap_asking *ask) {
  return lap_asked_int(ask, "segment", -1, UINT32_MAX, -1);
}

void lap_answer_outline(lap_asking *ask);
void lap_answer_captured(lap_asking *ask);
void lap_answer_timeline(lap_asking *ask);
void lap_answer_activity(lap_asking *ask);
void lap_answer_pick(lap_asking *ask);
void lap_answer_search(lap_asking *ask);
void lap_answer_flows(lap_asking *ask);
void lap_answer_frames(lap_asking *ask);
void lap_answer_frame(lap_asking *ask);
void lap_answer_table(lap_asking *ask);
void lap_answer_histogram(lap_asking *ask);
void lap_answer_buckets(lap_asking *ask);
void lap_answer_flame(lap_asking *ask);
void lap_answer_comparison(lap_asking *ask);
void lap_answer_calls(lap_asking *ask);

#endif
