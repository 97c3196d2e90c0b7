#include "cli/input.h"

#include "base/lines.h"
#include "cli/arguments.h"
#include "cli/terminal.h"
#include "os/files.h"

#include <errno.h>

bool lap_is_same_file(const char *input, const char *output) {
  const lap_file_facts in = lap_facts_of_path(input), out = lap_facts_of_path(output);
  return in.type == LAP_PLAIN_FILE && out.type && in.device == out.device && in.inode == out.inode;
}

int lap_guard_output(const char *path, lap_file_kind new_kind, bool is_forced) {
  static const char *const NAMES[] = {
      NULL,           "a capture",        "a Chrome trace", "a CPU profile",
      "a .lap trace", "a Perfetto trace", "a frame log"};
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
