// Holds the tree that threads build in pieces to a plain walk. Also run under ThreadSanitizer.
#include "support/views.h"
#include "viewer/answers/state.h"

enum { NAME_COUNT = 6, MOST_SPANS = 4000 };

static void put_spans(lap_text *out, uint64_t *seed, uint32_t thread, uint32_t start_us,
                      uint32_t duration_us, uint32_t *left) {
  lap_text_printf(out, "{\"ph\":\"X\",\"tid\":%u,\"name\":\"n%u\",\"ts\":%u,\"dur\":%u},", thread,
                  random_below(seed, NAME_COUNT), start_us,
                  duration_us + (random_below(seed, 50) ? 0 : 40)); // which may overlap the next
  for (uint32_t at_us = 0, child_us; *left && at_us < duration_us && random_below(seed, 4);
       at_us += child_us) {
    child_us = random_below(seed, duration_us - at_us);
    --*left;
    put_spans(out, seed, thread, start_us + at_us, child_us, left);
  }
}

// The second thread has one span around all the others, so it cannot be cut.
static lap_viewed_trace view_random_spans(uint64_t seed) {
  lap_text text = {0};
  lap_text_put(&text, "[{\"ph\":\"X\",\"tid\":1,\"name\":\"n0\",\"ts\":0,\"dur\":99999999},");
  for (uint32_t left = MOST_SPANS / 2, start_us = 0; left; start_us += 1000) {
    left--;
    put_spans(&text, &seed, random_below(&seed, 2), start_us, 1000, &left);
  }
  const lap_viewed_trace viewed = view_text(lap_text_view(&text), (lap_view_options){0});
  lap_text_free(&text);
  return viewed;
}

static lap_chunks split_chunks(const lap_trace *trace, uint32_t row_count) {
  lap_chunks small = {0};
  LAP_EACH (const lap_chunk, chunk, trace->chunks[LAP_KIND_SYNC])
    for (uint32_t first = 0; first < chunk->row_count; first += row_count) {
      lap_chunk part = {.row_count = LAP_MIN(row_count, chunk->row_count - first)};
      for (int field = 0; field < LAP_FIELD_COUNT; field++) {
        part.columns[field] = chunk->columns[field];
        part.columns[field].data =
            (const char *)part.columns[field].data + first * part.columns[field].width_bytes;
      }
      assert_true(LAP_APPEND(small, part));
    }
  return small;
}

typedef struct {
  int64_t end_ns;
  uint32_t node, function;
  bool has_node, is_pruned, is_taken;
} plain_span;

typedef struct {
  const lap_tree_source *source;
  lap_tree_node nodes[MOST_SPANS], functions[NAME_COUNT + 1];
  plain_span open[MOST_SPANS];
  uint32_t node_count, depth;
  bool is_pruned;
} plain_tree;

static void find_node(plain_tree *tree, plain_span *span, plain_span parent) {
  uint32_t node = 1;
  while (node < tree->node_count &&
         (tree->nodes[node].parent != parent.node || tree->nodes[node].function != span->function))
    node++;
  span->is_pruned = parent.is_pruned ||
                    (node == tree->node_count && node >= tree->source->most_nodes && parent.node);
  span->node = span->is_pruned ? parent.node : node;
  span->has_node = true;
  if (span->node == tree->node_count)
    tree->nodes[tree->node_count++] =
        (lap_tree_node){.parent = parent.node, .function = span->function};
  tree->is_pruned |= span->is_pruned;
}

// A span that is not taken gets a path only once one inside it is.
static void add_plainly(plain_tree *tree, const int64_t *row) {
  const lap_tree_source *source = tree->source;
  const lap_filter *names = source->selection->filters, *lanes = names + 1;
  const int64_t start_ns = row[LAP_FIELD_START], end_ns = start_ns + row[LAP_FIELD_DURATION];
  if (start_ns < source->selection->from_ns || start_ns >= source->selection->to_ns) return;
  if (source->selection->filter_count > 1 && !lanes->allowed[row[LAP_FIELD_LANE]]) return;
  while (tree->depth &&
         (tree->open[tree->depth].end_ns < end_ns || tree->open[tree->depth].end_ns <= start_ns))
    tree->depth--;
  const uint32_t function = lap_function_of(source->functions, (uint32_t)row[LAP_FIELD_SITE], 0);
  const bool is_taken =
      tree->open[tree->depth].is_taken ||
      (names->allowed[function] && row[LAP_FIELD_DURATION] < source->durations.to_ns);
  tree->open[++tree->depth] = (plain_span){end_ns, .function = function, .is_taken = is_taken};
  if (!is_taken) return;
  for (uint32_t i = 1; i <= tree->depth; i++)
    if (!tree->open[i].has_node) find_node(tree, &tree->open[i], tree->open[i - 1]);
  const uint32_t node = tree->open[tree->depth].node;
  const bool is_pruned = tree->open[tree->depth].is_pruned;
  tree->nodes[node].self_ns += row[LAP_FIELD_SELF];
  tree->nodes[node].count += !is_pruned;
  tree->functions[function].self_ns += row[LAP_FIELD_SELF];
  tree->functions[function].count++;
  for (uint32_t key = 0; key < source->functions->key_count; key++) {
    bool is_open = false;
    for (uint32_t i = 1; i <= tree->depth; i++) is_open |= tree->open[i].function == key;
    if (is_open) tree->functions[key].total_ns += row[LAP_FIELD_SELF];
  }
}

static void check_tree(const lap_tree_source *source) {
  static plain_tree plain;
  plain = (plain_tree){.source = source, .node_count = 1};
  LAP_EACH (const lap_chunk, chunk, source->functions->trace->chunks[LAP_KIND_SYNC]) {
    plain.depth = 0; // each thread has one chunk
    for (uint32_t i = 0; i < chunk->row_count; i++) {
      int64_t row[LAP_FIELD_COUNT];
      for (int field = 0; field < LAP_FIELD_COUNT; field++)
        row[field] = lap_column_at(&chunk->columns[field], i);
      add_plainly(&plain, row);
    }
  }
  lap_tree tree = {0};
  assert_true(lap_tree_build(&tree, source));
  assert_int_equal(tree.nodes.count, plain.node_count);
  assert_int_equal(tree.is_pruned, plain.is_pruned);
  for (uint32_t id = 1; id < plain.node_count; id++) {
    const lap_tree_node *node = &tree.nodes.items[id], *wanted = &plain.nodes[id];
    assert_true(node->parent == wanted->parent && node->function == wanted->function &&
                node->self_ns == wanted->self_ns && node->count == wanted->count);
  }
  for (uint32_t key = 0; key < tree.functions.count; key++) {
    const lap_tree_node *function = &tree.functions.items[key], *wanted = &plain.functions[key];
    assert_true(function->self_ns == wanted->self_ns && function->total_ns == wanted->total_ns &&
                function->count == wanted->count);
  }
  lap_tree_free(&tree);
}

TEST(a_tree_is_the_same_in_any_pieces_and_on_any_threads) {
  lap_workers *workers = lap_workers_create(3);
  for (uint64_t seed = 0, dice = 1; seed < 60; seed++) {
    lap_viewed_trace viewed = view_random_spans(seed);
    const lap_functions *functions = &viewed.view->functions;
    assert_true(functions->key_count <= NAME_COUNT + 1);
    uint8_t allowed[NAME_COUNT + 1];
    for (size_t key = 0; key < sizeof allowed; key++)
      allowed[key] = seed % 3 == 1 || !random_below(&dice, 3);
    static uint8_t allowed_lanes[MOST_SPANS];
    const uint32_t lane_count = viewed.trace->lanes.count;
    for (uint32_t lane = 0; lane < lane_count; lane++)
      allowed_lanes[lane] = random_below(&dice, 4) > 0;
    const lap_filter filters[] = {
        {lap_trace_keys(viewed.trace, LAP_BY_NAME), allowed, functions->name_count},
        {{.field = LAP_FIELD_LANE, .map_count = lane_count}, allowed_lanes, lane_count}};
    lap_chunks chunks = split_chunks(viewed.trace, 1 + random_below(&dice, 4U << seed % 10));
    const lap_selection selection = {.rows = {chunks.items, chunks.count},
                                     .filters = filters,
                                     .filter_count = seed < 40 ? 1 : 2,
                                     .has_range = true,
                                     .from_ns = seed % 4 ? 0 : 1000 * random_below(&dice, 5000),
                                     .to_ns = seed % 7 ? INT64_MAX : 15 * LAP_MS_NS};
    check_tree(&(lap_tree_source){functions,
                                  LAP_KIND_SYNC,
                                  &selection,
                                  {0, seed % 5 ? INT64_MAX : 100 * LAP_US_NS},
                                  seed % 2 ? workers : NULL,
                                  1 + random_below(&dice, 2U << random_below(&dice, 12))});
    LAP_RELEASE(chunks);
    lap_viewed_trace_close(&viewed);
  }
  lap_workers_destroy(workers);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_tree_is_the_same_in_any_pieces_and_on_any_threads),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
