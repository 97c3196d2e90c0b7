// Cuts WGSL into tokens. Any text is safe.
#ifndef LAP_PROBE_RECORDER_WGSL_TOKENS_H
#define LAP_PROBE_RECORDER_WGSL_TOKENS_H

#include "base/text.h"

// Takes a word, a number or one mark off `rest`, past blanks and comments. Empty at the end.
lap_str lap_wgsl_next_token(lap_str *rest);

#endif
