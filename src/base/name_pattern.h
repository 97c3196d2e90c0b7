// Names without the object ids that engines put into them.
#ifndef LAP_BASE_NAME_PATTERN_H
#define LAP_BASE_NAME_PATTERN_H

#include "base/text.h"

// Replaces `pattern` with the name, in which each number, address, hash or UUID has become "#".
void lap_name_pattern(lap_text *pattern, lap_str name);
// As lap_str_compare, but runs of digits compare as numbers.
int lap_name_compare_naturally(lap_str a, lap_str b);

#endif
