// Serves the viewer's page and one trace's answers, and nothing else. Every request must name
// loopback, carry the random token, and come from no other origin.
#ifndef LAP_VIEWER_SERVER_VIEW_SERVER_H
#define LAP_VIEWER_SERVER_VIEW_SERVER_H

#include "base/error.h"
#include "viewer/answers/view.h"

typedef struct lap_view_server lap_view_server;

typedef enum {
  LAP_VIEW_LOADING,
  LAP_VIEW_READY,
  LAP_VIEW_FOLLOWING, // later views may take this one's place
} lap_view_phase;

// `page` is borrowed. `port` is 0 for any free one. It serves until the process ends.
lap_view_server *lap_view_server_start(lap_str page, int port, lap_error *error);
void lap_view_server_put_url(const lap_view_server *server, lap_text *url);

// `total_bytes` is 0 if unknown.
void lap_view_server_tell_progress(lap_view_server *server, uint64_t done_bytes,
                                   uint64_t total_bytes);
// Answers requests from `view` from now on. It may be NULL. Once this returns, the previous view is
// no longer in use.
void lap_view_server_show(lap_view_server *server, lap_view *view, uint32_t generation,
                          lap_view_phase phase);
// Has the view answer a request of the command's own, to fill a cache. The reply is dropped.
void lap_view_server_ask(lap_view_server *server, lap_str request);
// The time since a page's last request; 0 before the first.
int64_t lap_view_server_quiet_ns(const lap_view_server *server);
// Whether a page has made a request of LAP_TURN_TREE. This is set before the request waits its
// turn.
bool lap_view_server_was_asked_for_tree(const lap_view_server *server);
// How many requests pages have made.
uint64_t lap_view_server_request_count(const lap_view_server *server);
// Whether the page that last asked for news has stopped following the latest frames.
bool lap_view_server_is_paused(const lap_view_server *server);

#endif
