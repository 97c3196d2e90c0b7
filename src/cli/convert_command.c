#include "cli/analysis.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/parquet_output.h"
#include "cli/terminal.h"
#include "os/interrupts.h"

#define FORMAT_WORDS "chrome|speedscope|folded|csv|lap|perfetto|parquet"
enum { FORMAT_PARQUET = LAP_FORMAT_PERFETTO + 1 };

// Negative if the ending names none.
static int format_by_ending(const char *path) {
  static const struct {
    const char *ending;
    int format;
  } ENDINGS[] = {{".speedscope.json", LAP_FORMAT_SPEEDSCOPE},
                 {".speedscope", LAP_FORMAT_SPEEDSCOPE},
                 {".json", LAP_FORMAT_CHROME},
                 {".folded", LAP_FORMAT_FOLDED},
                 {".collapsed", LAP_FORMAT_FOLDED},
                 {".txt", LAP_FORMAT_FOLDED},
                 {".csv", LAP_FORMAT_CSV},
                 {".lap", LAP_FORMAT_LAP},
                 {".pftrace", LAP_FORMAT_PERFETTO},
                 {".perfetto-trace", LAP_FORMAT_PERFETTO},
                 {".parquet", FORMAT_PARQUET}};
  for (size_t i = 0; i < LAP_COUNT_OF(ENDINGS); i++) {
    const size_t size = strlen(ENDINGS[i].ending);
    if (strlen(path) >= size && strcasecmp(path + strlen(path) - size, ENDINGS[i].ending) == 0)
      return ENDINGS[i].format;
  }
  return -1;
}

static int check_output(const char *input, const char *output, int *format) {
  if (!output) return lap_print_error("convert needs -o OUT. See gpulap convert --help");
  if (*format < 0) *format = format_by_ending(output);
  if (*format < 0)
    return lap_print_error(
        "the ending of %s names no format. Use .json, .speedscope.json, .folded, "
        ".csv, .lap, .pftrace or .parquet, or give --format",
        output);
  if (lap_is_same_file(input, output))
    return lap_print_error("%s is the input, and converting would replace it. Choose another name",
                           output);
  return LAP_GO_ON;
}

typedef struct {
  lap_analysis_settings analysis;
  lap_parquet_settings parquet;
  const char *output;
  int format;
  bool drops_arguments, clips, is_forced;
} settings;

static int print_outcome(const lap_analysis *analysis, const settings *wanted) {
  lap_text out = {0};
  lap_json_writer json = {.out = &out};
  if (wanted->analysis.json) {
    lap_json_open_object(&json, NULL);
    lap_json_put_string(&json, "output", wanted->output);
    lap_json_open_object(&json, "rows");
    for (int kind = 0; kind < LAP_KIND_COUNT; kind++)
      lap_json_put_int(&json, lap_kind_name((lap_kind)kind),
                       (int64_t)lap_trace_row_count(analysis->trace, (lap_kind)kind));
    lap_json_close_object(&json);
    lap_analysis_end_json(analysis, &json, (lap_query_status){0});
  }
  return lap_analysis_print(analysis, &out, wanted->analysis.json);
}

static int convert(lap_analysis *analysis, const char *path, const settings *wanted) {
  const bool keeps_arguments = !wanted->drops_arguments && (wanted->format == LAP_FORMAT_CHROME ||
                                                            wanted->format == LAP_FORMAT_PERFETTO ||
                                                            wanted->format == LAP_FORMAT_LAP);
  int status = lap_analysis_select(analysis, path, &wanted->analysis, keeps_arguments);
  if (status != LAP_GO_ON) return status;
  const int64_t origin_ns = analysis->trace->origin_ns;
  status = lap_analysis_cut(analysis, wanted->clips);
  if (status != LAP_GO_ON) return status;
  // An event has the same time in a cut as in the whole. A .lap file's times are absolute anyway.
  if (wanted->format != LAP_FORMAT_LAP) {
    analysis->trace->origin_ns = origin_ns;
    analysis->trace->end_ns = LAP_MAX(analysis->trace->end_ns, origin_ns);
  }
  lap_warn(&analysis->trace->warnings, "made_up_order",
           !lap_trace_has_timeline(analysis->trace) &&
               (wanted->format == LAP_FORMAT_CHROME || wanted->format >= LAP_FORMAT_PERFETTO),
           "This format needs times, so the samples are laid end to end, with a nanosecond for "
           "each unit of weight. Their order in it means nothing.");
  if (strcmp(wanted->output, "-") != 0) lap_ignore_write_signals();
  lap_show_progress("Writing %s", wanted->output);
  lap_trace_error error;
  if (wanted->format == FORMAT_PARQUET)
    status = lap_save_parquet(&wanted->parquet, path, analysis, wanted->output);
  else if (!lap_trace_save(analysis->trace, wanted->output, (lap_trace_format)wanted->format,
                           analysis->kind, &error))
    status = lap_print_error("%s", error.message);
  return status == LAP_GO_ON ? print_outcome(analysis, wanted) : status;
}

static int open_and_convert(const char *path, settings *wanted) {
  int status = check_output(path, wanted->output, &wanted->format);
  if (status == LAP_GO_ON)
    status = lap_guard_output(wanted->output,
                              wanted->format == LAP_FORMAT_CHROME     ? LAP_FILE_CHROME_TRACE
                              : wanted->format == LAP_FORMAT_LAP      ? LAP_FILE_LAP
                              : wanted->format == LAP_FORMAT_PERFETTO ? LAP_FILE_PERFETTO_TRACE
                                                                      : LAP_FILE_OTHER,
                              wanted->is_forced);
  if (status != LAP_GO_ON) return status;
  if (wanted->analysis.json && strcmp(wanted->output, "-") == 0)
    return lap_print_error("--json and -o - both need standard output");
  const bool is_parquet = wanted->format == FORMAT_PARQUET;
  status = lap_prepare_parquet(&wanted->parquet, is_parquet, path);
  if (status != LAP_GO_ON) return status;
  lap_analysis analysis = {0};
  status = convert(&analysis, path, wanted);
  lap_analysis_close(&analysis);
  return status;
}

int lap_convert_command(char **words) {
  settings wanted = {.analysis.kind = -1, .parquet.table = -1, .format = -1};
  const lap_option options[] = {
      {"-o, --output", "OUT", LAP_OPTION_TEXT, &wanted.output,
       "The file to write, or - for standard output"},
      {"--force", NULL, LAP_OPTION_FLAG, &wanted.is_forced,
       "Replace a capture or a trace of another format"},
      {"--format", FORMAT_WORDS, LAP_OPTION_CHOICE, &wanted.format,
       "Write this, whatever OUT ends in"},
      {"--kind", LAP_KIND_WORDS, LAP_OPTION_CHOICE, &wanted.analysis.kind,
       "The rows for folded stacks and CSV"},
      LAP_SELECTION_OPTIONS(wanted.analysis),
      {"--clip", NULL, LAP_OPTION_FLAG, &wanted.clips,
       "Also keep spans that reach into the range, and clip all to it"},
      {"--no-arguments", NULL, LAP_OPTION_FLAG, &wanted.drops_arguments,
       "Leave out the events' arguments"},
      LAP_PARQUET_OPTIONS(wanted.parquet),
      {"--json", NULL, LAP_OPTION_FLAG, &wanted.analysis.json,
       "Print the row counts and warnings as JSON"},
      LAP_LOAD_OPTIONS(wanted.analysis),
  };
  const lap_syntax syntax = {
      "convert",
      "FILE -o OUT",
      "Writes a trace, or a cut of it, as Chrome JSON (.json), for speedscope (.speedscope.json),\n"
      "for Perfetto (.pftrace), as folded stacks (.folded), CSV (.csv), Parquet (.parquet), or\n"
      "columns that open at once (.lap).",
      options,
      LAP_COUNT_OF(options),
      1,
      1};
  lap_arguments arguments;
  int status = lap_parse_arguments(&syntax, words, &arguments);
  if (status == LAP_GO_ON) status = open_and_convert(arguments.operands.items[0], &wanted);
  lap_parquet_settings_free(&wanted.parquet);
  LAP_RELEASE(wanted.analysis.where);
  LAP_RELEASE(arguments.operands);
  return status;
}
