#include "cli/commands.h"
#include "cli/record_outcome.h"
#include "cli/record_program.h"
#include "cli/terminal.h"
#include "session/page_source.h"

static int record_page(const lap_recording_settings *settings, const char *target,
                       const char *root) {
  lap_recording recording = {0};
  lap_page_source source = {0};
  lap_error error = {0};
  int status = lap_recording_open(&recording, settings, target, true);
  if (status == LAP_EXIT_OK && !lap_page_source_open(&source, target, root, &error))
    status = lap_complain("%s", error.message);
  if (status == LAP_EXIT_OK)
    status = lap_recording_run_page(&recording, settings, lap_text_c_string(&source.url));
  if (status == LAP_EXIT_OK) status = lap_print_page_outcome(&recording, settings->json);
  lap_page_source_close(&source);
  lap_recording_free(&recording);
  return status;
}

static int record(lap_recording_settings *settings, const lap_program_settings *program,
                  const char *root, const lap_arguments *arguments) {
  const char *first = arguments->operands.items[0];
  if (arguments->after_dashes && *arguments->after_dashes) {
    if (*arguments->after_dashes != first)
      return lap_complain("record takes a page or a command, not both '%s' and '%s'", first,
                          *arguments->after_dashes);
    if (root || settings->patience_ns || settings->headless || settings->software ||
        settings->browser || settings->browser_arguments.count || settings->traces ||
        settings->trace_categories)
      return lap_complain("--root, --wait, --headless, --software, --trace and --browser are for "
                          "pages, not for a command");
    return lap_record_program_command(settings, program, arguments->after_dashes);
  }
  if (arguments->operands.count > 1)
    return lap_complain(
        "record does not expect '%s'. To record a program: gpulap record -- COMMAND...",
        arguments->operands.items[1]);
  if (program->starts_paused || program->keeps_starts)
    return lap_complain("--paused and --timeline are for a command: gpulap record -- COMMAND...");
  if (!settings->budget_ns) settings->budget_ns = LAP_DEFAULT_BUDGET_NS;
  return record_page(settings, first, root);
}

int lap_record_command(char **words) {
  lap_recording_settings settings = LAP_DEFAULT_RECORDING_SETTINGS;
  settings.budget_ns = 0; // a program may have its own
  lap_program_settings program = {0};
  const char *root = NULL;
  const lap_option options[] = {
      LAP_RECORDING_OPTIONS(settings),
      {"--root", "FOLDER", LAP_OPTION_TEXT, &root, "Serve a local page from this folder above it"},
      {"--wait", "SECONDS", LAP_OPTION_SECONDS, &settings.patience_ns,
       "How long a page may go without frames"},
      {"--paused", NULL, LAP_OPTION_FLAG, &program.starts_paused,
       "Record a command only after SIGUSR1, which opens and closes segments"},
      {"--timeline", NULL, LAP_OPTION_FLAG, &program.keeps_starts,
       "Keep the start time of each CPU scope of a command"},
  };
  const lap_syntax syntax = {
      "record",
      "URL|FILE|FOLDER | -- COMMAND...",
      "Opens a page in Chromium and records its frames until a limit, Ctrl-C or the\nwindow "
      "closing. A file or folder is served on loopback.\n\nAfter --, runs a native program and "
      "records it until it ends. Options come before --.",
      options,
      LAP_COUNT_OF(options),
      1,
      UINT32_MAX};
  lap_arguments arguments;
  int status = lap_parse_arguments(&syntax, words, &arguments);
  if (status == LAP_GO_ON) status = record(&settings, &program, root, &arguments);
  LAP_RELEASE(arguments.operands);
  LAP_RELEASE(settings.browser_arguments);
  return status;
}
