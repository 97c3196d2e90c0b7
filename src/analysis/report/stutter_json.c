// The causes of long frames, and their groups, as JSON.
#include "analysis/report/report.h"

static void put_name(lap_json_writer *json, const char *key, lap_str name) {
  if (name.size)
    lap_json_put_str(json, key, name);
  else
    lap_json_put_null(json, key);
}

// Leaves the object open.
static void open_cause(lap_json_writer *json, const lap_frame_table *table,
                       const lap_cause *cause) {
  lap_json_open_object(json, NULL);
  lap_json_put_string(json, "kind", lap_cause_kind_names[cause->kind]);
  put_name(json, "name", lap_cause_name(cause, &table->names));
  lap_json_put_ms(json, "ms", cause->duration_ns);
  lap_json_put_double(json, "bytes", cause->bytes > 0 ? cause->bytes : (double)__builtin_nanf(""),
                      0);
  put_name(json, "place", lap_frame_table_name(table, cause->place));
}

void lap_report_causes_json(lap_json_writer *json, const lap_summary *summary,
                            const lap_worst_frame *worst) {
  lap_text words = {0};
  lap_json_put_bool(json, "startup", worst->is_startup);
  lap_json_open_array(json, "causes");
  for (const lap_cause *cause = worst->causes; cause < worst->causes + worst->cause_count;
       cause++) {
    open_cause(json, summary->table, cause);
    lap_text_clear(&words);
    lap_report_cause(&words, summary->table, cause);
    lap_json_put_str(json, "text", lap_text_view(&words));
    if (cause->kind == LAP_CAUSE_UNEXPLAINED)
      lap_json_put_string(json, "next_step", lap_report_next_step(summary, worst));
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
  json->out->failed |= words.has_ever_failed;
  lap_text_free(&words);
}

void lap_report_hitches_json(lap_json_writer *json, const lap_summary *summary) {
  lap_json_open_array(json, "hitches");
  LAP_EACH (const lap_hitch, hitch, summary->hitches) {
    open_cause(json, summary->table, &hitch->sum);
    lap_json_put_int(json, "frames", hitch->frames);
    lap_json_put_int(json, "startup_frames", hitch->startup_frames);
    lap_json_put_ms(json, "startup_ms", hitch->startup_ns);
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
}
