// CPU profiles of both layouts, and samples with stack frames.
#include "fuzz/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return fuzz_trace("{\"timeDeltas\":[],", data, size);
}
