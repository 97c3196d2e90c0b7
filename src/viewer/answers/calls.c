// The tree of call paths as tables: from the bottom, from the top, and around one function.
#include "base/csv.h"
#include "base/decimal.h"
#include "engine/store/scale.h"
#include "viewer/answers/by_weight.h"
#include "viewer/answers/state.h"

enum { MOST_PATH = 512, MOST_ROWS = 5000 };

typedef struct {
  lap_asking *ask;
  const lap_tree *tree;
  uint32_t key_count;
  lap_tree_question question;
  uint32_t path[MOST_PATH];
  lap_tree_node *rows; // by function
  uint8_t *matches;    // by function: whether its label has the request's "text"
  uint8_t *wanted;     // by node
} listing;

// Turns the ids of the request's "path" into keys, and finds the functions that match its "text".
static void read_labels(listing *work) {
  lap_asking *ask = work->ask;
  int64_t ids[MOST_PATH];
  uint32_t count = 0;
  lap_json_iterator path = lap_json_items(lap_json_get(ask->request, "path"));
  for (lap_json_value id; count < MOST_PATH && lap_json_next_item(&path, &id);) {
    ids[count] = lap_json_scaled(id, 0, -1);
    work->path[count++] = UINT32_MAX;
  }
  lap_text scratch = {0};
  const lap_str text = lap_json_str(lap_json_get(ask->request, "text"), &scratch);
  for (uint32_t key = work->key_count; key-- > 0;) {
    const lap_str label = count || text.size ? lap_key_label(ask, LAP_BY_FUNCTION, key) : text;
    const int64_t id = count ? lap_label_id(label) : 0;
    work->matches[key] = lap_text_contains(label, text);
    for (uint32_t i = 0; i < count; i++)
      if (ids[i] == id) work->path[i] = key;
  }
  lap_text_free(&scratch);
  work->question.path = work->path;
  work->question.path_count = count;
}

// From the top, a filter keeps the paths that lead to a match, and all that a match calls.
static void want_paths_to_matches(listing *work) {
  const lap_tree_node *nodes = work->tree->nodes.items;
  for (uint32_t node = 1; node < work->tree->nodes.count; node++)
    work->wanted[node] = work->matches[nodes[node].function] || work->wanted[nodes[node].parent];
  for (uint32_t node = work->tree->nodes.count; node-- > 1;)
    work->wanted[nodes[node].parent] |= work->wanted[node];
  memset(work->matches, 1, work->key_count);
  work->question.wanted = work->wanted;
}

// Whether a shortened report has every path that a function is called on. It uses `rows`.
static bool has_all_paths(listing *work, uint32_t key) {
  const lap_tree *tree = work->tree;
  if (!work->ask->view->is_shortened || !tree->is_pruned) return true;
  if (key >= LAP_MIN(tree->functions.count, work->key_count) ||
      !lap_tree_gather(tree, &(lap_tree_question){0}, work->rows, work->key_count))
    return false;
  const lap_tree_node kept = work->rows[key], *all = &tree->functions.items[key];
  memset(work->rows, 0, work->key_count * sizeof *work->rows);
  bool has_all =
      kept.count == all->count && kept.self_ns == all->self_ns && kept.total_ns == all->total_ns;
  LAP_EACH (const lap_tree_node, node, tree->nodes)
    has_all &= work->question.relation == LAP_CALLERS || node->function != key || !node->dropped_ns;
  return has_all;
}

static void gather(listing *work) {
  const lap_tree *tree = work->tree;
  const lap_tree_question *question = &work->question;
  if (question->relation == LAP_CALLERS && !question->path_count)
    memcpy(work->rows, tree->functions.items,
           LAP_MIN(tree->functions.count, work->key_count) * sizeof *work->rows);
  else if (question->relation != LAP_CHILDREN && question->path_count &&
           !has_all_paths(work, work->path[0]))
    work->ask->error =
        "This report was shortened, and left out some of this function's call paths.";
  else if (!lap_tree_gather(tree, question, work->rows, work->key_count))
    work->ask->error = LAP_VIEW_NO_MEMORY;
}

static void put_csv(listing *work, const lap_weighed *order, uint32_t count) {
  lap_text csv = {0}, *out = &csv;
  for (int i = 0; i < 2; i++) {
    lap_text_put(out, i ? ",total_" : "function,self_");
    lap_text_put(out, lap_unit_name(lap_trace_unit(work->ask->view->trace)));
  }
  lap_text_put(out, ",count\n");
  for (uint32_t i = 0; i < count; i++) {
    const lap_tree_node *row = &work->rows[order[i].index];
    const int64_t values[] = {row->self_ns, row->total_ns, (int64_t)row->count};
    lap_csv_put_text(out, lap_key_label(work->ask, LAP_BY_FUNCTION, order[i].index));
    for (size_t column = 0; column < LAP_COUNT_OF(values); column++) {
      lap_text_put_char(out, ',');
      lap_decimal_append(out, values[column], 0);
    }
    lap_text_put_char(out, '\n');
  }
  lap_put_csv(work->ask, &csv);
}

static void put_rows(listing *work, lap_weighed *order) {
  lap_asking *ask = work->ask;
  const lap_json_value sort = lap_json_get(ask->request, "sort");
  const bool by_total = lap_json_is(sort, "total_ns"), by_count = lap_json_is(sort, "count");
  uint32_t count = 0;
  for (uint32_t key = 0; key < work->key_count; key++) {
    const lap_tree_node *row = &work->rows[key];
    if (work->matches[key] && (row->count || row->total_ns))
      order[count++] = (lap_weighed){by_count   ? (int64_t)row->count
                                     : by_total ? row->total_ns
                                                : row->self_ns,
                                     key};
  }
  if (!lap_sort_weighed(order, count)) ask->error = LAP_VIEW_NO_MEMORY;
  if (lap_asked_flag(ask, "csv")) put_csv(work, order, count);
  lap_json_put_int(&ask->json, "row_count", count);
  lap_json_open_array(&ask->json, "rows");
  const int64_t limit = lap_asked_int(ask, "limit", 1, MOST_ROWS, 100);
  for (uint32_t i = 0; i < count && i < limit; i++) {
    const lap_tree_node *row = &work->rows[order[i].index];
    lap_open_call(ask, row);
    lap_json_put_bool(&ask->json, "opens", row->first_child);
    lap_json_close_object(&ask->json);
  }
  lap_json_close_array(&ask->json);
}

// "relation" and "path" are those of a lap_tree_question. With "csv", the reply also has every row
// as text.
void lap_answer_calls(lap_asking *ask) {
  const lap_json_value relation = lap_json_get(ask->request, "relation");
  listing work = {
      .ask = ask, .tree = lap_asked_tree(ask), .key_count = ask->view->functions.key_count};
  if (!work.tree) return;
  work.question.relation = lap_json_is(relation, "callees")    ? LAP_CALLEES
                           : lap_json_is(relation, "children") ? LAP_CHILDREN
                                                               : LAP_CALLERS;
  work.rows = calloc((size_t)work.key_count + 1, sizeof *work.rows);
  work.matches = calloc((size_t)work.key_count + 1, 1);
  work.wanted = calloc((size_t)work.tree->nodes.count + 1, 1);
  lap_weighed *order = calloc((size_t)work.key_count + 1, sizeof *order);
  if (work.rows && work.matches && work.wanted && order) {
    read_labels(&work);
    if (work.question.relation == LAP_CHILDREN) want_paths_to_matches(&work);
    gather(&work);
    if (!ask->error) put_rows(&work, order);
  } else {
    ask->error = LAP_VIEW_NO_MEMORY;
  }
  free(work.rows);
  free(work.matches);
  free(work.wanted);
  free(order);
}
