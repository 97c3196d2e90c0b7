// Writes a trace in other programs' formats, in pieces, so that memory does not grow with the file.
// Times count from the trace's origin, since other readers hold them in doubles.
#ifndef LAP_ENGINE_EXPORT_EXPORT_H
#define LAP_ENGINE_EXPORT_EXPORT_H

#include "engine/store/lap_file.h"

// False if the sink fails, or if memory runs out.
bool lap_export(const lap_trace *trace, lap_trace_format format, lap_kind kind,
                const lap_sink *sink);

// Appends a CSV cell, quoted if need be. Text that a spreadsheet would take for a formula gets an
// apostrophe before it.
void lap_csv_put_text(lap_text *out, lap_str text);

// The rest is private to this folder.
typedef struct {
  const lap_trace *trace;
  const lap_sink *sink;
  lap_text out, scratch;
  lap_json_writer json; // into `out`
  bool failed;
} lap_exporter;

// Passes `out` to the sink if it has grown large. False once anything has failed.
bool lap_export_flush(lap_exporter *exporter);

typedef struct {
  int64_t start_ns, end_ns; // from the origin
  int64_t self_ns, value;
  uint32_t site, lane_id, arguments;
  const lap_lane *lane;
} lap_exported_row;

typedef struct {
  lap_kind kind;
  uint32_t chunk, row;
} lap_row_walk;

// Gives a kind's rows in the trace's order, and flushes between them.
bool lap_export_next(lap_exporter *exporter, lap_row_walk *walk, lap_exported_row *row);
// Valid until the next call.
lap_str lap_export_label(lap_exporter *exporter, lap_dimension dimension, uint32_t key);
// The bits of a double, as a number that reads back the same.
void lap_export_put_counter(lap_text *out, int64_t bits);

void lap_export_chrome(lap_exporter *exporter);
void lap_export_speedscope(lap_exporter *exporter);
void lap_export_folded(lap_exporter *exporter, lap_kind kind);
void lap_export_csv(lap_exporter *exporter, lap_kind kind);

#endif
