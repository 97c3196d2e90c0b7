// Exact conversion between decimal text and scaled integers; no double is involved.
#ifndef LAP_BASE_DECIMAL_H
#define LAP_BASE_DECIMAL_H

#include "base/text.h"

// Reads all of `str`, a decimal with optional sign, fraction and exponent, times 10^`scale`.
// Ties round away from zero. False if it is no such number or its size is past INT64_MAX.
bool lap_decimal_parse(lap_str str, int scale, int64_t *value);

// Appends `value` / 10^`scale` in full, with no trailing zeros. `scale` is 0 to 18.
void lap_decimal_append(lap_text *text, int64_t value, int scale);

#endif
