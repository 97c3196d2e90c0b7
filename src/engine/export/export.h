// Writes a trace in other programs' formats, in pieces, so that memory does not grow with the file.
// Times count from the trace's origin, since other readers hold them in doubles.
#ifndef LAP_ENGINE_EXPORT_EXPORT_H
#define LAP_ENGINE_EXPORT_EXPORT_H

#include "base/csv.h"
#include "engine/store/lap_file.h"
#include "engine/store/scale.h"

// False if the sink fails, or if memory runs out.
bool lap_export(const lap_trace *trace, lap_trace_format format, lap_kind kind,
                const lap_sink *sink);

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

// owners.c: gives each process and thread its own id if that is a number from `least_id` on, and
// else a new one. Returns the next free id.
int64_t lap_export_number_owners(const lap_trace *trace, int64_t least_id, int64_t *process_ids,
                                 int64_t *thread_ids);
// Its name, or its id if that has to be renumbered.
uint32_t lap_export_owner_name(const lap_trace *trace, const lap_owner *owner);

// v8_profiles.c: calls `put_event` with the JSON of each event's argument "data".
#define LAP_V8_PROFILE_CATEGORY "disabled-by-default-v8.cpu_profiler"
typedef void lap_profile_event_writer(void *context, const char *name, uint32_t thread,
                                      int64_t time_ns, lap_str data);
void lap_export_v8_profiles(lap_exporter *exporter, lap_profile_event_writer *put_event,
                            void *context);

void lap_export_perfetto(lap_exporter *exporter);
void lap_export_chrome(lap_exporter *exporter);
void lap_export_speedscope(lap_exporter *exporter);
void lap_export_folded(lap_exporter *exporter, lap_kind kind);
void lap_export_csv(lap_exporter *exporter, lap_kind kind);

#endif
