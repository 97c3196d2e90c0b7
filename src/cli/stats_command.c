#include "base/decimal.h"
#include "base/sort.h"
#include "base/units.h"
#include "cli/analysis.h"
#include "cli/commands.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "engine/export/export.h"
#include "engine/store/functions.h"

#define BY_WORDS LAP_DIMENSION_WORDS "|" LAP_FUNCTION_WORD "|" LAP_ARGUMENT_PREFIX "KEY"
#define METRIC_WORDS "count|sum|self|min|max|mean|p50|p95|p99|key"
typedef enum { COUNT, SUM, SELF, MIN, MAX, MEAN, P50, P95, P99, KEY } metric;
static const char *const METRIC_KEYS[KEY] = {"count",   "sum_ns", "self_ns", "min_ns", "max_ns",
                                             "mean_ns", "p50_ns", "p95_ns",  "p99_ns"};
static const uint32_t PERMILLES[KEY - P50] = {500, 950, 990};
enum { USUAL_TABLE_ROWS = 25 };
enum { BY_FUNCTION = LAP_DIMENSION_COUNT, BY_ARGUMENT };

typedef struct {
  int64_t rank; // the larger first
  lap_str label;
  uint32_t key;
} line;

typedef struct {
  lap_analysis_settings settings;
  const char *by_name;
  int by, sort; // `by` is a lap_dimension, BY_FUNCTION or BY_ARGUMENT
  int64_t top;
  bool wants_percentiles, wants_histogram;

  lap_analysis analysis;
  lap_argument_values arguments;
  lap_functions functions;
  lap_unit unit;
  lap_query_status status;
  lap_group *groups;
  int64_t *percentiles_ns;
  int64_t edges_ns[LAP_DECADE_BINS + 1];
  uint64_t bins[LAP_DECADE_BINS];
  uint32_t first_bin, end_bin; // those around them are empty
  lap_text labels;
  LAP_ARRAY(line) lines;
  uint32_t shown_count;
  metric metric_count;
} stats;

static inline bool comes_first(const line *a, const line *b) {
  return a->rank != b->rank ? a->rank > b->rank : lap_str_compare(a->label, b->label) < 0;
}
LAP_DEFINE_SORT(sort_lines, line, comes_first)

static int64_t value_of(const stats *work, uint32_t key, metric which) {
  const lap_group *group = &work->groups[key];
  const int64_t values[P50] = {(int64_t)group->count, group->sum_ns, group->self_ns,
                               group->min_ns,         group->max_ns, group->mean_ns};
  return which < P50   ? values[which]
         : which < KEY ? work->percentiles_ns[(size_t)key * (KEY - P50) + which - P50]
                       : 0;
}

// Instants, counters and flows have only a count.
static bool has_durations(const stats *work) {
  return work->analysis.kind < LAP_KIND_INSTANTS;
}

static int64_t shown_value(const stats *work, uint32_t key, metric which) {
  if (which != COUNT && !has_durations(work)) return LAP_UNKNOWN_NS;
  const int64_t value = value_of(work, key, which);
  return which == SUM || which == SELF || which == MEAN ? lap_known_sum(value) : value;
}

static bool list_groups(stats *work, uint32_t key_count) {
  for (uint32_t key = 0; key < key_count; key++) {
    if (!work->groups[key].count) continue;
    const size_t start = work->labels.size;
    if (work->by == BY_FUNCTION)
      lap_put_function_label(&work->functions, key, &work->labels);
    else if (work->by == BY_ARGUMENT)
      lap_text_append(&work->labels, lap_strings_get(&work->arguments.labels, key));
    else
      lap_trace_put_label(work->analysis.trace, (lap_dimension)work->by, key, &work->labels);
    if (!LAP_APPEND(work->lines, (line){value_of(work, key, (metric)work->sort),
                                        {NULL, work->labels.size - start},
                                        key}))
      return false;
  }
  const char *next = lap_text_c_string(&work->labels);
  LAP_EACH (line, each, work->lines) {
    each->label.data = next;
    next += each->label.size;
  }
  const int64_t top = work->top                                   ? work->top
                      : work->settings.json || work->settings.csv ? INT64_MAX
                                                                  : USUAL_TABLE_ROWS;
  work->shown_count = (uint32_t)LAP_MIN(top, work->lines.count);
  return !work->labels.failed && sort_lines(work->lines.items, work->lines.count);
}

static void warn_of_unknown_argument(const stats *work) {
  enum { MOST_NAMED = 12 };
  lap_strings keys = {0};
  lap_text others = {0};
  lap_list_argument_keys(work->analysis.trace, MOST_NAMED, &keys);
  for (lap_string_id id = 1; id < keys.entries.count; id++)
    lap_text_printf(&others, "%s%s",
                    id > 1 ? ", " : " Some that it has: ", lap_strings_get(&keys, id).data);
  lap_warn(&work->analysis.trace->warnings, "unknown_key", 1, "No event in the trace has %s.%s",
           work->by_name, lap_text_c_string(&others));
  lap_text_free(&others);
  lap_strings_free(&keys);
}

// Returns false if memory runs out.
static bool find_keys(stats *work, lap_keys *keys, uint32_t *key_count) {
  const lap_trace *trace = work->analysis.trace;
  if (work->by == BY_FUNCTION) {
    if (!lap_functions_find(&work->functions, trace)) return false;
    *keys = lap_function_keys(&work->functions, work->analysis.kind);
    *key_count = work->functions.key_count;
  } else if (work->by == BY_ARGUMENT) {
    if (!lap_argument_values_find(&work->arguments, trace,
                                  lap_argument_key_of(lap_str_of(work->by_name))))
      return false;
    if (work->arguments.key_count == 1) warn_of_unknown_argument(work);
    *keys = work->arguments.keys;
    *key_count = work->arguments.key_count;
  } else {
    *keys = lap_trace_keys(trace, (lap_dimension)work->by);
    *key_count = lap_trace_key_count(trace, (lap_dimension)work->by);
  }
  return true;
}

static int compute(stats *work) {
  lap_analysis *analysis = &work->analysis;
  lap_selection selection = analysis->selection;
  selection.has_range = analysis->has_from || analysis->has_to;
  selection.from_ns = analysis->from_ns;
  selection.to_ns = analysis->to_ns;
  lap_keys keys;
  uint32_t key_count;
  if (!find_keys(work, &keys, &key_count)) return lap_print_error("out of memory");
  work->unit = lap_trace_unit(analysis->trace);
  work->metric_count =
      work->wants_percentiles || (work->sort >= P50 && work->sort < KEY) ? KEY : P50;
  work->groups = calloc((size_t)key_count + 1, sizeof *work->groups);
  work->percentiles_ns = calloc((size_t)key_count + 1, sizeof(int64_t[KEY - P50]));
  if (!work->groups || !work->percentiles_ns) return lap_print_error("out of memory");
  if (!has_durations(work) && work->sort != KEY) work->sort = COUNT;
  lap_decade_edges(work->edges_ns);
  lap_query queries[] = {{LAP_GROUPS, &selection, key_count, .keys = &keys, .groups = work->groups},
                         {LAP_HISTOGRAM, &selection, LAP_DECADE_BINS, .edges_ns = work->edges_ns,
                          .counts = work->bins}};
  lap_backend_run(analysis->backend, queries, work->wants_histogram ? 2 : 1, analysis->workers);
  work->status = queries[0].status;
  work->status.flags |= queries[1].status.flags;
  if (work->metric_count == KEY)
    work->status.flags |= lap_query_percentiles(&selection, &keys, key_count, PERMILLES, KEY - P50,
                                                work->percentiles_ns, analysis->workers)
                              .flags;
  for (uint32_t bin = 0; bin < LAP_DECADE_BINS; bin++) {
    if (work->bins[bin] && !work->end_bin) work->first_bin = bin;
    if (work->bins[bin]) work->end_bin = bin + 1;
  }
  return list_groups(work, key_count) ? lap_analysis_check(analysis, work->status)
                                      : lap_print_error("out of memory");
}

static void put_json(const stats *work, lap_text *out) {
  lap_json_writer json = {.out = out};
  lap_json_open_object(&json, NULL);
  lap_json_put_string(&json, "kind", lap_kind_name(work->analysis.kind));
  lap_json_put_string(&json, "by", work->by_name);
  lap_json_put_string(&json, "unit", lap_unit_name(work->unit));
  lap_json_put_int(&json, "rows", (int64_t)work->status.rows);
  lap_json_put_string(&json, "backend", lap_backend_name(work->analysis.backend));
  lap_json_open_array(&json, "groups");
  for (const line *each = work->lines.items;
       work->shown_count && each < work->lines.items + work->shown_count; each++) {
    lap_json_open_object(&json, NULL);
    lap_json_put_str(&json, "key", each->label);
    for (metric which = COUNT; which < work->metric_count; which++)
      lap_json_put_int(&json, METRIC_KEYS[which], shown_value(work, each->key, which));
    lap_json_close_object(&json);
  }
  lap_json_close_array(&json);
  if (work->wants_histogram) {
    lap_json_open_array(&json, "histogram");
    for (uint32_t bin = work->first_bin; bin < work->end_bin; bin++) {
      lap_json_open_object(&json, NULL);
      lap_json_put_int(&json, "from_ns", work->edges_ns[bin]);
      lap_json_put_int(&json, "to_ns", work->edges_ns[bin + 1]);
      lap_json_put_int(&json, "count", (int64_t)work->bins[bin]);
      lap_json_close_object(&json);
    }
    lap_json_close_array(&json);
  }
  lap_analysis_end_json(&work->analysis, &json, work->status);
}

// CSV holds one table, so the histogram takes the place of the groups.
static void put_histogram_csv(const stats *work, lap_text *out) {
  lap_text_put(out, "from_ns,to_ns,count\n");
  for (uint32_t bin = work->first_bin; bin < work->end_bin; bin++) {
    lap_decimal_append(out, work->edges_ns[bin], 0);
    lap_csv_put_number(out, work->edges_ns[bin + 1]);
    lap_csv_put_number(out, (int64_t)work->bins[bin]);
    lap_text_put_char(out, '\n');
  }
}

static void put_csv(const stats *work, lap_text *out) {
  lap_text_put(out, "key,count");
  for (metric which = SUM; which < work->metric_count; which++)
    lap_text_printf(out, ",%.*s_%s", (int)strcspn(METRIC_KEYS[which], "_"), METRIC_KEYS[which],
                    lap_unit_name(work->unit));
  lap_text_put_char(out, '\n');
  for (uint32_t i = 0; i < work->shown_count; i++) {
    lap_csv_put_text(out, work->lines.items[i].label);
    for (metric which = COUNT; which < work->metric_count; which++)
      lap_csv_put_number(out, shown_value(work, work->lines.items[i].key, which));
    lap_text_put_char(out, '\n');
  }
}

static void put_amount(const stats *work, lap_table *table, int64_t amount) {
  if (work->unit == LAP_UNIT_NS || amount == LAP_UNKNOWN_NS) {
    lap_table_time(table, amount);
    return;
  }
  lap_put_count(&table->text, (uint64_t)amount);
  lap_table_text(table, lap_str_of(work->unit == LAP_UNIT_BYTES ? " B" : ""));
}

static void put_histogram(const stats *work, lap_text *out) {
  lap_table table = {0};
  lap_table_text(&table, LAP_STR("duration"));
  lap_table_text(&table, LAP_STR("under"));
  lap_table_text(&table, LAP_STR("count"));
  lap_table_end_row(&table, 0);
  for (uint32_t bin = work->first_bin; bin < work->end_bin; bin++) {
    put_amount(work, &table, work->edges_ns[bin]);
    put_amount(work, &table, work->edges_ns[bin + 1]);
    lap_table_count(&table, work->bins[bin]);
    lap_table_end_row(&table, (double)work->bins[bin]);
  }
  lap_text_put_char(out, '\n');
  lap_table_finish(&table, out);
}

static void put_nothing_found(const stats *work, lap_text *out) {
  const lap_analysis *analysis = &work->analysis;
  lap_text_printf(out, "No %s rows %s.\n", lap_kind_name(analysis->kind),
                  analysis->selection.rows.chunk_count ? "match" : "are in this trace");
  for (int kind = 0; kind < LAP_KIND_COUNT && !analysis->selection.rows.chunk_count; kind++) {
    const uint64_t count = lap_trace_row_count(analysis->trace, (lap_kind)kind);
    if (count)
      lap_text_printf(out, "  --kind %s has %llu\n", lap_kind_name((lap_kind)kind),
                      (unsigned long long)count);
  }
}

static void put_table(const stats *work, lap_text *out) {
  lap_put_count(out, work->status.rows);
  lap_text_printf(out, " %s row%s in ", lap_kind_name(work->analysis.kind),
                  work->status.rows == 1 ? "" : "s");
  lap_put_count(out, work->lines.count);
  lap_text_put(out, work->lines.count == 1 ? " group\n\n" : " groups\n\n");
  const metric shown_metrics = has_durations(work) ? work->metric_count : SUM;
  lap_table table = {0};
  lap_table_text(&table, lap_str_of(work->by_name));
  for (metric which = COUNT; which < shown_metrics; which++)
    lap_table_text(&table, (lap_str){METRIC_KEYS[which], strcspn(METRIC_KEYS[which], "_")});
  lap_table_end_row(&table, 0);
  for (uint32_t i = 0; i < work->shown_count; i++) {
    const line *each = &work->lines.items[i];
    lap_table_text(&table, each->label.size ? each->label : LAP_STR("(none)"));
    lap_table_count(&table, work->groups[each->key].count);
    for (metric which = SUM; which < shown_metrics; which++)
      put_amount(work, &table, shown_value(work, each->key, which));
    lap_table_end_row(
        &table, (double)value_of(work, each->key, work->sort == KEY ? SUM : (metric)work->sort));
  }
  lap_table_finish(&table, out);
  if (work->shown_count < work->lines.count)
    lap_text_printf(out, "and %u more; --top shows them\n", work->lines.count - work->shown_count);
  if (work->wants_histogram) put_histogram(work, out);
}

int lap_stats_command(char **words) {
  stats work = {.settings.kind = -1, .by_name = "name", .sort = SUM};
  const lap_option options[] = {
      {"--by", BY_WORDS, LAP_OPTION_TEXT, &work.by_name,
       "Group by this, or by an argument of the events (name)"},
      {"--sort", METRIC_WORDS, LAP_OPTION_CHOICE, &work.sort,
       "Order by this, from the largest (sum)"},
      {"--top", "N", LAP_OPTION_COUNT, &work.top,
       "List this many groups (25; all in JSON and CSV)"},
      {"--percentiles", NULL, LAP_OPTION_FLAG, &work.wants_percentiles,
       "Add each group's p50, p95 and p99"},
      {"--histogram", NULL, LAP_OPTION_FLAG, &work.wants_histogram, "Add a histogram of durations"},
      LAP_ANALYSIS_OPTIONS(work.settings),
  };
  const lap_syntax syntax = {
      "stats",
      "FILE",
      "Totals the spans of a trace, CPU profile or capture. FILE may be - for standard input.",
      options,
      LAP_COUNT_OF(options),
      1,
      1};
  lap_arguments arguments;
  int status = lap_parse_arguments(&syntax, words, &arguments);
  work.settings.needs_arguments = lap_argument_key_of(lap_str_of(work.by_name)).size;
  if (work.settings.needs_arguments)
    work.by = BY_ARGUMENT;
  else if (status == LAP_GO_ON &&
           !lap_parse_choice(LAP_DIMENSION_WORDS "|" LAP_FUNCTION_WORD, work.by_name, &work.by))
    status = lap_print_error("--by takes " BY_WORDS ", not '%s'", work.by_name);
  if (status == LAP_GO_ON)
    status = lap_analysis_open(&work.analysis, arguments.operands.items[0], &work.settings);
  if (status == LAP_GO_ON) status = compute(&work);
  if (status == LAP_GO_ON) {
    lap_text out = {0};
    if (work.settings.json)
      put_json(&work, &out);
    else if (work.settings.csv)
      (work.wants_histogram ? put_histogram_csv : put_csv)(&work, &out);
    else
      (work.lines.count ? put_table : put_nothing_found)(&work, &out);
    status = lap_analysis_print(&work.analysis, &out, work.settings.json);
  }
  lap_analysis_close(&work.analysis);
  lap_argument_values_free(&work.arguments);
  lap_functions_free(&work.functions);
  free(work.groups);
  free(work.percentiles_ns);
  lap_text_free(&work.labels);
  LAP_RELEASE(work.lines);
  LAP_RELEASE(work.settings.where);
  LAP_RELEASE(arguments.operands);
  return status;
}
