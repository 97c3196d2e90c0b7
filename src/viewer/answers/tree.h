// Spans or samples, merged by name into a tree of call paths.
#ifndef LAP_VIEWER_ANSWERS_TREE_H
#define LAP_VIEWER_ANSWERS_TREE_H

#include "engine/store/store.h"
#include "viewer/answers/notes.h"

enum { LAP_TREE_MOST_NODES = 1 << 20 };

// A call path. Node 0 is the root, and a parent comes before its children.
typedef struct {
  int64_t self_ns, total_ns;
  uint64_t count;
  uint32_t parent, site;
  uint32_t first_child, next_sibling; // 0 for none
} lap_tree_node;

typedef LAP_ARRAY(lap_tree_node) lap_tree_nodes;

// Zeroed is empty.
typedef struct {
  lap_tree_nodes nodes;
  // By the key of a name, as lap_tree_invert gives them with no path. For spans they stay exact
  // when the tree is pruned.
  lap_tree_nodes functions;
  uint64_t scope_hash;
  bool is_pruned; // some paths were counted as their caller's own time
} lap_tree;

// Takes the rows that start in the selection's range and are on lanes that it allows. Its other
// filters and `durations` choose spans or calls, and everything that those call is included. Masks
// are ignored. Returns false if memory runs out.
bool lap_tree_build(lap_tree *tree, const lap_trace *trace, lap_kind kind,
                    const lap_selection *selection, lap_view_range durations);
// Works out the totals and the links to children.
void lap_tree_settle(lap_tree *tree);
void lap_tree_free(lap_tree *tree);

// `path` holds the keys of names: a function, its caller, that one's caller, and so on. For each
// caller of the path's last function, this adds the first function's times to `rows`, by key. With
// an empty path it adds each function's total times. A row's `first_child` says whether it has
// callers too. Returns false if memory runs out.
bool lap_tree_invert(const lap_tree *tree, const lap_trace *trace, const uint32_t *path,
                     uint32_t path_count, lap_tree_node *rows);

#endif
