// Turns what the user named into a URL, serving a local file or folder on loopback.
#ifndef LAP_SESSION_PAGE_SOURCE_H
#define LAP_SESSION_PAGE_SOURCE_H

#include "serve/server.h"

// Zeroed is closed.
typedef struct {
  lap_text url;
  lap_text folder;
  lap_server *server;
} lap_page_source;

// `target` is a URL, a host with a port, or a path, which may end in ?query or #fragment. A file is
// served from `root` if that is set, else from its own folder. Close the source whatever the
// result.
bool lap_page_source_open(lap_page_source *source, const char *target, const char *root,
                          lap_error *error);
void lap_page_source_close(lap_page_source *source);

#endif
