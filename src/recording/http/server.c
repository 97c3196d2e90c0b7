#include "recording/http/server.h"

#include "recording/http/folder_access.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define ISOLATION_HEADERS                                                                          \
  "Cross-Origin-Opener-Policy: same-origin\r\nCross-Origin-Embedder-Policy: require-corp\r\n"

struct lap_server {
  lap_server_options options;
  lap_http_server *http;
  atomic_bool has_refused;
};

// A page elsewhere could otherwise reach the files through a name that it points at loopback.
static bool names_loopback(const char *host) {
  const lap_str name = {host ? host : "", host ? strcspn(host, ":") : 0};
  const char *port = name.data + name.size + (name.data[name.size] == ':');
  return (lap_str_is(name, "127.0.0.1") || lap_str_is(name, "localhost")) &&
         !port[strspn(port, "0123456789")];
}

static bool refuse(const lap_http_request *request, int status, const char *text) {
  lap_http_respond(request, status, "text/plain; charset=utf-8",
                   "X-Content-Type-Options: nosniff\r\n", lap_str_of(text));
  return true;
}

// Returns whether it refused.
static bool guard_folder(lap_server *server, const lap_http_request *request) {
  const lap_server_options *options = &server->options;
  const char *reason = *request->path == '/'
                           ? lap_why_not_served(options->folder, options->page_path, request->path)
                           : "is not a path";
  if (!reason) return false;
  char text[600];
  snprintf(text, sizeof text, "Not served: %.300s %s.", request->path, reason);
  if (options->on_refusal && !atomic_exchange(&server->has_refused, true))
    options->on_refusal(text);
  return refuse(request, 403, text);
}

static bool answer(void *context, const lap_http_request *request) {
  lap_server *server = context;
  const lap_server_options *options = &server->options;
  if (!names_loopback(request->host)) return refuse(request, 403, "Only loopback is served");
  if (options->answer) return options->answer(options->context, request), true;
  if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0)
    return refuse(request, 405, "Only GET and HEAD are served");

  const char *path = strcmp(request->path, "/") == 0 ? "/index.html" : request->path;
  for (const lap_served_file *file = options->files;
       file && file < options->files + options->file_count; file++) {
    if (strcmp(file->path, path) != 0) continue;
    lap_http_respond(request, 200, file->type, "Cache-Control: no-store\r\n", file->content);
    return true;
  }
  return options->folder ? guard_folder(server, request) : refuse(request, 404, "Not found");
}

lap_server *lap_server_start(const lap_server_options *options, lap_error *error) {
  lap_server *server = calloc(1, sizeof *server);
  if (!server) {
    lap_error_set(error, "out of memory");
    return NULL;
  }
  server->options = *options;
  server->http = lap_http_start(
      &(lap_http_options){.port = options->port,
                          .answer = answer,
                          .context = server,
                          .folder = options->folder,
                          .folder_headers = options->isolates ? ISOLATION_HEADERS : "",
                          .most_body_bytes = options->most_body_bytes});
  if (server->http) return server;
  lap_error_set(error, "cannot listen on 127.0.0.1:%d", options->port);
  free(server);
  return NULL;
}

void lap_server_stop(lap_server *server) {
  if (server) lap_http_stop(server->http);
  free(server);
}

void lap_server_put_url(const lap_server *server, const char *path, lap_text *url) {
  lap_text_printf(url, "http://127.0.0.1:%d/", lap_http_port(server->http));
  for (; *path; path++) {
    const char lower = (char)(*path | 0x20);
    if ((lower >= 'a' && lower <= 'z') || lap_is_digit(*path) || strchr("/-._~", *path))
      lap_text_put_char(url, *path);
    else
      lap_text_printf(url, "%%%02X", (unsigned char)*path);
  }
}
