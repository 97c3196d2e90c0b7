// probe/recorder/draws.h for a JavaScript host.
#include "probe/recorder/draws.h"
#include "wasm/instance.h"

LAP_EXPORT(bool, passFollowsDraws)(lap_encoder_id encoder) {
  return lap_pass_follows_draws(lap_js_recorder, encoder);
}

LAP_EXPORT(void, passLeaveWhole)(lap_encoder_id encoder, lap_pass_note_kind reason) {
  lap_pass_leave_whole(lap_js_recorder, encoder, reason);
}

LAP_EXPORT(lap_slot, passDraw)
(lap_encoder_id encoder, lap_string_id bundle, lap_string_id label, uint32_t identity,
 uint32_t calls, uint32_t vertices, uint32_t instances, double triangles, bool stays_in_piece) {
  return lap_pass_draw(
      lap_js_recorder, encoder,
      &(lap_draw){bundle, label, identity, calls, vertices, instances, triangles, stays_in_piece});
}

LAP_EXPORT(lap_slot, passEmptyPiece)(lap_encoder_id encoder) {
  return lap_pass_empty_piece(lap_js_recorder, encoder);
}

LAP_EXPORT(lap_string_id, bundleName)(lap_string_id label) {
  return lap_recorder_bundle_name(lap_js_recorder, label);
}
