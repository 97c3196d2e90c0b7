#include "cli/record_outcome.h"

#include "base/utf8.h"
#include "cli/terminal.h"

static double seconds_of(const lap_capture_writer *writer) {
  return (double)(writer->last_frame_ns - writer->first_frame_ns) / 1e9;
}

void lap_describe_capture(lap_text *out, const lap_capture_writer *writer) {
  lap_text_printf(out, "Recorded %llu frames in %.1f s to ",
                  (unsigned long long)writer->frame_count, seconds_of(writer));
  lap_utf8_append_shown(out, lap_text_view(&writer->file.path), SIZE_MAX);
}

void lap_put_capture_json(lap_json_writer *json, const lap_capture_writer *writer) {
  lap_json_put_string(json, "file", writer->frame_count ? writer->file.path.data : NULL);
  lap_json_put_int(json, "frames", (int64_t)writer->frame_count);
  lap_json_put_int(json, "complete", (int64_t)writer->complete_count);
  lap_json_put_int(json, "segments", writer->segment_count);
  lap_json_put_double(json, "seconds", seconds_of(writer), 3);
  lap_warnings_put_json(json, &writer->notices);
}

int lap_print_page_outcome(const lap_recording *recording, bool as_json) {
  lap_text out = {0};
  if (as_json) {
    lap_json_writer json = {.out = &out};
    lap_json_open_object(&json, NULL);
    lap_put_capture_json(&json, &recording->writer);
    lap_json_put_string(&json, "reason", recording->reason);
    lap_recording_put_measurement(recording, &json);
    lap_json_close_object(&json);
  } else {
    lap_describe_capture(&out, &recording->writer);
  }
  lap_text_put_char(&out, '\n');
  if (!as_json) lap_recording_put_measurement_text(recording, &out);
  return lap_print_result(&out);
}
