// What every fuzz target checks, beside the sanitizers' own checks.
#ifndef LAP_TESTS_FUZZ_FUZZING_H
#define LAP_TESTS_FUZZ_FUZZING_H

#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Aborts unless the text is strict JSON, of any depth.
void fuzz_check_json(lap_str text);

// Loads `prefix` and then the data by two different paths, which must agree. Then it queries the
// trace and writes it in every format, and the JSON must be strict. Aborts on a fault.
int fuzz_trace(const char *prefix, const uint8_t *data, size_t size);

#endif
