#include "cli/analysis.h"

#include "base/decimal.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "engine/store/cut.h"
#include "os/clock.h"
#include "wgpu/library.h"

#define QUIET_START_NS (300 * LAP_MS_NS)

static bool show_progress(void *context, uint64_t done_bytes, uint64_t total_bytes) {
  if (lap_monotonic_ns() - *(const int64_t *)context < QUIET_START_NS) return true;
  lap_text bar = {0};
  if (total_bytes) lap_text_printf(&bar, " of %.0f MB ▕", (double)total_bytes / 1e6);
  if (total_bytes)
    lap_text_repeat(&bar, " ",
                    24 - lap_put_bar(&bar, (double)done_bytes / (double)total_bytes, 24));
  lap_show_progress("Reading %.0f%s%s", (double)done_bytes / 1e6, lap_text_c_string(&bar),
                    total_bytes ? "▏" : " MB");
  lap_text_free(&bar);
  return true;
}

int lap_analysis_load(lap_analysis *analysis, const char *path,
                      const lap_analysis_settings *settings, bool keep_arguments) {
  int64_t began_ns = lap_monotonic_ns();
  analysis->workers = lap_workers_create((uint32_t)LAP_MIN(settings->thread_count, UINT16_MAX));
  const lap_trace_options options = {
      .workers = analysis->workers,
      .keep_arguments = keep_arguments,
      .on_progress = show_progress,
      .progress_context = &began_ns,
      .memory_limit_bytes = (uint64_t)LAP_MIN(settings->memory_limit_mib, INT32_MAX) << 20};
  lap_trace_error error;
  analysis->trace = lap_trace_open_lean(path, &options, analysis->savings, &error);
  if (!analysis->trace) return lap_print_error("%s", error.message);
  analysis->kind =
      settings->kind < 0 ? lap_trace_default_kind(analysis->trace) : (lap_kind)settings->kind;
  return LAP_GO_ON;
}

typedef struct {
  lap_str key;
  lap_dimension by; // LAP_DIMENSION_COUNT for an argument
  bool is_negated, is_partial;
  const char *value;
} condition;

static bool parse_condition(const char *text, condition *parsed) {
  const lap_str key = {text, strcspn(text, "!=~")};
  const char *sign = text + key.size + (text[key.size] == '!');
  *parsed = (condition){key, 0, text[key.size] == '!', *sign == '~', sign + 1};
  while (parsed->by < LAP_DIMENSION_COUNT && !lap_str_is(key, lap_dimension_name(parsed->by)))
    parsed->by++;
  return (*sign == '=' || *sign == '~') &&
         (parsed->by < LAP_DIMENSION_COUNT || lap_argument_key_of(key).size);
}

// `values` is NULL unless the condition is on an argument.
static uint32_t find_keys(const lap_trace *trace, const condition *wanted,
                          const lap_argument_values *values, uint32_t key_count, uint8_t *found) {
  if (!values && !wanted->is_partial)
    return lap_trace_find_keys(trace, wanted->by, wanted->value, found);
  lap_text label = {0};
  uint32_t count = 0;
  for (uint32_t key = 0; key < key_count; key++) {
    lap_text_set(&label, values ? lap_strings_get(&values->labels, key) : LAP_STR(""));
    if (!values) lap_trace_put_label(trace, wanted->by, key, &label);
    if (wanted->is_partial ? strstr(lap_text_c_string(&label), wanted->value) != NULL
                           : lap_str_is(lap_text_view(&label), wanted->value))
      found[key] = 1, count++;
  }
  lap_text_free(&label);
  return count;
}

// Joins all the conditions on the key of `first`. A row needs one of the values that they give, and
// none of those that they rule out.
static bool add_filter(lap_analysis *analysis, const condition *first, const lap_words *where) {
  lap_argument_values *values =
      first->by == LAP_DIMENSION_COUNT
          ? &analysis->filtered_arguments[analysis->filtered_argument_count++]
          : NULL;
  if (values && !lap_argument_values_find(values, analysis->trace, lap_argument_key_of(first->key)))
    return false;
  const uint32_t key_count =
      values ? values->key_count : lap_trace_key_count(analysis->trace, first->by);
  uint8_t *allowed = calloc(2, (size_t)key_count + 1);
  if (!allowed) return false;
  bool has_wanted = false;
  LAP_EACH (const char *, text, *where) {
    condition each;
    if (!parse_condition(*text, &each) || !lap_str_equal(each.key, first->key)) continue;
    has_wanted |= !each.is_negated;
    if (!find_keys(analysis->trace, &each, values, key_count,
                   allowed + (each.is_negated ? key_count : 0)))
      lap_warn(&analysis->trace->warnings, "unknown_key", 1, "No %.*s in the trace matches '%s'.",
               LAP_STR_ARGS(each.key), each.value);
  }
  for (uint32_t key = 0; key < key_count; key++)
    allowed[key] = (allowed[key] || !has_wanted) && !allowed[key_count + key];
  analysis->filters[analysis->selection.filter_count++] = (lap_filter){
      values ? values->keys : lap_trace_keys(analysis->trace, first->by), allowed, key_count};
  return true;
}

static int add_filters(lap_analysis *analysis, const lap_words *where) {
  for (uint32_t i = 0; i < where->count; i++) {
    condition each, earlier;
    bool is_first = parse_condition(where->items[i], &each);
    for (uint32_t j = 0; j < i; j++)
      is_first &=
          !parse_condition(where->items[j], &earlier) || !lap_str_equal(each.key, earlier.key);
    if (!is_first) continue;
    if (each.by == LAP_DIMENSION_COUNT &&
        analysis->filtered_argument_count == LAP_MOST_ARGUMENT_FILTERS)
      return lap_print_error("--where takes at most %d different arguments",
                             LAP_MOST_ARGUMENT_FILTERS);
    if (!add_filter(analysis, &each, where) || lap_failed_allocation_count())
      return lap_print_error("out of memory");
  }
  return LAP_GO_ON;
}

int lap_analysis_need_timeline(const lap_analysis *analysis, const char *path, const char *what) {
  return lap_trace_has_timeline(analysis->trace)
             ? LAP_GO_ON
             : lap_print_error("%s has weights and no times, and %s needs times. gpulap stats and "
                               "gpulap view give its totals",
                               path, what);
}

static int parse_time(const char *option, const char *text, int64_t *time_ns) {
  if (!text || lap_parse_time_ns(text, -1, time_ns) ||
      (lap_parse_time_ns(text, 9, time_ns) && !*time_ns))
    return LAP_GO_ON;
  return lap_print_error("%s takes a time with a unit, such as 1.5s or 20ms, not '%s'", option,
                         text);
}

static int64_t on_trace_clock(const lap_trace *trace, int64_t time_ns) {
  int64_t sum_ns;
  return __builtin_add_overflow(trace->origin_ns, time_ns, &sum_ns)
             ? time_ns < 0 ? INT64_MIN : INT64_MAX
             : sum_ns;
}

lap_backend *lap_backend_for_command(int choice) {
  if (choice == LAP_BACKEND_GPU) lap_wgpu_offer_software_driver();
  return lap_backend_create(&(lap_backend_options){.choice = (lap_backend_choice)choice});
}

int lap_analysis_select(lap_analysis *analysis, const char *path,
                        const lap_analysis_settings *settings, bool keep_arguments) {
  int64_t from_ns = 0, to_ns = 0;
  if (parse_time("--from", settings->from, &from_ns) != LAP_GO_ON ||
      parse_time("--to", settings->to, &to_ns) != LAP_GO_ON)
    return LAP_EXIT_BAD_INPUT;
  if (settings->from && settings->to && from_ns > to_ns)
    return lap_print_error("--from %s is after --to %s", settings->from, settings->to);
  LAP_EACH (const char *, text, settings->where) {
    condition each;
    if (!parse_condition(*text, &each))
      return lap_print_error(
          "--where takes KEY=VALUE, where KEY is " LAP_DIMENSION_WORDS "|arg:KEY, not '%s'", *text);
    keep_arguments |= each.by == LAP_DIMENSION_COUNT;
  }
  int status = lap_analysis_load(analysis, path, settings, keep_arguments);
  if (status == LAP_GO_ON && (settings->from || settings->to))
    status = lap_analysis_need_timeline(analysis, path, settings->from ? "--from" : "--to");
  if (status != LAP_GO_ON) return status;
  analysis->has_from = settings->from;
  analysis->has_to = settings->to;
  analysis->from_ns = settings->from ? on_trace_clock(analysis->trace, from_ns) : INT64_MIN;
  analysis->to_ns = settings->to ? on_trace_clock(analysis->trace, to_ns) : INT64_MAX;
  analysis->selection = (lap_selection){.rows = lap_trace_rows(analysis->trace, analysis->kind),
                                        .filters = analysis->filters};
  return add_filters(analysis, &settings->where);
}

int lap_analysis_open(lap_analysis *analysis, const char *path,
                      const lap_analysis_settings *settings) {
  if (settings->json && settings->csv) return lap_print_error("choose one of --json and --csv");
  analysis->backend = lap_backend_for_command(settings->backend);
  return analysis->backend
             ? lap_analysis_select(analysis, path, settings, settings->needs_arguments)
             : lap_print_error("out of memory");
}

int lap_analysis_cut(lap_analysis *analysis, bool clips) {
  if (!analysis->has_from && !analysis->has_to && !analysis->selection.filter_count)
    return LAP_GO_ON;
  const lap_cut cut = {analysis->from_ns, analysis->to_ns, analysis->filters,
                       analysis->selection.filter_count, clips};
  lap_trace *small = lap_trace_cut(analysis->trace, &cut, analysis->workers);
  if (!small) return lap_print_error("out of memory");
  uint64_t row_count = 0;
  for (int kind = 0; kind < LAP_KIND_COUNT; kind++)
    row_count += lap_trace_row_count(small, (lap_kind)kind);
  lap_warn(&small->warnings, "empty_cut", !row_count,
           "No event is in the range and passes the filters.");
  analysis->uncut = analysis->trace;
  analysis->trace = small;
  analysis->selection.rows = (lap_rows){0};
  return lap_failed_allocation_count() ? lap_print_error("out of memory") : LAP_GO_ON;
}

int lap_analysis_check(lap_analysis *analysis, lap_query_status status) {
  const char *problem = lap_backend_problem(analysis->backend);
  if (problem && status.flags & LAP_STATUS_FAILED)
    return lap_print_error("%s. --backend cpu needs no GPU", problem);
  if (status.flags & LAP_STATUS_FAILED)
    return lap_print_error(
        "%s", status.flags & LAP_STATUS_OUT_OF_MEMORY ? "out of memory" : "the query is malformed");
  lap_warnings *warnings = &analysis->trace->warnings;
  if (problem) lap_warn(warnings, "gpu_failed", 1, "The CPU did the work, as %s.", problem);
  lap_warn(warnings, "overflow", !!(status.flags & LAP_STATUS_OVERFLOW),
           "A sum overflows 64 bits of nanoseconds (292 years), and is given as unknown.");
  lap_warn(warnings, "bad_rows", status.bad_rows + status.ignored_rows,
           "A row with a negative time or an unknown key was left out.");
  return LAP_GO_ON;
}

void lap_analysis_close(lap_analysis *analysis) {
  for (uint32_t i = 0; i < analysis->selection.filter_count; i++)
    free((void *)analysis->filters[i].allowed);
  for (uint32_t i = 0; i < analysis->filtered_argument_count; i++)
    lap_argument_values_free(&analysis->filtered_arguments[i]);
  lap_backend_destroy(analysis->backend);
  lap_trace_close(analysis->uncut);
  lap_trace_close(analysis->trace);
  lap_workers_destroy(analysis->workers);
}

void lap_analysis_end_json(const lap_analysis *analysis, lap_json_writer *json,
                           lap_query_status status) {
  lap_json_put_string(json, "status",
                      status.flags & LAP_STATUS_OVERFLOW ? "overflow"
                      : status.flags                     ? "rows_left_out"
                                                         : "ok");
  lap_warnings_put_json(json, &analysis->trace->warnings);
  lap_json_close_object(json);
  lap_json_end_line(json);
}

int lap_analysis_print(const lap_analysis *analysis, lap_text *out, bool is_json) {
  const int status = lap_print_result(out);
  if (!is_json) lap_print_warnings(&analysis->trace->warnings);
  return status;
}

int64_t lap_known_sum(int64_t sum_ns) {
  return sum_ns == INT64_MAX ? LAP_UNKNOWN_NS : sum_ns;
}

void lap_csv_put_number(lap_text *out, int64_t number) {
  lap_text_put_char(out, ',');
  if (number != LAP_UNKNOWN_NS) lap_decimal_append(out, number, 0);
}
