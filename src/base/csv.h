// Text in a CSV file.
#ifndef LAP_BASE_CSV_H
#define LAP_BASE_CSV_H

#include "base/text.h"

// Writes one field. Text that a spreadsheet would run as a formula gets an apostrophe before it.
void lap_csv_put_text(lap_text *out, lap_str text);

#endif
