// Cuts a capture's text into the JSON of its rows. A capture has one row to a line. If the first
// line is not a whole object, the file has been through a formatter such as jq, and rows are found
// by their braces instead, whether or not they are inside an array.
#ifndef LAP_CAPTURE_READ_ROW_SPLITTER_H
#define LAP_CAPTURE_READ_ROW_SPLITTER_H

#include "base/lines.h"

// Zeroed is ready. Feed the text to `lines`.
typedef struct {
  lap_lines lines;
  uint64_t line_number; // where the latest row starts

  enum { LAP_ROWS_UNSEEN, LAP_ROWS_BY_LINE, LAP_ROWS_BY_BRACES } layout;
  lap_str rest;    // of the current line
  lap_text joined; // the current row, without its line breaks
  size_t depth;
} lap_row_splitter;

// Gives text that should be one row, which is valid until the next call. It may be damaged.
bool lap_row_splitter_next(lap_row_splitter *splitter, lap_str *row);
void lap_row_splitter_free(lap_row_splitter *splitter);

#endif
