// Gives an importer its file line by line, or all at once. Both keep to the memory limit, and stop
// the reading's cursor or fail its builder if they cannot go on.
#ifndef LAP_ENGINE_IMPORT_CONTENTS_H
#define LAP_ENGINE_IMPORT_CONTENTS_H

#include "base/json_value.h"
#include "engine/import/format.h"

// Zero it and set `reading`. Free `lines` afterwards.
typedef struct {
  const lap_reading *reading;
  lap_lines lines;
  uint64_t fed_bytes;
  uint64_t line_offset; // of the line last given
} lap_line_reader;

// The line is valid until the next call. If `lines.has_ended` is set, it had no line ending.
bool lap_read_line(lap_line_reader *reader, lap_str *line);
// Takes the next line off the head of a file, whatever its line ending.
lap_str lap_take_line(lap_str *rest);

// For formats whose parts refer to each other in any order. The caller frees `out`.
bool lap_read_all(const lap_reading *reading, lap_text *out);
// The same for one JSON value, which borrows `out`.
bool lap_read_all_json(const lap_reading *reading, lap_text *out, lap_json_value *value);

#endif
