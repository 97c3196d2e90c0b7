// Decodes a frame's evidence, and the `samples` and `memory` rows.
#include "capture/read/values.h"

static double decode_bytes(lap_json_value object) {
  return lap_decode_amount(lap_json_get(object, "bytes"));
}

void lap_decode_causes(lap_decoder *decoder, lap_json_value evidence) {
  LAP_JSON_EACH_ITEM (item, evidence) {
    const lap_cause cause = {.kind = lap_decode_choice(lap_json_get(item, "kind"),
                                                       lap_cause_kind_names, LAP_CAUSE_KIND_COUNT),
                             .site = lap_decode_choice(lap_json_get(item, "in"),
                                                       lap_cause_site_names, LAP_CAUSE_SITE_COUNT),
                             .name = lap_decode_name_at(decoder, item, "name"),
                             .place = lap_decode_name_at(decoder, item, "place"),
                             .inner = lap_decode_name_at(decoder, item, "inner"),
                             .others = lap_decode_count(lap_json_get(item, "others"), 0),
                             .duration_ns = lap_decode_duration_ns(lap_json_get(item, "ms"), 6),
                             .bytes = decode_bytes(item)};
    // A later version may have more kinds.
    if (cause.kind < LAP_CAUSE_UNEXPLAINED && cause.site < LAP_CAUSE_SITE_COUNT &&
        cause.duration_ns >= 0 && decoder->row.frame.causes.count < LAP_MOST_FRAME_CAUSES)
      LAP_DECODER_KEEP(decoder, decoder->row.frame.causes, cause);
  }
}

void lap_decode_samples(lap_decoder *decoder, lap_json_value row) {
  lap_frame *frame = &decoder->row.frame;
  lap_frame_clear(frame);
  frame->segment = lap_decode_segment_id(decoder, lap_json_get(row, "segment"));
  frame->engine_frame = lap_json_scaled(lap_json_get(row, "engine_frame"), 0, LAP_UNKNOWN_NS);
  lap_decode_causes(decoder, lap_json_get(row, "evidence"));
}

void lap_decode_memory(lap_decoder *decoder, lap_json_value row) {
  lap_frame *frame = &decoder->row.frame;
  lap_frame_clear(frame);
  frame->segment = lap_decode_segment_id(decoder, lap_json_get(row, "segment"));
  frame->end_ns = lap_decode_moment_ns(lap_json_get(row, "at_usec"), 3);
  frame->counts[LAP_COUNT_GPU_MEMORY_BYTES] = decode_bytes(row);
  LAP_JSON_EACH_ITEM (item, lap_json_get(row, "resources"))
    LAP_DECODER_KEEP(decoder, frame->resources,
                     (lap_resource_group){lap_decode_name_at(decoder, item, "label"),
                                          lap_json_is(lap_json_get(item, "kind"), "texture"),
                                          lap_json_is(lap_json_get(item, "kind"), "heap"),
                                          lap_decode_count(lap_json_get(item, "count"), 0),
                                          decode_bytes(item)});
}
