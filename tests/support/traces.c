#include "support/traces.h"

#include "engine/export/export.h"

static lap_text unquoted, totals;

lap_str unquote(const char *quoted) {
  lap_text_clear(&unquoted);
  for (; *quoted; quoted++) lap_text_put_char(&unquoted, (char)(*quoted == '\'' ? '"' : *quoted));
  return lap_text_view(&unquoted);
}

lap_trace *load_text(lap_str text, const lap_trace_options *options) {
  lap_trace_error error;
  lap_trace *trace = lap_trace_read(text.data, text.size, "t.json", options, &error);
  assert_string_equal(error.message, "");
  return trace;
}

lap_trace *load_quoted(const char *quoted) {
  return load_text(unquote(quoted), &(lap_trace_options){.keep_arguments = true});
}

lap_trace *load_case(const char *name) {
  lap_text text = {0};
  read_case(name, &text);
  lap_trace *trace = load_text(lap_text_view(&text), NULL);
  lap_text_free(&text);
  return trace;
}

const char *refusal_of(lap_str text, const lap_trace_options *options) {
  static lap_trace_error error;
  assert_null(lap_trace_read(text.data, text.size, "t.json", options, &error));
  return error.message;
}

static int compare_lines(const void *a, const void *b) {
  return lap_str_compare(lap_text_view(a), lap_text_view(b));
}

lap_str totals_of(const lap_trace *trace, lap_kind kind, lap_dimension by) {
  const uint32_t key_count = lap_trace_key_count(trace, by);
  const lap_keys keys = lap_trace_keys(trace, by);
  lap_group *groups = calloc(key_count + 1, sizeof *groups);
  lap_text *lines = calloc(key_count + 1, sizeof *lines);
  assert_int_equal(lap_query_groups(&(lap_selection){.rows = lap_trace_rows(trace, kind)}, &keys,
                                    groups, key_count, NULL)
                       .flags,
                   0);
  size_t count = 0;
  for (uint32_t key = 0; key < key_count; key++) {
    if (!groups[key].count) continue;
    lap_trace_put_label(trace, by, key, &lines[count]);
    lap_text_printf(&lines[count++], " %llu %lld %lld", (unsigned long long)groups[key].count,
                    (long long)groups[key].sum_ns, (long long)groups[key].self_ns);
  }
  qsort(lines, count, sizeof *lines, compare_lines);
  lap_text_clear(&totals);
  for (size_t i = 0; i < count; i++) {
    lap_text_put(&totals, i ? "; " : "");
    lap_text_append(&totals, lap_text_view(&lines[i]));
    lap_text_free(&lines[i]);
  }
  free(groups);
  free(lines);
  return lap_text_view(&totals);
}

uint64_t warning_count(const lap_trace *trace, const char *code) {
  lap_trace_warning warning;
  for (uint32_t i = 0; lap_trace_warning_at(trace, i, &warning); i++)
    if (strcmp(warning.code, code) == 0) return warning.count;
  return 0;
}

static bool collect(void *context, lap_str bytes) {
  lap_text_append(context, bytes);
  return true;
}

void export_text(const lap_trace *trace, lap_trace_format format, lap_kind kind, lap_text *out) {
  lap_text_clear(out);
  assert_true(lap_export(trace, format, kind, &(lap_sink){collect, out}));
}
