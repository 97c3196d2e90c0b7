#include "cli/analysis.h"
#include "cli/commands.h"
#include "cli/terminal.h"

#include <signal.h>
#include <strings.h>
#include <sys/stat.h>

#define FORMAT_WORDS "chrome|speedscope|folded|csv|lap"

// Negative if the ending names none.
static int format_by_ending(const char *path) {
  static const struct {
    const char *ending;
    lap_trace_format format;
  } ENDINGS[] = {{".speedscope.json", LAP_FORMAT_SPEEDSCOPE},
                 {".speedscope", LAP_FORMAT_SPEEDSCOPE},
                 {".json", LAP_FORMAT_CHROME},
                 {".folded", LAP_FORMAT_FOLDED},
                 {".collapsed", LAP_FORMAT_FOLDED},
                 {".txt", LAP_FORMAT_FOLDED},
                 {".csv", LAP_FORMAT_CSV},
                 {".lap", LAP_FORMAT_LAP}};
  for (size_t i = 0; i < LAP_COUNT_OF(ENDINGS); i++) {
    const size_t size = strlen(ENDINGS[i].ending);
    if (strlen(path) >= size && strcasecmp(path + strlen(path) - size, ENDINGS[i].ending) == 0)
      return (int)ENDINGS[i].format;
  }
  return -1;
}

static int check_output(const char *input, const char *output, int *format) {
  if (!output) return lap_complain("convert needs -o OUT. See gpulap convert --help");
  if (*format < 0) *format = format_by_ending(output);
  if (*format < 0)
    return lap_complain("the ending of %s names no format. Use .json, .speedscope.json, .folded, "
                        ".csv or .lap, or give --format",
                        output);
  struct stat in, out;
  if (stat(input, &in) == 0 && stat(output, &out) == 0 && S_ISREG(in.st_mode) &&
      in.st_dev == out.st_dev && in.st_ino == out.st_ino)
    return lap_complain("%s is the input, and converting would replace it. Choose another name",
                        output);
  return LAP_GO_ON;
}

static int save(const lap_analysis *analysis, const char *output, lap_trace_format format,
                bool is_json) {
  lap_trace_error error;
  signal(SIGXFSZ, SIG_IGN);
  lap_show_progress("Writing %s", output);
  if (!lap_trace_save(analysis->trace, output, format, analysis->kind, &error))
    return lap_complain("%s", error.message);
  lap_text out = {0};
  lap_json_writer json = {.out = &out};
  if (is_json) {
    lap_json_open_object(&json, NULL);
    lap_json_put_string(&json, "output", output);
    lap_json_open_object(&json, "rows");
    for (int kind = 0; kind < LAP_KIND_COUNT; kind++)
      lap_json_put_int(&json, lap_kind_name((lap_kind)kind),
                       (int64_t)lap_trace_row_count(analysis->trace, (lap_kind)kind));
    lap_json_close_object(&json);
    lap_analysis_end_json(analysis, &json, (lap_query_status){0});
  }
  return lap_analysis_print(analysis, &out, is_json);
}

int lap_convert_command(char **words) {
  lap_analysis_settings settings = {.kind = -1};
  const char *output = NULL;
  int format = -1;
  bool drops_arguments = false;
  const lap_option options[] = {
      {"-o, --output", "OUT", LAP_OPTION_TEXT, &output,
       "The file to write, or - for standard output"},
      {"--format", FORMAT_WORDS, LAP_OPTION_CHOICE, &format, "Write this, whatever OUT ends in"},
      {"--kind", LAP_KIND_WORDS, LAP_OPTION_CHOICE, &settings.kind,
       "The rows for folded stacks and CSV"},
      {"--no-arguments", NULL, LAP_OPTION_FLAG, &drops_arguments,
       "Leave out the events' arguments"},
      {"--json", NULL, LAP_OPTION_FLAG, &settings.json,
       "Print the input's row counts and warnings as JSON"},
      LAP_LOAD_OPTIONS(settings),
  };
  const lap_syntax syntax = {
      "convert",
      "FILE -o OUT",
      "Writes a trace as Chrome JSON (.json), for speedscope (.speedscope.json), as folded "
      "stacks\n(.folded), as CSV (.csv), or as columns that open at once (.lap).",
      options,
      LAP_COUNT_OF(options),
      1,
      1};
  lap_arguments arguments;
  lap_analysis analysis = {0};
  int status = lap_parse_arguments(&syntax, words, &arguments);
  if (status == LAP_GO_ON) status = check_output(arguments.operands.items[0], output, &format);
  if (status == LAP_GO_ON && settings.json && output && strcmp(output, "-") == 0)
    status = lap_complain("--json and -o - both need standard output");
  if (status == LAP_GO_ON)
    status = lap_analysis_load(&analysis, arguments.operands.items[0], &settings,
                               !drops_arguments &&
                                   (format == LAP_FORMAT_CHROME || format == LAP_FORMAT_LAP));
  if (status == LAP_GO_ON)
    status = save(&analysis, output, (lap_trace_format)format, settings.json);
  lap_analysis_close(&analysis);
  LAP_RELEASE(arguments.operands);
  return status;
}
