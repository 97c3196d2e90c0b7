// A table for the terminal: a label on the left, numbers aligned right, and a small bar at the end.
#ifndef LAP_CLI_TABLE_H
#define LAP_CLI_TABLE_H

#include "base/array.h"
#include "base/text.h"

// Zeroed is empty. The first row is the heading, and sets the number of columns.
typedef struct {
  lap_text text;
  LAP_ARRAY(size_t) cell_ends;
  LAP_ARRAY(double) bars; // by row
} lap_table;

// Each function appends to the current cell, and ends it. A cell also has whatever was appended to
// `text` before.
void lap_table_text(lap_table *table, lap_str text);
void lap_table_count(lap_table *table, uint64_t count);
void lap_table_time(lap_table *table, int64_t time_ns);
// Bars are drawn against the longest.
void lap_table_end_row(lap_table *table, double bar);
// Appends the table, as wide as the terminal at most, and frees it.
void lap_table_finish(lap_table *table, lap_text *out);

// With thousands separated.
void lap_put_count(lap_text *out, uint64_t count);
// Writes a time with `digits` digits, in the unit that leaves one to three of them before the
// point. LAP_UNKNOWN_NS is written as "overflow".
void lap_put_time(lap_text *out, int64_t time_ns, int digits);
// Returns the columns used, which are at most `columns`.
size_t lap_put_bar(lap_text *out, double fraction, size_t columns);

#endif
