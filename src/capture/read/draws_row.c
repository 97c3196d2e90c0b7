// Decodes a `draws` row.
#include "capture/read/values.h"

static uint32_t count_at(lap_json_value object, const char *key) {
  return lap_decode_count(lap_json_get(object, key), 0);
}

static int64_t duration_at(lap_json_value object, const char *key) {
  const int64_t duration_ns = lap_decode_duration_ns(lap_json_get(object, key), 0);
  return LAP_MAX(duration_ns, 0);
}

void lap_decode_draws(lap_decoder *decoder, lap_json_value row) {
  lap_frame *frame = &decoder->row.frame;
  lap_frame_clear(frame);
  frame->segment = lap_decode_segment_id(decoder, lap_json_get(row, "segment"));
  LAP_JSON_EACH_ITEM (item, lap_json_get(row, "dearest"))
    LAP_DECODER_KEEP(decoder, frame->draws.dearest,
                     (lap_dear_draw){lap_decode_name_at(decoder, item, "part"),
                                     lap_decode_name_at(decoder, item, "label"),
                                     count_at(item, "number"), count_at(item, "pass_draws"),
                                     count_at(item, "vertices"), count_at(item, "instances"),
                                     lap_decode_amount(lap_json_get(item, "triangles")),
                                     duration_at(item, "mean_ns"), duration_at(item, "busy_ns")});
  LAP_JSON_EACH_ITEM (item, lap_json_get(row, "notes")) {
    const lap_pass_note_kind kind =
        lap_decode_choice(lap_json_get(item, "kind"), lap_pass_note_names, LAP_NOTE_KIND_COUNT);
    // A later version may have more reasons to leave a pass whole.
    if (kind != LAP_NOTE_NONE)
      LAP_DECODER_KEEP(decoder, frame->draws.notes,
                       (lap_pass_note){lap_decode_name_at(decoder, item, "pass"),
                                       kind < LAP_NOTE_KIND_COUNT ? kind : LAP_NOTE_UNKNOWN_FEATURE,
                                       duration_at(item, "whole_ns"),
                                       duration_at(item, "pieces_ns")});
  }
}
