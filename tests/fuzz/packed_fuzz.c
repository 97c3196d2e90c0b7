// The packed records that a page's probe sends.
#include "capture/packed.h"
#include "fuzz/captures.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  lap_capture_writer writer;
  fuzz_open_capture(&writer, size % 2);
  const uint32_t segment = lap_capture_writer_segment(&writer, "page", "about:blank");
  lap_unpacker unpacker = {0};
  lap_str chunk = {(const char *)data, size};
  for (lap_packed_record record; (record = lap_unpack(&unpacker, &chunk)) != LAP_PACKED_END &&
                                 record != LAP_PACKED_DAMAGED;) {
    if (record == LAP_PACKED_FRAME)
      lap_capture_writer_frame(&writer, segment, &unpacker.frame, &unpacker.times,
                               &unpacker.strings, -LAP_SECOND_NS);
    if (record == LAP_PACKED_CLOCK_SYNC)
      lap_capture_writer_clock_sync(&writer, segment, &unpacker.sync, -LAP_SECOND_NS);
    if (record == LAP_PACKED_CLOCK) lap_capture_writer_clock(&writer, segment, &unpacker.clock);
  }
  lap_capture_writer_finish(&writer, "seconds", true);
  lap_unpacker_free(&unpacker);
  fuzz_check_capture(&writer);
  return 0;
}
