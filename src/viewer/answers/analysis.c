// The table, the histogram and the time buckets. Their numbers are those of stats and buckets.
#include "base/hash.h"
#include "base/sort.h"
#include "engine/query/scan.h"
#include "viewer/answers/state.h"

enum { MOST_TABLE_ROWS = 5000, MOST_BUCKETS = 2000 };
static const lap_view_outcome STORED = {"stored", 0};

typedef struct {
  int64_t order; // what the table is sorted by, unless that is the label
  uint32_t key, label_bytes;
  const char *label;
} table_row;

static inline bool is_above(const table_row *a, const table_row *b) {
  if (a->order != b->order) return a->order > b->order;
  return lap_str_compare((lap_str){a->label, a->label_bytes}, (lap_str){b->label, b->label_bytes}) <
         0;
}
LAP_DEFINE_SORT(sort_rows, table_row, is_above)

static lap_query_status run_on_cpu(const lap_query *query, const lap_workers *workers) {
  const lap_bucket_range range = {query->from_ns, query->to_ns, query->count};
  if (query->operation == LAP_GROUPS)
    return lap_query_groups(query->selection, query->keys, query->groups, query->count, workers);
  if (query->operation == LAP_HISTOGRAM)
    return lap_query_histogram(query->selection, query->edges_ns, query->counts, query->count,
                               workers);
  return lap_query_buckets(query->selection, &range, query->counts, query->durations_ns, workers);
}

// Sets the request's error on failure.
static lap_view_outcome run(lap_asking *ask, lap_query query) {
  const lap_view_options *options = &ask->view->options;
  const lap_view_backend *where = &options->backend;
  query.generation = ask->view->masks_hash; // a brush's masks are uploaded once
  // The values of an argument are found anew for each request, so they are not worth an upload.
  bool has_arguments = query.keys && query.keys->field == LAP_FIELD_ARGUMENTS;
  for (uint32_t i = 0; i < query.selection->filter_count; i++)
    has_arguments |= query.selection->filters[i].keys.field == LAP_FIELD_ARGUMENTS;
  static const lap_view_backend CPU;
  if (has_arguments) where = &CPU;
  if (where->backend)
    where->run(where->backend, &query, 1, options->workers);
  else
    query.status = run_on_cpu(&query, options->workers);
  if (query.status.flags & LAP_STATUS_FAILED) {
    const char *problem = where->backend ? where->problem(where->backend) : NULL;
    ask->error = problem                                         ? problem
                 : query.status.flags & LAP_STATUS_OUT_OF_MEMORY ? LAP_VIEW_NO_MEMORY
                                                                 : "The query failed.";
  }
  return (lap_view_outcome){where->backend ? where->name(where->backend) : "cpu",
                            query.status.bad_rows + query.status.ignored_rows};
}

static void put_outcome(lap_asking *ask, lap_view_outcome outcome) {
  const lap_view_backend *where = &ask->view->options.backend;
  lap_json_put_string(&ask->json, "backend", outcome.backend);
  lap_json_put_int(&ask->json, "left_out", (int64_t)outcome.bad_rows);
  if (where->backend && where->problem(where->backend))
    lap_json_put_string(&ask->json, "gpu_problem", where->problem(where->backend));
}

static int64_t known(int64_t sum_ns) {
  return sum_ns == INT64_MAX ? LAP_UNKNOWN_NS : sum_ns;
}

static void put_group(lap_json_writer *json, const lap_group *group) {
  lap_json_put_int(json, "count", (int64_t)group->count);
  lap_json_put_int(json, "sum_ns", known(group->sum_ns));
  lap_json_put_int(json, "self_ns", known(group->self_ns));
  lap_json_put_int(json, "min_ns", group->min_ns);
  lap_json_put_int(json, "max_ns", group->max_ns);
  lap_json_put_int(json, "mean_ns", known(group->mean_ns));
}

static int64_t order_of(lap_json_value column, const lap_group *group) {
  return lap_json_is(column, "key")       ? 0
         : lap_json_is(column, "count")   ? (int64_t)group->count
         : lap_json_is(column, "self_ns") ? group->self_ns
         : lap_json_is(column, "min_ns")  ? group->min_ns
         : lap_json_is(column, "max_ns")  ? group->max_ns
         : lap_json_is(column, "mean_ns") ? group->mean_ns
                                          : group->sum_ns;
}

static void put_rows(lap_asking *ask, lap_dimension by, const lap_group *groups,
                     const table_row *rows, uint32_t count) {
  const bool is_reversed = lap_json_is_true(lap_json_get(ask->request, "reverse"));
  const int64_t limit = lap_asked_int(ask, "limit", 1, MOST_TABLE_ROWS, 100);
  lap_json_put_int(&ask->json, "group_count", count);
  lap_json_open_array(&ask->json, "groups");
  for (uint32_t i = 0; i < count && i < limit; i++) {
    const table_row *row = &rows[is_reversed ? count - 1 - i : i];
    const lap_str label = {row->label, row->label_bytes};
    lap_json_open_object(&ask->json, NULL);
    lap_put_label(ask, "key", label);
    lap_json_put_int(&ask->json, "id", lap_label_id(label));
    if (by == LAP_BY_NAME)
      lap_json_put_int(&ask->json, "colour",
                       lap_view_colour(ask->view, ask->view->name_sites[row->key]));
    put_group(&ask->json, &groups[row->key]);
    lap_json_close_object(&ask->json);
  }
  lap_json_close_array(&ask->json);
}

static void put_table(lap_asking *ask, lap_dimension by, const lap_group *groups,
                      uint32_t key_count) {
  const lap_json_value column = lap_json_get(ask->request, "sort");
  const lap_str wanted = lap_json_str(lap_json_get(ask->request, "text"), &ask->scratch);
  LAP_ARRAY(table_row) rows = {0};
  lap_text labels = {0};
  lap_group total = {0};
  bool has_memory = true;
  for (uint32_t key = 0; has_memory && key < key_count; key++) {
    if (!groups[key].count) continue;
    const size_t offset = labels.size;
    if (by == LAP_DIMENSION_COUNT)
      lap_text_append(&labels, lap_strings_get(&ask->view->table.arguments.labels, key));
    else
      lap_trace_put_label(ask->view->trace, by, key, &labels);
    if (!lap_text_contains((lap_str){lap_text_c_string(&labels) + offset, labels.size - offset},
                           wanted)) {
      lap_text_truncate(&labels, offset);
      continue;
    }
    lap_group_merge(&total, &groups[key]);
    const int64_t order = by == LAP_BY_DEPTH && lap_json_is(column, "key")
                              ? -(int64_t)key
                              : order_of(column, &groups[key]);
    has_memory = LAP_APPEND(rows, (table_row){order, key, (uint32_t)(labels.size - offset), NULL});
  }
  const char *label = lap_text_c_string(&labels);
  LAP_EACH (table_row, row, rows) {
    row->label = label;
    label += row->label_bytes;
  }
  if (has_memory && !labels.failed && sort_rows(rows.items, rows.count))
    put_rows(ask, by, groups, rows.items, rows.count);
  else
    ask->error = LAP_VIEW_NO_MEMORY;
  lap_groups_settle(&total, 1, &(lap_query_status){0});
  lap_json_open_object(&ask->json, "total");
  put_group(&ask->json, &total);
  lap_json_close_object(&ask->json);
  lap_text_free(&labels);
  free(rows.items);
}

static uint32_t key_count_of(const lap_view *view, lap_dimension by) {
  return by == LAP_DIMENSION_COUNT ? view->table.arguments.key_count
                                   : lap_trace_key_count(view->trace, by);
}

// Leaves the totals in the view's cache. If `by` is LAP_DIMENSION_COUNT, they are by `argument`.
static void find_totals(lap_asking *ask, const lap_time_scope *scope, lap_dimension by,
                        lap_str argument) {
  lap_view *view = ask->view;
  const uint64_t hash =
      lap_hash_mix(scope->hash + by, lap_hash_bytes(argument.data, argument.size));
  if (view->table.groups && view->table.hash == hash) return;
  free(view->table.groups);
  lap_argument_values_free(&view->table.arguments);
  const bool has_keys =
      !argument.size || lap_argument_values_find(&view->table.arguments, view->trace, argument);
  const uint32_t key_count = key_count_of(view, by);
  lap_group *groups = view->table.groups = calloc((size_t)key_count + 1, sizeof *groups);
  const lap_keys keys =
      argument.size ? view->table.arguments.keys : lap_trace_keys(view->trace, by);
  struct {
    const lap_view_total *items;
    uint32_t count;
  } kept;
  LAP_NOTES_BORROW(kept, view->options.notes, LAP_NOTE_TOTALS,
                   scope->kind * LAP_DIMENSION_COUNT + by);
  view->table.outcome = STORED;
  if (!groups || !has_keys)
    ask->error = LAP_VIEW_NO_MEMORY;
  else if (scope->uses_kept_totals && argument.size)
    ask->error = "This report was shortened, and has no totals by argument.";
  else if (!scope->uses_kept_totals)
    view->table.outcome = run(ask, (lap_query){LAP_GROUPS, &scope->selection, LAP_MAX(key_count, 1),
                                               .keys = &keys, .groups = groups});
  else
    LAP_EACH (const lap_view_total, total, kept)
      if (total->key < key_count) groups[total->key] = total->group;
  view->table.hash = ask->error ? 0 : hash;
}

void lap_answer_table(lap_asking *ask) {
  const lap_view *view = ask->view;
  lap_dimension by = LAP_BY_NAME;
  for (lap_dimension each = 0; each < LAP_DIMENSION_COUNT; each++)
    if (lap_json_is(lap_json_get(ask->request, "by"), lap_dimension_name(each))) by = each;
  lap_time_scope scope;
  if (lap_scope_open_masked(&scope, ask)) {
    const lap_str argument =
        lap_argument_key_of(lap_json_str(lap_json_get(ask->request, "by"), &ask->scratch));
    if (argument.size) by = LAP_DIMENSION_COUNT;
    find_totals(ask, &scope, by, argument);
  }
  if (!ask->error) {
    put_outcome(ask, view->table.outcome);
    put_table(ask, by, view->table.groups, key_count_of(view, by));
  }
  lap_scope_close(&scope);
}

static void put_numbers(lap_asking *ask, const char *key, const int64_t *numbers, uint32_t count) {
  lap_json_open_array(&ask->json, key);
  for (uint32_t i = 0; i < count; i++) lap_json_put_int(&ask->json, NULL, known(numbers[i]));
  lap_json_close_array(&ask->json);
}

static void copy_kept(const lap_view *view, lap_note note, lap_kind kind, void *to,
                      size_t size_bytes) {
  const lap_str kept = lap_notes_find(view->options.notes, note, kind);
  if (kept.size == size_bytes) memcpy(to, kept.data, size_bytes);
}

void lap_answer_histogram(lap_asking *ask) {
  const lap_view *view = ask->view;
  int64_t edges_ns[LAP_DECADE_BINS + 1];
  uint64_t counts[LAP_DECADE_BINS] = {0};
  lap_decade_edges(edges_ns);
  lap_time_scope scope;
  if (lap_scope_open_masked(&scope, ask)) {
    if (scope.uses_kept_totals)
      copy_kept(view, LAP_NOTE_HISTOGRAM, scope.kind, counts, sizeof counts);
    put_outcome(ask, scope.uses_kept_totals
                         ? STORED
                         : run(ask, (lap_query){LAP_HISTOGRAM, &scope.selection, LAP_DECADE_BINS,
                                                .edges_ns = edges_ns, .counts = counts}));
    put_numbers(ask, "edges_ns", edges_ns, LAP_DECADE_BINS + 1);
    put_numbers(ask, "count", (const int64_t *)counts, LAP_DECADE_BINS);
  }
  lap_scope_close(&scope);
}

// Buckets take every span that overlaps the range, wherever it starts.
void lap_answer_buckets(lap_asking *ask) {
  const lap_view *view = ask->view;
  int64_t numbers[2 * MOST_BUCKETS] = {0}; // the counts, then the durations
  lap_time_scope scope;
  if (lap_scope_open_masked(&scope, ask)) {
    const lap_bucket_range range = {
        scope.selection.from_ns, scope.selection.to_ns,
        scope.uses_kept_totals
            ? LAP_KEPT_BUCKETS
            : (uint32_t)lap_asked_int(ask, "count", 1, MOST_BUCKETS, LAP_KEPT_BUCKETS)};
    scope.selection.has_range = false;
    if (scope.uses_kept_totals)
      copy_kept(view, LAP_NOTE_BUCKETS, scope.kind, numbers, 2 * range.count * sizeof *numbers);
    put_outcome(ask, scope.uses_kept_totals
                         ? STORED
                         : run(ask, (lap_query){LAP_BUCKETS, &scope.selection, range.count,
                                                .from_ns = range.from_ns, .to_ns = range.to_ns,
                                                .counts = (uint64_t *)numbers,
                                                .durations_ns = numbers + range.count}));
    put_numbers(ask, "count", numbers, range.count);
    put_numbers(ask, "duration_ns", numbers + range.count, range.count);
    const lap_view_range asked = lap_asked_range(ask);
    for (uint32_t i = 0; i <= range.count; i++)
      numbers[i] =
          lap_bucket_edge_ns(&(lap_bucket_range){asked.from_ns, asked.to_ns, range.count}, i);
    put_numbers(ask, "edges_ns", numbers, range.count + 1);
  }
  lap_scope_close(&scope);
}
