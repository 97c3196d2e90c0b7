// What a trace's numbers measure. Some profiles have only weights: their rows are laid end to end,
// so starts mean nothing, and durations may be counts or bytes. The trace says so with warnings,
// which .lap files and cuts keep.
#ifndef LAP_ENGINE_STORE_SCALE_H
#define LAP_ENGINE_STORE_SCALE_H

#include "engine/store/store.h"

typedef enum { LAP_UNIT_NS, LAP_UNIT_COUNT, LAP_UNIT_BYTES, LAP_UNIT_KINDS } lap_unit;

// "ns", "count" or "bytes".
const char *lap_unit_name(lap_unit unit);
lap_unit lap_trace_unit(const lap_trace *trace);
bool lap_trace_has_timeline(const lap_trace *trace);

// Says that the trace has only weights, in this unit.
void lap_trace_drop_timeline(lap_trace *trace, lap_unit unit);
// The same by the unit's name, which gpulap's exports store under LAP_WEIGHTS_KEY.
void lap_trace_drop_timeline_named(lap_trace *trace, lap_str unit_name);
#define LAP_WEIGHTS_KEY "gpulap_weights"

#endif
