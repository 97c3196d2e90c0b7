#include "host/host.h"

void lap_probe_note_call(lap_cause_kind kind, lap_string_id name, double bytes, int64_t start_ns,
                         int64_t end_ns) {
  lap_cause cause = {kind, LAP_IN_CALLBACK, name, .start_ns = start_ns, .bytes = bytes};
  lap_note_cause(lap_probe.recorder, cause, end_ns);
  if (kind != LAP_CAUSE_COMPILE && bytes < LAP_LEAST_QUEUED_BYTES) return;
  cause.site = LAP_IN_QUEUE;
  lap_note_cause(lap_probe.recorder, cause, end_ns);
}
