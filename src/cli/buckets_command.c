#include "base/decimal.h"
#include "base/units.h"
#include "cli/analysis.h"
#include "cli/commands.h"
#include "cli/table.h"
#include "cli/terminal.h"

typedef struct {
  lap_analysis analysis;
  lap_bucket_range range;
  lap_query_status status;
  uint64_t *counts;
  int64_t *durations_ns;
  uint32_t lane_count; // that hold a selected row
} buckets;

static int64_t edge_ns(const buckets *work, uint32_t index) {
  int64_t time_ns;
  return __builtin_sub_overflow(lap_bucket_edge_ns(&work->range, index),
                                work->analysis.trace->origin_ns, &time_ns)
             ? LAP_UNKNOWN_NS
             : time_ns;
}

// The share of its lanes' time that a bucket's spans fill; NaN for a bucket of no width.
static double utilisation(const buckets *work, uint32_t index) {
  const uint64_t width_ns = (uint64_t)lap_bucket_edge_ns(&work->range, index + 1) -
                            (uint64_t)lap_bucket_edge_ns(&work->range, index);
  if (!width_ns || work->durations_ns[index] == INT64_MAX) return __builtin_nan("");
  return (double)work->durations_ns[index] / ((double)width_ns * LAP_MAX(work->lane_count, 1));
}

// The lanes are counted in the same run.
static void fill_buckets(buckets *work) {
  const lap_analysis *analysis = &work->analysis;
  const uint32_t key_count = lap_trace_key_count(analysis->trace, LAP_BY_LANE);
  const lap_keys keys = lap_trace_keys(analysis->trace, LAP_BY_LANE);
  lap_group *lanes = calloc((size_t)key_count + 1, sizeof *lanes);
  lap_query queries[] = {
      {LAP_BUCKETS, &analysis->selection, work->range.count, .from_ns = work->range.from_ns,
       .to_ns = work->range.to_ns, .counts = work->counts, .durations_ns = work->durations_ns,
       .status.flags = LAP_STATUS_OUT_OF_MEMORY},
      {LAP_GROUPS, &analysis->selection, key_count, .keys = &keys, .groups = lanes}};
  if (lanes) lap_backend_run(analysis->backend, queries, LAP_COUNT_OF(queries), analysis->workers);
  work->status = queries[0].status;
  for (uint32_t lane = 0; lanes && lane < key_count; lane++)
    work->lane_count += lanes[lane].count > 0;
  free(lanes);
}

static int compute(buckets *work) {
  lap_analysis *analysis = &work->analysis;
  lap_bucket_range *range = &work->range;
  // Filters do not move the default range, so that the buckets of two runs line up.
  const lap_query_status extent =
      lap_query_extent(&(lap_selection){.rows = analysis->selection.rows}, &range->from_ns,
                       &range->to_ns, analysis->workers);
  if (!extent.rows) range->from_ns = range->to_ns = analysis->trace->origin_ns;
  range->from_ns =
      analysis->has_from ? analysis->from_ns : LAP_MIN(range->from_ns, analysis->to_ns);
  range->to_ns = analysis->has_to ? analysis->to_ns : LAP_MAX(range->to_ns, range->from_ns);
  work->counts = calloc(range->count, sizeof *work->counts);
  work->durations_ns = calloc(range->count, sizeof *work->durations_ns);
  if (!work->counts || !work->durations_ns) return lap_print_error("out of memory");
  fill_buckets(work);
  work->status.flags |= extent.flags & LAP_STATUS_FAILED;
  return lap_analysis_check(analysis, work->status);
}

static void put_json(const buckets *work, lap_text *out) {
  lap_json_writer json = {.out = out};
  lap_json_open_object(&json, NULL);
  lap_json_put_string(&json, "kind", lap_kind_name(work->analysis.kind));
  lap_json_put_int(&json, "from_ns", edge_ns(work, 0));
  lap_json_put_int(&json, "to_ns", edge_ns(work, work->range.count));
  lap_json_put_int(&json, "origin_ns", work->analysis.trace->origin_ns);
  lap_json_put_int(&json, "rows", (int64_t)work->status.rows);
  lap_json_put_int(&json, "lanes", work->lane_count);
  lap_json_put_string(&json, "backend", lap_backend_name(work->analysis.backend));
  lap_json_open_array(&json, "count");
  for (uint32_t i = 0; i < work->range.count; i++)
    lap_json_put_int(&json, NULL, (int64_t)work->counts[i]);
  lap_json_close_array(&json);
  lap_json_open_array(&json, "duration_ns");
  for (uint32_t i = 0; i < work->range.count; i++)
    lap_json_put_int(&json, NULL, lap_known_sum(work->durations_ns[i]));
  lap_json_close_array(&json);
  lap_json_open_array(&json, "utilisation");
  for (uint32_t i = 0; i < work->range.count; i++)
    lap_json_put_double(&json, NULL, utilisation(work, i), 6);
  lap_json_close_array(&json);
  lap_analysis_end_json(&work->analysis, &json, work->status);
}

static void put_csv(const buckets *work, lap_text *out) {
  lap_text_put(out, "from_ns,to_ns,count,duration_ns,utilisation\n");
  for (uint32_t i = 0; i < work->range.count; i++) {
    if (edge_ns(work, i) != LAP_UNKNOWN_NS) lap_decimal_append(out, edge_ns(work, i), 0);
    lap_csv_put_number(out, edge_ns(work, i + 1));
    lap_csv_put_number(out, (int64_t)work->counts[i]);
    lap_csv_put_number(out, lap_known_sum(work->durations_ns[i]));
    lap_text_put_char(out, ',');
    if (utilisation(work, i) >= 0) lap_text_printf(out, "%.6f", utilisation(work, i));
    lap_text_put_char(out, '\n');
  }
}

static void put_table(const buckets *work, lap_text *out) {
  static const char *const HEADINGS[] = {"from", "count", "duration", "utilisation"};
  const double width_ns =
      ((double)work->range.to_ns - (double)work->range.from_ns) / work->range.count;
  int digits = 3; // enough to tell neighbouring edges apart
  for (uint64_t steps = (uint64_t)LAP_MIN(
           __builtin_fabs((double)edge_ns(work, work->range.count)) / LAP_MAX(width_ns, 1), 1e18);
       steps >= 100; steps /= 10)
    digits++;
  lap_put_count(out, work->status.rows);
  lap_text_printf(out, " %s rows on %u lane%s, in buckets of ", lap_kind_name(work->analysis.kind),
                  work->lane_count, work->lane_count == 1 ? "" : "s");
  lap_put_time(out, (int64_t)LAP_MIN(width_ns, 9e18), 3);
  lap_text_put(out, "\n\n");
  lap_table table = {0};
  for (size_t i = 0; i < LAP_COUNT_OF(HEADINGS); i++)
    lap_table_text(&table, lap_str_of(HEADINGS[i]));
  lap_table_end_row(&table, 0);
  for (uint32_t i = 0; i < work->range.count; i++) {
    const double share = utilisation(work, i);
    lap_put_time(&table.text, edge_ns(work, i), digits);
    lap_table_text(&table, LAP_STR(""));
    lap_table_count(&table, work->counts[i]);
    lap_table_time(&table, lap_known_sum(work->durations_ns[i]));
    if (share >= 0) lap_text_printf(&table.text, "%.1f%%", share * 100);
    lap_table_text(&table, LAP_STR(""));
    lap_table_end_row(&table, (double)work->durations_ns[i]);
  }
  lap_table_finish(&table, out);
}

int lap_buckets_command(char **words) {
  lap_analysis_settings settings = {.kind = -1};
  int64_t count = 20;
  const lap_option options[] = {
      {"--count", "N", LAP_OPTION_COUNT, &count, "The number of buckets (20)"},
      LAP_ANALYSIS_OPTIONS(settings),
  };
  const lap_syntax syntax = {"buckets",
                             "FILE",
                             "Divides a trace's time into equal buckets, and says how busy each "
                             "is. FILE may be - for standard input.",
                             options,
                             LAP_COUNT_OF(options),
                             1,
                             1};
  lap_arguments arguments;
  int status = lap_parse_arguments(&syntax, words, &arguments);
  if (status == LAP_GO_ON && count > LAP_MOST_BUCKETS)
    status = lap_print_error("--count takes at most %d", LAP_MOST_BUCKETS);
  buckets work = {.range.count = (uint32_t)count};
  if (status == LAP_GO_ON)
    status = lap_analysis_open(&work.analysis, arguments.operands.items[0], &settings);
  if (status == LAP_GO_ON)
    status = lap_analysis_need_timeline(&work.analysis, arguments.operands.items[0], "buckets");
  if (status == LAP_GO_ON) status = compute(&work);
  if (status == LAP_GO_ON) {
    lap_text out = {0};
    (settings.json ? put_json : settings.csv ? put_csv : put_table)(&work, &out);
    status = lap_analysis_print(&work.analysis, &out, settings.json);
  }
  lap_analysis_close(&work.analysis);
  free(work.counts);
  free(work.durations_ns);
  LAP_RELEASE(settings.where);
  LAP_RELEASE(arguments.operands);
  return status;
}
