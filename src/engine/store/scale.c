#include "engine/store/scale.h"

static const struct {
  const char *name, *code, *text;
} UNITS[LAP_UNIT_KINDS] = {
    {"ns", "no_timeline", "The samples have no times, so there are totals but no timeline."},
    {"count", "weights_are_counts",
     "The weights are counts with no unit of time, so there are totals but no timeline."},
    {"bytes", "weights_are_bytes", "The weights are bytes, so there are totals but no timeline."}};

const char *lap_unit_name(lap_unit unit) {
  return UNITS[unit].name;
}

lap_unit lap_trace_unit(const lap_trace *trace) {
  for (lap_unit unit = LAP_UNIT_COUNT; unit < LAP_UNIT_KINDS; unit++)
    if (lap_has_warning(&trace->warnings, UNITS[unit].code)) return unit;
  return LAP_UNIT_NS;
}

bool lap_trace_has_timeline(const lap_trace *trace) {
  return !lap_has_warning(&trace->warnings, UNITS[lap_trace_unit(trace)].code);
}

void lap_trace_drop_timeline(lap_trace *trace, lap_unit unit) {
  lap_warn(&trace->warnings, UNITS[unit].code, lap_trace_has_timeline(trace), "%s",
           UNITS[unit].text);
}

void lap_trace_drop_timeline_named(lap_trace *trace, lap_str unit_name) {
  for (lap_unit unit = 0; unit < LAP_UNIT_KINDS; unit++)
    if (lap_str_is(unit_name, UNITS[unit].name)) lap_trace_drop_timeline(trace, unit);
}
