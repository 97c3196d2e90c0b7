// The packed records that a page's probe sends.
#include "fuzz/captures.h"
#include "recording/receive/receiver.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  lap_capture_writer writer;
  fuzz_open_capture(&writer, size % 2);
  lap_receiver receiver = {.writer = &writer, .clock_offset_ns = -LAP_SECOND_NS};
  lap_receiver_begin_segment(&receiver, lap_capture_writer_segment(&writer, "page", "about:blank"));
  lap_str chunk = {(const char *)data, size};
  for (lap_frame *frame; (frame = lap_receiver_next_frame(&receiver, &chunk));)
    lap_capture_writer_frame(&writer, frame);
  lap_capture_writer_finish(&writer, "seconds", true);
  lap_receiver_free(&receiver);
  fuzz_check_capture(&writer);
  return 0;
}
