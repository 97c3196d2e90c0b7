// Serves a folder, or files held in memory, on loopback only. It answers GET and HEAD, runs no
// scripts, lists no folders, and refuses requests that name another host. It also refuses
// hidden files, and links that lead out of the folder.
#ifndef LAP_RECORDING_HTTP_SERVER_H
#define LAP_RECORDING_HTTP_SERVER_H

#include "base/error.h"
#include "os/http.h"

typedef struct {
  const char *path; // such as "/index.html"
  const char *type; // for Content-Type
  lap_str content;
} lap_served_file;

// Borrowed for the server's life.
typedef struct {
  const char *folder;                   // a real path that ends in a slash, or NULL
  const char *page_path;                // from the folder to the page that the user named
  bool isolates;                        // sends the headers that make a page cross-origin isolated
  void (*on_refusal)(const char *text); // called for the first refused file, on a server thread
  const lap_served_file *files;
  size_t file_count;
  int port; // 0 for any free one
  // If set, it responds to every request that names loopback.
  void (*answer)(void *context, const lap_http_request *request);
  void *context;
  size_t most_body_bytes; // that it reads
} lap_server_options;

typedef struct lap_server lap_server;

lap_server *lap_server_start(const lap_server_options *options, lap_error *error);
void lap_server_stop(lap_server *server);
// Appends the URL of `path`, which is relative to the folder and not yet percent-encoded.
void lap_server_put_url(const lap_server *server, const char *path, lap_text *url);

#endif
