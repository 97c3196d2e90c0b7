// UTF-8 coding, and users' text made safe to show on a terminal.
#ifndef LAP_BASE_UTF8_H
#define LAP_BASE_UTF8_H

#include "base/text.h"

enum { LAP_REPLACEMENT_CHARACTER = 0xFFFD };

// Takes one code point off a non-empty `rest`. A malformed byte gives U+FFFD and takes that byte.
uint32_t lap_utf8_next(lap_str *rest);
// A surrogate or a value past U+10FFFF is written as U+FFFD.
void lap_utf8_append(lap_text *text, uint32_t code_point);

static inline bool lap_is_high_surrogate(uint32_t unit) {
  return (unit & ~0x3FFU) == 0xD800;
}
static inline bool lap_is_low_surrogate(uint32_t unit) {
  return (unit & ~0x3FFU) == 0xDC00;
}
static inline uint32_t lap_join_surrogates(uint32_t high, uint32_t low) {
  return 0x10000 + ((high & 0x3FF) << 10) + (low & 0x3FF);
}

// The longest prefix of at most `most_bytes` that does not end inside a character.
lap_str lap_utf8_prefix(lap_str str, size_t most_bytes);
// The same, of the first line only.
lap_str lap_str_first_line(lap_str str, size_t most_bytes);

// Terminal columns that lap_utf8_append_shown needs for the whole of `str`.
size_t lap_utf8_columns(lap_str str);
// Appends `str` with control and direction characters replaced, so that it cannot control a
// terminal. If it is wider than `most_columns`, its middle is replaced by an ellipsis. Returns the
// columns used.
size_t lap_utf8_append_shown(lap_text *text, lap_str str, size_t most_columns);

#endif
