// The rows of a capture.
#include "fuzz/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return fuzz_trace("{\"type\":\"run\"}\n", data, size);
}
