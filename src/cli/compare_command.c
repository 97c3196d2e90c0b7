#include "analysis/compare/output.h"
#include "cli/analysis.h"
#include "cli/commands.h"
#include "cli/comparing.h"
#include "cli/input.h"
#include "cli/reporting.h"
#include "cli/terminal.h"

#include <math.h>

enum { MOST_COLUMNS = 140 };

typedef struct {
  lap_words files[2]; // by side
  lap_report_settings report;
  lap_analysis_settings analysis;
  int64_t threshold, least_share, confidence, drift; // in millionths of a percent
  int64_t warm_up_frames;
  int per;
  const char *page;
  lap_text *viewer_json; // if set, it gets the result, and nothing is printed
  bool markdown, is_inclusive, is_forced;
} settings;

static int read_frames(lap_run *run, lap_frame_table *table, const settings *wanted) {
  lap_summary summary = {0};
  const int64_t segment_id = wanted->report.segment_id;
  lap_frame_table_coarsen(table, (lap_detail)wanted->report.detail);
  const bool has_memory =
      lap_summarize(&summary, table, &(lap_summary_options){0, segment_id >= 0, segment_id, 0}) &&
      lap_run_of_capture(run, &summary, wanted->warm_up_frames);
  // A run that is divided more coarsely than it was recorded has that coarser detail.
  for (int detail = wanted->report.detail + 1; detail < LAP_DETAIL_COUNT; detail++)
    if (lap_str_is(lap_frame_table_name(table, table->detail), lap_detail_names[detail]))
      run->facts[LAP_FACT_DETAIL] =
          lap_strings_intern(&run->names, lap_str_of(lap_detail_names[wanted->report.detail]));
  lap_summary_free(&summary);
  return has_memory ? LAP_GO_ON : lap_print_error("out of memory");
}

// The first kind with enough rows to judge, if there is one.
static lap_kind kind_to_compare(const lap_trace *trace) {
  static const lap_kind KINDS[] = {LAP_KIND_SYNC, LAP_KIND_SAMPLES, LAP_KIND_ASYNC};
  for (uint64_t least = LAP_LEAST_BATCHES; least; least /= LAP_LEAST_BATCHES)
    for (size_t i = 0; i < LAP_COUNT_OF(KINDS); i++)
      if (lap_trace_row_count(trace, KINDS[i]) >= least) return KINDS[i];
  return LAP_KIND_SYNC;
}

// The first trace settles the kind for the others.
static int read_trace(lap_run *run, lap_analysis *analysis, settings *wanted) {
  if (wanted->analysis.kind < 0) analysis->kind = kind_to_compare(analysis->trace);
  int status = lap_analysis_cut(analysis, false);
  if (status == LAP_GO_ON) {
    wanted->analysis.kind = (int)analysis->kind;
    const bool has_samples = analysis->kind == LAP_KIND_SAMPLES;
    const lap_per per = wanted->per >= 0 ? (lap_per)wanted->per
                        : has_samples    ? LAP_PER_RUN
                                         : LAP_PER_CALL;
    if (has_samples && per == LAP_PER_CALL)
      status = lap_print_error("samples do not count calls. Use --per run or --per second");
    else if (!lap_run_of_trace(run, analysis->trace,
                               &(lap_trace_measure){analysis->kind, per, wanted->is_inclusive}))
      status = lap_print_error("out of memory");
    else if (!run->used_count)
      status = lap_print_error("%s has no %s rows to compare. See --kind", run->file_name,
                               lap_kind_name(analysis->kind));
  }
  return status;
}

static bool asks_for_trace(const settings *wanted) {
  const lap_analysis_settings *analysis = &wanted->analysis;
  return analysis->kind >= 0 || analysis->from || analysis->to || analysis->where.count ||
         wanted->per >= 0 || wanted->is_inclusive;
}

static int read_run(lap_run *run, const lap_run *first, settings *wanted, bool is_by_name) {
  lap_analysis analysis = {0};
  int status = lap_analysis_select(&analysis, run->file_name, &wanted->analysis, false);
  if (status == LAP_GO_ON)
    status = lap_analysis_need_timeline(&analysis, run->file_name, "compare");
  lap_frame_table *table = status == LAP_GO_ON ? analysis.trace->frames : NULL;
  // The capture of a script that never used WebGPU has only the samples in the files beside it.
  const bool has_frames =
      table && !is_by_name && (table->frames.count || table->gaps.count || !table->side_file_count);
  if (status == LAP_GO_ON)
    status = has_frames ? read_frames(run, table, wanted) : read_trace(run, &analysis, wanted);
  lap_analysis_close(&analysis);
  if (status != LAP_GO_ON) return status;
  if (has_frames != (first->per == LAP_PER_FRAME))
    return lap_print_error(
        "%s has frames, and %s has none. To compare both by span or function, add "
        "--kind sync or --kind samples",
        (has_frames ? run : first)->file_name, (has_frames ? first : run)->file_name);
  return run->used_count
             ? LAP_GO_ON
             : lap_print_error(
                   "%s has no frames to compare: %llu are warm-up, and %llu are partial or split",
                   run->file_name, (unsigned long long)run->warm_up_count,
                   (unsigned long long)run->partial_or_split_count);
}

static int print_comparison(const lap_comparison *comparison, const settings *wanted) {
  if (wanted->viewer_json) {
    lap_comparison_viewer_json(wanted->viewer_json, comparison);
    return wanted->viewer_json->failed ? lap_print_error("out of memory") : LAP_EXIT_OK;
  }
  lap_text out = {0};
  lap_error error = {0};
  const lap_report_style style = {
      NULL, LAP_MIN(LAP_MAX(lap_output_columns(), LAP_LEAST_REPORT_COLUMNS), MOST_COLUMNS),
      (size_t)wanted->report.most_parts, lap_output_has_colour()};
  if (wanted->page) {
    lap_comparison_page(&out, comparison, style.most_parts);
    lap_save_result(wanted->page, &out, &error);
    lap_text_clear(&out);
  }
  if (wanted->report.json)
    lap_comparison_json(&out, comparison);
  else if (wanted->markdown)
    lap_comparison_markdown(&out, comparison, style.most_parts);
  else if (!wanted->page || strcmp(wanted->page, "-") != 0)
    lap_comparison_text(&out, comparison, &style);
  const int status = lap_print_result(&out);
  if (!wanted->report.json) lap_print_warnings(&comparison->warnings);
  if (lap_error_is_set(&error)) return lap_print_error("%s", error.message);
  return status == LAP_EXIT_OK && comparison->verdict == LAP_VERDICT_REGRESSED
             ? LAP_EXIT_CHECK_FAILED
             : status;
}

static double fraction_of(int64_t millionths_of_percent, double fallback) {
  return millionths_of_percent < 0 ? fallback : (double)millionths_of_percent / 1e8;
}

static int compare_files(settings *wanted) {
  const lap_compare_options usual = LAP_DEFAULT_COMPARE_OPTIONS;
  const lap_words *bases = &wanted->files[LAP_BASE], *news = &wanted->files[LAP_NEW];
  lap_comparison comparison = {.runs = calloc(bases->count + news->count + 1, sizeof(lap_run)),
                               .run_count = bases->count + news->count,
                               .base_count = bases->count,
                               .options = {fraction_of(wanted->threshold, usual.threshold),
                                           fraction_of(wanted->least_share, usual.least_share),
                                           1 - fraction_of(wanted->confidence, 1 - usual.risk),
                                           fraction_of(wanted->drift, usual.drift)}};
  if (!comparison.runs) return lap_print_error("out of memory");
  const bool is_by_name = asks_for_trace(wanted);
  int status = LAP_GO_ON;
  for (uint32_t i = 0; status == LAP_GO_ON && i < comparison.run_count; i++) {
    comparison.runs[i].file_name =
        i < bases->count ? bases->items[i] : news->items[i - bases->count];
    status = read_run(&comparison.runs[i], comparison.runs, wanted, is_by_name);
  }
  if (status == LAP_GO_ON)
    status = lap_compare(&comparison) ? print_comparison(&comparison, wanted)
                                      : lap_print_error("out of memory");
  lap_comparison_free(&comparison);
  for (uint32_t i = 0; i < comparison.run_count; i++) lap_run_free(&comparison.runs[i]);
  free(comparison.runs);
  return status;
}

static int check_settings(settings *wanted, const lap_words *operands) {
  if (operands->count == 1)
    return lap_print_error(
        "%s is on no side. Give BASE and NEW, or put --base or --new before each file",
        operands->items[0]);
  for (uint32_t side = 0; side < operands->count; side++)
    if (!LAP_APPEND(wanted->files[side], operands->items[side]))
      return lap_print_error("out of memory");
  if (!wanted->files[LAP_BASE].count || !wanted->files[LAP_NEW].count)
    return lap_print_error("compare needs BASE and NEW. See gpulap compare --help");
  if (wanted->report.json + wanted->markdown + (wanted->page && strcmp(wanted->page, "-") == 0) > 1)
    return lap_print_error("choose one of --json, --markdown and -o - for standard output");
  const double confidence = fraction_of(wanted->confidence, NAN);
  if (confidence < 0.5 || confidence >= 1)
    return lap_print_error("--confidence takes a percentage from 50, and below 100");
  for (int side = LAP_BASE; wanted->page && side <= LAP_NEW; side++)
    LAP_EACH (const char *, file, wanted->files[side])
      if (lap_is_same_file(*file, wanted->page))
        return lap_print_error("%s is an input, and the page would replace it. Choose another name",
                               wanted->page);
  return lap_guard_output(wanted->page, LAP_FILE_OTHER, wanted->is_forced);
}

static settings default_settings(void) {
  settings wanted = {.report = LAP_DEFAULT_REPORT_SETTINGS,
                     .analysis.kind = -1,
                     .threshold = -1,
                     .least_share = -1,
                     .confidence = -1,
                     .drift = -1,
                     .warm_up_frames = -1,
                     .per = -1};
  wanted.report.most_parts = 25;
  return wanted;
}

int lap_compare_for_viewer(const char *base_path, const char *new_path,
                           const lap_analysis_settings *loading, lap_text *json) {
  settings wanted = default_settings();
  wanted.files[LAP_BASE] = (lap_words){.items = &base_path, .count = 1};
  wanted.files[LAP_NEW] = (lap_words){.items = &new_path, .count = 1};
  wanted.analysis.thread_count = loading->thread_count;
  wanted.analysis.memory_limit_mib = loading->memory_limit_mib;
  wanted.viewer_json = json;
  return compare_files(&wanted);
}

int lap_compare_command(char **words) {
  settings wanted = default_settings();
  const lap_option options[] = {
      {"--base", "FILE", LAP_OPTION_LIST, &wanted.files[LAP_BASE],
       "A run from before the change; repeat it for more"},
      {"--new", "FILE", LAP_OPTION_LIST, &wanted.files[LAP_NEW],
       "A run from after it; repeat it for more"},
      {"--threshold", "PERCENT", LAP_OPTION_PERCENT, &wanted.threshold,
       "The change that counts (10)"},
      {"--least-share", "PERCENT", LAP_OPTION_PERCENT, &wanted.least_share,
       "How much of the GPU's or the CPU's work a change must be (1)"},
      {"--confidence", "PERCENT", LAP_OPTION_PERCENT, &wanted.confidence,
       "How sure to be that no regression is noise (95)"},
      {"--drift", "PERCENT", LAP_OPTION_PERCENT, &wanted.drift,
       "Blame the machine for a change of all parts up to this"},
      {"--warm-up", "N", LAP_OPTION_INTEGER, &wanted.warm_up_frames,
       "Leave out the first N frames of each segment (a tenth)"},
      {"--segment", "N", LAP_OPTION_INTEGER, &wanted.report.segment_id, "Compare one segment"},
      {"--detail", LAP_DETAIL_WORDS, LAP_OPTION_CHOICE, &wanted.report.detail,
       "Divide GPU time more coarsely than it was recorded"},
      {"--kind", "sync|async|samples", LAP_OPTION_CHOICE, &wanted.analysis.kind,
       "Compare these rows by name, even of captures"},
      {"--per", "call|run|second", LAP_OPTION_CHOICE, &wanted.per,
       "What a name's time is for (call; for samples, run)"},
      {"--inclusive", NULL, LAP_OPTION_FLAG, &wanted.is_inclusive,
       "Take a name's time with its children's, not its self time"},
      LAP_SELECTION_OPTIONS(wanted.analysis),
      {"--top", "N", LAP_OPTION_COUNT, &wanted.report.most_parts,
       "Parts to list (25); JSON lists all"},
      {"--json", NULL, LAP_OPTION_FLAG, &wanted.report.json, "Print the result as JSON"},
      {"--markdown", NULL, LAP_OPTION_FLAG, &wanted.markdown,
       "Print it as Markdown, for a pull request"},
      {"-o, --output", "PAGE.html", LAP_OPTION_TEXT, &wanted.page,
       "Also write a page with both distributions"},
      {"--force", NULL, LAP_OPTION_FLAG, &wanted.is_forced, "Let -o replace a capture or trace"},
      LAP_LOAD_OPTIONS(wanted.analysis),
  };
  const lap_syntax syntax = {"compare",
                             "BASE NEW",
                             "Names what got slower between two captures, or two traces or "
                             "profiles, and then ends with status 1.",
                             options,
                             LAP_COUNT_OF(options),
                             0,
                             2};
  lap_arguments arguments;
  int status = lap_parse_arguments(&syntax, words, &arguments);
  if (status == LAP_GO_ON) status = check_settings(&wanted, &arguments.operands);
  if (status == LAP_GO_ON) status = compare_files(&wanted);
  LAP_RELEASE(wanted.files[LAP_BASE]);
  LAP_RELEASE(wanted.files[LAP_NEW]);
  LAP_RELEASE(wanted.analysis.where);
  LAP_RELEASE(arguments.operands);
  return status;
}
