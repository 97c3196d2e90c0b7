// Spans or samples, merged by function into a tree of call paths.
#ifndef LAP_VIEWER_ANSWERS_TREE_H
#define LAP_VIEWER_ANSWERS_TREE_H

#include "engine/store/functions.h"
#include "viewer/answers/notes.h"

enum { LAP_TREE_MOST_NODES = 1 << 20 };

// A call path. Node 0 is the root, and a parent comes before its children.
typedef struct {
  int64_t self_ns, total_ns;
  int64_t dropped_ns; // of the paths under it that a shortened report left out
  uint64_t count;
  uint32_t parent, site;
  uint32_t stack, function;           // a sampled call of it or 0, and its key in lap_functions
  uint32_t first_child, next_sibling; // 0 for none
} lap_tree_node;

typedef LAP_ARRAY(lap_tree_node) lap_tree_nodes;

// Zeroed is empty.
typedef struct {
  lap_tree_nodes nodes;
  // By function, as lap_tree_gather gives the callers of no path. For spans they stay exact
  // when the tree is pruned.
  lap_tree_nodes functions;
  uint64_t scope_hash;
  bool is_pruned; // some paths were counted as their caller's own time
} lap_tree;

typedef struct {
  const lap_functions *functions;
  lap_kind kind;
  const lap_selection *selection;
  lap_view_range durations;
  const lap_workers *workers; // each takes up to 16 bytes for every path
  uint32_t most_nodes;        // 0 for LAP_TREE_MOST_NODES
} lap_tree_source;

// Takes the rows that start in the selection's range and are on lanes that it allows. Its other
// filters and `durations` choose spans or calls, and everything that those call is included. Masks
// are ignored, and so are a capture's frames, which would count their work twice. Returns false if
// memory runs out.
bool lap_tree_build(lap_tree *tree, const lap_tree_source *source);
// Works out the totals and the links to children.
void lap_tree_settle(lap_tree *tree);
void lap_tree_free(lap_tree *tree);

typedef enum {
  // `path` is a function, its caller, that one's caller, and so on. Each caller of the last gets
  // the
  // times of the first. With an empty path, each function gets its own times.
  LAP_CALLERS,
  // `path` is one function. Each that it calls, anywhere, gets the times of those calls.
  LAP_CALLEES,
  // `path` leads down from the root. Each function that its end calls gets those times.
  LAP_CHILDREN,
} lap_relation;

typedef struct {
  lap_relation relation;
  const uint32_t *path; // of functions
  uint32_t path_count;
  const uint8_t *wanted; // by node: those to count; NULL for all
} lap_tree_question;

// Adds to `rows`, which has one for each of the `key_count` functions. A row's `first_child` says
// whether the path can go on from it. Returns false if memory runs out.
bool lap_tree_gather(const lap_tree *tree, const lap_tree_question *question, lap_tree_node *rows,
                     uint32_t key_count);

#endif
