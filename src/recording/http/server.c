#include "recording/http/server.h"

#include "os/streams.h"
#include "recording/http/folder_access.h"

#include <civetweb.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define MIME_TYPES                                                                                 \
  ".js=text/javascript,.mjs=text/javascript,.wasm=application/wasm,.wgsl=text/plain,.webp=image/"  \
  "webp,.avif=image/avif,.mp4=video/mp4,.webm=video/webm"

#define ISOLATION_HEADERS                                                                          \
  "Cross-Origin-Opener-Policy: same-origin\r\nCross-Origin-Embedder-Policy: require-corp"

enum { THREAD_COUNT = 32 };

struct lap_server {
  lap_server_options options;
  struct mg_context *context;
  atomic_int connection_count;
  atomic_bool has_refused;
};

// A page elsewhere could otherwise reach the files through a name that it points at loopback.
static bool names_loopback(const char *host) {
  const lap_str name = {host ? host : "", host ? strcspn(host, ":") : 0};
  const char *port = name.data + name.size + (name.data[name.size] == ':');
  return (lap_str_is(name, "127.0.0.1") || lap_str_is(name, "localhost")) &&
         !port[strspn(port, "0123456789")];
}

static int refuse(struct mg_connection *connection, int status, const char *text) {
  mg_send_http_error(connection, status, "%s", text);
  return status;
}

static lap_server *server_of(const struct mg_connection *connection) {
  return mg_get_user_data(mg_get_context(connection));
}

// Each connection holds a thread, so slow or half-open ones could take them all. When the last
// thread is taken, the idlest connection gives its thread back.
static int note_opening(const struct mg_connection *connection, void **unused) {
  (void)unused;
  lap_server *server = server_of(connection);
  if (++server->connection_count >= THREAD_COUNT)
    lap_shut_down_idlest_connection(server->options.port);
  return 0;
}

static void note_closing(const struct mg_connection *connection) {
  server_of(connection)->connection_count--;
}

// Returns the status of a refusal, or 0.
static int guard_folder(lap_server *server, struct mg_connection *connection, const char *path) {
  const lap_server_options *options = &server->options;
  const char *reason = *path == '/' ? lap_why_not_served(options->folder, options->page_path, path)
                                    : "is not a path";
  if (!reason) return 0;
  char text[600];
  snprintf(text, sizeof text, "Not served: %.300s %s.", path, reason);
  if (options->on_refusal && !atomic_exchange(&server->has_refused, true))
    options->on_refusal(text);
  return refuse(connection, 403, text);
}

// Returns the status of its answer, or 0 to leave the request to the folder.
static int begin_request(struct mg_connection *connection) {
  const struct mg_request_info *request = mg_get_request_info(connection);
  lap_server *server = server_of(connection);
  const lap_server_options *options = &server->options;
  const bool is_get = strcmp(request->request_method, "GET") == 0;
  if (!names_loopback(mg_get_header(connection, "Host")))
    return refuse(connection, 403, "Only loopback is served");
  if (options->answer) return options->answer(options->context, connection);
  if (!is_get && strcmp(request->request_method, "HEAD") != 0)
    return refuse(connection, 405, "Only GET and HEAD are served");
  const char *path = strcmp(request->local_uri, "/") == 0 ? "/index.html" : request->local_uri;
  for (size_t i = 0; i < options->file_count; i++) {
    const lap_str content = options->files[i].content;
    if (strcmp(options->files[i].path, path) != 0) continue;
    mg_send_http_ok(connection, mg_get_builtin_mime_type(path), (long long)content.size);
    if (is_get) mg_write(connection, content.data, content.size);
    return 200;
  }
  return options->folder ? guard_folder(server, connection, request->local_uri)
                         : refuse(connection, 404, "Not found");
}

lap_server *lap_server_start(const lap_server_options *options, lap_error *error) {
  lap_server *server = calloc(1, sizeof *server);
  if (!server) {
    lap_error_set(error, "out of memory");
    return NULL;
  }
  server->options = *options;
  char address[32], thread_count[8];
  snprintf(thread_count, sizeof thread_count, "%d", THREAD_COUNT);
  snprintf(address, sizeof address, "127.0.0.1:%d", options->port);
  // No path matches a newline, which turns off CGI and server-side includes.
  const char *settings[] = {"listening_ports",
                            address,
                            "num_threads",
                            thread_count,
                            "additional_header",
                            options->isolates ? ISOLATION_HEADERS : "",
                            "enable_keep_alive",
                            options->answer ? "yes" : "no",
                            "keep_alive_timeout_ms",
                            "2000",
                            "request_timeout_ms",
                            options->answer ? "10000" : "30000",
                            "enable_directory_listing",
                            "no",
                            "index_files",
                            "index.html,index.htm",
                            "cgi_pattern",
                            "\n",
                            "ssi_pattern",
                            "\n",
                            "extra_mime_types",
                            MIME_TYPES,
                            "static_file_max_age",
                            "0",
                            "access_control_allow_origin",
                            "",
                            "access_control_allow_methods",
                            "",
                            "tcp_nodelay",
                            "1",
                            options->folder ? "document_root" : NULL,
                            options->folder,
                            NULL};
  const struct mg_callbacks callbacks = {.begin_request = begin_request,
                                         .init_connection = note_opening,
                                         .connection_close = note_closing};
  mg_init_library(0);
  server->context = mg_start(&callbacks, server, settings);
  struct mg_server_port port;
  if (server->context && mg_get_server_ports(server->context, 1, &port) == 1) {
    server->options.port = port.port;
    return server;
  }
  lap_error_set(error, "cannot listen on %s", address);
  lap_server_stop(server);
  return NULL;
}

void lap_server_stop(lap_server *server) {
  if (!server) return;
  if (server->context) mg_stop(server->context);
  mg_exit_library();
  free(server);
}

void lap_server_put_url(const lap_server *server, const char *path, lap_text *url) {
  lap_text_printf(url, "http://127.0.0.1:%d/", server->options.port);
  for (; *path; path++) {
    const char lower = (char)(*path | 0x20);
    if ((lower >= 'a' && lower <= 'z') || lap_is_digit(*path) || strchr("/-._~", *path))
      lap_text_put_char(url, *path);
    else
      lap_text_printf(url, "%%%02X", (unsigned char)*path);
  }
}
