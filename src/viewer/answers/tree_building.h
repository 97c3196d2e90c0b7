// What the files that build a tree share.
#ifndef LAP_VIEWER_ANSWERS_TREE_BUILDING_H
#define LAP_VIEWER_ANSWERS_TREE_BUILDING_H

#include "engine/query/scan.h"
#include "viewer/answers/path_index.h"
#include "viewer/answers/tree.h"

typedef struct {
  lap_tree *tree;
  const lap_tree_source *source;
  const lap_trace *trace;
  uint32_t most_nodes;
  lap_path_index paths; // numbered as the nodes are
  bool failed;          // memory ran out
} lap_tree_building;

// A path's `callee_bits` has this for each function that it calls.
static inline uint64_t lap_callee_bit(uint32_t function) {
  return UINT64_C(1) << function % 64;
}

// Finds or adds a call path. Once the tree is full it gives the parent itself.
uint32_t lap_tree_child(lap_tree_building *work, uint32_t parent, uint32_t site, uint32_t stack);
// Whether the filters on that field allow the code.
bool lap_tree_allows(const lap_tree_building *work, lap_field field, uint64_t code);
// Whether a chunk may have rows to take.
bool lap_tree_takes_chunk(const lap_tree_building *work, const lap_chunk *chunk);

// For a row whose chunk is taken: whether it is in the range, and whether its duration is chosen.
static inline bool lap_tree_has_start(const lap_selection *selection, int64_t start_ns) {
  return !selection->has_range || (start_ns >= selection->from_ns && start_ns < selection->to_ns);
}
static inline bool lap_tree_has_duration(lap_view_range durations, int64_t duration_ns) {
  return duration_ns >= durations.from_ns && duration_ns < durations.to_ns;
}

// tree_samples.c and tree_spans.c: each adds all the rows, and leaves the totals of nodes unset.
void lap_tree_add_samples(lap_tree_building *work);
void lap_tree_add_spans(lap_tree_building *work);

#endif
