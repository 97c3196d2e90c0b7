#include "base/decimal.h"
#include "base/utf8.h"
#include "base/words.h"
#include "engine/export/export.h"
#include "engine/import/real_text.h"

static bool is_one_of(char c, const char *set) {
  return c && strchr(set, c);
}

void lap_csv_put_text(lap_text *out, lap_str text) {
  size_t first = 0;
  while (first < text.size && is_one_of(text.data[first], " \t\r\n")) first++;
  const bool is_formula = first < text.size && is_one_of(text.data[first], "=+-@");
  bool needs_quotes = is_formula;
  for (size_t i = 0; i < text.size; i++) needs_quotes |= is_one_of(text.data[i], "\",;");
  lap_text_put(out, is_formula ? "\"'" : needs_quotes ? "\"" : "");
  while (text.size) {
    const size_t size = text.size;
    const lap_str part = lap_str_take(&text, '"');
    lap_utf8_append_shown(out, part, SIZE_MAX);
    if (part.size < size) lap_text_put(out, "\"\"");
  }
  if (needs_quotes) lap_text_put_char(out, '"');
}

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
