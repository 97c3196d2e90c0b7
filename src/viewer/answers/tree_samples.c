// Adds samples to a tree. Each stack is looked up once.
#include "engine/store/zoom.h"
#include "viewer/answers/tree_building.h"

typedef struct {
  uint32_t node_plus_1;
  bool is_taken;
} known_stack;

typedef struct {
  lap_tree_building *building;
  known_stack *stacks;
  LAP_ARRAY(uint32_t) path;
} sampling;

static bool is_chosen(const lap_tree_building *building, uint32_t site, uint32_t stack) {
  return lap_tree_allows(building, LAP_FIELD_SITE, site) &&
         lap_tree_allows(building, LAP_FIELD_VALUE, stack);
}

// A sample with no stack is a call of its own site.
static void add_sample(sampling *work, uint32_t own_site, uint32_t stack, int64_t weight_ns) {
  lap_tree_building *building = work->building;
  const lap_trace *trace = building->trace;
  if (!lap_trace_frame(trace, stack)) stack = 0;
  const bool has_stack = stack;
  for (; stack && !work->stacks[stack].node_plus_1; stack = trace->stacks.items[stack].parent)
    building->failed |= !LAP_APPEND(work->path, stack);
  known_stack known = stack ? work->stacks[stack] : (known_stack){.node_plus_1 = 1};
  while (work->path.count) {
    stack = work->path.items[--work->path.count];
    const uint32_t site = trace->stacks.items[stack].site;
    if (!lap_str_is(lap_site_text(trace, site, LAP_BY_CLASSIFICATION), "root"))
      known = (known_stack){lap_tree_child(building, known.node_plus_1 - 1, site, stack) + 1,
                            known.is_taken || is_chosen(building, site, stack)};
    work->stacks[stack] = known;
  }
  if (!has_stack || known.node_plus_1 == 1)
    known = (known_stack){lap_tree_child(building, 0, own_site, 0) + 1,
                          is_chosen(building, own_site, 0)};
  if (!known.is_taken) return;
  lap_tree_node *node = &building->tree->nodes.items[known.node_plus_1 - 1];
  node->self_ns = lap_add_saturating(node->self_ns, weight_ns);
  node->count++;
}

static void add_chunk(sampling *work, const lap_chunk *chunk) {
  const lap_tree_building *building = work->building;
  for (uint32_t row = 0; row < chunk->row_count && !building->failed; row++) {
    int64_t fields[LAP_FIELD_COUNT];
    for (int field = 0; field < LAP_FIELD_COUNT; field++)
      fields[field] = lap_packed_at(&chunk->columns[field], row);
    if ((uint64_t)fields[LAP_FIELD_SITE] < building->trace->sites.count &&
        fields[LAP_FIELD_SELF] >= 0 &&
        lap_tree_has_start(building->source->selection, fields[LAP_FIELD_START]) &&
        lap_tree_has_duration(building->source->durations, fields[LAP_FIELD_DURATION]) &&
        lap_tree_allows(building, LAP_FIELD_LANE, (uint64_t)fields[LAP_FIELD_LANE]) &&
        lap_tree_allows(building, LAP_FIELD_ARGUMENTS, (uint64_t)fields[LAP_FIELD_ARGUMENTS]))
      add_sample(work, (uint32_t)fields[LAP_FIELD_SITE], (uint32_t)fields[LAP_FIELD_VALUE],
                 fields[LAP_FIELD_SELF]);
  }
}

void lap_tree_add_samples(lap_tree_building *building) {
  const lap_rows rows = building->source->selection->rows;
  sampling work = {
      building, .stacks = calloc((size_t)building->trace->stacks.count + 1, sizeof(known_stack))};
  building->failed |= !work.stacks;
  for (uint32_t i = 0; work.stacks && i < rows.chunk_count; i++)
    if (lap_tree_takes_chunk(building, &rows.chunks[i])) add_chunk(&work, &rows.chunks[i]);
  free(work.stacks);
  free(work.path.items);
}
