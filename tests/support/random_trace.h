// Seeded traces in awkward spellings, with their totals worked out the slow and plain way.
#ifndef LAP_TESTS_RANDOM_TRACE_H
#define LAP_TESTS_RANDOM_TRACE_H

#include "support/traces.h"

typedef struct {
  lap_text text;
  LAP_ARRAY(size_t) complete_ends; // the offset after each complete event
  lap_text totals;                 // of sync spans by name, as totals_of gives them
} random_trace;

random_trace make_random_trace(uint64_t seed, uint32_t event_count);
void free_random_trace(random_trace *trace);

#endif
