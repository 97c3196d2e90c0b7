#include "engine/import/frame_logs/csv.h"

#include "base/decimal.h"
#include "base/units.h"
#include "base/words.h"

void lap_csv_split(lap_csv *csv, lap_str line) {
  csv->count = 0;
  for (size_t at = 0, start = 0, quotes = 0; at <= line.size && csv->count < LAP_CSV_MOST_COLUMNS;
       at++) {
    quotes += at < line.size && line.data[at] == '"';
    if (at < line.size && (line.data[at] != csv->separator || quotes % 2)) continue;
    lap_str cell = lap_str_trimmed(lap_str_from((lap_str){line.data, at}, start));
    if (cell.size > 1 && *cell.data == '"' && cell.data[cell.size - 1] == '"')
      cell = lap_str_trimmed((lap_str){cell.data + 1, cell.size - 2});
    csv->cells[csv->count++] = cell;
    start = at + 1;
  }
}

int lap_csv_find(const lap_csv *csv, const char *name) {
  for (uint32_t i = 0; i < csv->count; i++)
    if (lap_str_is_in_any_case(csv->cells[i], name)) return (int)i;
  return -1;
}

bool lap_csv_take_heading(lap_csv *csv, lap_str line, const char *first, const char *second) {
  for (const char *separator = ",;\t|"; *separator; separator++) {
    csv->separator = *separator;
    lap_csv_split(csv, line);
    if (lap_csv_find(csv, first) >= 0 && lap_csv_find(csv, second) >= 0) return true;
  }
  return false;
}

bool lap_csv_has_heading(lap_head head, const char *first, const char *second) {
  enum { MOST_ROWS_ABOVE = 32 };
  lap_csv csv = {0};
  for (int row = 0; row < MOST_ROWS_ABOVE && head.bytes.size; row++)
    if (lap_csv_take_heading(&csv, lap_take_line(&head.bytes), first, second)) return true;
  return false;
}

// The decimal mark that a number proves, or 0. "1,234" proves none.
static char decimal_mark_of(lap_str cell) {
  size_t last = 0, marks = 0;
  bool has_both = false;
  for (size_t i = 0; i < cell.size; i++) {
    const char c = cell.data[i];
    if (lap_is_digit(c) || c == '-') continue;
    if (c != '.' && c != ',') return 0;
    has_both |= marks++ && c != cell.data[last];
    last = i;
  }
  if (!marks || !last) return 0;
  const bool is_group =
      cell.size - last == 4 && *cell.data != '0' && (marks > 1 || last <= 3U + (*cell.data == '-'));
  if (has_both || (marks == 1 && !is_group)) return cell.data[last];
  return (char)(marks == 1 || !is_group ? 0 : cell.data[last] == '.' ? ',' : '.');
}

bool lap_csv_next_row(lap_csv *csv) {
  for (lap_str line; lap_read_line(&csv->reader, &line);) {
    bool has_value = false;
    lap_csv_split(csv, line);
    for (uint32_t i = 0; i < csv->count; i++) {
      has_value |= csv->cells[i].size > 0;
      if (!csv->decimal_mark) csv->decimal_mark = decimal_mark_of(csv->cells[i]);
    }
    if (has_value) return true;
  }
  return false;
}

lap_str lap_csv_cell(const lap_csv *csv, int column) {
  return (uint32_t)column < csv->count ? csv->cells[column] : LAP_STR("");
}

int64_t lap_csv_number(const lap_csv *csv, int column, int scale) {
  lap_str cell = lap_csv_cell(csv, column);
  char digits[64], mark = decimal_mark_of(cell);
  size_t size = 0;
  if (!mark) mark = csv->decimal_mark;
  if (cell.size > sizeof digits) return LAP_UNKNOWN_NS;
  while (cell.size) {
    const char c = *cell.data;
    const bool is_mark = c == '.' || c == ',';
    const size_t space_bytes = lap_str_starts_with(cell, "\xC2\xA0")       ? 2
                               : lap_str_starts_with(cell, "\xE2\x80\xAF") ? 3
                                                                           : c == ' ' || c == '\'';
    if (!space_bytes && (!is_mark || !mark || c == mark))
      digits[size++] = (char)(is_mark ? '.' : c);
    cell = lap_str_from(cell, LAP_MAX(space_bytes, 1));
  }
  int64_t number;
  return lap_decimal_parse((lap_str){digits, size}, scale, &number) ? number : LAP_UNKNOWN_NS;
}
