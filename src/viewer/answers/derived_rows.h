// Rows that are made for one request from a trace's own, so that every query can take them as they
// are. Only the chunks that change are copied.
#ifndef LAP_VIEWER_ANSWERS_DERIVED_ROWS_H
#define LAP_VIEWER_ANSWERS_DERIVED_ROWS_H

#include "engine/store/store.h"
#include "gpulap/query.h"

// Zeroed is empty. `chunks` stays NULL if no row had to change.
typedef struct {
  lap_chunk *chunks;
  lap_allocations memory;
} lap_derived_rows;

// Each points `selection` at the new rows, and returns false if memory runs out.

// Cuts the spans that cross an end of the selection's range to the part inside it. Their self time
// becomes that of this part.
bool lap_clip_rows(lap_derived_rows *derived, const lap_trace *trace, lap_selection *selection);
// For counters: makes each value, in milliseconds, the row's duration and self time.
bool lap_time_readings(lap_derived_rows *derived, lap_selection *selection);
void lap_derived_rows_free(lap_derived_rows *derived);

#endif
