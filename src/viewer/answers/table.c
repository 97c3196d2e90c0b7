// The table of totals by any dimension. Its numbers are those of stats.
#include "base/csv.h"
#include "base/decimal.h"
#include "base/hash.h"
#include "base/sort.h"
#include "engine/query/scan.h"
#include "engine/store/scale.h"
#include "viewer/answers/queries.h"

enum { MOST_TABLE_ROWS = 5000 };
enum { COUNT, SUM, SELF, MIN, MAX, MEAN, P50, P95, P99, COLUMN_COUNT };
static const char *const COLUMNS[COLUMN_COUNT] = {
    "count", "sum_ns", "self_ns", "min_ns", "max_ns", "mean_ns", "p50_ns", "p95_ns", "p99_ns"};
static const uint32_t PERMILLES[COLUMN_COUNT - P50] = {500, 950, 990};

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

// `percentiles_ns` is the group's own; NULL if there are none.
static int64_t value_of(const lap_group *group, const int64_t *percentiles_ns, uint32_t column) {
  const int64_t values[P50] = {(int64_t)group->count, group->sum_ns, group->self_ns,
                               group->min_ns,         group->max_ns, group->mean_ns};
  return column < P50     ? values[column]
         : percentiles_ns ? percentiles_ns[column - P50]
                          : LAP_UNKNOWN_NS;
}

static const int64_t *percentiles_of(const lap_view *view, uint32_t key) {
  const int64_t *all_ns = view->table.percentiles_ns;
  return all_ns ? all_ns + (size_t)key * LAP_COUNT_OF(PERMILLES) : NULL;
}

static void put_group(lap_json_writer *json, const lap_group *group,
                      const int64_t *percentiles_ns) {
  for (uint32_t column = 0; column < COLUMN_COUNT; column++)
    lap_json_put_int(json, COLUMNS[column], lap_view_sum(value_of(group, percentiles_ns, column)));
}

// COLUMN_COUNT for the labels.
static uint32_t asked_order(const lap_asking *ask) {
  const lap_json_value name = lap_json_get(ask->request, "sort");
  for (uint32_t column = 0; column < COLUMN_COUNT; column++)
    if (lap_json_is(name, COLUMNS[column])) return column;
  return lap_json_is(name, "key") ? COLUMN_COUNT : SUM;
}

// Every row, with the columns of `stats --csv`. Totals per frame have no self time.
static void put_csv(lap_asking *ask, const lap_time_scope *scope, const table_row *rows,
                    uint32_t count) {
  const lap_view *view = ask->view;
  const uint32_t column_count = view->table.percentiles_ns ? COLUMN_COUNT : P50;
  const bool has_durations = scope->kind < LAP_KIND_INSTANTS || scope->is_of_totals;
  lap_text csv = {0}, *out = &csv;
  lap_text_put(out, "key,count");
  for (uint32_t column = SUM; column < column_count; column++) {
    lap_text_put_char(out, ',');
    lap_text_append(out, (lap_str){COLUMNS[column], strlen(COLUMNS[column]) - strlen("ns")});
    lap_text_put(out, lap_unit_name(lap_trace_unit(view->trace)));
  }
  for (uint32_t i = 0; i < count; i++) {
    lap_text_put_char(out, '\n');
    lap_csv_put_text(out, (lap_str){rows[i].label, rows[i].label_bytes});
    for (uint32_t column = 0; column < column_count; column++) {
      const int64_t value = lap_view_sum(
          value_of(&view->table.groups[rows[i].key], percentiles_of(view, rows[i].key), column));
      lap_text_put_char(out, ',');
      if (value != LAP_UNKNOWN_NS && (column == COUNT || has_durations) &&
          !(column == SELF && scope->is_of_totals))
        lap_decimal_append(out, value, 0);
    }
  }
  lap_text_put_char(out, '\n');
  lap_put_csv(ask, &csv);
}

static void put_rows(lap_asking *ask, uint32_t by, const table_row *rows, uint32_t count) {
  const lap_view *view = ask->view;
  const int64_t limit = lap_asked_int(ask, "limit", 1, MOST_TABLE_ROWS, 100);
  lap_json_put_int(&ask->json, "group_count", count);
  lap_json_open_array(&ask->json, "groups");
  for (uint32_t i = 0; i < count && i < limit; i++) {
    const table_row *row = &rows[i];
    const lap_str label = {row->label, row->label_bytes};
    const lap_stack_frame *call =
        by == LAP_BY_FUNCTION ? lap_function_call(&view->functions, row->key) : NULL;
    lap_json_open_object(&ask->json, NULL);
    lap_put_label(ask, "key", label);
    lap_json_put_int(&ask->json, "id", lap_label_id(label));
    if (call ||
        ((by == LAP_BY_NAME || by == LAP_BY_FUNCTION) && row->key < view->functions.name_count))
      lap_json_put_int(&ask->json, "colour",
                       lap_view_colour(view, call ? call->site : view->name_sites[row->key]));
    put_group(&ask->json, &view->table.groups[row->key], percentiles_of(view, row->key));
    lap_json_close_object(&ask->json);
  }
  lap_json_close_array(&ask->json);
}

static uint32_t key_count_of(const lap_view *view, uint32_t by) {
  return by == LAP_BY_ARGUMENT ? view->table.arguments.key_count
                               : lap_view_key_count(&view->functions, by);
}

static void reverse_rows(table_row *rows, uint32_t count) {
  for (uint32_t i = 0; i < count / 2; i++) {
    const table_row first = rows[i];
    rows[i] = rows[count - 1 - i];
    rows[count - 1 - i] = first;
  }
}

static void put_table(lap_asking *ask, const lap_time_scope *scope, uint32_t by) {
  const lap_view *view = ask->view;
  const lap_group *groups = view->table.groups;
  const uint32_t column = asked_order(ask);
  LAP_ARRAY(table_row) rows = {0};
  lap_text labels = {0}, scratch = {0};
  const lap_str wanted = lap_json_str(lap_json_get(ask->request, "text"), &scratch);
  lap_group total = {0};
  bool has_memory = true;
  for (uint32_t key = 0; has_memory && key < key_count_of(view, by); key++) {
    if (!groups[key].count) continue;
    const lap_str label = by == LAP_BY_ARGUMENT
                              ? lap_strings_get(&view->table.arguments.labels, key)
                              : lap_key_label(ask, by, key);
    if (!lap_text_contains(label, wanted)) continue;
    lap_text_append(&labels, label);
    lap_group_merge(&total, &groups[key]);
    const int64_t order = column < COLUMN_COUNT
                              ? value_of(&groups[key], percentiles_of(view, key), column)
                          : by == LAP_BY_DEPTH ? -(int64_t)key
                                               : 0;
    has_memory = LAP_APPEND(rows, (table_row){order, key, (uint32_t)label.size, NULL});
  }
  const char *label = lap_text_c_string(&labels);
  LAP_EACH (table_row, row, rows) {
    row->label = label;
    label += row->label_bytes;
  }
  if (has_memory && !labels.failed && !scratch.failed && sort_rows(rows.items, rows.count)) {
    if (lap_asked_flag(ask, "reverse")) reverse_rows(rows.items, rows.count);
    if (lap_asked_flag(ask, "csv")) put_csv(ask, scope, rows.items, rows.count);
    put_rows(ask, by, rows.items, rows.count);
  } else {
    ask->error = LAP_VIEW_NO_MEMORY;
  }
  lap_groups_settle(&total, 1, &(lap_query_status){0});
  lap_json_open_object(&ask->json, "total");
  put_group(&ask->json, &total, NULL);
  lap_json_close_object(&ask->json);
  lap_text_free(&labels);
  lap_text_free(&scratch);
  free(rows.items);
}

static void find_percentiles(lap_asking *ask, const lap_time_scope *scope, const lap_keys *keys,
                             uint32_t key_count) {
  lap_view *view = ask->view;
  view->table.percentiles_ns =
      calloc((size_t)key_count + 1, sizeof(int64_t[LAP_COUNT_OF(PERMILLES)]));
  if (!view->table.percentiles_ns ||
      lap_query_percentiles(&scope->selection, keys, LAP_MAX(key_count, 1), PERMILLES,
                            LAP_COUNT_OF(PERMILLES), view->table.percentiles_ns,
                            view->options.workers)
              .flags &
          LAP_STATUS_FAILED)
    ask->error = LAP_VIEW_NO_MEMORY;
}

// Leaves the totals in the view's cache. `argument` is empty unless they are by one.
static void find_totals(lap_asking *ask, const lap_time_scope *scope, uint32_t by,
                        lap_str argument) {
  lap_view *view = ask->view;
  const bool wants_percentiles = lap_asked_flag(ask, "percentiles") && !scope->uses_kept_totals;
  const uint64_t hash = lap_hash_mix(lap_hash_mix(scope->hash + by, wants_percentiles),
                                     lap_hash_bytes(argument.data, argument.size));
  if (view->table.groups && view->table.hash == hash) return;
  free(view->table.groups);
  free(view->table.percentiles_ns);
  view->table.percentiles_ns = NULL;
  lap_argument_values_free(&view->table.arguments);
  const bool has_keys =
      !argument.size || lap_argument_values_find(&view->table.arguments, view->trace, argument);
  const uint32_t key_count = key_count_of(view, by);
  lap_group *groups = view->table.groups = calloc((size_t)key_count + 1, sizeof *groups);
  const lap_keys keys =
      argument.size ? view->table.arguments.keys : lap_view_keys(&view->functions, scope->kind, by);
  struct {
    const lap_view_total *items;
    uint32_t count;
  } kept;
  LAP_NOTES_BORROW(kept, view->options.notes, LAP_NOTE_TOTALS, lap_totals_subject(scope->kind, by));
  view->table.outcome = LAP_STORED_OUTCOME;
  if (!groups || !has_keys)
    ask->error = LAP_VIEW_NO_MEMORY;
  else if (scope->uses_kept_totals && argument.size)
    ask->error = "This report was shortened, and has no totals by argument.";
  else if (!scope->uses_kept_totals)
    view->table.outcome =
        lap_run_asked_query(ask, scope,
                            (lap_query){LAP_GROUPS, &scope->selection, LAP_MAX(key_count, 1),
                                        .keys = &keys, .groups = groups});
  else
    LAP_EACH (const lap_view_total, total, kept)
      if (total->key < key_count) groups[total->key] = total->group;
  if (wants_percentiles && !ask->error) find_percentiles(ask, scope, &keys, key_count);
  view->table.hash = ask->error ? 0 : hash;
}

// With "csv", the reply also has the whole table as text.
void lap_answer_table(lap_asking *ask) {
  uint32_t by = LAP_BY_NAME;
  for (uint32_t each = 0; each < LAP_BY_ARGUMENT; each++)
    if (lap_json_is(lap_json_get(ask->request, "by"), lap_view_dimension_name(each))) by = each;
  lap_time_scope scope;
  if (lap_scope_open_masked(&scope, ask)) {
    const lap_str argument =
        lap_argument_key_of(lap_json_str(lap_json_get(ask->request, "by"), &ask->scratch));
    if (argument.size) by = LAP_BY_ARGUMENT;
    find_totals(ask, &scope, by, argument);
  }
  if (!ask->error) {
    lap_put_outcome(ask, ask->view->table.outcome);
    put_table(ask, &scope, by);
  }
  lap_scope_close(&scope);
}
