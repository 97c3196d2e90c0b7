// Reads a table of numbers as its program wrote it, or as a spreadsheet saved it again: with
// commas, semicolons or tabs, quotes, decimal commas, grouped digits, and rows above the heading.
#ifndef LAP_ENGINE_IMPORT_FRAME_LOGS_CSV_H
#define LAP_ENGINE_IMPORT_FRAME_LOGS_CSV_H

#include "engine/import/contents.h"

enum { LAP_CSV_MOST_COLUMNS = 128 };

// To start, zero it, and for a file set `reader.reading`.
typedef struct {
  lap_line_reader reader;
  char separator;
  char decimal_mark; // 0 until a number has shown it
  uint32_t count;
  lap_str cells[LAP_CSV_MOST_COLUMNS]; // of the current row, trimmed, and without their quotes
} lap_csv;

// Makes the line the current row.
void lap_csv_split(lap_csv *csv, lap_str line);
// Splits the line, and says whether it is a heading with both of these columns.
bool lap_csv_take_heading(lap_csv *csv, lap_str line, const char *first, const char *second);
// Whether one of the file's first lines is such a heading.
bool lap_csv_has_heading(lap_head head, const char *first, const char *second);
// The index of the current row's cell with this text, in any case; -1 if there is none.
int lap_csv_find(const lap_csv *csv, const char *name);
// Moves to the next row that has a value.
bool lap_csv_next_row(lap_csv *csv);
// Empty for a column that the row does not have.
lap_str lap_csv_cell(const lap_csv *csv, int column);
// A cell's number times 10^`scale`; LAP_UNKNOWN_NS if it has none.
int64_t lap_csv_number(const lap_csv *csv, int column, int scale);

#endif
