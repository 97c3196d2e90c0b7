#include "base/csv.h"

#include "base/utf8.h"
#include "base/words.h"

static bool is_one_of(char c, const char *set) {
  while (*set && *set != c) set++;
  return *set;
}

void lap_csv_put_text(lap_text *out, lap_str text) {
  size_t first = 0;
  while (first < text.size && is_one_of(text.data[first], " \t\r\n")) first++;
  const bool is_formula = first < text.size && is_one_of(text.data[first], "=+-@");
  bool needs_quotes = is_formula;
  for (size_t i = 0; i < text.size; i++) needs_quotes |= is_one_of(text.data[i], "\",;");
  lap_text_put(out, is_formula ? "\"'" : needs_quotes ? "\"" : "");
  while (text.size) {
    const size_t size = text.size;
    const lap_str part = lap_str_take(&text, '"');
    lap_utf8_append_shown(out, part, SIZE_MAX);
    if (part.size < size) lap_text_put(out, "\"\"");
  }
  if (needs_quotes) lap_text_put_char(out, '"');
}
