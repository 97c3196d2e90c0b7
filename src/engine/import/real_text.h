// Kept out of base/, which must build with no C library to speak of.
#ifndef LAP_ENGINE_IMPORT_REAL_TEXT_H
#define LAP_ENGINE_IMPORT_REAL_TEXT_H

#include "base/text.h"

// Appends the bits of a double as a number that reads back the same, or 0 if it is not finite.
void lap_put_real(lap_text *out, int64_t bits);

#endif
