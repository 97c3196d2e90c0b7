// Any file: compression, encodings, and the telling of formats.
#include "fuzz/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return fuzz_trace("", data, size);
}
