// What the fuzz targets that read or write captures share. Each aborts on a fault.
#ifndef LAP_TESTS_FUZZ_CAPTURES_H
#define LAP_TESTS_FUZZ_CAPTURES_H

#include "engine/store/store.h"
#include "fuzz/fuzzing.h"
#include "recording/receive/capture_writer.h"

// Reports on the capture as text and as JSON, which must be strict.
void fuzz_report(lap_str capture);
void fuzz_report_table(const lap_frame_table *table);

void fuzz_open_capture(lap_capture_writer *writer, bool keeps_only_spikes);
// Every row of the file must be JSON. Reports on it, removes it and frees the writer.
void fuzz_check_capture(lap_capture_writer *writer);

#endif
