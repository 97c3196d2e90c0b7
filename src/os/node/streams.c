// Streams, sleeps and signals. Node's main thread holds them, and this thread asks it.
#include "os/streams.h"

#include "base/array.h"
#include "base/json_writer.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/http.h"
#include "os/interrupts.h"
#include "os/node/host.h"

#include <errno.h>
#include <stdio.h>

bool lap_make_pipe(int ends[2]) {
  const lap_json_value pipe = lap_host_call("makePipe", "");
  ends[0] = lap_host_member(pipe, "read");
  ends[1] = lap_host_member(pipe, "write");
  return pipe.type;
}

void lap_stop_blocking(int fd) {
  lap_host_call("stopBlocking", "i", fd);
}

// Returns whether it ended for a request, and not for a stream, the time or a signal.
static bool wait_once(lap_awaited_stream *streams, size_t count, int64_t timeout_ns) {
  lap_text list = {0};
  lap_json_writer json = {.out = &list};
  lap_json_open_array(&json, NULL);
  for (size_t i = 0; i < count; i++) {
    lap_json_open_object(&json, NULL);
    lap_json_put_int(&json, "fd", streams[i].fd);
    lap_json_put_bool(&json, "isForWriting", streams[i].is_for_writing);
    lap_json_close_object(&json);
  }
  lap_json_close_array(&json);
  const lap_json_value result = lap_host_call(
      "wait", "jli", list.failed ? "[]" : list.data,
      LAP_MIN(LAP_MAX(timeout_ns, 0) / LAP_MS_NS, INT32_MAX), lap_http_takes_requests());
  lap_text_free(&list);
  lap_json_iterator flags = lap_json_items(lap_json_get(result, "ready"));
  for (size_t i = 0; i < count; i++) {
    lap_json_value flag;
    streams[i].is_ready = lap_json_next_item(&flags, &flag) && lap_json_is_true(flag);
  }
  return lap_json_is_true(lap_json_get(result, "hasRequest"));
}

bool lap_wait_for_streams(lap_awaited_stream *streams, size_t count, int64_t timeout_ns) {
  const int64_t deadline_ns = lap_monotonic_ns() + timeout_ns;
  for (;;) {
    const bool has_request = wait_once(streams, count, deadline_ns - lap_monotonic_ns());
    if (has_request) lap_http_answer_waiting();
    for (size_t i = 0; i < count; i++)
      if (streams[i].is_ready) return true;
    if (!has_request || lap_monotonic_ns() >= deadline_ns) return false;
  }
}

void lap_sleep_ns(int64_t duration_ns) {
  lap_wait_for_streams(NULL, 0, duration_ns);
}

int lap_connect(const char *host, const char *port, int64_t deadline_ns, const char **cause) {
  const lap_json_value result =
      lap_host_call("connect", "ssl", host, port,
                    LAP_MIN(LAP_MAX(deadline_ns - lap_monotonic_ns(), 0) / LAP_MS_NS, INT32_MAX));
  *cause = lap_json_is(result, "unknown host") ? "Name or service not known" : NULL;
  return (int)lap_host_number(result);
}

bool lap_is_terminal(int fd) {
  return lap_json_is_true(lap_host_call("isTerminal", "i", fd));
}

size_t lap_terminal_columns(void) {
  return lap_is_terminal(LAP_STANDARD_OUTPUT)
             ? (size_t)lap_host_number(lap_host_call("terminalColumns", ""))
             : 0;
}

void lap_catch_interrupts(void) {
  lap_host_call("catchSignals", "S", (const char *[]){"SIGINT", "SIGTERM", "SIGHUP", NULL});
}

int lap_interrupt_count(void) {
  return (int)lap_host_number(lap_host_call("signalCount", ""));
}

// Node ignores them from its start.
void lap_ignore_write_signals(void) {}

void lap_wait_for_interrupt(const char *prompt) {
  lap_catch_interrupts();
  const int count_before = lap_interrupt_count();
  fputs(prompt, stderr);
  while (lap_interrupt_count() == count_before) lap_sleep_ns(LAP_SECOND_NS / 10);
}
