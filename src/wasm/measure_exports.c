// probe/panel/measure.h for a JavaScript host.
#include "wasm/instance.h"

static lap_measure measure;

const lap_frame *lap_js_next_live_frame(void) {
  for (const lap_frame *frame; (frame = lap_recorder_next_frame(lap_js_recorder));) {
    lap_js_saw_frame(frame);
    if (!lap_measure_take(&measure, frame, lap_recorder_strings(lap_js_recorder))) return frame;
  }
  return NULL;
}

// Returns the scene time between frames, in milliseconds.
LAP_EXPORT(double, measureBegin)
(double seconds, double dt_seconds, lap_detail detail, bool is_passive, double now_ms) {
  lap_measure_begin(&measure, lap_js_recorder,
                    &(lap_measure_options){seconds * 1e9, dt_seconds * 1e9, detail, is_passive},
                    now_ms * 1e6);
  return measure.options.dt_ns / 1e6;
}

LAP_EXPORT(lap_measure_action, measureStep)(bool has_frame, double now_ms) {
  return lap_measure_step(&measure, has_frame, now_ms * 1e6);
}
LAP_EXPORT(void, measureFrameDone)(double now_ms) {
  lap_measure_frame_done(&measure, now_ms * 1e6);
}
LAP_EXPORT(void, measureJson)(void) {
  lap_measure_json(&measure, lap_js_output());
}
LAP_EXPORT(void, measureEnd)(double now_ms) {
  lap_measure_end(&measure, now_ms * 1e6);
}
