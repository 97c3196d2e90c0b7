#include "engine/export/export.h"

enum { FLUSH_BYTES = 1 << 18 };

static void write_out(lap_exporter *exporter) {
  exporter->failed = exporter->failed || exporter->out.failed || exporter->scratch.failed ||
                     !exporter->sink->write(exporter->sink->context, lap_text_view(&exporter->out));
  lap_text_clear(&exporter->out);
}

bool lap_export_flush(lap_exporter *exporter) {
  if (exporter->out.size >= FLUSH_BYTES) write_out(exporter);
  return !exporter->failed;
}

bool lap_export_next(lap_exporter *exporter, lap_row_walk *walk, lap_exported_row *row) {
  const lap_trace *trace = exporter->trace;
  while (walk->chunk < trace->chunks[walk->kind].count && lap_export_flush(exporter)) {
    const lap_chunk *chunk = &trace->chunks[walk->kind].items[walk->chunk];
    uint64_t values[LAP_FIELD_COUNT];
    for (int field = 0; field < LAP_FIELD_COUNT; field++)
      values[field] = (uint64_t)lap_column_at(&chunk->columns[field], walk->row);
    if (++walk->row == chunk->row_count) *walk = (lap_row_walk){walk->kind, walk->chunk + 1, 0};
    if (values[LAP_FIELD_LANE] >= trace->lanes.count ||
        values[LAP_FIELD_SITE] >= trace->sites.count)
      continue;
    // A trace may span more than 63 bits. It then keeps its own clock.
    const bool fits = (uint64_t)trace->end_ns - (uint64_t)trace->origin_ns <= INT64_MAX;
    const uint64_t start_ns = values[LAP_FIELD_START] - (fits ? (uint64_t)trace->origin_ns : 0);
    *row = (lap_exported_row){(int64_t)start_ns,
                              (int64_t)(start_ns + values[LAP_FIELD_DURATION]),
                              (int64_t)values[LAP_FIELD_SELF],
                              (int64_t)values[LAP_FIELD_VALUE],
                              (uint32_t)values[LAP_FIELD_SITE],
                              (uint32_t)values[LAP_FIELD_LANE],
                              (uint32_t)values[LAP_FIELD_ARGUMENTS],
                              &trace->lanes.items[values[LAP_FIELD_LANE]]};
    if (row->end_ns >= row->start_ns && values[LAP_FIELD_DURATION] <= INT64_MAX &&
        row->self_ns >= 0)
      return true;
  }
  return false;
}

lap_str lap_export_label(lap_exporter *exporter, lap_dimension dimension, uint32_t key) {
  lap_text_truncate(&exporter->scratch, 0);
  lap_trace_put_label(exporter->trace, dimension, key, &exporter->scratch);
  return lap_text_view(&exporter->scratch);
}

bool lap_export(const lap_trace *trace, lap_trace_format format, lap_kind kind,
                const lap_sink *sink) {
  lap_exporter exporter = {.trace = trace, .sink = sink, .json.out = &exporter.out};
  switch (format) {
  case LAP_FORMAT_LAP: return lap_image_write_indexed(trace, LAP_IMAGE_INDEXED_ROWS, sink);
  case LAP_FORMAT_CHROME: lap_export_chrome(&exporter); break;
  case LAP_FORMAT_SPEEDSCOPE: lap_export_speedscope(&exporter); break;
  case LAP_FORMAT_FOLDED: lap_export_folded(&exporter, kind); break;
  case LAP_FORMAT_PERFETTO: lap_export_perfetto(&exporter); break;
  case LAP_FORMAT_CSV: lap_export_csv(&exporter, kind); break;
  }
  write_out(&exporter);
  lap_text_free(&exporter.out);
  lap_text_free(&exporter.scratch);
  return !exporter.failed;
}
