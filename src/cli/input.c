#include "cli/input.h"

#include "base/json_value.h"
#include "base/lines.h"
#include "cli/arguments.h"
#include "cli/terminal.h"
#include "engine/open/stream.h"
#include "os/files.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 16 };

static bool copy_to_memory(lap_input_file *input, lap_error *error) {
  lap_stream stream;
  char bytes[PIECE_BYTES];
  lap_stream_open(&stream, input->path);
  input->copy_fd = memfd_create("input", MFD_CLOEXEC);
  for (size_t size = 1; size && !lap_error_is_set(&stream.error);) {
    size = lap_stream_read(&stream, bytes, sizeof bytes);
    if (input->copy_fd < 0 || lap_write_all(input->copy_fd, (lap_str){bytes, size}) < size)
      lap_error_set(&stream.error, "cannot hold %s in memory: %s", stream.name, strerror(errno));
  }
  *error = stream.error;
  lap_stream_close(&stream);
  snprintf(input->copy_path, sizeof input->copy_path, "/dev/fd/%d", input->copy_fd);
  input->path = input->copy_path;
  return !lap_error_is_set(error);
}

static bool is_row_of_capture(lap_str line) {
  lap_json_value row;
  lap_json_fault fault;
  if (!lap_json_parse(line, &row, &fault)) return lap_str_starts_with(line, "{\"type\"");
  return lap_json_get(row, "type").type == LAP_JSON_STRING && !lap_json_get(row, "ph").type &&
         !lap_json_get(row, "traceEvents").type;
}

// What is wrong with the file is left for its reader to tell.
static bool starts_like_capture(const char *path) {
  lap_stream stream;
  lap_lines lines = {0};
  char bytes[PIECE_BYTES];
  if (lap_stream_open(&stream, path))
    lap_lines_feed(&lines, (lap_str){bytes, lap_stream_read(&stream, bytes, sizeof bytes)});
  lap_lines_feed(&lines, LAP_STR(""));
  lap_str line = {0};
  while (lap_lines_next(&lines, &line) && strspn(line.data, " \t") >= line.size) continue;
  const bool is_capture = is_row_of_capture(line);
  lap_lines_free(&lines);
  lap_stream_close(&stream);
  return is_capture;
}

bool lap_input_file_open(lap_input_file *input, const char *path, lap_error *error) {
  *input = (lap_input_file){.path = path};
  struct stat facts;
  const bool is_pipe =
      strcmp(path, "-") == 0 || (stat(path, &facts) == 0 && S_ISFIFO(facts.st_mode));
  if (is_pipe && !copy_to_memory(input, error)) return false;
  input->is_capture = starts_like_capture(input->path);
  return true;
}

void lap_input_file_close(lap_input_file *input) {
  if (input->copy_fd > 0) close(input->copy_fd);
}

bool lap_is_same_file(const char *input, const char *output) {
  struct stat in, out;
  return stat(input, &in) == 0 && stat(output, &out) == 0 && S_ISREG(in.st_mode) &&
         in.st_dev == out.st_dev && in.st_ino == out.st_ino;
}

int lap_guard_output(const char *path, lap_file_kind new_kind, bool is_forced) {
  static const char *const NAMES[] = {NULL, "a capture", "a Chrome trace", "a CPU profile",
                                      "a .lap trace"};
  if (is_forced || !path || strcmp(path, "-") == 0) return LAP_GO_ON;
  const lap_file_kind kind = lap_identify_file(path);
  if (kind == LAP_FILE_OTHER || kind == new_kind) return LAP_GO_ON;
  return lap_print_error(
      "%s is %s, and would be replaced with another kind of file. Choose another "
      "name, or add --force",
      path, NAMES[kind]);
}

bool lap_read_text_file(const char *path, lap_text *text, lap_error *error) {
  if (!lap_read_file(path, text))
    return LAP_FAIL(error, "cannot read %s: %s", path, strerror(errno));
  lap_lines lines = {0};
  lap_lines_feed(&lines, lap_text_view(text));
  lap_lines_feed(&lines, LAP_STR(""));
  lap_text_set(text, lap_lines_take_all(&lines));
  const bool has_memory = !lines.text.failed && !text->failed;
  lap_lines_free(&lines);
  return has_memory || LAP_FAIL(error, "out of memory");
}
