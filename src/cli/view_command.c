#include "cli/commands.h"
#include "cli/terminal.h"
#include "cli/viewing.h"

// WebAssembly gets the image in one block, and its allocator's largest is this.
enum { MOST_REPORT_MIB = 256 };

static int write_report(const char *path, const char *report_path,
                        const lap_view_settings *settings) {
  if (settings->most_report_mib > MOST_REPORT_MIB)
    return lap_print_error("--max-size takes at most %d", MOST_REPORT_MIB);
  const int status = lap_write_view_report(path, report_path, settings);
  if (status != LAP_EXIT_OK || strcmp(report_path, "-") == 0) return status;
  if (!settings->analysis.json) {
    lap_print_note("Wrote %s", report_path);
    return status;
  }
  lap_text out = {0};
  lap_json_writer json = {.out = &out};
  lap_json_open_object(&json, NULL);
  lap_json_put_string(&json, "file", report_path);
  lap_json_close_object(&json);
  lap_json_end_line(&json);
  return lap_print_result(&out);
}

int lap_view_command(char **words) {
  lap_view_settings settings = {0};
  const char *report_path = NULL;
  bool follows = false;
  const lap_option options[] = {
      {"-o, --output", "REPORT.html", LAP_OPTION_TEXT, &report_path,
       "Write one file that needs no server"},
      {"--force", NULL, LAP_OPTION_FLAG, &settings.is_forced, "Let -o replace a capture or trace"},
      {"--max-size", "MIB", LAP_OPTION_COUNT, &settings.most_report_mib,
       "Shorten a report with more data than this (32)"},
      {"--port", "N", LAP_OPTION_INTEGER, &settings.port,
       "Listen on this port of 127.0.0.1 (any free one)"},
      {"--no-open", NULL, LAP_OPTION_FLAG, &settings.stays_closed,
       "Print the address, and start no browser"},
      {"--follow", NULL, LAP_OPTION_FLAG, &follows, "Show a capture while it is being written"},
      {"--budget", "MS", LAP_OPTION_MILLISECONDS, &settings.budget_ns,
       "The frame budget (the capture's, else 25)"},
      {"--backend", "auto|cpu|gpu", LAP_OPTION_CHOICE, &settings.analysis.backend,
       "Where the analysis adds up (auto)"},
      {"--json", NULL, LAP_OPTION_FLAG, &settings.analysis.json,
       "Print the address or the file as JSON"},
      LAP_LOAD_OPTIONS(settings.analysis),
  };
  const lap_syntax syntax = {"view",
                             "[BASE] FILE",
                             "Opens a capture, a Chrome trace, a CPU profile or a .lap file in the "
                             "browser.\nWith BASE, it compares the two runs.",
                             options,
                             LAP_COUNT_OF(options),
                             1,
                             2};
  lap_arguments arguments;
  int status = lap_parse_arguments(&syntax, words, &arguments);
  if (status == LAP_GO_ON) {
    const char *path = arguments.operands.items[arguments.operands.count - 1];
    const char *base = settings.base_path =
        arguments.operands.count > 1 ? arguments.operands.items[0] : NULL;
    if (base && (follows || report_path))
      status = lap_print_error(
          "--follow and -o take one file. For a page that compares two, use gpulap compare -o");
    else if (base && (strcmp(base, "-") == 0 || strcmp(path, "-") == 0))
      status = lap_print_error("two runs must be files, and not standard input");
    else if (follows && (report_path || strcmp(path, "-") == 0))
      status = lap_print_error("--follow takes a capture's path, and no -o");
    else if (report_path)
      status = write_report(path, report_path, &settings);
    else if (follows)
      lap_follow_view(path, &settings);
    else
      lap_serve_view(path, &settings);
  }
  LAP_RELEASE(arguments.operands);
  return status;
}
