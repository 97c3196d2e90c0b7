#include "base/decimal.h"
#include "engine/export/export.h"
#include "engine/import/real_text.h"

void lap_export_csv(lap_exporter *exporter, lap_kind kind) {
  const lap_trace *trace = exporter->trace;
  lap_text *out = &exporter->out;
  for (int by = 0; by < LAP_DIMENSION_COUNT; by++)
    lap_text_printf(out, "%s,", lap_dimension_name((lap_dimension)by));
  const char *unit = lap_unit_name(lap_trace_unit(trace));
  const bool has_starts = lap_trace_has_timeline(trace);
  if (kind == LAP_KIND_COUNTERS)
    lap_text_put(out, "start_ns,value\n");
  else
    lap_text_printf(out, "start_ns,duration_%s,self_%s\n", unit, unit);
  lap_exported_row row;
  for (lap_row_walk walk = {.kind = kind}; lap_export_next(exporter, &walk, &row);) {
    for (int by = 0; by < LAP_DIMENSION_COUNT; by++) {
      const uint32_t code = by < LAP_SITE_DIMENSIONS ? row.site : row.lane_id,
                     *map = trace->dimensions[by].map;
      lap_csv_put_text(out, lap_export_label(exporter, (lap_dimension)by, map ? map[code] : code));
      lap_text_put_char(out, ',');
    }
    if (has_starts) lap_decimal_append(out, row.start_ns, 0);
    lap_text_put_char(out, ',');
    if (kind == LAP_KIND_COUNTERS) {
      lap_put_real(out, row.value);
    } else {
      lap_decimal_append(out, row.end_ns - row.start_ns, 0);
      lap_text_put_char(out, ',');
      lap_decimal_append(out, row.self_ns, 0);
    }
    lap_text_put_char(out, '\n');
  }
}
