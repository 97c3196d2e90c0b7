#include "cli/commands.h"
#include "cli/embedded.h"
#include "cli/recording.h"
#include "cli/reporting.h"
#include "cli/terminal.h"
#include "cli/viewing.h"
#include "os/desktop.h"
#include "os/files.h"

#define DEMO_DURATION_NS (5 * LAP_SECOND_NS)

static int record_scene(lap_recording *recording, const lap_recording_settings *settings) {
  lap_served_file files[LAP_DEMO_FILE_COUNT];
  lap_embedded_demo(files);
  lap_error error = {0};
  lap_server *server = lap_server_start(
      &(lap_server_options){.files = files, .file_count = LAP_DEMO_FILE_COUNT}, &error);
  if (!server) return lap_print_error("%s", error.message);
  lap_text url = {0};
  lap_server_put_url(server, "", &url);
  const int status = lap_recording_run_page(recording, settings, lap_text_c_string(&url));
  lap_text_free(&url);
  lap_server_stop(server);
  return status;
}

// The report goes beside the capture, and replaces a file only with --force.
static int write_report(const char *path, const lap_recording_settings *settings) {
  const char *dot = strrchr(lap_file_name_of(path), '.');
  const int stem_size = (int)(dot ? (size_t)(dot - path) : strlen(path));
  lap_text report = {0};
  lap_text_printf(&report, "%.*s.html", stem_size, path);
  for (int attempt = 2; strcmp(lap_text_c_string(&report), path) == 0 ||
                        (!settings->force && lap_facts_of_path(lap_text_c_string(&report)).type);
       attempt++) {
    lap_text_clear(&report);
    lap_text_printf(&report, "%.*s-%d.html", stem_size, path, attempt);
  }
  const int status =
      lap_write_view_report(path, lap_text_c_string(&report), &(lap_view_settings){0});
  if (status == LAP_EXIT_OK)
    lap_print_note("To see its timeline, open %s in a browser.", lap_text_c_string(&report));
  lap_text_free(&report);
  return status;
}

static int show_capture(const char *path, const lap_recording_settings *settings) {
  if (!lap_has_display() || settings->headless || settings->keeps_viewer_closed || settings->json)
    return write_report(path, settings);
  lap_serve_view(path, &(lap_view_settings){.port = settings->viewer_port});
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
  if (status == LAP_EXIT_OK && !settings->is_live) status = show_capture(path, settings);
  lap_recording_free(&recording);
  return status;
}

int lap_demo_command(char **words) {
  lap_recording_settings settings = LAP_DEFAULT_RECORDING_SETTINGS;
  const lap_option options[] = {LAP_RECORDING_OPTIONS(settings)};
  const lap_syntax syntax = {"demo",
                             "",
                             "Records a bundled scene for five seconds, prints its report and "
                             "opens the viewer.\nWith no display it writes a report file instead.",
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
