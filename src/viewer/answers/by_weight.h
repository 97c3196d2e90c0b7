// Indices in order of weight, the heaviest first.
#ifndef LAP_VIEWER_ANSWERS_BY_WEIGHT_H
#define LAP_VIEWER_ANSWERS_BY_WEIGHT_H

#include "base/sort.h"

typedef struct {
  int64_t weight_ns;
  uint32_t index;
} lap_weighed;

static inline bool lap_is_heavier(const lap_weighed *a, const lap_weighed *b) {
  return a->weight_ns > b->weight_ns;
}
LAP_DEFINE_SORT(lap_sort_weighed, lap_weighed, lap_is_heavier)

#endif
