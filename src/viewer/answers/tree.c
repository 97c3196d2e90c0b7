#include "viewer/answers/tree.h"

#include "base/hash.h"
#include "engine/query/scan.h"
#include "engine/store/zoom.h"

typedef struct {
  int64_t end_ns;
  int64_t taken_before_ns;
  uint32_t node, key;
  bool is_pruned, is_taken;
} open_span;

typedef struct {
  uint32_t node_plus_1;
  bool is_taken;
} known_stack;

typedef struct {
  lap_tree *tree;
  const lap_trace *trace;
  const lap_functions *functions;
  const lap_selection *selection;
  lap_view_range durations;
  lap_index children;
  LAP_ARRAY(open_span) open;
  uint32_t *open_counts; // by key
  int64_t taken_ns;      // the self times so far
  LAP_ARRAY(uint32_t) path;
  known_stack *stacks;
  bool failed;
} merging;

static bool passes(const lap_selection *selection, lap_field field, uint64_t code) {
  for (uint32_t i = 0; i < selection->filter_count; i++) {
    const lap_filter *filter = &selection->filters[i];
    if (filter->keys.field != field) continue;
    if (code >= filter->keys.map_count ||
        !filter->allowed[filter->keys.map ? filter->keys.map[code] : code])
      return false;
  }
  return true;
}

// The parent itself once the tree is full.
static uint32_t child(merging *work, uint32_t parent, uint32_t site, uint32_t stack) {
  const uint32_t function = lap_function_of(work->functions, site, stack);
  const uint64_t hash = lap_hash_mix(0, (uint64_t)parent << 32 | function);
  uint32_t id = work->tree->nodes.count;
  if (lap_index_find(&work->children, hash, &id)) return id;
  if (id >= LAP_TREE_MOST_NODES && parent) {
    work->tree->is_pruned = true;
    return parent;
  }
  work->failed |=
      !LAP_APPEND(
          work->tree->nodes,
          (lap_tree_node){.parent = parent, .site = site, .stack = stack, .function = function}) ||
      !lap_index_add(&work->children, hash, id);
  return work->failed ? 0 : id;
}

static void add_time(lap_tree_node *node, int64_t self_ns, bool is_call) {
  node->self_ns = lap_add_saturating(node->self_ns, self_ns);
  node->count += is_call;
}

// A sample with no stack is a call of its own site.
static void add_sample(merging *work, uint32_t own_site, uint32_t stack, int64_t weight_ns) {
  const lap_trace *trace = work->trace;
  if (!lap_trace_frame(trace, stack)) stack = 0;
  const bool has_stack = stack;
  for (; stack && !work->stacks[stack].node_plus_1; stack = trace->stacks.items[stack].parent)
    work->failed |= !LAP_APPEND(work->path, stack);
  known_stack known = stack ? work->stacks[stack] : (known_stack){.node_plus_1 = 1};
  while (work->path.count) {
    stack = work->path.items[--work->path.count];
    const uint32_t site = trace->stacks.items[stack].site;
    if (!lap_str_is(lap_site_text(trace, site, LAP_BY_CLASSIFICATION), "root"))
      known = (known_stack){child(work, known.node_plus_1 - 1, site, stack) + 1,
                            known.is_taken || (passes(work->selection, LAP_FIELD_SITE, site) &&
                                               passes(work->selection, LAP_FIELD_VALUE, stack))};
    work->stacks[stack] = known;
  }
  if (!has_stack || known.node_plus_1 == 1)
    known = (known_stack){child(work, 0, own_site, 0) + 1,
                          passes(work->selection, LAP_FIELD_SITE, own_site) &&
                              passes(work->selection, LAP_FIELD_VALUE, 0)};
  if (known.is_taken) add_time(&work->tree->nodes.items[known.node_plus_1 - 1], weight_ns, true);
}

// A function's total is the time taken inside its outermost spans.
static void leave_span(merging *work) {
  const open_span *span = &work->open.items[--work->open.count];
  lap_tree_node *function = &work->tree->functions.items[span->key];
  if (!--work->open_counts[span->key])
    function->total_ns =
        lap_add_saturating(function->total_ns, work->taken_ns - span->taken_before_ns);
}

static void leave_all(merging *work) {
  while (work->open.count) leave_span(work);
}

static void add_span(merging *work, uint32_t site, int64_t start_ns, int64_t end_ns,
                     int64_t self_ns, bool is_chosen) {
  while (work->open.count && (work->open.items[work->open.count - 1].end_ns < end_ns ||
                              work->open.items[work->open.count - 1].end_ns <= start_ns))
    leave_span(work);
  const open_span parent =
      work->open.count ? work->open.items[work->open.count - 1] : (open_span){0};
  const uint32_t node = parent.is_pruned ? parent.node : child(work, parent.node, site, 0);
  const open_span span = {end_ns,
                          work->taken_ns,
                          node,
                          lap_function_of(work->functions, site, 0),
                          node == parent.node,
                          parent.is_taken || is_chosen};
  work->failed |= !LAP_APPEND(work->open, span);
  work->open_counts[span.key]++;
  lap_tree_node *function = &work->tree->functions.items[span.key];
  function->site = site;
  function->function = span.key;
  if (!span.is_taken) return;
  function->first_child |= parent.node;
  add_time(function, self_ns, true);
  add_time(&work->tree->nodes.items[node], self_ns, !span.is_pruned);
  work->taken_ns = lap_add_saturating(work->taken_ns, self_ns);
}

static void add_chunk(merging *work, lap_kind kind, const lap_chunk *chunk, int64_t *async_id) {
  const lap_selection *selection = work->selection;
  const lap_column *columns = chunk->columns;
  for (uint32_t row = 0; row < chunk->row_count && !work->failed; row++) {
    const int64_t start_ns = lap_packed_at(&columns[LAP_FIELD_START], row),
                  self_ns = lap_packed_at(&columns[LAP_FIELD_SELF], row);
    const int64_t duration_ns = lap_packed_at(&columns[LAP_FIELD_DURATION], row),
                  value = lap_packed_at(&columns[LAP_FIELD_VALUE], row);
    const uint64_t site = (uint64_t)lap_packed_at(&columns[LAP_FIELD_SITE], row);
    if (site >= work->trace->sites.count || self_ns < 0 ||
        (selection->has_range && (start_ns < selection->from_ns || start_ns >= selection->to_ns)) ||
        !passes(selection, LAP_FIELD_LANE, (uint64_t)lap_packed_at(&columns[LAP_FIELD_LANE], row)))
      continue;
    const bool is_taken = passes(selection, LAP_FIELD_ARGUMENTS,
                                 (uint64_t)lap_packed_at(&columns[LAP_FIELD_ARGUMENTS], row)) &&
                          duration_ns >= work->durations.from_ns &&
                          duration_ns < work->durations.to_ns;
    if (kind == LAP_KIND_SAMPLES) {
      if (is_taken) add_sample(work, (uint32_t)site, (uint32_t)value, self_ns);
      continue;
    }
    if (value != *async_id) leave_all(work); // only async spans of one id nest
    *async_id = value;
    add_span(work, (uint32_t)site, start_ns, (int64_t)((uint64_t)start_ns + (uint64_t)duration_ns),
             self_ns, is_taken && passes(selection, LAP_FIELD_SITE, site));
  }
}

static bool holds_frames(const lap_trace *trace, const lap_chunk *chunk) {
  const uint64_t lane = (uint64_t)chunk->columns[LAP_FIELD_LANE].base;
  return lane < trace->lanes.count &&
         lap_str_is(lap_texts_get(&trace->strings,
                                  trace->threads.items[trace->lanes.items[lane].thread].id),
                    "frames");
}

void lap_tree_settle(lap_tree *tree) {
  lap_tree_node *nodes = tree->nodes.items;
  LAP_EACH (lap_tree_node, node, tree->nodes) {
    node->self_ns = LAP_MAX(node->self_ns, 0);
    node->total_ns = lap_add_saturating(node->self_ns, LAP_MAX(node->dropped_ns, 0));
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

bool lap_tree_build(lap_tree *tree, const lap_functions *functions, lap_kind kind,
                    const lap_selection *selection, lap_view_range durations) {
  const lap_trace *trace = functions->trace;
  const uint32_t key_count = functions->key_count;
  lap_tree_free(tree);
  tree->functions = (lap_tree_nodes){.items = calloc((size_t)key_count + 1, sizeof(lap_tree_node)),
                                     .count = key_count};
  merging work = {.tree = tree,
                  .trace = trace,
                  .functions = functions,
                  .selection = selection,
                  .durations = durations,
                  .open_counts = calloc((size_t)key_count + 1, sizeof(uint32_t)),
                  .stacks = calloc((size_t)trace->stacks.count + 1, sizeof(known_stack))};
  work.failed = !tree->functions.items || !work.open_counts || !work.stacks ||
                !LAP_APPEND(tree->nodes,
                            (lap_tree_node){.site = UINT32_MAX, .function = functions->name_count});
  int64_t first_lane = -1, async_id = 0;
  for (uint32_t i = 0; i < selection->rows.chunk_count && !work.failed; i++) {
    const lap_chunk *chunk = &selection->rows.chunks[i];
    if (chunk->columns[LAP_FIELD_LANE].base != first_lane) leave_all(&work);
    first_lane = chunk->columns[LAP_FIELD_LANE].base;
    if (!lap_range_misses(selection, chunk) && !holds_frames(trace, chunk))
      add_chunk(&work, kind, chunk, &async_id);
  }
  if (!work.failed) {
    leave_all(&work);
    lap_tree_settle(tree);
    work.failed = kind == LAP_KIND_SAMPLES &&
                  !lap_tree_gather(tree, &(lap_tree_question){0}, tree->functions.items, key_count);
  }
  lap_index_free(&work.children);
  free(work.open.items);
  free(work.open_counts);
  free(work.path.items);
  free(work.stacks);
  return !work.failed;
}

void lap_tree_free(lap_tree *tree) {
  free(tree->nodes.items);
  free(tree->functions.items);
  *tree = (lap_tree){0};
}
