// Finds a duration's bin from its leading bits, in nearly constant time for any edges.
#ifndef LAP_ENGINE_QUERY_HISTOGRAM_H
#define LAP_ENGINE_QUERY_HISTOGRAM_H

#include "gpulap/query.h"

// A duration's class is its bit length and the three bits after its first.
enum { LAP_DURATION_CLASSES = 64 * 8 };

bool lap_edges_are_sound(const int64_t *edges_ns, uint32_t bin_count);
// Writes, for each class and one more, how many edges are at or below its least duration.
void lap_count_edges_by_class(const int64_t *edges_ns, uint32_t bin_count,
                              uint32_t edges_passed[LAP_DURATION_CLASSES + 1]);

#endif
