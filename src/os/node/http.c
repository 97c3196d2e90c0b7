// Node's main thread takes requests in, and sends the folder's files. Each request waits for this
// thread's answer.
#include "os/http.h"

#include "base/array.h"
#include "os/node/host.h"

struct lap_http_server {
  lap_http_options options;
};

static uint32_t server_count;
static bool is_answering;

bool lap_http_takes_requests(void) {
  return server_count && !is_answering;
}

// The host knows a server by its address.
static int id_of(const lap_http_server *server) {
  return (int)(uintptr_t)server;
}

lap_http_server *lap_http_start(const lap_http_options *options) {
  lap_http_server *server = malloc(sizeof *server);
  if (!server) return NULL;
  server->options = *options;
  server->options.port = (int)lap_host_number(
      lap_host_call("listen", "iii", id_of(server), options->port, (int)options->most_body_bytes));
  if (server->options.port < 0) return free(server), NULL;
  server_count++;
  return server;
}

int lap_http_port(const lap_http_server *server) {
  return server->options.port;
}

void lap_http_stop(lap_http_server *server) {
  if (!server) return;
  lap_host_call("stopListening", "i", id_of(server));
  server_count--;
  free(server);
}

static const char *text_at(lap_json_value request, const char *key, lap_text *text) {
  const lap_json_value value = lap_json_get(request, key);
  lap_json_copy_str(value, text);
  return value.type == LAP_JSON_STRING ? lap_text_c_string(text) : NULL;
}

static void answer(lap_json_value next) {
  lap_text texts[5] = {0};
  const uintptr_t address = (uintptr_t)lap_host_member(next, "server");
  const lap_http_server *server = (void *)address; // NOLINT(performance-no-int-to-ptr)
  const lap_http_options *options = &server->options;
  const lap_http_request request = {text_at(next, "method", &texts[0]),
                                    text_at(next, "path", &texts[1]),
                                    text_at(next, "query", &texts[2]),
                                    text_at(next, "host", &texts[3]),
                                    text_at(next, "origin", &texts[4]),
                                    lap_host_number(lap_json_get(next, "bodyBytes")),
                                    NULL};
  if (!options->answer(options->context, &request))
    lap_host_call("sendFile", "ss", options->folder, options->folder_headers);
  for (size_t i = 0; i < LAP_COUNT_OF(texts); i++) lap_text_free(&texts[i]);
}

// Only those that wait now, so that a busy page cannot hold up the thread's own work.
void lap_http_answer_waiting(void) {
  if (!lap_http_takes_requests()) return;
  is_answering = true;
  for (int64_t left = lap_host_number(lap_host_call("requestCount", "")); left > 0; left--) {
    const lap_json_value next = lap_host_call("nextRequest", "");
    if (next.type == LAP_JSON_OBJECT) answer(next);
  }
  is_answering = false;
}

bool lap_http_read_body(const lap_http_request *request, char *body) {
  return lap_host_number(lap_host_call(
             "readBody", "b", (lap_str){body, (size_t)request->body_bytes})) == request->body_bytes;
}

void lap_http_respond(const lap_http_request *request, int status, const char *type,
                      const char *headers, lap_str body) {
  (void)request; // the host knows which is being answered
  lap_host_call("respond", "issb", status, type, headers, body);
}
