#include "base/base64.h"
#include "capture/packed.h"
#include "wasm/instance.h"

static lap_packer packer;

// Outputs the finished frames and changed clocks, packed and in base64. False if there are none.
LAP_EXPORT(bool, takeChunk)(void) {
  for (const lap_frame *frame; (frame = lap_js_next_live_frame());)
    lap_pack_frame(&packer, frame, lap_recorder_strings(lap_js_recorder));
  for (const lap_clock_facts *clock; (clock = lap_recorder_next_clock(lap_js_recorder));)
    lap_pack_clock(&packer, clock);
  if (packer.chunk.size == 0) return false;
  lap_text *output = lap_js_output();
  lap_base64_encode(output, lap_text_view(&packer.chunk));
  if (output->failed) return false;
  lap_text_clear(&packer.chunk);
  return true;
}
