// A Firefox profile.
#include "fuzz/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return fuzz_trace("{\"libs\":[],", data, size);
}
