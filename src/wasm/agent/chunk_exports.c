// Packs frames for `gpulap record`.
#include "base/base64.h"
#include "probe/recorder/state.h"
#include "wasm/instance.h"

static lap_packer packer;

LAP_EXPORT(void, expectEnd)(double now_ms) {
  lap_recorder_expect_end(lap_js_recorder, lap_js_ms_to_ns(now_ms));
}

LAP_EXPORT(void, programMarks)(lap_string_id name) {
  lap_program_marks(lap_js_recorder, name);
}

LAP_EXPORT(void, programMeasures)(lap_string_id name, double start_ms, double end_ms) {
  lap_program_measures(lap_js_recorder, name, lap_js_ms_to_ns(start_ms), lap_js_ms_to_ns(end_ms));
}

// Outputs the finished frames and changed clocks, packed and in base64. False if there are none.
LAP_EXPORT(bool, takeChunk)(void) {
  while (lap_js_next_live_frame()) lap_js_pack_frame(&packer);
  for (const lap_clock_facts *clock; (clock = lap_recorder_next_clock(lap_js_recorder));)
    lap_pack_clock(&packer, clock);
  lap_js_pack_syncs(&packer, !lap_js_recorder->is_recording);
  if (packer.chunk.size == 0) return false;
  lap_text *output = lap_js_output();
  lap_base64_encode(output, lap_text_view(&packer.chunk));
  if (output->failed) return false;
  lap_text_clear(&packer.chunk);
  return true;
}
