// Base64 without padding, for packed records on channels that carry only text.
#ifndef LAP_BASE_BASE64_H
#define LAP_BASE_BASE64_H

#include "base/text.h"

void lap_base64_encode(lap_text *text, lap_str bytes);
// Appends the decoded bytes. Returns false for an invalid character, an incomplete group, or a lack
// of memory.
bool lap_base64_decode(lap_text *bytes, lap_str text);

#endif
