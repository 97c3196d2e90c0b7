#include "base/name_pattern.h"

enum { LEAST_HASH_DIGITS = 6, UUID_SIZE = 36 };

static bool is_hex(char c) {
  return lap_is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f');
}

static bool is_letter(char c) {
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static size_t run_size(lap_str text, size_t start, bool (*fits)(char)) {
  size_t end = start;
  while (end < text.size && fits(text.data[end])) end++;
  return end - start;
}

static bool starts_with_uuid(lap_str text) {
  for (size_t i = 0; i < UUID_SIZE; i++) {
    const bool has_dash = i == 8 || i == 13 || i == 18 || i == 23;
    if (i == text.size || (has_dash ? text.data[i] != '-' : !is_hex(text.data[i]))) return false;
  }
  return true;
}

// 0 if the text starts with no id.
static size_t id_size(lap_str text, bool starts_word) {
  if (starts_word && starts_with_uuid(text)) return UUID_SIZE;
  if (lap_str_starts_with(text, "0x") && run_size(text, 2, is_hex))
    return 2 + run_size(text, 2, is_hex);
  const size_t size = starts_word ? run_size(text, 0, is_hex) : 0;
  // A word such as "facade" has no digit.
  if (size >= LEAST_HASH_DIGITS && !run_size(text, size, is_letter) &&
      run_size(text, 0, is_letter) < size)
    return size;
  return run_size(text, 0, lap_is_digit);
}

void lap_name_pattern(lap_text *pattern, lap_str name) {
  lap_text_truncate(pattern, 0);
  for (size_t at = 0; at < name.size;) {
    const bool starts_word =
        !at || !(is_letter(name.data[at - 1]) || lap_is_digit(name.data[at - 1]));
    const size_t size = id_size((lap_str){name.data + at, name.size - at}, starts_word);
    const bool has_sign = at && name.data[at - 1] == '#';
    if (!size)
      lap_text_put_char(pattern, name.data[at]);
    else if (!has_sign)
      lap_text_put_char(pattern, '#');
    at += size ? size : 1;
  }
}

int lap_name_compare_naturally(lap_str a, lap_str b) {
  for (size_t at = 0; at < a.size && at < b.size; at++) {
    if (a.data[at] == b.data[at]) continue;
    const size_t a_digits = run_size(a, at, lap_is_digit), b_digits = run_size(b, at, lap_is_digit);
    const bool is_in_number = (a_digits && b_digits) || (at && lap_is_digit(a.data[at - 1]));
    if (is_in_number && a_digits != b_digits) return a_digits < b_digits ? -1 : 1;
    break;
  }
  return lap_str_compare(a, b);
}
