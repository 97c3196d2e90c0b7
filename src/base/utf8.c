#include "base/utf8.h"

static bool is_continuation(char byte) {
  return ((unsigned char)byte & 0xC0) == 0x80;
}

static bool is_scalar(uint32_t code_point) {
  return code_point <= 0x10FFFF && !lap_is_high_surrogate(code_point) &&
         !lap_is_low_surrogate(code_point);
}

uint32_t lap_utf8_next(lap_str *rest) {
  static const uint32_t least_of_size[] = {0, 0, 0x80, 0x800, 0x10000};
  const unsigned char lead = (unsigned char)rest->data[0];
  size_t size = lead < 0xC0 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  uint32_t code_point = size == 1 ? lead : lead & (0x7FU >> size);
  bool valid = size <= rest->size && (lead < 0x80 || (lead >= 0xC0 && lead < 0xF8));
  for (size_t i = 1; valid && i < size; i++) {
    valid = is_continuation(rest->data[i]);
    code_point = code_point << 6 | ((unsigned char)rest->data[i] & 0x3F);
  }
  if (!valid || code_point < least_of_size[size] || !is_scalar(code_point)) {
    code_point = LAP_REPLACEMENT_CHARACTER;
    size = 1;
  }
  rest->data += size;
  rest->size -= size;
  return code_point;
}

void lap_utf8_append(lap_text *text, uint32_t code_point) {
  if (!is_scalar(code_point)) code_point = LAP_REPLACEMENT_CHARACTER;
  const size_t size = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
  char bytes[4];
  for (size_t i = size - 1; i > 0; i--, code_point >>= 6)
    bytes[i] = (char)(0x80 | (code_point & 0x3F));
  bytes[0] = (char)(size == 1 ? code_point : (0xFF00U >> size | code_point) & 0xFF);
  lap_text_append(text, (lap_str){bytes, size});
}

lap_str lap_utf8_prefix(lap_str str, size_t most_bytes) {
  if (str.size <= most_bytes) return str;
  while (most_bytes > 0 && is_continuation(str.data[most_bytes])) most_bytes--;
  return (lap_str){str.data, most_bytes};
}

static bool within(uint32_t code_point, uint32_t first, uint32_t last) {
  return code_point >= first && code_point <= last;
}

static uint32_t shown_as(uint32_t c) {
  if (c == '\n' || c == '\t' || c == '\r') return ' ';
  const bool steers =
      c < 0x20 || within(c, 0x7F, 0x9F) || within(c, 0x2028, 0x202E) || within(c, 0x2066, 0x2069);
  return steers ? LAP_REPLACEMENT_CHARACTER : c;
}

// The common ranges only: a rare miss costs alignment, not meaning.
static size_t columns_of(uint32_t c) {
  if (within(c, 0x300, 0x36F) || within(c, 0x200B, 0x200F) || within(c, 0xFE00, 0xFE0F)) return 0;
  const bool wide = within(c, 0x1100, 0x115F) || within(c, 0x2E80, 0xA4CF) ||
                    within(c, 0xAC00, 0xD7A3) || within(c, 0xF900, 0xFAFF) ||
                    within(c, 0xFF00, 0xFF60) || within(c, 0x1F300, 0x1FAFF) ||
                    within(c, 0x20000, 0x3FFFD);
  return wide ? 2 : 1;
}

size_t lap_utf8_columns(lap_str str) {
  size_t columns = 0;
  while (str.size) columns += columns_of(lap_utf8_next(&str));
  return columns;
}

size_t lap_utf8_append_shown(lap_text *text, lap_str str, size_t most_columns) {
  if (most_columns == 0) return 0;
  const size_t total = lap_utf8_columns(str);
  // Generated names differ at their end as often as at their start, so both ends are kept.
  const size_t head_end = total <= most_columns ? total : most_columns / 2;
  const size_t tail_start = total <= most_columns ? total : total - (most_columns - 1 - head_end);
  size_t position = 0;
  size_t used = 0;
  bool elided = false;
  while (str.size) {
    const uint32_t code_point = lap_utf8_next(&str);
    const size_t columns = columns_of(code_point);
    if (position + columns <= head_end || position >= tail_start) {
      lap_utf8_append(text, shown_as(code_point));
      used += columns;
    } else if (!elided) {
      lap_text_put(text, "…");
      used++;
      elided = true;
    }
    position += columns;
  }
  return used;
}

lap_str lap_str_first_line(lap_str str, size_t most_bytes) {
  size_t size = 0;
  while (size < str.size && str.data[size] != '\n') size++;
  return lap_utf8_prefix((lap_str){str.data, size}, most_bytes);
}
