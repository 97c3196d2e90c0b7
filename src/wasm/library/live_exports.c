// live/live.h for a JavaScript host. Results are in the output.
#include "live/live.h"
#include "wasm/instance.h"

static lap_live live;
static uint32_t first_frame; // earlier ones belong to a recording that has stopped

LAP_EXPORT(void, liveReset)(void) {
  lap_live_free(&live);
  first_frame = lap_recorder_frames_opened(lap_js_recorder);
}

// Takes in the next finished frame, and outputs it on request. False if there is none.
LAP_EXPORT(bool, liveTakeFrame)(bool wants_json) {
  const lap_frame *frame;
  while ((frame = lap_js_next_live_frame()) && frame->index < first_frame) continue;
  if (!frame) return false;
  lap_live_add(&live, frame, lap_recorder_strings(lap_js_recorder), 0);
  if (wants_json)
    lap_live_frame_json(frame, lap_recorder_strings(lap_js_recorder), lap_js_output());
  return true;
}

LAP_EXPORT(void, liveView)(uint32_t since_column, bool by_span, lap_detail detail) {
  lap_live_view(&live, since_column, by_span, detail, lap_js_output());
}
LAP_EXPORT(void, liveSummary)(void) {
  lap_live_summary(&live, lap_js_output());
}
LAP_EXPORT(void, liveTrace)(void) {
  lap_live_trace(&live, lap_js_output());
}
