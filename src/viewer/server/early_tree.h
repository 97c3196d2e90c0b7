// Builds the call paths of the whole trace before the page asks for them, so that the flame graph
// opens at once. It works only while the page makes no requests, so that panning stays smooth.
#ifndef LAP_VIEWER_SERVER_EARLY_TREE_H
#define LAP_VIEWER_SERVER_EARLY_TREE_H

#include "viewer/server/view_server.h"

typedef struct {
  lap_workers workers; // the view's `tree_workers`
  const lap_workers *pool;
  lap_view_server *server;
} lap_early_tree;

// Borrows both. `pool` may be NULL.
lap_early_tree lap_early_tree_on(lap_view_server *server, const lap_workers *pool);
// Call once the server shows `trace`. `early` must then live until the process ends. It does
// nothing for a very large trace, or in a build with no threads.
void lap_early_tree_start(lap_early_tree *early, const lap_trace *trace);

#endif
