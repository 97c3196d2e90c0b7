// Puts times from a trace's many clocks on one. A snapshot reads several clocks at one moment,
// which links each of them to another that is nearer to the trace's clock.
#ifndef LAP_ENGINE_IMPORT_PERFETTO_CLOCKS_H
#define LAP_ENGINE_IMPORT_PERFETTO_CLOCKS_H

#include "engine/store/builder.h"

typedef struct {
  int64_t own_ns, other_ns;
  uint32_t other; // an index into the clocks
} pf_clock_link;

typedef struct {
  LAP_ARRAY(pf_clock_link) links; // by `own_ns`
  int64_t unit_ns, latest_ns;
  bool is_incremental, is_of_sequence;
} pf_clock;

// Zero it and set `builder`.
typedef struct {
  lap_builder *builder;
  LAP_ARRAY(pf_clock) list;
  lap_index index;
  uint32_t trace_clock_plus_1; // 0 until a snapshot or a time has settled it
  uint64_t unlinked_times;
} pf_clocks;

// The index of a clock. Some ids count only within their sequence. Check the builder afterwards.
uint32_t pf_clock_of(pf_clocks *clocks, uint64_t sequence_id, uint64_t clock_id);
void pf_add_snapshot(pf_clocks *clocks, uint64_t sequence_id, lap_str snapshot);
// A reading as nanoseconds on its own clock. It advances an incremental one.
static inline uint64_t pf_advance_clock(pf_clock *clock, uint64_t reading) {
  const uint64_t time =
      reading * (uint64_t)clock->unit_ns + (clock->is_incremental ? (uint64_t)clock->latest_ns : 0);
  clock->latest_ns = (int64_t)time;
  return time;
}
// Turns a reading into the trace's time, and advances an incremental clock. False if it has none.
bool pf_convert_time(pf_clocks *clocks, uint32_t clock, uint64_t reading, int64_t *time_ns);
void pf_clocks_free(pf_clocks *clocks);

#endif
