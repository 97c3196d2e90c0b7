// The tree of call paths from the top, as a flame graph.
#include "engine/query/scan.h"
#include "viewer/answers/by_weight.h"
#include "viewer/answers/state.h"

enum { MOST_BOXES = 20000, MOST_DEPTH = 512 };

static bool copy_kept(lap_tree_nodes *to, const lap_view *view, lap_note note, lap_kind kind) {
  const lap_str kept = lap_notes_find(view->options.notes, note, kind);
  const uint32_t count = (uint32_t)(kept.size / sizeof *to->items);
  if (!LAP_RESERVE(*to, count + 1)) return false;
  if (count) memcpy(to->items, kept.data, count * sizeof *to->items);
  to->count = count;
  return true;
}

static bool fill_tree(lap_view *view, const lap_time_scope *scope) {
  lap_tree *tree = &view->tree;
  if (!scope->uses_kept_totals ||
      lap_notes_find(view->options.notes, LAP_NOTE_TREE, scope->kind).size < sizeof(lap_tree_node))
    return lap_tree_build(tree, view->trace, scope->kind, &scope->selection, scope->durations);
  lap_tree_free(tree);
  if (!copy_kept(&tree->nodes, view, LAP_NOTE_TREE, scope->kind) ||
      !copy_kept(&tree->functions, view, LAP_NOTE_FUNCTIONS, scope->kind))
    return false;
  tree->is_pruned = true;
  lap_tree_settle(tree);
  return true;
}

const lap_tree *lap_asked_tree(lap_asking *ask) {
  lap_tree *tree = &ask->view->tree;
  lap_time_scope scope;
  if (lap_scope_open(&scope, ask) && (tree->scope_hash != scope.hash || !tree->nodes.count)) {
    if (!fill_tree(ask->view, &scope)) {
      lap_tree_free(tree);
      ask->error = LAP_VIEW_NO_MEMORY;
    }
    tree->scope_hash = scope.hash;
  }
  lap_scope_close(&scope);
  if (ask->error || !tree->nodes.items) return NULL;
  lap_json_put_bool(&ask->json, "pruned", tree->is_pruned);
  lap_json_put_int(&ask->json, "total_ns", tree->nodes.items[0].total_ns);
  return tree;
}

static lap_str name_of(const lap_asking *ask, uint32_t site) {
  return lap_site_text(ask->view->trace, site, LAP_BY_NAME);
}

void lap_open_call(lap_asking *ask, const lap_tree_node *node) {
  const lap_view *view = ask->view;
  lap_json_open_object(&ask->json, NULL);
  lap_put_label(ask, "name", name_of(ask, node->site));
  lap_json_put_int(&ask->json, "id", lap_label_id(name_of(ask, node->site)));
  lap_json_put_int(
      &ask->json, "colour",
      node->site < view->trace->sites.count
          ? view->colours[view->name_sites[view->trace->dimensions[LAP_BY_NAME].map[node->site]]]
          : LAP_COLOUR_MUTED);
  lap_json_put_int(&ask->json, "total_ns", node->total_ns);
  lap_json_put_int(&ask->json, "self_ns", node->self_ns);
  lap_json_put_int(&ask->json, "count", (int64_t)node->count);
}

typedef struct {
  lap_asking *ask;
  const lap_tree_node *nodes;
  int64_t least_ns;
  uint32_t box_count;
} boxing;

static void put_box(boxing *work, uint32_t id, uint32_t depth, int64_t offset_ns) {
  lap_open_call(work->ask, &work->nodes[id]);
  lap_json_put_int(&work->ask->json, "depth", depth);
  lap_json_put_int(&work->ask->json, "offset_ns", offset_ns);
  lap_json_close_object(&work->ask->json);
  work->box_count++;
}

// Depth first, and the heaviest child first.
static void put_children(boxing *work, uint32_t id, uint32_t depth, int64_t offset_ns) {
  LAP_ARRAY(lap_weighed) children = {0};
  bool has_memory = true;
  for (uint32_t child = work->nodes[id].first_child; child && depth < MOST_DEPTH;
       child = work->nodes[child].next_sibling)
    if (work->nodes[child].total_ns >= work->least_ns)
      has_memory &= LAP_APPEND(children, (lap_weighed){work->nodes[child].total_ns, child});
  if (!has_memory || !lap_sort_weighed(children.items, children.count))
    work->ask->error = LAP_VIEW_NO_MEMORY;
  LAP_EACH (const lap_weighed, child, children) {
    if (work->box_count >= MOST_BOXES) break;
    put_box(work, child->index, depth, offset_ns);
    put_children(work, child->index, depth + 1, offset_ns);
    offset_ns = lap_add_saturating(offset_ns, child->weight_ns);
  }
  free(children.items);
}

// "path" names the box to fill the width with. Those above it come too, at offset 0.
void lap_answer_flame(lap_asking *ask) {
  const lap_tree *tree = lap_asked_tree(ask);
  if (!tree) return;
  boxing work = {.ask = ask, .nodes = tree->nodes.items};
  uint32_t focus = 0, depth = 0;
  lap_json_open_array(&ask->json, "boxes");
  put_box(&work, 0, 0, 0);
  lap_json_iterator path = lap_json_items(lap_json_get(ask->request, "path"));
  for (lap_json_value id; lap_json_next_item(&path, &id);) {
    uint32_t child = work.nodes[focus].first_child;
    while (child &&
           lap_label_id(name_of(ask, work.nodes[child].site)) != lap_json_scaled(id, 0, -1))
      child = work.nodes[child].next_sibling;
    if (!child) break;
    put_box(&work, focus = child, ++depth, 0);
  }
  work.least_ns = LAP_MAX(
      work.nodes[focus].total_ns / lap_asked_int(ask, "width", 1, LAP_VIEW_MOST_PX, 1000), 1);
  put_children(&work, focus, depth + 1, 0);
  lap_json_close_array(&ask->json);
  lap_json_put_int(&ask->json, "focus_depth", depth);
}
