// Answers the viewer's requests about one trace: JSON in, and a reply sized to the screen out. The
// server and the report file's WebAssembly both call this. docs/viewer.md lists the requests.
#ifndef LAP_VIEWER_ANSWERS_VIEW_H
#define LAP_VIEWER_ANSWERS_VIEW_H

#include "base/text.h"
#include "gpulap/backend.h"
#include "gpulap/trace.h"

enum { LAP_VIEW_MOST_REQUEST_BYTES = 1 << 16 };

// Where the analysis adds up. The functions are those of gpulap/backend.h, which WebAssembly lacks.
typedef struct {
  lap_backend *backend; // NULL for the CPU
  uint32_t (*run)(lap_backend *backend, lap_query *queries, uint32_t query_count,
                  const lap_workers *workers);
  const char *(*name)(const lap_backend *backend);
  const char *(*problem)(const lap_backend *backend);
} lap_view_backend;

#define LAP_VIEW_BACKEND(backend)                                                                  \
  ((lap_view_backend){backend, lap_backend_run, lap_backend_name, lap_backend_problem})

typedef struct lap_view lap_view;

// Zeroed is the default. All of it is borrowed for the view's life.
typedef struct {
  lap_str notes;                    // see viewer/answers/notes.h; aligned to 8 bytes
  const lap_workers *workers;       // for LAP_TURN_QUERIES
  const lap_workers *tree_workers;  // for LAP_TURN_TREE
  const lap_workers *index_workers; // only until the view is made
  lap_view_backend backend;
  uint32_t generation; // in every reply: it tells one state of a live run from the next
  bool is_live;        // then times count from `origin_ns`, which stays as the run goes
  int64_t origin_ns;
  // The run that this one is compared with, or NULL. It answers requests that have "run": "base".
  lap_view *base;
} lap_view_options;

// Borrows the trace, and builds its zoom index. Returns NULL if memory runs out.
lap_view *lap_view_create(const lap_trace *trace, const lap_view_options *options);
void lap_view_destroy(lap_view *view);

// Replaces `reply` with: a u32 size, that many bytes of JSON padded to a multiple of 4, and then
// any 32-bit words that the JSON describes. A bad request gets {"error"}.
void lap_view_answer(lap_view *view, lap_str request, lap_text *reply);
// A "turn" is a group of requests that share a cache, the workers or the back end. Two requests of
// the same turn must not run at the same time.
typedef enum {
  LAP_TURN_NONE, // it only reads the trace and the index
  LAP_TURN_QUERIES,
  LAP_TURN_TREE,
  LAP_TURN_COUNT
} lap_view_turn;
lap_view_turn lap_view_turn_of(lap_str request);
// Replaces `reply` with one that has only this JSON.
void lap_view_frame_reply(lap_str json, lap_text *reply);

#endif
