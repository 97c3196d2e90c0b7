// Merges spans or samples into a tree of call paths by name. Of a selection it heeds the range, and
// the filters on lanes, threads and processes.
#include "query/scan.h"
#include "trace/index.h"
#include "view/state.h"

enum { MOST_NODES = 1 << 20 };

typedef struct {
  int64_t end_ns;
  uint32_t node;
  bool is_pruned;
} open_span;

typedef struct {
  lap_tree *tree;
  const lap_trace *trace;
  lap_index children;
  LAP_ARRAY(open_span) open;
  LAP_ARRAY(uint32_t) path;
  uint32_t *nodes_of_stacks; // a node plus 1
  bool failed;
} merging;

// The parent itself once the tree is full.
static uint32_t child(merging *work, uint32_t parent, uint32_t site) {
  const uint64_t hash =
      lap_hash_mix(0, (uint64_t)parent << 32 | work->trace->dimensions[LAP_BY_NAME].map[site]);
  uint32_t id = work->tree->nodes.count;
  if (lap_index_find(&work->children, hash, &id)) return id;
  if (id >= MOST_NODES && parent) {
    work->tree->is_pruned = true;
    return parent;
  }
  work->failed |= !LAP_APPEND(work->tree->nodes, (lap_tree_node){.parent = parent, .site = site}) ||
                  !lap_index_add(&work->children, hash, id);
  return work->failed ? 0 : id;
}

static uint32_t node_of_stack(merging *work, uint32_t stack) {
  const lap_trace *trace = work->trace;
  if (!lap_trace_frame(trace, stack)) return 0;
  for (; stack && !work->nodes_of_stacks[stack]; stack = trace->stacks.items[stack].parent)
    work->failed |= !LAP_APPEND(work->path, stack);
  uint32_t node = stack ? work->nodes_of_stacks[stack] - 1 : 0;
  while (work->path.count) {
    stack = work->path.items[--work->path.count];
    const uint32_t site = trace->stacks.items[stack].site;
    if (!lap_str_is(lap_site_text(trace, site, LAP_BY_CLASSIFICATION), "root"))
      node = child(work, node, site);
    work->nodes_of_stacks[stack] = node + 1;
  }
  return node;
}

static open_span enter_span(merging *work, uint32_t site, int64_t start_ns, int64_t end_ns) {
  while (work->open.count && (work->open.items[work->open.count - 1].end_ns < end_ns ||
                              work->open.items[work->open.count - 1].end_ns <= start_ns))
    work->open.count--;
  const open_span parent =
      work->open.count ? work->open.items[work->open.count - 1] : (open_span){0};
  const uint32_t node = parent.is_pruned ? parent.node : child(work, parent.node, site);
  const open_span span = {end_ns, node, node == parent.node};
  work->failed |= !LAP_APPEND(work->open, span);
  return span;
}

static bool passes_filters(const lap_selection *selection, uint64_t lane) {
  for (const lap_filter *filter = selection->filters;
       filter && filter < selection->filters + selection->filter_count; filter++) {
    if (filter->keys.field != LAP_FIELD_LANE) continue;
    if (lane >= filter->keys.map_count ||
        !filter->allowed[filter->keys.map ? filter->keys.map[lane] : lane])
      return false;
  }
  return true;
}

static void add_chunk(merging *work, lap_kind kind, const lap_selection *selection,
                      const lap_chunk *chunk, int64_t *tree_id) {
  const lap_column *columns = chunk->columns;
  for (uint32_t row = 0; row < chunk->row_count && !work->failed; row++) {
    const int64_t start_ns = lap_packed_at(&columns[LAP_FIELD_START], row),
                  self_ns = lap_packed_at(&columns[LAP_FIELD_SELF], row);
    const int64_t value = lap_packed_at(&columns[LAP_FIELD_VALUE], row);
    const uint64_t site = (uint64_t)lap_packed_at(&columns[LAP_FIELD_SITE], row);
    if (site >= work->trace->sites.count || self_ns < 0 ||
        (selection->has_range && (start_ns < selection->from_ns || start_ns >= selection->to_ns)) ||
        !passes_filters(selection, (uint64_t)lap_packed_at(&columns[LAP_FIELD_LANE], row)))
      continue;
    if (value != *tree_id) work->open.count = 0; // only async spans of one id nest
    *tree_id = value;
    const int64_t end_ns =
        (int64_t)((uint64_t)start_ns + (uint64_t)lap_packed_at(&columns[LAP_FIELD_DURATION], row));
    const open_span span = kind == LAP_KIND_SAMPLES
                               ? (open_span){.node = node_of_stack(work, (uint32_t)value)}
                               : enter_span(work, (uint32_t)site, start_ns, end_ns);
    lap_tree_node *node = &work->tree->nodes.items[span.node];
    node->self_ns = lap_add_saturating(node->self_ns, self_ns);
    node->count += !span.is_pruned;
  }
}

void lap_tree_settle(lap_tree *tree) {
  lap_tree_node *nodes = tree->nodes.items;
  LAP_EACH (lap_tree_node, node, tree->nodes) {
    node->total_ns = node->self_ns = LAP_MAX(node->self_ns, 0);
    node->first_child = node->next_sibling = 0;
  }
  for (uint32_t id = tree->nodes.count; id-- > 1;) {
    if (nodes[id].parent >= id) nodes[id].parent = 0;
    lap_tree_node *parent = &nodes[nodes[id].parent];
    parent->total_ns = lap_add_saturating(parent->total_ns, nodes[id].total_ns);
    nodes[id].next_sibling = parent->first_child;
    parent->first_child = id;
  }
}

bool lap_tree_build(lap_tree *tree, const lap_trace *trace, lap_kind kind,
                    const lap_selection *selection) {
  tree->nodes.count = 0;
  tree->is_pruned = false;
  merging work = {.tree = tree,
                  .trace = trace,
                  .nodes_of_stacks = calloc((size_t)trace->stacks.count + 1, sizeof(uint32_t))};
  work.failed =
      !work.nodes_of_stacks || !LAP_APPEND(tree->nodes, (lap_tree_node){.site = UINT32_MAX});
  int64_t first_lane = -1, tree_id = 0;
  for (uint32_t i = 0; i < selection->rows.chunk_count && !work.failed; i++) {
    const lap_chunk *chunk = &selection->rows.chunks[i];
    if (chunk->columns[LAP_FIELD_LANE].base != first_lane) work.open.count = 0;
    first_lane = chunk->columns[LAP_FIELD_LANE].base;
    if (!lap_range_misses(selection, chunk)) add_chunk(&work, kind, selection, chunk, &tree_id);
  }
  if (!work.failed) lap_tree_settle(tree);
  lap_index_free(&work.children);
  free(work.open.items);
  free(work.path.items);
  free(work.nodes_of_stacks);
  return !work.failed;
}
