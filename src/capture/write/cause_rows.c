// Writes a frame's evidence, and the `samples` and `memory` rows.
#include "capture/write/rows.h"

void lap_row_put_causes(lap_json_writer *json, const char *key, const lap_causes *causes,
                        const lap_strings *names) {
  lap_json_open_array(json, key);
  LAP_EACH (const lap_cause, cause, *causes) {
    lap_json_open_object(json, NULL);
    lap_json_put_string(json, "kind", lap_cause_kind_names[cause->kind]);
    lap_json_put_string(json, "in", lap_cause_site_names[cause->site]);
    if (cause->name) lap_json_put_str(json, "name", lap_strings_get(names, cause->name));
    if (cause->place) lap_json_put_str(json, "place", lap_strings_get(names, cause->place));
    if (cause->inner) lap_json_put_str(json, "inner", lap_strings_get(names, cause->inner));
    if (cause->others) lap_json_put_int(json, "others", cause->others);
    if (cause->bytes > 0) lap_row_put_number(json, "bytes", cause->bytes);
    lap_json_put_ms(json, "ms", cause->duration_ns);
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
}

void lap_row_samples(lap_text *out, uint32_t segment, int64_t engine_frame,
                     const lap_causes *causes, const lap_strings *names) {
  lap_json_writer json = lap_row_open(out, "samples", segment);
  lap_json_put_int(&json, "engine_frame", engine_frame);
  lap_row_put_causes(&json, "evidence", causes, names);
  lap_row_close(&json);
}

void lap_row_memory(lap_text *out, const lap_frame *frame) {
  if (!frame->resources.count) return;
  lap_json_writer json = lap_row_open(out, "memory", frame->segment);
  lap_json_put_int(&json, "at_usec", (frame->end_ns + frame->clock_offset_ns) / LAP_US_NS);
  lap_row_put_number(&json, "bytes", frame->counts[LAP_COUNT_GPU_MEMORY_BYTES]);
  lap_json_open_array(&json, "resources");
  LAP_EACH (const lap_resource_group, group, frame->resources) {
    lap_json_open_object(&json, NULL);
    lap_json_put_string(&json, "kind", lap_memory_kind_names[lap_memory_kind_of(group)]);
    lap_json_put_str(&json, "label", lap_strings_get(frame->gpu_names, group->label));
    lap_json_put_int(&json, "count", group->count);
    lap_row_put_number(&json, "bytes", group->bytes);
    lap_json_close_object(&json);
  }
  lap_json_close_array(&json);
  lap_row_close(&json);
}
