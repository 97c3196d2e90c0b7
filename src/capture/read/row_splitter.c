#include "capture/read/row_splitter.h"

#include "base/json_value.h"

void lap_row_splitter_free(lap_row_splitter *splitter) {
  lap_lines_free(&splitter->lines);
  lap_text_free(&splitter->joined);
}

// A crash can leave NULs at the end of a file, in place of its last block.
static lap_str trimmed(lap_str text, const char *skipped_in_front) {
  while (text.size && !text.data[text.size - 1]) text.size--;
  while (text.size && *text.data && strchr(skipped_in_front, *text.data))
    text = (lap_str){text.data + 1, text.size - 1};
  return text;
}

// Moves text from the current line to the current row. Returns true when the row is complete.
static bool take_up_to_closing_brace(lap_row_splitter *splitter) {
  lap_str text = splitter->rest;
  if (!splitter->depth) {
    text = trimmed(text, " \t[,]");
    lap_text_truncate(&splitter->joined, 0);
    splitter->line_number = splitter->lines.line_number;
  }
  size_t size = 0;
  bool is_complete = false;
  for (bool is_in_string = false; size < text.size && !is_complete; size++) {
    const char c = text.data[size];
    if (c == '"') is_in_string = !is_in_string;
    if (is_in_string && c == '\\' && size + 1 < text.size) size++;
    if (!is_in_string && c == '{') splitter->depth++;
    if (!is_in_string && c == '}' && splitter->depth) is_complete = --splitter->depth == 0;
  }
  lap_text_append(&splitter->joined, (lap_str){text.data, size});
  splitter->rest = (lap_str){text.data + size, text.size - size};
  return size && !splitter->depth;
}

bool lap_row_splitter_next(lap_row_splitter *splitter, lap_str *row) {
  for (lap_str line;;) {
    if (splitter->rest.size && take_up_to_closing_brace(splitter)) break;
    if (!lap_lines_next(&splitter->lines, &line)) {
      if (!splitter->lines.has_ended || !splitter->depth) return false;
      splitter->depth = 0;
      break;
    }
    line = trimmed(line, " \t\xEF\xBB\xBF"); // files that were joined have a mark each
    if (!line.size) continue;
    if (splitter->layout == LAP_ROWS_UNSEEN)
      splitter->layout =
          *line.data == '{' && lap_json_parse(line, &(lap_json_value){0}, &(lap_json_fault){0})
              ? LAP_ROWS_BY_LINE
              : LAP_ROWS_BY_BRACES;
    if (splitter->layout == LAP_ROWS_BY_LINE) {
      splitter->line_number = splitter->lines.line_number;
      *row = line;
      return true;
    }
    splitter->rest = line;
  }
  *row = lap_text_view(&splitter->joined);
  return true;
}
