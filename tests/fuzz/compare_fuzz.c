// Two captures or traces, parted by a form feed, on their way to a comparison. The second is also
// cut, and taken for a budget file for the first.
#include "analysis/check/check.h"
#include "analysis/compare/output.h"
#include "engine/store/cut.h"
#include "fuzz/fuzzing.h"

static void check(const lap_summary *summary, lap_str budget_file) {
  lap_limits limits = {0};
  lap_check result = {0};
  lap_text out = {0};
  if (lap_limits_read(&limits, budget_file, "limits", &(lap_error){0}) &&
      lap_check_run(&result, summary, &limits)) {
    lap_check_json(&out, &result);
    fuzz_check_json(lap_text_view(&out));
    lap_check_junit(&out, &result, "input");
  }
  lap_text_free(&out);
  lap_check_free(&result);
  lap_limits_free(&limits);
}

static void read_capture(lap_run *run, lap_str text, lap_str budget_file) {
  lap_trace *trace = lap_trace_read(text.data, text.size, "input", NULL, NULL);
  lap_summary summary = {0};
  if (trace && trace->frames && lap_summarize(&summary, trace->frames, &(lap_summary_options){0}) &&
      lap_run_of_capture(run, &summary, -1))
    check(&summary, budget_file);
  lap_summary_free(&summary);
  lap_trace_close(trace);
}

static void read_trace(lap_run *run, lap_str text, size_t choice) {
  lap_trace *trace = lap_trace_read(text.data, text.size, "input",
                                    &(lap_trace_options){.keep_arguments = true}, NULL);
  if (!trace) return;
  const lap_cut range = {.from_ns = trace->origin_ns,
                         .to_ns = trace->origin_ns / 4 + trace->end_ns / 4 * 3,
                         .clips = choice & 1};
  lap_trace *cut = lap_trace_cut(trace, &range, NULL);
  const lap_kind kind = (lap_kind)(choice / 2 % 3);
  const lap_per per = kind == LAP_KIND_SAMPLES ? LAP_PER_RUN : (lap_per)(choice / 6 % 3);
  if (cut) lap_run_of_trace(run, cut, &(lap_trace_measure){kind, per, choice / 18 % 2});
  lap_trace_close(cut);
  lap_trace_close(trace);
}

static void compare(lap_run runs[2]) {
  lap_comparison comparison = {
      .runs = runs, .run_count = 2, .base_count = 1, .options = LAP_DEFAULT_COMPARE_OPTIONS};
  lap_text out = {0};
  if (runs[0].used_count && runs[1].used_count && lap_compare(&comparison)) {
    lap_comparison_json(&out, &comparison);
    fuzz_check_json(lap_text_view(&out));
    lap_comparison_text(&out, &comparison,
                        &(lap_report_style){NULL, LAP_LEAST_REPORT_COLUMNS, 5, false});
    lap_comparison_markdown(&out, &comparison, 5);
    if (memchr(out.data, '\x1B', out.size)) abort();
    lap_text_clear(&out);
    lap_comparison_page(&out, &comparison, 5);
    if (strstr(out.data, "<script")) abort();
  }
  lap_text_free(&out);
  lap_comparison_free(&comparison);
  lap_run_free(&runs[0]);
  lap_run_free(&runs[1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const uint8_t *border = memchr(data, '\f', size);
  const lap_str base = {(const char *)data, border ? (size_t)(border - data) : size};
  const lap_str new = border ? (lap_str){(const char *)border + 1, size - base.size - 1} : base;
  lap_run captures[2] = {{.file_name = "base"}, {.file_name = "new"}},
          traces[2] = {captures[0], captures[1]};
  read_capture(&captures[0], base, new);
  read_capture(&captures[1], new, base);
  compare(captures);
  read_trace(&traces[0], base, size);
  read_trace(&traces[1], new, size);
  compare(traces);
  return 0;
}
