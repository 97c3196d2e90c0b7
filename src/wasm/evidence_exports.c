// probe/recorder/evidence.h for a JavaScript host. A label or a format is in the input.
#include "probe/recorder/evidence.h"
#include "wasm/instance.h"

LAP_EXPORT(void, countWork)(lap_count_kind kind, double amount) {
  lap_count(lap_js_recorder, kind, amount);
}
LAP_EXPORT(void, encoderCount)(lap_encoder_id encoder, lap_count_kind kind, double amount) {
  lap_encoder_count(lap_js_recorder, encoder, kind, amount);
}

// A negative `site` is that of a call which the program makes now.
LAP_EXPORT(void, noteCause)
(lap_cause_kind kind, int site, lap_string_id name, lap_string_id place, double bytes,
 double start_ms, double end_ms) {
  lap_note_cause(lap_js_recorder,
                 (lap_cause){kind,
                             site < 0 ? lap_recorder_site(lap_js_recorder) : (lap_cause_site)site,
                             name, place, .start_ns = lap_js_ms_to_ns(start_ms), .bytes = bytes},
                 lap_js_ms_to_ns(end_ms));
}
LAP_EXPORT(void, noteWait)(lap_string_id name, double bytes, double start_ms, double end_ms) {
  lap_note_wait(lap_js_recorder, name, bytes, lap_js_ms_to_ns(start_ms), lap_js_ms_to_ns(end_ms));
}
LAP_EXPORT(void, expectLateCauses)(void) {
  lap_expect_late_causes(lap_js_recorder);
}
LAP_EXPORT(lap_slot, copyBegin)(lap_encoder_id encoder, lap_string_id target, double bytes) {
  return lap_copy_begin(lap_js_recorder, encoder, target, bytes);
}

LAP_EXPORT(lap_string_id, resourceName)(uint32_t unit_count, bool is_texture) {
  return lap_resource_name(lap_js_recorder, lap_js_input_text(unit_count), is_texture);
}
LAP_EXPORT(uint32_t, resourceAdd)(uint32_t unit_count, bool is_texture, double bytes) {
  return lap_resource_add(lap_js_recorder, lap_js_input_text(unit_count), is_texture, bytes);
}
LAP_EXPORT(void, resourceRemove)(uint32_t group, double bytes) {
  lap_resource_remove(lap_js_recorder, group, bytes);
}
LAP_EXPORT(double, texelBytes)(uint32_t unit_count) {
  return lap_texel_bytes(lap_js_input_text(unit_count));
}
LAP_EXPORT(double, texelCount)(uint32_t width, uint32_t height, uint32_t depth, uint32_t levels) {
  return lap_texel_count(width, height, depth, levels);
}
