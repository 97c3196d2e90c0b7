#include "probe/panel/panel_data.h"

void lap_live_frame_json(const lap_frame *frame, const lap_strings *strings, lap_text *out) {
  lap_json_writer json = {.out = out};
  lap_json_open_object(&json, NULL);
  lap_json_put_int(&json, "frame", frame->index);
  lap_json_put_ms(&json, "start", frame->start_ns);
  lap_json_put_ms(&json, "ms", frame->end_ns - frame->start_ns);
  lap_json_put_bool(&json, "partial", frame->partial);
  lap_json_put_bool(&json, "split", frame->split);
  lap_json_put_string(
      &json, "timings",
      lap_gpu_status_names[frame->gpu_status == LAP_GPU_LOST ? LAP_GPU_LATE : frame->gpu_status]);
  lap_json_open_array(&json, "callbacks");
  LAP_EACH (const lap_part, part, frame->cpu_parts) {
    lap_json_open_object(&json, NULL);
    lap_json_put_str(&json, "name", lap_strings_get(strings, part->name));
    lap_json_put_ms(&json, "ms", part->duration_ns);
    lap_json_put_int(&json, "calls", part->calls);
    lap_json_close_object(&json);
  }
  lap_json_close_array(&json);
  lap_json_open_array(&json, "commands");
  LAP_EACH (const lap_command, command, frame->commands) {
    lap_json_open_object(&json, NULL);
    lap_json_put_string(&json, "kind", lap_command_kind_names[command->kind]);
    lap_json_put_str(&json, "displayName", lap_strings_get(strings, command->name));
    lap_json_put_str(&json, "label", lap_strings_get(strings, command->label));
    if (command->timing == LAP_TIMED) lap_json_put_ms(&json, "ms", command->own_ns);
    if (lap_command_has_start(command)) {
      lap_json_put_ms(&json, "start", command->begin_ns);
      lap_json_put_ms(&json, "end", command->end_ns);
    }
    lap_json_close_object(&json);
  }
  lap_json_close_array(&json);
  lap_json_close_object(&json);
}
