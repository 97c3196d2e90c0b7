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
  LAP_EACH (lap_tree_node, node, *to)
    node->function = lap_function_of(&view->functions, node->site, node->stack);
  return true;
}

static bool fill_tree(lap_view *view, const lap_time_scope *scope) {
  lap_tree *tree = &view->tree;
  if (!scope->uses_kept_totals ||
      lap_notes_find(view->options.notes, LAP_NOTE_TREE, scope->kind).size < sizeof(lap_tree_node))
    return lap_tree_build(tree, &(lap_tree_source){&view->functions, scope->kind, &scope->selection,
                                                   scope->durations,
                                                   .workers = view->options.tree_workers});
  lap_tree_free(tree);
  if (!copy_kept(&tree->nodes, view, LAP_NOTE_TREE, scope->kind) ||
      !copy_kept(&tree->functions, view, LAP_NOTE_FUNCTIONS, scope->kind))
    return false;
  LAP_EACH (const lap_tree_node, node, tree->nodes) tree->is_pruned |= node->dropped_ns != 0;
  lap_tree_settle(tree);
  return true;
}

static const lap_tree *find_tree(lap_asking *ask) {
  lap_tree *tree = &ask->view->tree;
  lap_time_scope scope;
  if (lap_scope_open(&scope, ask) && scope.is_of_totals)
    ask->error =
        "Totals per frame do not say which scope called which. Record with --timeline for that.";
  if (!ask->error && (tree->scope_hash != scope.hash || !tree->nodes.count)) {
    if (!lap_scope_derive_rows(&scope, ask) || !fill_tree(ask->view, &scope)) {
      lap_tree_free(tree);
      ask->error = LAP_VIEW_NO_MEMORY;
    }
    tree->scope_hash = scope.hash;
  }
  lap_scope_close(&scope);
  return ask->error || !tree->nodes.items ? NULL : tree;
}

const lap_tree *lap_asked_tree(lap_asking *ask) {
  const lap_tree *tree = find_tree(ask);
  if (!tree) return NULL;
  lap_json_put_bool(&ask->json, "pruned", tree->is_pruned);
  lap_json_put_int(&ask->json, "total_ns", tree->nodes.items[0].total_ns);
  return tree;
}

int64_t lap_call_id(lap_asking *ask, const lap_tree_node *node) {
  return lap_label_id(lap_key_label(ask, LAP_BY_FUNCTION, node->function));
}

static lap_str name_of(const lap_asking *ask, uint32_t site) {
  return lap_site_text(ask->view->trace, site, LAP_BY_NAME);
}

void lap_open_call(lap_asking *ask, const lap_tree_node *node) {
  const lap_view *view = ask->view;
  lap_json_open_object(&ask->json, NULL);
  lap_put_label(ask, "name", name_of(ask, node->site));
  lap_json_put_int(&ask->json, "id", lap_call_id(ask, node));
  const lap_stack_frame *call = lap_function_call(&view->functions, node->function);
  lap_put_label(ask, "file",
                call ? lap_site_text(view->trace, call->site, LAP_BY_GROUP) : LAP_STR(""));
  lap_json_put_int(&ask->json, "line", call ? call->line : 0);
  lap_json_put_int(
      &ask->json, "colour",
      node->site < view->trace->sites.count
          ? view->colours[view->name_sites[view->trace->dimensions[LAP_BY_NAME].map[node->site]]]
          : LAP_COLOUR_MUTED);
  lap_json_put_int(&ask->json, "total_ns", node->total_ns);
  lap_json_put_int(&ask->json, "self_ns", node->self_ns);
  lap_json_put_int(&ask->json, "count", (int64_t)node->count);
}

// Stands for a call path that the base run does not have.
#define NOT_IN_BASE UINT32_MAX

typedef struct {
  lap_asking *ask;
  const lap_tree_node *nodes;
  int64_t least_ns;
  uint32_t box_count;
  lap_asking base;                 // the same request, to the run that this one is compared with
  const lap_tree_node *base_nodes; // NULL unless the graph shows the difference
  double base_scale;               // makes up for the runs' different numbers of frames
} boxing;

typedef struct {
  uint32_t node, base_node, depth;
  int64_t offset_ns;
} box;

// An edit moves a function to another line, so failing the same function, one of the same name is
// taken if it is the only one.
static uint32_t base_child(boxing *work, uint32_t base_parent, uint32_t node) {
  if (!work->base_nodes || base_parent == NOT_IN_BASE) return NOT_IN_BASE;
  const lap_str name = name_of(work->ask, work->nodes[node].site);
  uint32_t namesake = NOT_IN_BASE, namesake_count = 0;
  for (uint32_t child = work->base_nodes[base_parent].first_child; child;
       child = work->base_nodes[child].next_sibling) {
    if (!lap_str_equal(name, name_of(&work->base, work->base_nodes[child].site))) continue;
    if (lap_call_id(&work->base, &work->base_nodes[child]) ==
        lap_call_id(work->ask, &work->nodes[node]))
      return child;
    namesake = child;
    namesake_count++;
  }
  for (uint32_t other = work->nodes[work->nodes[node].parent].first_child;
       namesake_count == 1 && other; other = work->nodes[other].next_sibling)
    namesake_count +=
        other != node && lap_str_equal(name, name_of(work->ask, work->nodes[other].site));
  return namesake_count == 1 ? namesake : NOT_IN_BASE;
}

static void put_box(boxing *work, box each) {
  lap_json_writer *json = &work->ask->json;
  lap_open_call(work->ask, &work->nodes[each.node]);
  lap_json_put_int(json, "depth", each.depth);
  lap_json_put_int(json, "offset_ns", each.offset_ns);
  if (work->base_nodes) {
    const int64_t base_ns =
        each.base_node == NOT_IN_BASE ? 0 : work->base_nodes[each.base_node].total_ns;
    lap_json_put_int(json, "base_ns", (int64_t)LAP_MIN((double)base_ns * work->base_scale, 0x1p62));
  }
  lap_json_close_object(json);
  work->box_count++;
}

// Depth first, and the heaviest child first.
static void put_children(boxing *work, box parent) {
  LAP_ARRAY(lap_weighed) children = {0};
  bool has_memory = true;
  for (uint32_t child = work->nodes[parent.node].first_child;
       child && parent.depth + 1 < MOST_DEPTH; child = work->nodes[child].next_sibling)
    if (work->nodes[child].total_ns >= work->least_ns)
      has_memory &= LAP_APPEND(children, (lap_weighed){work->nodes[child].total_ns, child});
  if (!has_memory || !lap_sort_weighed(children.items, children.count))
    work->ask->error = LAP_VIEW_NO_MEMORY;
  int64_t offset_ns = parent.offset_ns;
  LAP_EACH (const lap_weighed, child, children) {
    if (work->box_count >= MOST_BOXES) break;
    const box each = {child->index, base_child(work, parent.base_node, child->index),
                      parent.depth + 1, offset_ns};
    put_box(work, each);
    put_children(work, each);
    offset_ns = lap_add_saturating(offset_ns, child->weight_ns);
  }
  free(children.items);
}

// A frame whose GPU times were lost adds nothing to a tree, so it is not counted if others have
// them.
static uint32_t measured_frame_count(const lap_view *view) {
  uint32_t timed_count = 0;
  LAP_EACH (const lap_view_frame, frame, view->frames) timed_count += frame->gpu_ns >= 0;
  return timed_count ? timed_count : view->frames.count;
}

static void open_base(boxing *work) {
  const lap_view *view = work->ask->view;
  work->base = (lap_asking){.view = view->options.base, .request = work->ask->request};
  const lap_tree *tree = find_tree(&work->base);
  work->ask->error = work->base.error;
  work->base_nodes = tree ? tree->nodes.items : NULL;
  const uint32_t count = measured_frame_count(view),
                 base_count = measured_frame_count(work->base.view);
  work->base_scale = count && base_count ? (double)count / base_count : 1;
  lap_json_put_int(&work->ask->json, "frames", base_count ? count : 0);
}

// "path" names the box to fill the width with. Those above it come too, at offset 0. With
// "difference", each box has the time of the same call path in the base run.
void lap_answer_flame(lap_asking *ask) {
  const lap_tree *tree = lap_asked_tree(ask);
  if (!tree) return;
  boxing work = {.ask = ask, .nodes = tree->nodes.items};
  if (ask->view->options.base && lap_asked_flag(ask, "difference")) open_base(&work);
  box focus = {0};
  lap_json_open_array(&ask->json, "boxes");
  put_box(&work, focus);
  lap_json_iterator path = lap_json_items(lap_json_get(ask->request, "path"));
  for (lap_json_value id; lap_json_next_item(&path, &id);) {
    uint32_t child = work.nodes[focus.node].first_child;
    while (child && lap_call_id(ask, &work.nodes[child]) != lap_json_scaled(id, 0, -1))
      child = work.nodes[child].next_sibling;
    if (!child) break;
    focus = (box){child, base_child(&work, focus.base_node, child), focus.depth + 1, 0};
    put_box(&work, focus);
  }
  work.least_ns = LAP_MAX(
      work.nodes[focus.node].total_ns / lap_asked_int(ask, "width", 1, LAP_VIEW_MOST_PX, 1000), 1);
  put_children(&work, focus);
  lap_json_close_array(&ask->json);
  lap_json_put_int(&ask->json, "focus_depth", focus.depth);
  lap_text_free(&work.base.scratch);
}
