// The tree of call paths, from the top as a flame graph and from the bottom as a table of callers.
#include "query/scan.h"
#include "trace/sort.h"
#include "view/state.h"

enum { MOST_BOXES = 20000, MOST_DEPTH = 512, MOST_PATH = 256, MOST_ROWS = 5000 };

// The tree of the request's scope, from the cache if that has not changed. NULL with an error.
static const lap_tree *tree_of(lap_asking *ask) {
  lap_view *view = ask->view;
  lap_tree *tree = &view->tree;
  lap_scope scope;
  if (lap_scope_open(&scope, ask) && (tree->scope_hash != scope.hash || !tree->nodes.count)) {
    const lap_str kept = lap_notes_find(view->options.notes, LAP_NOTE_TREE, scope.kind);
    const uint32_t kept_count = (uint32_t)(kept.size / sizeof(lap_tree_node));
    bool has_memory;
    if (scope.uses_kept_totals && kept_count) {
      has_memory = LAP_RESERVE(tree->nodes, kept_count);
      tree->nodes.count = has_memory ? kept_count : 0;
      if (has_memory) memcpy(tree->nodes.items, kept.data, kept_count * sizeof(lap_tree_node));
      tree->is_pruned = true;
      lap_tree_settle(tree);
    } else {
      has_memory = lap_tree_build(tree, view->trace, scope.kind, &scope.selection);
    }
    tree->scope_hash = scope.hash;
    if (!has_memory) {
      tree->nodes.count = 0;
      ask->error = LAP_VIEW_NO_MEMORY;
    }
  }
  lap_scope_close(&scope);
  if (ask->error) return NULL;
  lap_json_put_bool(&ask->json, "pruned", tree->is_pruned);
  lap_json_put_int(&ask->json, "total_ns", tree->nodes.items[0].total_ns);
  return tree;
}

static lap_str name_of(const lap_asking *ask, uint32_t site) {
  return lap_site_text(ask->view->trace, site, LAP_BY_NAME);
}

// Leaves the object open.
static void open_entry(lap_asking *ask, const lap_tree_node *node) {
  lap_json_open_object(&ask->json, NULL);
  lap_put_label(ask, "name", name_of(ask, node->site));
  lap_json_put_int(&ask->json, "id", lap_label_id(name_of(ask, node->site)));
  lap_json_put_int(&ask->json, "colour", lap_view_colour(ask->view, node->site));
  lap_json_put_int(&ask->json, "total_ns", node->total_ns);
  lap_json_put_int(&ask->json, "self_ns", node->self_ns);
  lap_json_put_int(&ask->json, "count", (int64_t)node->count);
}

typedef struct {
  int64_t weight_ns;
  uint32_t index;
} weighed;

static inline bool is_heavier(const weighed *a, const weighed *b) {
  return a->weight_ns > b->weight_ns;
}
LAP_DEFINE_SORT(sort_weighed, weighed, is_heavier)

typedef struct {
  lap_asking *ask;
  const lap_tree_node *nodes;
  int64_t least_ns;
  uint32_t box_count;
} boxing;

static void put_box(boxing *work, uint32_t id, uint32_t depth, int64_t offset_ns) {
  open_entry(work->ask, &work->nodes[id]);
  lap_json_put_int(&work->ask->json, "depth", depth);
  lap_json_put_int(&work->ask->json, "offset_ns", offset_ns);
  lap_json_close_object(&work->ask->json);
  work->box_count++;
}

// Depth first, and the heaviest child first.
static void put_children(boxing *work, uint32_t id, uint32_t depth, int64_t offset_ns) {
  LAP_ARRAY(weighed) children = {0};
  bool has_memory = true;
  for (uint32_t child = work->nodes[id].first_child; child && depth < MOST_DEPTH;
       child = work->nodes[child].next_sibling)
    if (work->nodes[child].total_ns >= work->least_ns)
      has_memory &= LAP_APPEND(children, (weighed){work->nodes[child].total_ns, child});
  if (!has_memory || !sort_weighed(children.items, children.count))
    work->ask->error = LAP_VIEW_NO_MEMORY;
  LAP_EACH (const weighed, child, children) {
    if (work->box_count >= MOST_BOXES) break;
    put_box(work, child->index, depth, offset_ns);
    put_children(work, child->index, depth + 1, offset_ns);
    offset_ns = lap_add_saturating(offset_ns, child->weight_ns);
  }
  free(children.items);
}

// "path" names the box to fill the width with. Those above it come too, at offset 0.
void lap_answer_flame(lap_asking *ask) {
  const lap_tree *tree = tree_of(ask);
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

typedef struct {
  const lap_trace *trace;
  const lap_tree_node *nodes;
  uint32_t path[MOST_PATH], path_count; // keys of names: a function, its caller, and so on
  lap_tree_node *rows;                  // by key; `first_child` says that it has callers
  uint32_t *open_counts;                // by key: the nodes above the one in hand that added to it
} inverting;

static uint32_t key_of(const inverting *work, uint32_t node) {
  const uint32_t site = work->nodes[node].site;
  return site < work->trace->sites.count ? work->trace->dimensions[LAP_BY_NAME].map[site] : 0;
}

// The node that calls the path's end, if the path goes up from `node`; else 0.
static uint32_t caller_of(const inverting *work, uint32_t node) {
  for (uint32_t i = 0; node && i < work->path_count; i++)
    node = key_of(work, node) == work->path[i] ? work->nodes[node].parent : 0;
  return node;
}

// A call inside one that has been counted adds its self time, and not its total again.
static void invert(inverting *work) {
  const lap_tree_node *nodes = work->nodes;
  for (uint32_t node = nodes[0].first_child; node;) {
    const uint32_t caller = caller_of(work, node);
    if (caller) {
      lap_tree_node *row = &work->rows[key_of(work, caller)];
      if (!work->open_counts[key_of(work, caller)]++)
        row->total_ns = lap_add_saturating(row->total_ns, nodes[node].total_ns);
      row->self_ns = lap_add_saturating(row->self_ns, nodes[node].self_ns);
      row->count += nodes[node].count;
      row->site = nodes[caller].site;
      row->first_child |= nodes[caller].parent;
    }
    if (nodes[node].first_child) {
      node = nodes[node].first_child;
      continue;
    }
    for (bool has_next = false; node && !has_next;) {
      if (caller_of(work, node)) work->open_counts[key_of(work, caller_of(work, node))]--;
      has_next = nodes[node].next_sibling;
      node = has_next ? nodes[node].next_sibling : nodes[node].parent;
    }
  }
}

static void read_path(inverting *work, lap_asking *ask, uint32_t key_count) {
  int64_t ids[MOST_PATH];
  lap_json_iterator path = lap_json_items(lap_json_get(ask->request, "path"));
  for (lap_json_value id; work->path_count < MOST_PATH && lap_json_next_item(&path, &id);) {
    ids[work->path_count] = lap_json_scaled(id, 0, -1);
    work->path[work->path_count++] = UINT32_MAX;
  }
  for (uint32_t key = 0; work->path_count && key < key_count; key++) {
    const int64_t id = lap_label_id(lap_key_label(ask, LAP_BY_NAME, key));
    for (uint32_t i = 0; i < work->path_count; i++)
      if (ids[i] == id) work->path[i] = key;
  }
}

static void put_callers(lap_asking *ask, const lap_tree_node *rows, uint32_t key_count,
                        weighed *order) {
  const bool by_total = lap_json_is(lap_json_get(ask->request, "sort"), "total_ns");
  uint32_t count = 0;
  for (uint32_t key = 0; key < key_count; key++)
    if (rows[key].count || rows[key].total_ns)
      order[count++] = (weighed){by_total ? rows[key].total_ns : rows[key].self_ns, key};
  if (!sort_weighed(order, count)) ask->error = LAP_VIEW_NO_MEMORY;
  lap_json_put_int(&ask->json, "row_count", count);
  lap_json_open_array(&ask->json, "rows");
  const int64_t limit = lap_asked_int(ask, "limit", 1, MOST_ROWS, 100);
  for (uint32_t i = 0; i < count && i < limit; i++) {
    const lap_tree_node *row = &rows[order[i].index];
    open_entry(ask, row);
    lap_put_label(ask, "group", lap_site_text(ask->view->trace, row->site, LAP_BY_GROUP));
    lap_json_put_bool(&ask->json, "has_callers", row->first_child);
    lap_json_close_object(&ask->json);
  }
  lap_json_close_array(&ask->json);
}

// With no "path", every function; else the callers of its end, with the times of its start.
void lap_answer_callers(lap_asking *ask) {
  const lap_tree *tree = tree_of(ask);
  if (!tree) return;
  const uint32_t key_count = lap_trace_key_count(ask->view->trace, LAP_BY_NAME);
  inverting work = {.trace = ask->view->trace,
                    .nodes = tree->nodes.items,
                    .rows = calloc((size_t)key_count + 1, sizeof(lap_tree_node)),
                    .open_counts = calloc((size_t)key_count + 1, sizeof(uint32_t))};
  weighed *order = calloc((size_t)key_count + 1, sizeof *order);
  if (work.rows && work.open_counts && order) {
    read_path(&work, ask, key_count);
    invert(&work);
    put_callers(ask, work.rows, key_count, order);
  } else {
    ask->error = LAP_VIEW_NO_MEMORY;
  }
  free(work.rows);
  free(work.open_counts);
  free(order);
}
