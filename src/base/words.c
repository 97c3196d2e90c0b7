#include "base/words.h"

static bool is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

lap_str lap_str_trimmed(lap_str text) {
  while (text.size && is_blank(*text.data)) text = lap_str_from(text, 1);
  while (text.size && is_blank(text.data[text.size - 1])) text.size--;
  return text;
}

lap_str lap_str_take(lap_str *rest, char mark) {
  const char *found = rest->size ? memchr(rest->data, mark, rest->size) : NULL;
  const lap_str taken = {rest->data, found ? (size_t)(found - rest->data) : rest->size};
  *rest = lap_str_from(*rest, taken.size + (found != NULL));
  return taken;
}

lap_str lap_str_take_word(lap_str *rest) {
  const lap_str text = lap_str_trimmed(*rest);
  size_t size = 0;
  while (size < text.size && !is_blank(text.data[size])) size++;
  *rest = lap_str_trimmed(lap_str_from(text, size));
  return (lap_str){text.data, size};
}

lap_str lap_str_take_last_word(lap_str *rest) {
  const lap_str text = lap_str_trimmed(*rest);
  size_t start = text.size;
  while (start && !is_blank(text.data[start - 1])) start--;
  *rest = lap_str_trimmed((lap_str){text.data, start});
  return lap_str_from(text, start);
}

size_t lap_str_find(lap_str text, const char *part) {
  const size_t size = strlen(part);
  for (size_t at = 0; at < text.size && size <= text.size - at; at++)
    if (text.data[at] == *part && memcmp(text.data + at, part, size) == 0) return at;
  return text.size;
}

bool lap_str_ends_with(lap_str text, const char *suffix) {
  const size_t size = strlen(suffix);
  return text.size >= size && lap_str_is(lap_str_from(text, text.size - size), suffix);
}

static int lower_case(char c) {
  return c >= 'A' && c <= 'Z' ? c | 0x20 : c;
}

bool lap_str_is_in_any_case(lap_str text, const char *other) {
  if (text.size != strlen(other)) return false;
  for (size_t i = 0; i < text.size; i++)
    if (lower_case(text.data[i]) != lower_case(other[i])) return false;
  return true;
}
