#include "base/utf8.h"
#include "cli/commands.h"
#include "cli/recording.h"
#include "cli/terminal.h"
#include "session/page_source.h"

static int print_outcome(const lap_recording *recording, bool as_json) {
  const lap_capture_writer *writer = &recording->writer;
  const double seconds = (double)(writer->last_frame_ns - writer->first_frame_ns) / 1e9;
  lap_text out = {0};
  if (!as_json) {
    lap_text_printf(&out, "Recorded %llu frames in %.1f s to ",
                    (unsigned long long)writer->frame_count, seconds);
    lap_utf8_append_shown(&out, lap_text_view(&writer->file.path), SIZE_MAX);
    lap_text_put_char(&out, '\n');
    return lap_print_result(&out);
  }
  lap_json_writer json = {.out = &out};
  lap_json_open_object(&json, NULL);
  lap_json_put_str(&json, "file", lap_text_view(&writer->file.path));
  lap_json_put_int(&json, "frames", (int64_t)writer->frame_count);
  lap_json_put_int(&json, "complete", (int64_t)writer->complete_count);
  lap_json_put_int(&json, "segments", writer->segment_count);
  lap_json_put_double(&json, "seconds", seconds, 3);
  lap_json_put_string(&json, "reason", recording->reason);
  lap_warnings_put_json(&json, &writer->notices);
  lap_json_close_object(&json);
  lap_json_end_line(&json);
  return lap_print_result(&out);
}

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
  if (status == LAP_EXIT_OK) status = print_outcome(&recording, settings->json);
  lap_page_source_close(&source);
  lap_recording_free(&recording);
  return status;
}

int lap_record_command(char **words) {
  lap_recording_settings settings = LAP_DEFAULT_RECORDING_SETTINGS;
  const char *root = NULL;
  const lap_option options[] = {
      LAP_RECORDING_OPTIONS(settings),
      {"--root", "FOLDER", LAP_OPTION_TEXT, &root, "Serve a local page from this folder above it"},
      {"--wait", "SECONDS", LAP_OPTION_SECONDS, &settings.patience_ns,
       "How long a page may go without frames"},
  };
  const lap_syntax syntax = {
      "record",
      "URL|FILE|FOLDER",
      "Opens a page in Chromium and records its frames until a limit, Ctrl-C or the\nwindow "
      "closing. A file or folder is served on loopback.",
      options,
      LAP_COUNT_OF(options),
      1,
      1};
  lap_arguments arguments;
  int status = lap_parse_arguments(&syntax, words, &arguments);
  if (status == LAP_GO_ON) status = record_page(&settings, arguments.operands.items[0], root);
  LAP_RELEASE(arguments.operands);
  LAP_RELEASE(settings.browser_arguments);
  return status;
}
