// Writes a `draws` row.
#include "capture/write/rows.h"

static void put_draw(lap_json_writer *json, const lap_dear_draw *draw, const lap_strings *names) {
  lap_json_open_object(json, NULL);
  lap_json_put_str(json, "part", lap_strings_get(names, draw->part));
  if (draw->label) lap_json_put_str(json, "label", lap_strings_get(names, draw->label));
  lap_json_put_int(json, "number", draw->number);
  lap_json_put_int(json, "pass_draws", draw->pass_draws);
  lap_json_put_int(json, "vertices", draw->vertices);
  lap_json_put_int(json, "instances", draw->instances);
  lap_row_put_number(json, "triangles", draw->triangles);
  lap_json_put_int(json, "mean_ns", draw->mean_ns);
  lap_json_put_int(json, "busy_ns", draw->busy_ns);
  lap_json_close_object(json);
}

void lap_row_draws(lap_text *out, const lap_frame *frame) {
  if (lap_draw_list_is_empty(&frame->draws)) return;
  lap_json_writer json = lap_row_open(out, "draws", frame->segment);
  lap_json_open_array(&json, "dearest");
  LAP_EACH (const lap_dear_draw, draw, frame->draws.dearest)
    put_draw(&json, draw, frame->gpu_names);
  lap_json_close_array(&json);
  lap_json_open_array(&json, "notes");
  LAP_EACH (const lap_pass_note, note, frame->draws.notes) {
    lap_json_open_object(&json, NULL);
    lap_json_put_str(&json, "pass", lap_strings_get(frame->gpu_names, note->pass));
    lap_json_put_string(&json, "kind", lap_pass_note_names[note->kind]);
    lap_json_put_int(&json, "whole_ns", note->whole_ns);
    lap_json_put_int(&json, "pieces_ns", note->pieces_ns);
    lap_json_close_object(&json);
  }
  lap_json_close_array(&json);
  lap_row_close(&json);
}
