#include "cli/commands.h"
#include "cli/record_outcome.h"
#include "cli/record_program.h"
#include "cli/terminal.h"
#include "os/interrupts.h"
#include "recording/page/page_source.h"

#define PEER_PATIENCE_NS (10 * LAP_SECOND_NS)
#define PAGE_ONLY_TEXT                                                                             \
  "--click, --setup, --start-mark, --stop-mark, --window and --isolate are for pages"
#define LEAST_INTERVAL_NS (10 * LAP_US_NS)

static int record_page(const lap_recording_settings *settings, const char *target,
                       const lap_page_source_options *serving) {
  lap_recording recording = {0};
  lap_page_source source = {0};
  lap_error error = {0};
  int status = lap_recording_open(&recording, settings, target, true);
  if (status == LAP_EXIT_OK && !lap_page_source_open(&source, target, serving, &error))
    status = lap_print_error("%s", error.message);
  if (status == LAP_EXIT_OK)
    status = lap_recording_run_page(&recording, settings, lap_text_c_string(&source.url));
  if (status == LAP_EXIT_OK) status = lap_print_page_outcome(&recording, settings->json);
  lap_page_source_close(&source);
  lap_recording_free(&recording);
  return status;
}

static bool steers_page(const lap_recording_settings *settings) {
  return settings->steps.count || settings->start_mark || settings->stop_mark || settings->window;
}

static int record_peer(lap_recording_settings *settings, const lap_peer *peer) {
  const bool is_browser = peer->kind == LAP_PEER_BROWSER;
  const char *url = lap_text_c_string(&peer->target_url);
  if (!is_browser && (settings->reloads || settings->traces || settings->trace_categories))
    return lap_print_error(
        "%s is not a browser, and --reload and --trace are for pages. To record a "
        "script from its start: gpulap record -- node app.js",
        peer->endpoint.name);
  if (!is_browser && steers_page(settings)) return lap_print_error(PAGE_ONLY_TEXT);
  if (peer->match_count > 1)
    lap_print_note("Of %u tabs, recording %s. Part of an address or a title picks another.",
                   peer->match_count, url);
  settings->peer = peer;
  lap_recording recording = {0};
  int status = lap_recording_open(&recording, settings, url, true);
  if (status == LAP_EXIT_OK)
    status = is_browser ? lap_recording_run_page(&recording, settings, url)
                        : lap_recording_run_script(&recording, settings);
  if (status == LAP_EXIT_OK) status = lap_print_page_outcome(&recording, settings->json);
  lap_recording_free(&recording);
  settings->peer = NULL;
  return status;
}

static int attach(lap_recording_settings *settings, const char *address,
                  const lap_arguments *arguments) {
  if (arguments->after_dashes || arguments->operands.count > 1)
    return lap_print_error("--attach takes no command, and at most one word that picks a tab");
  if (settings->headless || settings->software || settings->browser ||
      settings->browser_arguments.count)
    return lap_print_error(
        "--attach starts no browser, so --headless, --software and --browser do not apply");
  if (!settings->budget_ns) settings->budget_ns = LAP_DEFAULT_BUDGET_NS;
  lap_peer peer = {0};
  lap_error error = {0};
  lap_catch_interrupts();
  const bool is_found =
      lap_endpoint_parse(&peer.endpoint, address,
                         settings->patience_ns ? settings->patience_ns : PEER_PATIENCE_NS,
                         &error) &&
      lap_peer_find(&peer, arguments->operands.count ? arguments->operands.items[0] : NULL, &error);
  const int status = is_found ? record_peer(settings, &peer) : lap_print_error("%s", error.message);
  lap_peer_free(&peer);
  return status;
}

static int record(lap_recording_settings *settings, const lap_program_settings *program,
                  const lap_page_source_options *serving, const lap_arguments *arguments) {
  if (!arguments->operands.count)
    return lap_print_error("record needs URL|FILE|FOLDER | -- COMMAND... | --attach HOST:PORT. See "
                           "gpulap record --help");
  if (settings->reloads) return lap_print_error("--reload is for --attach");
  const char *first = arguments->operands.items[0];
  if (arguments->after_dashes && *arguments->after_dashes) {
    if (*arguments->after_dashes != first)
      return lap_print_error("record takes a page or a command, not both '%s' and '%s'", first,
                             *arguments->after_dashes);
    if (serving->root || settings->headless || settings->software || settings->browser ||
        settings->browser_arguments.count || settings->traces || settings->trace_categories)
      return lap_print_error("--root, --headless, --software, --trace and --browser are for "
                             "pages, not for a command");
    if (serving->isolates || steers_page(settings)) return lap_print_error(PAGE_ONLY_TEXT);
    return lap_record_program_command(settings, program, arguments->after_dashes);
  }
  if (arguments->operands.count > 1)
    return lap_print_error(
        "record does not expect '%s'. To record a program: gpulap record -- COMMAND...",
        arguments->operands.items[1]);
  if (settings->interval_ns)
    return lap_print_error("--interval is for Node and Deno. Samples of a page come with --trace");
  if (program->probe)
    return lap_print_error("--probe is for a command: gpulap record -- COMMAND...");
  if (program->starts_paused || program->keeps_starts)
    return lap_print_error(
        "--paused and --timeline are for a command: gpulap record -- COMMAND...");
  if (!settings->budget_ns) settings->budget_ns = LAP_DEFAULT_BUDGET_NS;
  return record_page(settings, first, serving);
}

int lap_record_command(char **words) {
  lap_recording_settings settings = LAP_DEFAULT_RECORDING_SETTINGS;
  settings.budget_ns = 0; // a program may have its own
  lap_program_settings program = {0};
  lap_page_source_options serving = {.on_refusal = lap_print_warning_from_thread};
  const char *address = NULL;
  const lap_option options[] = {
      LAP_RECORDING_OPTIONS(settings),
      {"--root", "FOLDER", LAP_OPTION_TEXT, &serving.root,
       "Serve a local page from this folder above it"},
      {"--isolate", NULL, LAP_OPTION_FLAG, &serving.isolates,
       "Serve a local page with COOP and COEP headers, as threads need"},
      {"--click", "SELECTOR", LAP_OPTION_STEP, &settings.steps,
       "Click this element before recording; may be repeated"},
      {"--setup", "FILE.js", LAP_OPTION_STEP, &settings.steps,
       "Run this script in the page before recording; may be repeated"},
      {"--start-mark", "NAME", LAP_OPTION_TEXT, &settings.start_mark,
       "Start when the page calls performance.mark(NAME)"},
      {"--stop-mark", "NAME", LAP_OPTION_TEXT, &settings.stop_mark,
       "Stop when the page calls performance.mark(NAME)"},
      {"--wait", "SECONDS", LAP_OPTION_SECONDS, &settings.patience_ns,
       "How long to wait for a frame, an element or a mark"},
      {"--attach", "HOST:PORT", LAP_OPTION_TEXT, &address,
       "Record a browser, Node or Deno that has this debugging port"},
      {"--reload", NULL, LAP_OPTION_FLAG, &settings.reloads,
       "With --attach, load the page again with the probe in it"},
      {"--interval", "MS", LAP_OPTION_MILLISECONDS, &settings.interval_ns,
       "Time between samples of Node or Deno, such as 100us (1ms)"},
      {"--paused", NULL, LAP_OPTION_FLAG, &program.starts_paused,
       "Record a command only after SIGUSR1, which opens and closes segments"},
      {"--timeline", NULL, LAP_OPTION_FLAG, &program.keeps_starts,
       "Keep the start time of each CPU scope of a command"},
      {"--probe", "auto|webgpu|vulkan", LAP_OPTION_CHOICE, &program.probe,
       "Record a command's GPU work only at this API (auto)"},
  };
  const lap_syntax syntax = {
      "record",
      "URL|FILE|FOLDER | -- COMMAND... | --attach HOST:PORT [TAB]",
      "Opens a page in Chromium and records its frames until a limit, Ctrl-C or the\nwindow "
      "closing. A file or folder is served on loopback.\n\nAfter --, runs Node, Deno or a native "
      "program and "
      "records it until it ends. Options come before --.",
      options,
      LAP_COUNT_OF(options),
      0,
      UINT32_MAX};
  lap_arguments arguments;
  int status = lap_parse_arguments(&syntax, words, &arguments);
  if (status == LAP_GO_ON && settings.interval_ns &&
      (settings.interval_ns < LEAST_INTERVAL_NS || settings.interval_ns > LAP_SECOND_NS))
    status = lap_print_error("--interval takes from 10us to 1s. A bare number is milliseconds");
  if (status == LAP_GO_ON && address && serving.isolates)
    status =
        lap_print_error("--isolate is for a file or folder that gpulap serves, not for --attach");
  if (status == LAP_GO_ON)
    status = address ? attach(&settings, address, &arguments)
                     : record(&settings, &program, &serving, &arguments);
  LAP_RELEASE(arguments.operands);
  LAP_RELEASE(settings.browser_arguments);
  LAP_RELEASE(settings.steps);
  return status;
}
