// Seeded captures whose frame rows have a few shapes, and numbers in every spelling.
#ifndef LAP_TESTS_RANDOM_CAPTURE_H
#define LAP_TESTS_RANDOM_CAPTURE_H

#include "support/traces.h"

// Appends one frame row, with no line end. Rows of one `shape` differ only in their numbers.
void put_random_frame(lap_text *out, uint64_t *seed, uint32_t shape);
// Appends a run row and `row_count` more, among them other types, damage and every line end.
void put_random_capture(lap_text *out, uint64_t seed, uint32_t row_count);

#endif
