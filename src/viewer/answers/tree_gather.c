// Adds up a tree's call paths by function.
#include "engine/query/scan.h"
#include "viewer/answers/tree.h"

// Where `path` ends, going up from `node`: at the node above its last function, or with `*fits`
// false.
static uint32_t climb(const lap_tree_node *nodes, const lap_tree_question *question, uint32_t node,
                      bool *fits) {
  const uint32_t count = question->path_count;
  *fits = true;
  for (uint32_t i = 0; *fits && i < count; i++, node = nodes[node].parent)
    *fits = node && nodes[node].function ==
                        question->path[question->relation == LAP_CALLERS ? i : count - 1 - i];
  return node;
}

// The node whose function gets the times of `node`; 0 for none.
static uint32_t receiver_of(const lap_tree_node *nodes, const lap_tree_question *question,
                            uint32_t node) {
  if (question->wanted && !question->wanted[node]) return 0;
  const bool goes_up = question->relation == LAP_CALLERS;
  bool fits;
  const uint32_t top = climb(nodes, question, goes_up ? node : nodes[node].parent, &fits);
  if (!fits || (question->relation == LAP_CHILDREN && top)) return 0;
  return goes_up ? top : node;
}

// A call inside one that has been counted adds its self time, and not its total again.
static void add_call(lap_tree_node *row, const lap_tree_node *call, bool is_outermost) {
  if (is_outermost) row->total_ns = lap_add_saturating(row->total_ns, call->total_ns);
  row->self_ns = lap_add_saturating(row->self_ns, call->self_ns);
  row->count += call->count;
}

bool lap_tree_gather(const lap_tree *tree, const lap_tree_question *question, lap_tree_node *rows,
                     uint32_t key_count) {
  // By function: the nodes above the current one that added to its row.
  uint32_t *open_counts = calloc((size_t)key_count + 1, sizeof *open_counts);
  const lap_tree_node *nodes = tree->nodes.items;
  if (!open_counts) return false;
  for (uint32_t node = nodes[0].first_child; node;) {
    const lap_tree_node *receiver = &nodes[receiver_of(nodes, question, node)];
    if (receiver != nodes) {
      lap_tree_node *row = &rows[receiver->function];
      add_call(row, &nodes[node], !open_counts[receiver->function]++);
      row->site = receiver->site;
      row->stack = receiver->stack;
      row->function = receiver->function;
      row->first_child |=
          question->relation == LAP_CALLERS ? receiver->parent : receiver->first_child;
    }
    if (nodes[node].first_child) {
      node = nodes[node].first_child;
      continue;
    }
    for (bool has_next = false; node && !has_next;) {
      const uint32_t left = receiver_of(nodes, question, node);
      if (left) open_counts[nodes[left].function]--;
      has_next = nodes[node].next_sibling;
      node = has_next ? nodes[node].next_sibling : nodes[node].parent;
    }
  }
  free(open_counts);
  return true;
}
