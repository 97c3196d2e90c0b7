// Converts between decimal text and numbers. Times use scaled integers, which are exact.
#ifndef LAP_BASE_DECIMAL_H
#define LAP_BASE_DECIMAL_H

#include "base/text.h"

// Reads all of `str`, a decimal with optional sign, fraction and exponent, times 10^`scale`.
// Ties round away from zero. False if it is no such number or its size is past INT64_MAX.
bool lap_decimal_parse(lap_str str, int scale, int64_t *value);

// Reads a well-formed JSON number as a double, whatever the locale. It is exact up to 15 digits.
// False if the text is empty or the number is too large.
bool lap_decimal_parse_real(lap_str text, double *number);

// Appends `value` / 10^`scale` in full, with no trailing zeros. `scale` is 0 to 18.
void lap_decimal_append(lap_text *text, int64_t value, int scale);

#endif
