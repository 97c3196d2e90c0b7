// Through civetweb.
#include "os/http.h"

#include <civetweb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

#define MIME_TYPES                                                                                 \
  ".js=text/javascript,.mjs=text/javascript,.wasm=application/wasm,.wgsl=text/plain,.webp=image/"  \
  "webp,.avif=image/avif,.mp4=video/mp4,.webm=video/webm"

enum { THREAD_COUNT = 32, MOST_DESCRIPTORS = 1024 };

struct lap_http_server {
  lap_http_options options;
  struct mg_context *context;
  atomic_int connection_count;
};

static lap_http_server *server_of(const struct mg_connection *connection) {
  return mg_get_user_data(mg_get_context(connection));
}

// That is the one on which nothing has been sent for the longest time. The thread that serves it
// then sees the end of the stream, and closes it.
static void shut_down_idlest_connection(int local_port) {
  int idlest = -1;
  uint32_t most_idle_ms = 0;
  for (int fd = 0; fd < MOST_DESCRIPTORS; fd++) {
    struct sockaddr_in local = {0};
    struct tcp_info info = {0};
    if (getsockname(fd, (struct sockaddr *)&local, &(socklen_t){sizeof local}) == 0 &&
        local.sin_family == AF_INET && ntohs(local.sin_port) == local_port &&
        getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) == 0 &&
        info.tcpi_state == TCP_ESTABLISHED &&
        (idlest < 0 || info.tcpi_last_data_sent > most_idle_ms))
      idlest = fd, most_idle_ms = info.tcpi_last_data_sent;
  }
  if (idlest >= 0) shutdown(idlest, SHUT_RDWR);
}

// Each connection holds a thread, so slow or half-open ones could take them all. When the last
// thread is taken, the idlest connection gives its thread back.
static int note_opening(const struct mg_connection *connection, void **unused) {
  (void)unused;
  lap_http_server *server = server_of(connection);
  if (++server->connection_count >= THREAD_COUNT) shut_down_idlest_connection(server->options.port);
  return 0;
}

static void note_closing(const struct mg_connection *connection) {
  server_of(connection)->connection_count--;
}

static int begin_request(struct mg_connection *connection) {
  const struct mg_request_info *info = mg_get_request_info(connection);
  const lap_http_options *options = &server_of(connection)->options;
  return options->answer(options->context,
                         &(lap_http_request){info->request_method, info->local_uri,
                                             info->query_string, mg_get_header(connection, "Host"),
                                             mg_get_header(connection, "Origin"),
                                             info->content_length, connection});
}

bool lap_http_read_body(const lap_http_request *request, char *body) {
  return mg_read(request->connection, body, (size_t)request->body_bytes) == request->body_bytes;
}

void lap_http_respond(const lap_http_request *request, int status, const char *type,
                      const char *headers, lap_str body) {
  struct mg_connection *connection = request->connection;
  // After a refusal the request's body may be unread.
  const bool stays_open = status == 200 && !server_of(connection)->options.folder;
  if (!stays_open) mg_disable_connection_keep_alive(connection);
  mg_printf(connection,
            "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\nConnection: %s\r\n%s\r\n",
            status, mg_get_response_code_text(connection, status), type, body.size,
            stays_open ? "keep-alive" : "close", headers);
  if (strcmp(request->method, "HEAD") != 0) mg_write(connection, body.data, body.size);
}

lap_http_server *lap_http_start(const lap_http_options *options) {
  lap_http_server *server = calloc(1, sizeof *server);
  if (!server) return NULL;
  server->options = *options;
  char address[32], thread_count[8], headers[256];
  snprintf(thread_count, sizeof thread_count, "%d", THREAD_COUNT);
  snprintf(address, sizeof address, "127.0.0.1:%d", options->port);
  // civetweb ends the last line itself.
  const int header_bytes = snprintf(headers, sizeof headers, "%s", options->folder_headers);
  if (header_bytes > 2 && header_bytes < (int)sizeof headers) headers[header_bytes - 2] = '\0';
  // clang-format off
  const char *settings[] = {
      "listening_ports", address,
      "num_threads", thread_count,
      "additional_header", headers,
      "enable_keep_alive", options->folder ? "no" : "yes",
      "keep_alive_timeout_ms", "2000",
      "request_timeout_ms", options->folder ? "30000" : "10000",
      "enable_directory_listing", "no",
      "index_files", "index.html,index.htm",
      // No path matches a newline, which turns off CGI and server-side includes.
      "cgi_pattern", "\n",
      "ssi_pattern", "\n",
      "extra_mime_types", MIME_TYPES,
      "static_file_max_age", "0",
      "access_control_allow_origin", "",
      "access_control_allow_methods", "",
      "tcp_nodelay", "1",
      options->folder ? "document_root" : NULL, options->folder,
      NULL};
  // clang-format on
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
  lap_http_stop(server);
  return NULL;
}

int lap_http_port(const lap_http_server *server) {
  return server->options.port;
}

void lap_http_stop(lap_http_server *server) {
  if (!server) return;
  if (server->context) mg_stop(server->context);
  mg_exit_library();
  free(server);
}

void lap_http_answer_waiting(void) {}
