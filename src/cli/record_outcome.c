#include "cli/record_outcome.h"

#include "base/utf8.h"
#include "cli/terminal.h"
#include "probe/panel/measure.h"

void lap_put_measurement_json(lap_json_writer *json, lap_str measurement) {
  if (measurement.size) lap_json_put_raw(json, "measurement", measurement);
}

void lap_put_measurement_text(lap_text *out, lap_str measurement) {
  lap_text text = {0};
  lap_measure_put_text(&text, measurement);
  for (const char *line = lap_text_c_string(&text); *line; line += *line == '\n') {
    const lap_str shown = {line, strcspn(line, "\n")};
    lap_utf8_append_shown(out, shown, SIZE_MAX);
    lap_text_put_char(out, '\n');
    line += shown.size;
  }
  lap_text_free(&text);
}

void lap_describe_capture(lap_text *out, const lap_capture_writer *writer) {
  lap_text_printf(out, "Recorded %llu frames", (unsigned long long)writer->frame_count);
  if (writer->frame_count) lap_text_printf(out, " in %.1f s", lap_capture_writer_seconds(writer));
  lap_text_put(out, " to ");
  lap_utf8_append_shown(out, lap_text_view(&writer->file.path), SIZE_MAX);
  if (writer->side_file_count)
    lap_text_printf(out, ", with %u %s beside it", writer->side_file_count,
                    writer->side_file_count == 1 ? "file" : "files");
  if (!lap_capture_writer_keeps_all(writer))
    lap_text_printf(out, ": %llu %s, %llu frames kept in full",
                    (unsigned long long)writer->spikes.spike_count,
                    writer->spikes.spike_count == 1 ? "spike" : "spikes",
                    (unsigned long long)writer->spikes.kept_count);
}

void lap_put_capture_json(lap_json_writer *json, const lap_capture_writer *writer) {
  lap_json_put_string(json, "file",
                      lap_capture_writer_has_content(writer) ? writer->file.path.data : NULL);
  lap_json_put_int(json, "frames", (int64_t)writer->frame_count);
  lap_json_put_int(json, "complete", (int64_t)writer->complete_count);
  lap_json_put_int(json, "segments", writer->segment_count);
  lap_json_put_double(json, "seconds", lap_capture_writer_seconds(writer), 3);
  if (!lap_capture_writer_keeps_all(writer)) {
    lap_json_put_int(json, "spikes", (int64_t)writer->spikes.spike_count);
    lap_json_put_int(json, "kept_frames", (int64_t)writer->spikes.kept_count);
  }
  lap_warnings_put_json(json, &writer->notices);
}

int lap_print_page_outcome(const lap_recording *recording, bool as_json) {
  lap_text out = {0};
  if (as_json) {
    lap_json_writer json = {.out = &out};
    lap_json_open_object(&json, NULL);
    lap_put_capture_json(&json, &recording->writer);
    lap_json_put_string(&json, "reason", recording->reason);
    lap_put_measurement_json(&json, lap_text_view(&recording->measured));
    lap_json_close_object(&json);
  } else {
    lap_describe_capture(&out, &recording->writer);
  }
  lap_text_put_char(&out, '\n');
  if (!as_json) lap_put_measurement_text(&out, lap_text_view(&recording->measured));
  return lap_print_result(&out);
}
