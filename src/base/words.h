// Takes text apart at spaces and other marks. Every result is a view of the argument.
#ifndef LAP_BASE_WORDS_H
#define LAP_BASE_WORDS_H

#include "base/text.h"

// Without spaces, tabs and line ends on either side.
lap_str lap_str_trimmed(lap_str text);
// Takes the text up to the next `mark`, or all of it, off `rest`. The mark is dropped.
lap_str lap_str_take(lap_str *rest, char mark);
// Each takes the first or the last word off `rest`, and trims what is left.
lap_str lap_str_take_word(lap_str *rest);
lap_str lap_str_take_last_word(lap_str *rest);
// The place of the first `part`, or the size of the text.
size_t lap_str_find(lap_str text, const char *part);
bool lap_str_ends_with(lap_str text, const char *suffix);
// Ignores the case of ASCII letters.
bool lap_str_is_in_any_case(lap_str text, const char *other);

// The text from `offset` on, which is at most its size.
static inline lap_str lap_str_from(lap_str text, size_t offset) {
  return offset ? (lap_str){text.data + offset, text.size - offset} : text;
}

#endif
