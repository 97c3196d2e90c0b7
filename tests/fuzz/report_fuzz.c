// The rows of a capture, on their way to a report.
#include "fuzz/captures.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_report((lap_str){(const char *)data, size});
  return 0;
}
