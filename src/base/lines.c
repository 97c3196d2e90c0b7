#include "base/lines.h"

#include "base/array.h"
#include "base/utf8.h"

enum { SEARCH_STEP_BYTES = 4096 };

void lap_lines_free(lap_lines *lines) {
  lap_text_free(&lines->undecoded);
  lap_text_free(&lines->text);
}

static void drop_front(lap_text *text, size_t size) {
  if (size == 0) return;
  memmove(text->data, text->data + size, text->size - size);
  lap_text_truncate(text, text->size - size);
}

lap_encoding lap_detect_encoding(lap_str head) {
  if (lap_str_starts_with(head, "\xFF\xFE")) return LAP_ENCODING_UTF16_LE;
  if (lap_str_starts_with(head, "\xFE\xFF")) return LAP_ENCODING_UTF16_BE;
  // Without a mark, UTF-16 shows by the zero halves of its first two characters, which are ASCII.
  const char *bytes = head.data;
  if (head.size < 4 || !bytes[0] == !bytes[1] || !bytes[0] != !bytes[2] || !bytes[1] != !bytes[3])
    return LAP_ENCODING_UTF8;
  return bytes[0] ? LAP_ENCODING_UTF16_LE : LAP_ENCODING_UTF16_BE;
}

static void begin_decoding(lap_lines *lines) {
  static const char *const MARKS[] = {"", "\xEF\xBB\xBF", "\xFF\xFE",
                                      "\xFE\xFF"}; // by lap_encoding
  const lap_str head = lap_text_view(&lines->undecoded);
  lines->encoding = lap_detect_encoding(head);
  if (lap_str_starts_with(head, MARKS[lines->encoding]))
    drop_front(&lines->undecoded, strlen(MARKS[lines->encoding]));
}

static uint32_t unit_at(const lap_lines *lines, size_t at) {
  const uint8_t *bytes = (const uint8_t *)lines->undecoded.data + at;
  return lines->encoding == LAP_ENCODING_UTF16_LE ? bytes[0] | (uint32_t)bytes[1] << 8
                                                  : bytes[1] | (uint32_t)bytes[0] << 8;
}

// Returns the bytes used. Half a character waits for the rest.
static size_t decode_utf16(lap_lines *lines) {
  size_t at = 0;
  for (; at + 2 <= lines->undecoded.size; at += 2) {
    uint32_t code_point = unit_at(lines, at);
    if (lap_is_high_surrogate(code_point)) {
      if (at + 4 > lines->undecoded.size) break;
      if (lap_is_low_surrogate(unit_at(lines, at + 2)))
        code_point = lap_join_surrogates(code_point, unit_at(lines, at += 2));
    }
    lap_utf8_append(&lines->text, code_point);
  }
  return at;
}

void lap_lines_feed(lap_lines *lines, lap_str bytes) {
  drop_front(&lines->text, lines->taken_bytes);
  lines->searched_bytes -= lines->taken_bytes;
  lines->taken_bytes = 0;
  lines->has_ended = bytes.size == 0;
  if (lines->encoding == LAP_ENCODING_UTF8) {
    lap_text_append(&lines->text, bytes);
    return;
  }
  lap_text_append(&lines->undecoded, bytes);
  lines->text.failed |= lines->undecoded.failed;
  if (lines->encoding == LAP_ENCODING_UNKNOWN) {
    if (lines->undecoded.size < 4 && !lines->has_ended) return;
    begin_decoding(lines);
  }
  if (lines->encoding == LAP_ENCODING_UTF8)
    lap_text_append(&lines->text, lap_text_view(&lines->undecoded));
  else
    drop_front(&lines->undecoded, decode_utf16(lines));
}

bool lap_lines_next(lap_lines *lines, lap_str *line) {
  const char *text = lines->text.data;
  const size_t size = lines->text.size;
  if (lines->is_after_return && lines->taken_bytes < size) {
    lines->is_after_return = false;
    if (text[lines->taken_bytes] == '\n') lines->searched_bytes = ++lines->taken_bytes;
  }
  size_t end = lines->searched_bytes;
  // In steps, so that a text with only CRs is not searched to its end for every line.
  for (const char *found = NULL; end < size && !found;) {
    const size_t step = LAP_MIN(size - end, SEARCH_STEP_BYTES);
    const char *feed = memchr(text + end, '\n', step);
    found = memchr(text + end, '\r', feed ? (size_t)(feed - text) - end : step);
    if (!found) found = feed;
    end = found ? (size_t)(found - text) : end + step;
  }
  lines->searched_bytes = end;
  if (end == size && (!lines->has_ended || lines->taken_bytes == size)) return false;
  *line = (lap_str){text + lines->taken_bytes, end - lines->taken_bytes};
  lines->is_after_return = end < size && text[end] == '\r';
  lines->searched_bytes = lines->taken_bytes = end + (end < size);
  lines->line_number++;
  return true;
}

lap_str lap_lines_take_all(lap_lines *lines) {
  const lap_str rest = {lap_text_c_string(&lines->text) + lines->taken_bytes,
                        lap_lines_waiting_bytes(lines)};
  lines->searched_bytes = lines->taken_bytes = lines->text.size;
  return rest;
}
