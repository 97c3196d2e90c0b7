#include "viewer/server/view_server.h"

#include "base/json_value.h"
#include "base/json_writer.h"
#include "os/clock.h"
#include "os/machine.h"
#include "os/threads.h"
#include "recording/http/server.h"

#include <civetweb.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { TOKEN_BYTES = 16, STATUS_WAIT_MS = 200, STATUS_STEP_MS = 4, ANALYSIS_NICENESS = 4 };

struct lap_view_server {
  lap_server *server;
  lap_str page;
  char query[sizeof "token=" + 2 * TOKEN_BYTES];
  lap_lock shown; // guards changes to the next three
  lap_view *view;
  uint32_t generation;
  _Atomic lap_view_phase phase;
  lap_lock turns[LAP_TURN_COUNT];
  _Atomic uint64_t done_bytes, total_bytes, request_count;
};

static int respond(struct mg_connection *connection, int status, const char *type, lap_str body) {
  if (status != 200) mg_disable_connection_keep_alive(connection); // its body may be unread
  mg_printf(
      connection,
      "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\nConnection: "
      "%s\r\nCache-Control: no-store\r\n"
      "X-Content-Type-Options: nosniff\r\nX-Frame-Options: DENY\r\nReferrer-Policy: same-origin\r\n"
      "Cross-Origin-Resource-Policy: same-origin\r\n\r\n",
      status, mg_get_response_code_text(connection, status), type, body.size,
      status == 200 ? "keep-alive" : "close");
  mg_write(connection, body.data, body.size);
  return status;
}

static int refuse(struct mg_connection *connection, int status, const char *text) {
  return respond(connection, status, "text/plain; charset=utf-8", lap_str_of(text));
}

// It takes the same time wherever they differ.
static bool has_token(const lap_view_server *server, const char *query) {
  if (!query || strlen(query) != sizeof server->query - 1) return false;
  int difference = 0;
  for (size_t i = 0; query[i]; i++) difference |= query[i] ^ server->query[i];
  return !difference;
}

static bool is_from_own_page(const struct mg_connection *connection) {
  const char *origin = mg_get_header(connection, "Origin");
  return !origin || (lap_str_starts_with(lap_str_of(origin), "http://") &&
                     strcmp(origin + strlen("http://"), mg_get_header(connection, "Host")) == 0);
}

static void put_status(lap_view_server *server, lap_text *reply) {
  lap_text text = {0};
  lap_json_writer json = {.out = &text};
  lap_json_open_object(&json, NULL);
  lap_json_put_string(&json, "phase",
                      (const char *[]){"loading", "ready", "following"}[server->phase]);
  lap_json_put_int(&json, "generation", server->generation);
  lap_json_put_bool(&json, "has_trace", server->view);
  lap_json_put_int(&json, "done_bytes", (int64_t)server->done_bytes);
  lap_json_put_int(&json, "total_bytes", (int64_t)server->total_bytes);
  lap_json_close_object(&json);
  lap_view_frame_reply(lap_text_view(&text), reply);
  lap_text_free(&text);
}

typedef struct {
  lap_view_server *server;
  lap_text request, reply;
} exchange;

static void *put_answer(void *context) {
  lap_view_server *server = ((exchange *)context)->server;
  const lap_str request = lap_text_view(&((exchange *)context)->request);
  lap_text *reply = &((exchange *)context)->reply;
  lap_json_value parsed;
  lap_json_fault fault;
  const bool wants_status = lap_json_parse(request, &parsed, &fault) &&
                            lap_json_is(lap_json_get(parsed, "ask"), "status");
  // The page learns at once that the trace is ready, and takes no time from loading it by asking.
  for (int waited_ms = 0;
       wants_status && server->phase == LAP_VIEW_LOADING && waited_ms < STATUS_WAIT_MS;
       waited_ms += STATUS_STEP_MS)
    lap_sleep_ns(STATUS_STEP_MS * LAP_MS_NS);
  lap_lock_shared(&server->shown);
  if (wants_status) {
    put_status(server, reply);
  } else if (!server->view) {
    lap_view_frame_reply(LAP_STR("{\"error\":\"The trace is still loading.\"}"), reply);
  } else {
    const lap_view_turn turn = lap_view_turn_of(request);
    // A long analysis leaves the cores to the browser and to the timeline's replies.
    if (turn) lap_lower_thread_priority(ANALYSIS_NICENESS);
    if (turn) lap_lock_exclusive(&server->turns[turn]);
    lap_view_answer(server->view, request, reply);
    if (turn) lap_unlock(&server->turns[turn]);
  }
  lap_unlock(&server->shown);
  return NULL;
}

// civetweb's threads have 100 KiB of stack: too little for a deep flame graph or a GPU's driver.
static bool answer_on_own_thread(exchange *work) {
  return lap_run_on_new_thread(put_answer, work, true) && !work->reply.failed;
}

static int answer_post(lap_view_server *server, struct mg_connection *connection,
                       long long size_bytes) {
  if (size_bytes < 0) return refuse(connection, 411, "A request needs a Content-Length.\n");
  if (size_bytes > LAP_VIEW_MOST_REQUEST_BYTES)
    return refuse(connection, 413, "The request is too large.\n");
  exchange work = {.server = server};
  char *room = lap_text_reserve(&work.request, (size_t)size_bytes);
  const bool is_cut = room && mg_read(connection, room, (size_t)size_bytes) != size_bytes;
  if (room) lap_text_commit(&work.request, (size_t)size_bytes);
  const int status =
      is_cut ? refuse(connection, 400, "The request is cut short.\n")
      : room && answer_on_own_thread(&work)
          ? respond(connection, 200, "application/octet-stream", lap_text_view(&work.reply))
          : refuse(connection, 503, "Out of memory.\n");
  lap_text_free(&work.request);
  lap_text_free(&work.reply);
  return status;
}

static int answer(void *context, struct mg_connection *connection) {
  lap_view_server *server = context;
  const struct mg_request_info *request = mg_get_request_info(connection);
  if (!is_from_own_page(connection))
    return refuse(connection, 403, "Other origins are not served.\n");
  if (!has_token(server, request->query_string))
    return refuse(connection, 403,
                  "This needs the whole address that gpulap printed, with its token.\n");
  server->request_count++;
  const bool is_page = strcmp(request->local_uri, "/") == 0;
  if (!is_page && strcmp(request->local_uri, "/ask") != 0)
    return refuse(connection, 404, "Not found.\n");
  if (strcmp(request->request_method, is_page ? "GET" : "POST") != 0)
    return refuse(connection, 405, "That method is not served here.\n");
  return is_page ? respond(connection, 200, "text/html; charset=utf-8", server->page)
                 : answer_post(server, connection, request->content_length);
}

lap_view_server *lap_view_server_start(lap_str page, int port, lap_error *error) {
  lap_view_server *server = calloc(1, sizeof *server);
  uint8_t token[TOKEN_BYTES];
  if (!server || !lap_random_bytes(token, sizeof token)) {
    lap_error_set(error,
                  server ? "cannot get random bytes for the viewer's token" : "out of memory");
    free(server);
    return NULL;
  }
  int size = snprintf(server->query, sizeof server->query, "token=");
  for (size_t i = 0; i < sizeof token; i++)
    size += snprintf(server->query + size, 3, "%02x", token[i]);
  server->page = page;
  server->server = lap_server_start(
      &(lap_server_options){.port = port, .answer = answer, .context = server}, error);
  if (server->server) return server;
  free(server);
  return NULL;
}

void lap_view_server_put_url(const lap_view_server *server, lap_text *url) {
  lap_server_put_url(server->server, "", url);
  lap_text_printf(url, "?%s", server->query);
}

void lap_view_server_tell_progress(lap_view_server *server, uint64_t done_bytes,
                                   uint64_t total_bytes) {
  server->done_bytes = done_bytes;
  server->total_bytes = total_bytes;
}

void lap_view_server_show(lap_view_server *server, lap_view *view, uint32_t generation,
                          lap_view_phase phase) {
  lap_lock_exclusive(&server->shown);
  server->view = view;
  server->generation = generation;
  server->phase = phase;
  lap_unlock(&server->shown);
}

uint64_t lap_view_server_request_count(const lap_view_server *server) {
  return server->request_count;
}
