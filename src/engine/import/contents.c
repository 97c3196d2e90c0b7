#include "engine/import/contents.h"

#include "base/words.h"

enum { STEP_BYTES = 1 << 16 };

static lap_str read_step(const lap_reading *reading, uint64_t offset, char bytes[STEP_BYTES]) {
  lap_input *input = reading->cursor->input;
  if (!lap_builder_check(reading->builder, lap_input_release(input, offset))) return LAP_STR("");
  lap_input_fetch(input, offset + STEP_BYTES);
  return (lap_str){bytes, lap_input_copy(input, offset, bytes, STEP_BYTES)};
}

bool lap_read_line(lap_line_reader *reader, lap_str *line) {
  const lap_reading *reading = reader->reading;
  lap_lines *lines = &reader->lines;
  while (lap_builder_check(reading->builder, !lines->text.failed) &&
         !lap_error_is_set(reading->error)) {
    const size_t waiting_bytes = lap_lines_waiting_bytes(lines);
    reader->line_offset = reader->fed_bytes - LAP_MIN(waiting_bytes, reader->fed_bytes);
    if (lap_lines_next(lines, line)) return true;
    if (lines->has_ended) break;
    if (waiting_bytes > lap_input_most_value_bytes(reading->cursor->input)) {
      lap_cursor_refuse_long(reading->cursor, reader->line_offset);
      break;
    }
    char bytes[STEP_BYTES];
    const lap_str step = read_step(reading, reader->fed_bytes, bytes);
    lap_lines_feed(lines, step);
    reader->fed_bytes += step.size;
  }
  return false;
}

lap_str lap_take_line(lap_str *rest) {
  lap_str line = {rest->data, 0};
  while (line.size < rest->size && line.data[line.size] != '\n' && line.data[line.size] != '\r')
    line.size++;
  *rest = lap_str_from(*rest, line.size);
  *rest = lap_str_from(*rest, lap_str_starts_with(*rest, "\r\n") ? 2 : rest->size > 0);
  return line;
}

bool lap_read_all(const lap_reading *reading, lap_text *out) {
  const uint64_t start_offset = lap_cursor_offset(reading->cursor);
  char bytes[STEP_BYTES];
  for (lap_str step; (step = read_step(reading, start_offset + out->size, bytes)).size &&
                     lap_builder_charge(reading->builder, 2 * step.size);) {
    lap_text_append(out, step);
    lap_builder_check(reading->builder, !out->failed);
  }
  return !reading->builder->failed;
}

bool lap_read_all_json(const lap_reading *reading, lap_text *out, lap_json_value *value) {
  lap_json_fault fault;
  if (!lap_read_all(reading, out)) return false;
  if (lap_json_parse(lap_text_view(out), value, &fault)) return true;
  lap_cursor_stop(
      reading->cursor, LAP_STOP_DAMAGED, lap_cursor_offset(reading->cursor) + fault.offset_bytes,
      fault.is_cut ? "it is cut short, and this format cannot be read in part" : fault.cause);
  return false;
}
