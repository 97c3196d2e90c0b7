// An HTTP server on 127.0.0.1. It decides nothing: every request goes to `answer`. The native build
// calls that on the server's threads. The build for Node calls it while its one thread sleeps or
// waits for streams.
#ifndef LAP_OS_HTTP_H
#define LAP_OS_HTTP_H

#include "base/text.h"

typedef struct {
  const char *method;
  const char *path;                  // decoded, and with no "." or ".." in it
  const char *query, *host, *origin; // each NULL if the request has none
  int64_t body_bytes;                // negative if it does not say
  void *connection;
} lap_http_request;

// Borrowed for the server's life.
typedef struct {
  int port; // 0 for any free one
  // Responds, or returns false to have the request's path sent from `folder`.
  bool (*answer)(void *context, const lap_http_request *request);
  void *context;
  const char *folder;         // may be NULL
  const char *folder_headers; // for its files, as lines that end with "\r\n"
  size_t most_body_bytes;     // that `answer` will read
} lap_http_options;

typedef struct lap_http_server lap_http_server;

// NULL if it cannot listen.
lap_http_server *lap_http_start(const lap_http_options *options);
int lap_http_port(const lap_http_server *server);
void lap_http_stop(lap_http_server *server);
// For long work without a sleep or a wait. It does nothing where threads answer.
void lap_http_answer_waiting(void);

// Reads all `body_bytes`. False if the request is cut short.
bool lap_http_read_body(const lap_http_request *request, char *body);
// `headers` is lines that end with "\r\n". Any status but 200 ends the connection.
void lap_http_respond(const lap_http_request *request, int status, const char *type,
                      const char *headers, lap_str body);

#endif
