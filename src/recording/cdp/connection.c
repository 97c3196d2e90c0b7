#include "recording/cdp/connection.h"

#include "base/array.h"
#include "base/json_writer.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/interrupts.h"
#include "os/streams.h"

#include <errno.h>

enum { READ_BYTES = 1 << 18 };
#define QUIET_NS LAP_SECOND_NS

void lap_cdp_open(lap_cdp *cdp, int read_fd, int write_fd) {
  *cdp = (lap_cdp){.read_fd = read_fd, .write_fd = write_fd};
  lap_stop_blocking(read_fd);
  lap_stop_blocking(write_fd);
}

void lap_cdp_close(lap_cdp *cdp) {
  if (cdp->read_fd > 0) lap_file_close(cdp->read_fd);
  if (cdp->write_fd > 0 && cdp->write_fd != cdp->read_fd) lap_file_close(cdp->write_fd);
  lap_text_free(&cdp->outbox);
  lap_text_free(&cdp->inbox);
  lap_text_free(&cdp->scratch);
  lap_text_free(&cdp->unwrapped);
  *cdp = (lap_cdp){.is_closed = true};
}

static void put_command(lap_text *out, uint32_t id, const char *session, const char *method,
                        const char *params) {
  lap_json_writer json = {.out = out};
  lap_json_open_object(&json, NULL);
  lap_json_put_int(&json, "id", id);
  if (session && *session) lap_json_put_string(&json, "sessionId", session);
  lap_json_put_string(&json, "method", method);
  if (params) lap_json_put_raw(&json, "params", lap_str_of(params));
  lap_json_close_object(&json);
}

static void send_to_worker(lap_cdp *cdp, const char *session, lap_str command) {
  lap_text target = {0};
  lap_json_put_string(&(lap_json_writer){.out = &target}, "sessionId", session);
  lap_cdp_send_string(cdp, NULL, "NodeWorker.sendMessageToWorker", "message", command,
                      lap_text_c_string(&target));
  lap_text_free(&target);
}

uint32_t lap_cdp_send(lap_cdp *cdp, const char *session, const char *method, const char *params) {
  const uint32_t id = ++cdp->last_id;
  const bool is_nested = cdp->nests_sessions && session && *session;
  lap_text command = {0};
  put_command(&command, id, is_nested ? NULL : session, method, params);
  if (is_nested)
    send_to_worker(cdp, session, lap_text_view(&command));
  else if (cdp->is_websocket)
    lap_websocket_put_text(&cdp->outbox, lap_text_view(&command));
  else
    lap_text_append(&cdp->outbox, (lap_str){lap_text_c_string(&command), command.size + 1});
  cdp->outbox.failed |= command.failed;
  lap_text_free(&command);
  return id;
}

uint32_t lap_cdp_send_string(lap_cdp *cdp, const char *session, const char *method, const char *key,
                             lap_str value, const char *more) {
  lap_text params = {0};
  lap_json_writer json = {.out = &params};
  lap_json_open_object(&json, NULL);
  lap_json_put_str(&json, key, value);
  if (more) lap_text_printf(&params, ",%s", more);
  lap_json_close_object(&json);
  cdp->outbox.failed |= params.failed;
  const uint32_t id = lap_cdp_send(cdp, session, method, lap_text_c_string(&params));
  lap_text_free(&params);
  return id;
}

static void write_some(lap_cdp *cdp) {
  cdp->sent_bytes += lap_write_all(cdp->write_fd, (lap_str){cdp->outbox.data + cdp->sent_bytes,
                                                            cdp->outbox.size - cdp->sent_bytes});
  // A broken pipe shows on the reading side too, after the last messages.
  if (cdp->sent_bytes < cdp->outbox.size && errno == EAGAIN) return;
  lap_text_clear(&cdp->outbox);
  cdp->sent_bytes = 0;
}

static void read_some(lap_cdp *cdp) {
  if (cdp->taken_bytes) {
    memmove(cdp->inbox.data, cdp->inbox.data + cdp->taken_bytes,
            cdp->inbox.size - cdp->taken_bytes);
    lap_text_truncate(&cdp->inbox, cdp->inbox.size - cdp->taken_bytes);
    cdp->searched_bytes -= cdp->taken_bytes;
    cdp->taken_bytes = 0;
  }
  lap_text *buffer = cdp->is_websocket ? &cdp->scratch : &cdp->inbox;
  lap_text_clear(&cdp->scratch);
  char *room = lap_text_reserve(buffer, READ_BYTES);
  const ptrdiff_t size = room ? lap_file_read(cdp->read_fd, room, READ_BYTES) : 0;
  if (size <= 0) {
    cdp->is_closed = size == 0 || errno != EAGAIN;
    return;
  }
  cdp->heard_ns = lap_monotonic_ns();
  cdp->asked_ns = 0;
  lap_text_commit(buffer, (size_t)size);
  if (cdp->is_websocket)
    cdp->is_closed =
        !lap_websocket_take(&cdp->websocket, lap_text_view(buffer), LAP_MOST_MESSAGE_BYTES,
                            &cdp->inbox, &cdp->outbox, &cdp->fault) ||
        cdp->websocket.is_closed;
  else if (cdp->searched_bytes > LAP_MOST_MESSAGE_BYTES)
    cdp->is_closed = !LAP_FAIL(&cdp->fault, LAP_TOO_LARGE_FORMAT, LAP_MOST_MESSAGE_BYTES >> 20);
}

void lap_cdp_wait(lap_cdp *cdp, int64_t timeout_ns) {
  cdp->is_closed |= cdp->outbox.failed || cdp->inbox.failed;
  if (cdp->is_closed) return;
  lap_awaited_stream ends[] = {
      {.fd = cdp->read_fd},
      {.fd = cdp->outbox.size ? cdp->write_fd : -1, .is_for_writing = true},
      {.fd = cdp->waking_fd > 0 ? cdp->waking_fd : -1}};
  lap_wait_for_streams(ends, LAP_COUNT_OF(ends), timeout_ns);
  if (ends[1].is_ready) write_some(cdp);
  if (ends[0].is_ready) read_some(cdp);
}

static bool parse_message(lap_str text, lap_cdp_message *message) {
  lap_json_value root;
  lap_json_fault fault;
  *message = (lap_cdp_message){0};
  if (!lap_json_parse(text, &root, &fault) || root.type != LAP_JSON_OBJECT) return false;
  lap_json_iterator members = lap_json_members(root);
  for (lap_json_value key, value; lap_json_next_member(&members, &key, &value);) {
    if (lap_json_is(key, "id"))
      message->id = (uint32_t)lap_json_scaled(value, 0, 0);
    else if (lap_json_is(key, "method"))
      message->method = value;
    else if (lap_json_is(key, "sessionId"))
      message->session = value;
    else if (lap_json_is(key, "params"))
      message->params = value;
    else if (lap_json_is(key, "result"))
      message->result = value;
    else if (lap_json_is(key, "error"))
      message->error = value;
  }
  return true;
}

static bool unwrap(lap_cdp *cdp, lap_cdp_message *message) {
  if (!cdp->nests_sessions || !lap_json_is(message->method, "NodeWorker.receivedMessageFromWorker"))
    return true;
  const lap_json_value session = lap_json_get(message->params, "sessionId");
  const bool is_whole = parse_message(
      lap_json_str(lap_json_get(message->params, "message"), &cdp->unwrapped), message);
  message->session = session;
  return is_whole;
}

bool lap_cdp_next(lap_cdp *cdp, lap_cdp_message *message) {
  while (cdp->searched_bytes < cdp->inbox.size) {
    const char *start = cdp->inbox.data + cdp->taken_bytes;
    const char *end =
        memchr(cdp->inbox.data + cdp->searched_bytes, '\0', cdp->inbox.size - cdp->searched_bytes);
    cdp->searched_bytes = end ? (size_t)(end + 1 - cdp->inbox.data) : cdp->inbox.size;
    if (!end) break;
    cdp->taken_bytes = cdp->searched_bytes;
    if (parse_message((lap_str){start, (size_t)(end - start)}, message) && unwrap(cdp, message))
      return true;
    // An answer may have been lost with it, so nothing after it can be trusted.
    lap_error_set(&cdp->fault, "sent a malformed message, which is not a JSON object");
    cdp->is_closed = true;
    cdp->taken_bytes = cdp->searched_bytes = cdp->inbox.size;
  }
  return false;
}

bool lap_cdp_await(lap_cdp *cdp, uint32_t id, int64_t timeout_ns, lap_cdp_message *answer) {
  const int64_t deadline_ns = lap_monotonic_ns() + timeout_ns;
  for (;;) {
    while (lap_cdp_next(cdp, answer))
      if (answer->id == id) return true;
    if (cdp->is_closed || lap_interrupt_count() || lap_monotonic_ns() > deadline_ns) return false;
    lap_cdp_wait(cdp, 100 * LAP_MS_NS);
  }
}

void lap_cdp_expect_life(lap_cdp *cdp, const char *method, int64_t patience_ns) {
  const int64_t now_ns = lap_monotonic_ns();
  if (!cdp->asked_ns && now_ns - cdp->heard_ns > QUIET_NS) {
    lap_cdp_send(cdp, NULL, method, NULL);
    cdp->asked_ns = now_ns;
  } else if (cdp->asked_ns && now_ns - cdp->asked_ns > patience_ns && !cdp->is_closed) {
    lap_error_set(&cdp->fault, "stopped answering, and was silent for %g s",
                  (double)patience_ns / 1e9);
    cdp->is_closed = true;
  }
}

const char *lap_cdp_why_closed(const lap_cdp *cdp) {
  if (lap_error_is_set(&cdp->fault)) return cdp->fault.message;
  return cdp->is_websocket ? "closed the connection" : "ended unexpectedly";
}
