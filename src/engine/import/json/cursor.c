#include "engine/import/json/cursor.h"

#include "base/array.h"

enum { LEAST_READ_BYTES = 1 << 16 };

void lap_cursor_free(lap_cursor *cursor) {
  lap_text_free(&cursor->buffer);
  lap_text_free(&cursor->key);
  lap_text_free(&cursor->scratch);
}

void lap_cursor_seek(lap_cursor *cursor, uint64_t offset) {
  lap_text_clear(&cursor->buffer);
  cursor->buffer_offset = offset;
  cursor->at = 0;
  cursor->has_all = cursor->is_first = false;
}

void lap_cursor_set_text(lap_cursor *cursor, lap_str text) {
  lap_cursor_seek(cursor, 0);
  cursor->has_all = true;
  char *room = lap_text_reserve(&cursor->buffer, text.size + LAP_SCAN_PADDING_BYTES);
  cursor->stop = room ? LAP_GOING : LAP_STOP_ABORTED;
  if (!room) return;
  lap_text_append(&cursor->buffer, text);
  lap_scan_terminate(room + text.size);
}

void lap_cursor_stop(lap_cursor *cursor, lap_stop stop, uint64_t offset, const char *cause) {
  if (cursor->stop) return;
  cursor->stop = stop;
  cursor->cause = cause;
  cursor->fault_offset = offset;
}

void lap_cursor_refuse_long(lap_cursor *cursor, uint64_t offset) {
  lap_input_note_long_value(cursor->input);
  lap_cursor_stop(cursor, LAP_STOP_DAMAGED, offset, LAP_VALUE_TOO_LONG);
}

// Keeps the text from the cursor on, and at least doubles it.
static bool read_more(lap_cursor *cursor) {
  if (cursor->has_all || cursor->stop) return false;
  const uint64_t offset = lap_cursor_offset(cursor);
  const size_t kept = cursor->buffer.size - cursor->at;
  const size_t most_bytes = lap_input_most_value_bytes(cursor->input);
  if (kept >= most_bytes) {
    lap_cursor_refuse_long(cursor, offset);
    return false;
  }
  const size_t size = LAP_MIN(LAP_MAX(kept * 2, LEAST_READ_BYTES), most_bytes);
  const bool is_first = cursor->is_first;
  lap_cursor_seek(cursor, offset);
  cursor->is_first = is_first;
  char *room = lap_text_reserve(&cursor->buffer, size + LAP_SCAN_PADDING_BYTES);
  if (!room || (!cursor->holds_input && !lap_input_release(cursor->input, offset))) {
    cursor->stop = LAP_STOP_ABORTED;
    return false;
  }
  lap_input_fetch(cursor->input, offset + size);
  lap_text_commit(&cursor->buffer, lap_input_copy(cursor->input, offset, room, size));
  lap_scan_terminate(room + cursor->buffer.size);
  cursor->has_all = cursor->buffer.size < size;
  return true;
}

static bool only_nuls_follow(lap_input *input, uint64_t offset) {
  char bytes[4096];
  for (size_t size = sizeof bytes; size == sizeof bytes && lap_input_release(input, offset);
       offset += size) {
    lap_input_fetch(input, offset + sizeof bytes);
    size = lap_input_copy(input, offset, bytes, sizeof bytes);
    for (size_t i = 0; i < size; i++)
      if (bytes[i]) return false;
  }
  return true;
}

void lap_cursor_fail(lap_cursor *cursor, uint64_t offset, const char *cause) {
  if (cursor->stop) return;
  const bool is_cut = cursor->input && only_nuls_follow(cursor->input, offset);
  lap_cursor_stop(cursor, is_cut ? LAP_STOP_CUT : LAP_STOP_DAMAGED, offset, cause);
}

int lap_cursor_peek(lap_cursor *cursor) {
  do {
    while (cursor->at < cursor->buffer.size && lap_is_space(cursor->buffer.data[cursor->at]))
      cursor->at++;
    if (!cursor->stop && cursor->at < cursor->buffer.size)
      return (unsigned char)cursor->buffer.data[cursor->at];
  } while (read_more(cursor));
  return -1;
}

lap_str lap_cursor_value(lap_cursor *cursor) {
  if (lap_cursor_peek(cursor) < 0)
    lap_cursor_fail(cursor, lap_cursor_offset(cursor), "expected a JSON value");
  while (!cursor->stop) {
    const char *start = cursor->buffer.data + cursor->at,
               *end = cursor->buffer.data + cursor->buffer.size;
    lap_scan_fault fault = {end, "the text ends inside a value"};
    const char *after = lap_scan_value(start, &fault);
    // A number that reaches the end may have lost digits.
    if (after && after + lap_is_digit(after[-1]) <= end) {
      cursor->at += (size_t)(after - start);
      cursor->is_first = false;
      return (lap_str){start, (size_t)(after - start)};
    }
    if (fault.at < end || cursor->has_all)
      lap_cursor_fail(
          cursor, cursor->buffer_offset + (uint64_t)(LAP_MIN(fault.at, end) - cursor->buffer.data),
          fault.cause);
    else
      read_more(cursor);
  }
  return LAP_STR("");
}

void lap_cursor_skip(lap_cursor *cursor) {
  if (lap_cursor_peek(cursor) != '"') {
    lap_cursor_value(cursor);
    return;
  }
  cursor->at++;
  cursor->is_first = false;
  for (bool is_escaped = false; cursor->at < cursor->buffer.size || read_more(cursor);) {
    if (cursor->at == cursor->buffer.size) continue;
    const char c = cursor->buffer.data[cursor->at++];
    if (c == '"' && !is_escaped) return;
    is_escaped = c == '\\' && !is_escaped;
  }
  lap_cursor_fail(cursor, lap_cursor_offset(cursor), "the text ends inside a value");
}

lap_str lap_cursor_text(lap_cursor *cursor) {
  return lap_unescape(lap_raw_text(lap_cursor_value(cursor)), &cursor->scratch);
}

bool lap_cursor_number(lap_cursor *cursor, int scale, int64_t *number) {
  int64_t read = 0;
  const lap_number_state state = lap_scaled_number(lap_cursor_value(cursor), scale, &read);
  if (state == LAP_NUMBER_NONE || state == LAP_NUMBER_TOO_LARGE) return false;
  *number = read;
  return true;
}

bool lap_cursor_enter(lap_cursor *cursor, char opener) {
  if (lap_cursor_peek(cursor) != opener) {
    lap_cursor_value(cursor);
    return false;
  }
  cursor->at++;
  cursor->is_first = true;
  return true;
}

static bool step(lap_cursor *cursor, char closer, const char *cause) {
  const int next = lap_cursor_peek(cursor);
  const bool is_first = cursor->is_first;
  cursor->is_first = false;
  if (next == closer || (next == ',' && !is_first))
    cursor->at++;
  else if (!is_first || next < 0)
    lap_cursor_fail(cursor, lap_cursor_offset(cursor), cause);
  return next != closer && !cursor->stop;
}

bool lap_cursor_next_item(lap_cursor *cursor) {
  return step(cursor, ']', LAP_EXPECTED_ITEM_END);
}

bool lap_cursor_next_member(lap_cursor *cursor) {
  if (!step(cursor, '}', LAP_EXPECTED_MEMBER_END)) return false;
  if (lap_cursor_peek(cursor) != '"')
    lap_cursor_fail(cursor, lap_cursor_offset(cursor), LAP_EXPECTED_KEY);
  lap_text_set(&cursor->key, lap_cursor_text(cursor));
  if (lap_cursor_peek(cursor) == ':')
    cursor->at++;
  else
    lap_cursor_fail(cursor, lap_cursor_offset(cursor), "expected ':' after a key");
  return !cursor->stop;
}

bool lap_cursor_find(lap_cursor *cursor, const char *key) {
  LAP_EACH_MEMBER (cursor) {
    if (lap_cursor_key_is(cursor, key)) return true;
    lap_cursor_value(cursor);
  }
  return false;
}
