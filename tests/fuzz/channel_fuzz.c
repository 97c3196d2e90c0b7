// What a native program puts into its rings: two bytes of size, the SDK's records, the probe's.
#include "fuzz/captures.h"
#include "recording/process/process_capture.h"

static lap_capture_writer *open_writer(lap_process_capture *process) {
  return process->owner;
}

static void tell(lap_process_capture *process, const char *code, const char *text) {
  (void)process, (void)code, (void)text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 2) return 0;
  const char *records = (const char *)data + 2;
  const size_t sdk_bytes = LAP_MIN((size_t)(data[0] | data[1] << 8), size - 2);
  lap_capture_writer writer;
  fuzz_open_capture(&writer, size % 2);
  lap_process_capture process = {.pid = 1,
                                 .receiver.clock_offset_ns = -LAP_SECOND_NS,
                                 .open_writer = open_writer,
                                 .tell = tell,
                                 .owner = &writer};
  lap_text_set(&process.inboxes[LAP_RING_SDK].bytes, (lap_str){records, sdk_bytes});
  lap_text_set(&process.inboxes[LAP_RING_WEBGPU].bytes,
               (lap_str){records + sdk_bytes, size - 2 - sdk_bytes});
  lap_process_capture_finish(&process, &(lap_process_end){.reason = "exited"});
  lap_process_capture_free(&process);
  fuzz_check_capture(&writer);
  return 0;
}
