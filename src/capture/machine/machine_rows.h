// What a writer of a capture file adds to capture/write/rows.h: the rows about this machine.
#ifndef LAP_CAPTURE_MACHINE_MACHINE_ROWS_H
#define LAP_CAPTURE_MACHINE_MACHINE_ROWS_H

#include "capture/write/rows.h"
#include "os/gpu_sensors.h"

void lap_row_run(lap_text *out, const lap_run_facts *run);
void lap_row_gpu_state(lap_text *out, int64_t at_ns, const char *name,
                       const lap_gpu_reading *reading);
// The number of frame rows in a text of whole rows.
uint64_t lap_count_frame_rows(const char *rows);

#endif
