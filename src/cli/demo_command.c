#include "cli/commands.h"
#include "cli/embedded.h"
#include "cli/recording.h"
#include "cli/reporting.h"
#include "cli/terminal.h"

#define DEMO_DURATION_NS (5 * LAP_SECOND_NS)

static int record_scene(lap_recording *recording, const lap_recording_settings *settings) {
  lap_served_file files[LAP_DEMO_FILE_COUNT];
  lap_embedded_demo(files);
  lap_error error = {0};
  lap_server *server = lap_server_start(
      &(lap_server_options){.files = files, .file_count = LAP_DEMO_FILE_COUNT}, &error);
  if (!server) return lap_complain("%s", error.message);
  lap_text url = {0};
  lap_server_put_url(server, "", &url);
  const int status = lap_recording_run_page(recording, settings, lap_text_c_string(&url));
  lap_text_free(&url);
  lap_server_stop(server);
  return status;
}

static int run_demo(lap_recording_settings *settings) {
  if (!settings->duration_ns && !settings->frame_count) settings->duration_ns = DEMO_DURATION_NS;
  lap_report_settings report = LAP_DEFAULT_REPORT_SETTINGS;
  report.json = settings->json;
  lap_recording recording = {0};
  int status = lap_recording_open(&recording, settings, "gpulap demo", false);
  if (status == LAP_EXIT_OK) status = record_scene(&recording, settings);
  const char *path = lap_text_c_string(&recording.writer.file.path);
  report.measurement = lap_text_view(&recording.measured);
  if (status == LAP_EXIT_OK) status = lap_print_report(path, &report);
  if (status == LAP_EXIT_OK)
    lap_print_note("The capture is in %s. To record a page of your own: gpulap record URL", path);
  lap_recording_free(&recording);
  return status;
}

int lap_demo_command(char **words) {
  lap_recording_settings settings = LAP_DEFAULT_RECORDING_SETTINGS;
  const lap_option options[] = {LAP_RECORDING_OPTIONS(settings)};
  const lap_syntax syntax = {"demo",
                             "",
                             "Records a bundled scene for five seconds and prints its report.",
                             options,
                             LAP_COUNT_OF(options),
                             0,
                             0};
  lap_arguments arguments;
  int status = lap_parse_arguments(&syntax, words, &arguments);
  if (status == LAP_GO_ON) status = run_demo(&settings);
  LAP_RELEASE(arguments.operands);
  LAP_RELEASE(settings.browser_arguments);
  return status;
}
