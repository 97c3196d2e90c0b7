// Trace events, in an array that the data may leave.
#include "fuzz/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return fuzz_trace("{\"traceEvents\":[", data, size);
}
