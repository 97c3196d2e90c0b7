// What `gpulap record` says of the files that it wrote.
#ifndef LAP_CLI_RECORD_OUTCOME_H
#define LAP_CLI_RECORD_OUTCOME_H

#include "cli/recording.h"

// One sentence, with no line end.
void lap_describe_capture(lap_text *out, const lap_capture_writer *writer);
// The members "file", "frames", "complete", "segments", "seconds" and "warnings".
void lap_put_capture_json(lap_json_writer *json, const lap_capture_writer *writer);
// Each adds a measurement, given as JSON, to a result; or nothing if that is empty.
void lap_put_measurement_json(lap_json_writer *json, lap_str measurement);
void lap_put_measurement_text(lap_text *out, lap_str measurement);
// Returns the exit status.
int lap_print_page_outcome(const lap_recording *recording, bool as_json);

#endif
