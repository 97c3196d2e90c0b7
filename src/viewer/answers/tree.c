#include "viewer/answers/tree_building.h"

bool lap_tree_allows(const lap_tree_building *work, lap_field field, uint64_t code) {
  const lap_selection *selection = work->source->selection;
  for (uint32_t i = 0; i < selection->filter_count; i++) {
    const lap_filter *filter = &selection->filters[i];
    if (filter->keys.field != field) continue;
    if (code >= filter->keys.map_count ||
        !filter->allowed[filter->keys.map ? filter->keys.map[code] : code])
      return false;
  }
  return true;
}

uint32_t lap_tree_child(lap_tree_building *work, uint32_t parent, uint32_t site, uint32_t stack) {
  const uint32_t function = lap_function_of(work->source->functions, site, stack);
  uint64_t *callee_bits = &work->paths.keys.items[parent].callee_bits;
  const uint32_t known = *callee_bits & lap_callee_bit(function)
                             ? lap_path_find(&work->paths, parent, function)
                             : LAP_NO_PATH;
  if (known != LAP_NO_PATH) return known;
  if (work->tree->nodes.count >= work->most_nodes && parent) {
    work->tree->is_pruned = true;
    return parent;
  }
  *callee_bits |= lap_callee_bit(function);
  work->failed =
      work->failed ||
      !LAP_APPEND(
          work->tree->nodes,
          (lap_tree_node){.parent = parent, .site = site, .stack = stack, .function = function}) ||
      !lap_path_add(&work->paths, parent, function);
  return work->failed ? 0 : work->tree->nodes.count - 1;
}

bool lap_tree_takes_chunk(const lap_tree_building *work, const lap_chunk *chunk) {
  const lap_trace *trace = work->trace;
  const uint64_t lane = (uint64_t)chunk->columns[LAP_FIELD_LANE].base;
  const bool holds_frames =
      lane < trace->lanes.count &&
      lap_str_is(
          lap_texts_get(&trace->strings, trace->threads.items[trace->lanes.items[lane].thread].id),
          "frames");
  return !holds_frames && !lap_range_misses(work->source->selection, chunk);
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

bool lap_tree_build(lap_tree *tree, const lap_tree_source *source) {
  const lap_functions *functions = source->functions;
  const uint32_t key_count = functions->key_count;
  lap_tree_free(tree);
  tree->functions = (lap_tree_nodes){.items = calloc((size_t)key_count + 1, sizeof(lap_tree_node)),
                                     .count = key_count};
  lap_tree_building work = {tree, source, functions->trace,
                            .most_nodes =
                                source->most_nodes ? source->most_nodes : LAP_TREE_MOST_NODES};
  work.failed = !tree->functions.items || !lap_path_add(&work.paths, LAP_NO_PATH, 0) ||
                !LAP_APPEND(tree->nodes,
                            (lap_tree_node){.site = UINT32_MAX, .function = functions->name_count});
  if (!work.failed)
    (source->kind == LAP_KIND_SAMPLES ? lap_tree_add_samples : lap_tree_add_spans)(&work);
  lap_path_index_free(&work.paths);
  if (work.failed) return false;
  lap_tree_settle(tree);
  return source->kind != LAP_KIND_SAMPLES ||
         lap_tree_gather(tree, &(lap_tree_question){0}, tree->functions.items, key_count);
}

void lap_tree_free(lap_tree *tree) {
  free(tree->nodes.items);
  free(tree->functions.items);
  *tree = (lap_tree){0};
}
