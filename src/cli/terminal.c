#include "cli/terminal.h"

#include "base/utf8.h"
#include "cli/arguments.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/output.h"
#include "os/streams.h"

#include <errno.h>
#include <stdio.h>

#define PROGRESS_INTERVAL_NS (100 * LAP_MS_NS)

static int64_t progress_shown_ns; // 0 while no progress line is on the screen

static bool is_terminal(int fd) {
  const char *kind = getenv("TERM");
  return lap_is_terminal(fd) && !(kind && strcmp(kind, "dumb") == 0);
}

void lap_clear_progress(void) {
  if (progress_shown_ns) fputs("\r\x1B[K", stderr);
  progress_shown_ns = 0;
}

LAP_PRINTF(2, 0)
static void print_message(const char *prefix, const char *format, va_list arguments,
                          const char *end) {
  lap_text raw = {0};
  lap_text shown = {0};
  lap_text_vprintf(&raw, format, arguments);
  lap_utf8_append_shown(&shown, lap_text_view(&raw), SIZE_MAX);
  lap_clear_progress();
  fprintf(stderr, "%s%s%s", prefix,
          raw.failed || shown.failed ? "out of memory" : lap_text_c_string(&shown), end);
  lap_text_free(&raw);
  lap_text_free(&shown);
}

int lap_print_error(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_message("gpulap: ", format, arguments, "\n");
  va_end(arguments);
  return LAP_EXIT_BAD_INPUT;
}

void lap_print_note(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_message("", format, arguments, "\n");
  va_end(arguments);
}

void lap_show_progress(const char *format, ...) {
  const int64_t now_ns = lap_monotonic_ns();
  if ((progress_shown_ns && now_ns - progress_shown_ns < PROGRESS_INTERVAL_NS) ||
      !is_terminal(LAP_STANDARD_ERROR))
    return;
  va_list arguments;
  va_start(arguments, format);
  print_message("", format, arguments, "");
  va_end(arguments);
  progress_shown_ns = now_ns;
}

void lap_print_warning(const char *text) {
  lap_print_note("warning: %s", text);
}

void lap_print_warning_from_thread(const char *text) {
  lap_text shown = {0};
  lap_utf8_append_shown(&shown, lap_str_of(text), SIZE_MAX);
  fprintf(stderr, "%swarning: %s\n", is_terminal(LAP_STANDARD_ERROR) ? "\r\x1B[K" : "",
          lap_text_c_string(&shown));
  lap_text_free(&shown);
}

void lap_print_warnings(const lap_warnings *warnings) {
  LAP_EACH (const lap_warning, warning, *warnings) {
    if (warning->count == 1)
      lap_print_warning(lap_text_c_string(&warning->text));
    else
      lap_print_note("warning: %s (×%llu)", lap_text_c_string(&warning->text),
                     (unsigned long long)warning->count);
  }
}

int lap_print_result(lap_text *text) {
  int status = LAP_EXIT_OK;
  lap_clear_progress();
  if (text->failed || lap_failed_allocation_count())
    status = lap_print_error("out of memory");
  else if (lap_write_all(LAP_STANDARD_OUTPUT, lap_text_view(text)) < text->size && errno != EPIPE)
    status = lap_print_error("cannot write the result: %s", strerror(errno));
  lap_text_free(text);
  return status;
}

bool lap_save_result(const char *path, const lap_text *text, lap_error *error) {
  return lap_failed_allocation_count() ? LAP_FAIL(error, "out of memory")
                                       : lap_output_save(path, text, error);
}

bool lap_output_has_colour(void) {
  const char *refusal = getenv("NO_COLOR");
  return is_terminal(LAP_STANDARD_OUTPUT) && !(refusal && *refusal);
}

size_t lap_output_columns(void) {
  const size_t columns = lap_terminal_columns();
  return columns ? columns : 100;
}
