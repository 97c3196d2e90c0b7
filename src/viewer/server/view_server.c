#include "viewer/server/view_server.h"

#include "base/json_value.h"
#include "base/json_writer.h"
#include "os/clock.h"
#include "os/machine.h"
#include "os/threads.h"
#include "recording/http/server.h"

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
  _Atomic int64_t last_request_ns;
  _Atomic bool is_paused, was_asked_for_tree;
};

static void respond(const lap_http_request *request, int status, const char *type, lap_str body) {
  lap_http_respond(
      request, status, type,
      "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nX-Frame-Options: DENY\r\n"
      "Referrer-Policy: same-origin\r\nCross-Origin-Resource-Policy: same-origin\r\n",
      body);
}

static void refuse(const lap_http_request *request, int status, const char *text) {
  respond(request, status, "text/plain; charset=utf-8", lap_str_of(text));
}

// It takes the same time wherever they differ.
static bool has_token(const lap_view_server *server, const char *query) {
  if (!query || strlen(query) != sizeof server->query - 1) return false;
  int difference = 0;
  for (size_t i = 0; query[i]; i++) difference |= query[i] ^ server->query[i];
  return !difference;
}

static bool is_from_own_page(const lap_http_request *request) {
  const char *origin = request->origin;
  return !origin || (lap_str_starts_with(lap_str_of(origin), "http://") &&
                     strcmp(origin + strlen("http://"), request->host) == 0);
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

// Call with `shown` held.
static void answer_in_turn(lap_view_server *server, lap_str request, lap_text *reply) {
  const lap_view_turn turn = lap_view_turn_of(request);
  // A long analysis leaves the cores to the browser and to the timeline's replies.
  if (turn) lap_lower_thread_priority(ANALYSIS_NICENESS);
  if (turn) lap_lock_exclusive(&server->turns[turn]);
  lap_view_answer(server->view, request, reply);
  if (turn) lap_unlock(&server->turns[turn]);
}

static void *put_answer(void *context) {
  lap_view_server *server = ((exchange *)context)->server;
  const lap_str request = lap_text_view(&((exchange *)context)->request);
  lap_text *reply = &((exchange *)context)->reply;
  lap_json_value parsed;
  lap_json_fault fault;
  const bool wants_status = lap_json_parse(request, &parsed, &fault) &&
                            lap_json_is(lap_json_get(parsed, "ask"), "status");
  // The page learns at once that the trace is ready, and takes no time from loading it by asking.
  // With one thread, the loading would have to wait too.
  for (int waited_ms = 0; LAP_IS_NATIVE_BUILD && wants_status &&
                          server->phase == LAP_VIEW_LOADING && waited_ms < STATUS_WAIT_MS;
       waited_ms += STATUS_STEP_MS)
    lap_sleep_ns(STATUS_STEP_MS * LAP_MS_NS);
  lap_lock_shared(&server->shown);
  if (wants_status) {
    server->is_paused = lap_json_is_true(lap_json_get(parsed, "paused"));
    put_status(server, reply);
  } else if (!server->view) {
    lap_view_frame_reply(LAP_STR("{\"error\":\"The trace is still loading.\"}"), reply);
  } else {
    if (lap_view_turn_of(request) == LAP_TURN_TREE) server->was_asked_for_tree = true;
    answer_in_turn(server, request, reply);
  }
  lap_unlock(&server->shown);
  return NULL;
}

// civetweb's threads have 100 KiB of stack: too little for a deep flame graph or a GPU's driver.
static bool answer_on_own_thread(exchange *work) {
  return lap_run_on_new_thread(put_answer, work, true) && !work->reply.failed;
}

static void answer_post(lap_view_server *server, const lap_http_request *request) {
  exchange work = {.server = server};
  char *room = lap_text_reserve(&work.request, (size_t)request->body_bytes);
  const bool is_cut = room && !lap_http_read_body(request, room);
  if (room) lap_text_commit(&work.request, (size_t)request->body_bytes);
  if (is_cut)
    refuse(request, 400, "The request is cut short.\n");
  else if (room && answer_on_own_thread(&work))
    respond(request, 200, "application/octet-stream", lap_text_view(&work.reply));
  else
    refuse(request, 503, "Out of memory.\n");
  lap_text_free(&work.request);
  lap_text_free(&work.reply);
}

static void answer(void *context, const lap_http_request *request) {
  lap_view_server *server = context;
  const bool is_page = strcmp(request->path, "/") == 0, is_own = is_from_own_page(request);
  if (!is_own || !has_token(server, request->query)) {
    refuse(request, 403,
           is_own ? "This needs the whole address that gpulap printed, with its token.\n"
                  : "Other origins are not served.\n");
    return;
  }
  server->last_request_ns = lap_monotonic_ns();
  server->request_count++;
  if (!is_page && strcmp(request->path, "/ask") != 0)
    refuse(request, 404, "Not found.\n");
  else if (strcmp(request->method, is_page ? "GET" : "POST") != 0)
    refuse(request, 405, "That method is not served here.\n");
  else if (is_page)
    respond(request, 200, "text/html; charset=utf-8", server->page);
  else if (request->body_bytes < 0)
    refuse(request, 411, "A request needs a Content-Length.\n");
  else if (request->body_bytes > LAP_VIEW_MOST_REQUEST_BYTES)
    refuse(request, 413, "The request is too large.\n");
  else
    answer_post(server, request);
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
  server->server =
      lap_server_start(&(lap_server_options){.port = port,
                                             .answer = answer,
                                             .context = server,
                                             .most_body_bytes = LAP_VIEW_MOST_REQUEST_BYTES},
                       error);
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
  lap_http_answer_waiting();
}

void lap_view_server_show(lap_view_server *server, lap_view *view, uint32_t generation,
                          lap_view_phase phase) {
  lap_lock_exclusive(&server->shown);
  server->view = view;
  server->generation = generation;
  server->phase = phase;
  lap_unlock(&server->shown);
}

void lap_view_server_ask(lap_view_server *server, lap_str request) {
  lap_text reply = {0};
  lap_lock_shared(&server->shown);
  if (server->view) answer_in_turn(server, request, &reply);
  lap_unlock(&server->shown);
  lap_text_free(&reply);
}

int64_t lap_view_server_quiet_ns(const lap_view_server *server) {
  const int64_t last_request_ns = server->last_request_ns;
  return server->request_count ? lap_monotonic_ns() - last_request_ns : 0;
}

bool lap_view_server_was_asked_for_tree(const lap_view_server *server) {
  return server->was_asked_for_tree;
}

uint64_t lap_view_server_request_count(const lap_view_server *server) {
  return server->request_count;
}

bool lap_view_server_is_paused(const lap_view_server *server) {
  return server->is_paused;
}
