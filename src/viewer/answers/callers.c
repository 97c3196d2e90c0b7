// The tree of call paths from the bottom, as a table of functions and their callers.
#include "engine/query/scan.h"
#include "viewer/answers/by_weight.h"
#include "viewer/answers/state.h"

enum { MOST_PATH = 256, MOST_ROWS = 5000 };

typedef struct {
  const lap_trace *trace;
  const lap_tree_node *nodes;
  const uint32_t *path;
  uint32_t path_count;
  lap_tree_node *rows;
  uint32_t *open_counts; // by key: the nodes above the current one that added to it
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

bool lap_tree_invert(const lap_tree *tree, const lap_trace *trace, const uint32_t *path,
                     uint32_t path_count, lap_tree_node *rows) {
  inverting work = {
      trace, tree->nodes.items,
      path,  path_count,
      rows,  calloc((size_t)lap_trace_key_count(trace, LAP_BY_NAME) + 1, sizeof(uint32_t))};
  if (!work.open_counts) return false;
  invert(&work);
  free(work.open_counts);
  return true;
}

// Returns the path's length.
static uint32_t read_path(lap_asking *ask, uint32_t key_count, uint32_t keys[MOST_PATH]) {
  int64_t ids[MOST_PATH];
  uint32_t count = 0;
  lap_json_iterator path = lap_json_items(lap_json_get(ask->request, "path"));
  for (lap_json_value id; count < MOST_PATH && lap_json_next_item(&path, &id);) {
    ids[count] = lap_json_scaled(id, 0, -1);
    keys[count++] = UINT32_MAX;
  }
  for (uint32_t key = 0; count && key < key_count; key++) {
    const int64_t id = lap_label_id(lap_key_label(ask, LAP_BY_NAME, key));
    for (uint32_t i = 0; i < count; i++)
      if (ids[i] == id) keys[i] = key;
  }
  return count;
}

static void put_callers(lap_asking *ask, const lap_tree_node *rows, uint32_t key_count,
                        lap_weighed *order) {
  const bool by_total = lap_json_is(lap_json_get(ask->request, "sort"), "total_ns");
  uint32_t count = 0;
  for (uint32_t key = 0; key < key_count; key++)
    if (rows[key].count || rows[key].total_ns)
      order[count++] = (lap_weighed){by_total ? rows[key].total_ns : rows[key].self_ns, key};
  if (!lap_sort_weighed(order, count)) ask->error = LAP_VIEW_NO_MEMORY;
  lap_json_put_int(&ask->json, "row_count", count);
  lap_json_open_array(&ask->json, "rows");
  const int64_t limit = lap_asked_int(ask, "limit", 1, MOST_ROWS, 100);
  for (uint32_t i = 0; i < count && i < limit; i++) {
    const lap_tree_node *row = &rows[order[i].index];
    lap_open_call(ask, row);
    lap_put_label(ask, "group", lap_site_text(ask->view->trace, row->site, LAP_BY_GROUP));
    lap_json_put_bool(&ask->json, "has_callers", row->first_child);
    lap_json_close_object(&ask->json);
  }
  lap_json_close_array(&ask->json);
}

// With no "path", every function; else the callers of its end, with the times of its start.
void lap_answer_callers(lap_asking *ask) {
  const lap_tree *tree = lap_asked_tree(ask);
  if (!tree) return;
  const uint32_t key_count = lap_trace_key_count(ask->view->trace, LAP_BY_NAME);
  uint32_t path[MOST_PATH];
  const uint32_t path_count = read_path(ask, key_count, path);
  lap_tree_node *rows = calloc((size_t)key_count + 1, sizeof *rows);
  lap_weighed *order = calloc((size_t)key_count + 1, sizeof *order);
  if (!rows || !order ||
      (path_count && !lap_tree_invert(tree, ask->view->trace, path, path_count, rows)))
    ask->error = LAP_VIEW_NO_MEMORY;
  else if (path_count)
    put_callers(ask, rows, key_count, order);
  else
    put_callers(ask, tree->functions.items, LAP_MIN(tree->functions.count, key_count), order);
  free(rows);
  free(order);
}
