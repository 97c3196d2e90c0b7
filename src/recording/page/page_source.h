// Turns what the user named into a URL, serving a local file or folder on loopback.
#ifndef LAP_RECORDING_PAGE_PAGE_SOURCE_H
#define LAP_RECORDING_PAGE_PAGE_SOURCE_H

#include "recording/http/server.h"

// Zeroed is closed.
typedef struct {
  lap_text url;
  lap_text folder;
  lap_text page_path; // from the folder
  lap_server *server;
} lap_page_source;

// For a local page. Zeroed is the default.
typedef struct {
  const char *root; // the folder to serve, if it is not the page's own
  bool isolates;
  void (*on_refusal)(const char *text); // as in lap_server_options
} lap_page_source_options;

// `target` is a URL, a host with a port, or a path, which may end in ?query or #fragment. Close the
// source whatever the result.
bool lap_page_source_open(lap_page_source *source, const char *target,
                          const lap_page_source_options *options, lap_error *error);
void lap_page_source_close(lap_page_source *source);

#endif
