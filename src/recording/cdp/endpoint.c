#include "recording/cdp/endpoint.h"

#include "base/array.h"
#include "base/base64.h"
#include "base/units.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/interrupts.h"
#include "os/machine.h"
#include "os/streams.h"

#include <errno.h>
#include <stdio.h>

enum { MOST_HEAD_BYTES = 1 << 14, MOST_BODY_BYTES = 16 << 20 };

// One request and its answer.
typedef struct {
  const lap_endpoint *endpoint;
  lap_error *error;
  int64_t deadline_ns;
  int fd;
  lap_text head;
} exchange;

bool lap_endpoint_parse(lap_endpoint *endpoint, const char *text, int64_t timeout_ns,
                        lap_error *error) {
  const char *scheme_end = strstr(text, "://"), *start = scheme_end ? scheme_end + 3 : text;
  const size_t size = strcspn(start, "/");
  const char *colon = memrchr(start, ':', size), *digits = colon ? colon + 1 : start;
  lap_str host =
      colon && colon != start ? (lap_str){start, (size_t)(colon - start)} : LAP_STR("127.0.0.1");
  char *end;
  const long port = strtol(digits, &end, 10);
  if (!lap_is_digit(*digits) || end != start + size || port < 1 || port > UINT16_MAX ||
      host.size >= sizeof endpoint->host)
    return LAP_FAIL(error, "'%s' is not HOST:PORT, such as 127.0.0.1:9222", text);
  *endpoint = (lap_endpoint){.timeout_ns = timeout_ns};
  snprintf(endpoint->port, sizeof endpoint->port, "%hu", (unsigned short)port);
  snprintf(endpoint->name, sizeof endpoint->name, "%.*s:%s", LAP_STR_ARGS(host), endpoint->port);
  if (host.size > 2 && *host.data == '[') host = (lap_str){host.data + 1, host.size - 2};
  memcpy(endpoint->host, host.data, host.size);
  return true;
}

const char *lap_path_of_address(const char *address) {
  const char *scheme_end = strstr(address, "://");
  const char *path = scheme_end ? strchr(scheme_end + 3, '/') : NULL;
  for (const char *at = path; at && *at; at++)
    if (*at <= ' ') return "";
  return path ? path : "";
}

static bool fail_to_wait(const exchange *talk) {
  if (lap_interrupt_count()) return LAP_FAIL(talk->error, "interrupted");
  return LAP_FAIL(talk->error, "%s did not answer within %g s", talk->endpoint->name,
                  (double)talk->endpoint->timeout_ns / 1e9);
}

static bool await_input(const exchange *talk) {
  while (!lap_interrupt_count() && lap_monotonic_ns() < talk->deadline_ns)
    if (lap_wait_for_streams(&(lap_awaited_stream){.fd = talk->fd}, 1, 50 * LAP_MS_NS)) return true;
  return fail_to_wait(talk);
}

static bool open_socket(exchange *talk) {
  const lap_endpoint *endpoint = talk->endpoint;
  const char *cause;
  talk->fd = lap_connect(endpoint->host, endpoint->port, talk->deadline_ns, &cause);
  if (cause) return LAP_FAIL(talk->error, "cannot find %s: %s", endpoint->host, cause);
  if (talk->fd < 0 && (errno == EINTR || errno == ETIMEDOUT)) return fail_to_wait(talk);
  return talk->fd >= 0 ||
         LAP_FAIL(
             talk->error,
             "cannot connect to %s: %s. Start the browser with "
             "--remote-debugging-port=PORT and --user-data-dir=FOLDER, since Chrome 136 and later "
             "ignore the first without the second. Start Node with --inspect",
             endpoint->name, strerror(errno));
}

// Appends up to `most_bytes`. False at the end of the stream too, with no error.
static bool receive(const exchange *talk, lap_text *text, size_t most_bytes) {
  char *room = lap_text_reserve(text, most_bytes);
  const ptrdiff_t size = room && await_input(talk) ? lap_file_read(talk->fd, room, most_bytes) : 0;
  if (size > 0) lap_text_commit(text, (size_t)size);
  return size > 0;
}

// A byte at a time, so that nothing after it is taken.
static bool receive_until(const exchange *talk, lap_text *text, const char *ending) {
  const size_t size = strlen(ending);
  while (text->size < size ||
         memcmp(lap_text_c_string(text) + text->size - size, ending, size) != 0)
    if (text->size > MOST_HEAD_BYTES || !receive(talk, text, 1)) return false;
  return true;
}

static bool fail_as_stranger(const exchange *talk) {
  return LAP_FAIL(talk->error, "%s is not a debugging port: it gave no proper HTTP answer",
                  talk->endpoint->name);
}

static bool request(exchange *talk, const char *path, const char *headers, long wanted_status) {
  const lap_endpoint *endpoint = talk->endpoint;
  talk->deadline_ns = lap_monotonic_ns() + endpoint->timeout_ns;
  if (!open_socket(talk)) return false;
  // Debugging ports refuse any name but localhost, to keep web pages out.
  const bool is_address =
      strchr(endpoint->host, ':') || !endpoint->host[strspn(endpoint->host, "0123456789.")];
  lap_text text = {0};
  lap_text_printf(&text, "GET %s HTTP/1.1\r\nHost: %s%s\r\n%s\r\n", path,
                  is_address ? "" : "localhost:", is_address ? endpoint->name : endpoint->port,
                  headers);
  const bool is_sent = lap_write_all(talk->fd, lap_text_view(&text)) == text.size;
  lap_text_free(&text);
  if (!is_sent || !receive_until(talk, &talk->head, "\r\n\r\n") ||
      !lap_str_starts_with(lap_text_view(&talk->head), "HTTP/"))
    return fail_as_stranger(talk);
  const char *head = lap_text_c_string(&talk->head);
  const long status = strtol(head + strcspn(head, " "), NULL, 10);
  return status == wanted_status ||
         LAP_FAIL(talk->error, "%s answered %s with status %ld. Is it a debugging port?",
                  endpoint->name, path, status);
}

static bool receive_exactly(const exchange *talk, lap_text *body, unsigned long long size) {
  if (size > MOST_BODY_BYTES - body->size)
    return LAP_FAIL(talk->error, "%s " LAP_TOO_LARGE_FORMAT, talk->endpoint->name,
                    MOST_BODY_BYTES >> 20);
  for (const size_t end = body->size + (size_t)size; body->size < end;)
    if (!receive(talk, body, end - body->size)) return false;
  return true;
}

static bool receive_chunks(const exchange *talk, lap_text *body) {
  lap_text line = {0};
  bool is_going = true;
  for (unsigned long long size = 1; is_going && size;) {
    lap_text_clear(&line);
    is_going = receive_until(talk, &line, "\r\n");
    if (!is_going || line.size == 2) continue; // the end of the chunk before
    size = strtoull(line.data, NULL, 16);
    is_going = receive_exactly(talk, body, size);
  }
  lap_text_free(&line);
  return is_going;
}

static bool receive_body(const exchange *talk, lap_text *body) {
  static const char LENGTH[] = "\ncontent-length:";
  const char *head = lap_text_c_string(&talk->head), *length = strcasestr(head, LENGTH);
  if (length) return receive_exactly(talk, body, strtoull(length + strlen(LENGTH), NULL, 10));
  if (strcasestr(head, "\ntransfer-encoding:")) return receive_chunks(talk, body);
  while (body->size < MOST_BODY_BYTES && receive(talk, body, 1 << 16)) continue;
  return !lap_error_is_set(talk->error);
}

bool lap_endpoint_get(const lap_endpoint *endpoint, const char *path, lap_text *body,
                      lap_error *error) {
  exchange talk = {.endpoint = endpoint, .error = error, .fd = -1};
  lap_text_clear(body);
  const bool is_whole = request(&talk, path, "Connection: close\r\n", 200) &&
                        (receive_body(&talk, body) || fail_as_stranger(&talk));
  lap_file_close(talk.fd);
  lap_text_free(&talk.head);
  return is_whole;
}

bool lap_endpoint_connect(const lap_endpoint *endpoint, const char *path, lap_cdp *cdp,
                          lap_error *error) {
  exchange talk = {.endpoint = endpoint, .error = error, .fd = -1};
  char key[16] = {0};
  lap_random_bytes(key, sizeof key);
  lap_text headers = {0};
  lap_text_put(&headers, "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: "
                         "13\r\nSec-WebSocket-Key: ");
  lap_base64_encode(&headers, (lap_str){key, sizeof key});
  lap_text_put(&headers, "==\r\n");
  const bool is_open = request(&talk, path, lap_text_c_string(&headers), 101);
  if (is_open)
    lap_cdp_open(cdp, talk.fd, talk.fd);
  else
    lap_file_close(talk.fd);
  cdp->is_websocket = true;
  lap_text_free(&headers);
  lap_text_free(&talk.head);
  return is_open;
}
