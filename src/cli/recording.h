// What the commands that record a page have in common.
#ifndef LAP_CLI_RECORDING_H
#define LAP_CLI_RECORDING_H

#include "cli/arguments.h"
#include "cli/live_view.h"
#include "recording/cdp/peer.h"
#include "recording/page/page_recording.h"

typedef struct {
  const char *output;
  bool force;
  bool json;
  bool measures;
  bool traces;
  bool has_no_samples;
  bool keeps_only_spikes;
  int64_t spike_context_frames; // 0 unless given
  const char *trace_categories;
  int64_t duration_ns;
  int64_t frame_count;
  int64_t budget_ns;
  int64_t patience_ns;
  int64_t interval_ns;  // between samples of a script; 0 for the default
  const lap_peer *peer; // that is attached to, or NULL
  bool reloads;
  int detail;
  bool keeps_shaders;
  bool headless;
  bool software;
  bool hardware;
  const char *window; // as WIDTHxHEIGHT
  lap_words steps;    // pairs of "--click" or "--setup" and its value
  const char *start_mark, *stop_mark;
  const char *browser;
  lap_words browser_arguments;
  bool is_live;
  bool keeps_viewer_closed;
  int64_t viewer_port;
} lap_recording_settings;

#define LAP_DEFAULT_INTERVAL_NS LAP_MS_NS
#define LAP_DEFAULT_RECORDING_SETTINGS                                                             \
  { .budget_ns = LAP_DEFAULT_BUDGET_NS, .detail = LAP_DETAIL_DISPATCH }

// Rows of an option table.
// clang-format off
#define LAP_BROWSER_OPTIONS(settings) \
  {"--hardware", NULL, LAP_OPTION_FLAG, &(settings).hardware, "Fail rather than fall back to a software GPU"}, \
  {"--software", NULL, LAP_OPTION_FLAG, &(settings).software, "Use SwiftShader in place of the GPU"}, \
  {"--browser", "PATH", LAP_OPTION_TEXT, &(settings).browser, "The Chromium, Chrome, Edge or Brave to use"}, \
  {"--browser-arg", "ARG", LAP_OPTION_LIST, &(settings).browser_arguments, "Pass ARG to the browser; may be repeated"}

#define LAP_RECORDING_OPTIONS(settings) \
  {"-o, --output", "FILE", LAP_OPTION_TEXT, &(settings).output, "Where the capture goes (gpulap-DATE-TIME.jsonl)"}, \
  {"--force", NULL, LAP_OPTION_FLAG, &(settings).force, "Replace FILE, once the new capture is whole"}, \
  {"--seconds", "N", LAP_OPTION_SECONDS, &(settings).duration_ns, "Stop this long after the first frame"}, \
  {"--frames", "N", LAP_OPTION_COUNT, &(settings).frame_count, "Stop after N complete frames"}, \
  {"--budget", "MS", LAP_OPTION_MILLISECONDS, &(settings).budget_ns, "Mark frames that are longer (25)"}, \
  {"--detail", LAP_DETAIL_WORDS, LAP_OPTION_CHOICE, &(settings).detail, "What GPU time is divided into (dispatch)"}, \
  {"--shaders", NULL, LAP_OPTION_FLAG, &(settings).keeps_shaders, "Store the source of the shaders in the captured frame"}, \
  {"--measure", NULL, LAP_OPTION_FLAG, &(settings).measures, "At the end, run frames back to back and time them"}, \
  {"--no-samples", NULL, LAP_OPTION_FLAG, &(settings).has_no_samples, "Do not sample a page's stack, which names functions and garbage collection in long frames"}, \
  {"--trace", NULL, LAP_OPTION_FLAG, &(settings).traces, "Also store a Chrome trace of the page beside the capture"}, \
  {"--categories", "LIST", LAP_OPTION_TEXT, &(settings).trace_categories, "Trace these categories, separated by commas"}, \
  {"--spikes", NULL, LAP_OPTION_FLAG, &(settings).keeps_only_spikes, "Keep only the frames around those over budget, and totals of the rest"}, \
  {"--spike-context", "N", LAP_OPTION_COUNT, &(settings).spike_context_frames, "Frames to keep before a spike, and after it (10)"}, \
  {"--json", NULL, LAP_OPTION_FLAG, &(settings).json, "Print the result as JSON"}, \
  {"--headless", NULL, LAP_OPTION_FLAG, &(settings).headless, "Show no window, even with a display"}, \
  {"--window", "WxH", LAP_OPTION_TEXT, &(settings).window, "The size of the page in CSS pixels, such as 1920x1080"}, \
  {"--live", NULL, LAP_OPTION_FLAG, &(settings).is_live, "Show the run in the viewer as it goes"}, \
  {"--port", "N", LAP_OPTION_INTEGER, &(settings).viewer_port, "The viewer's port on 127.0.0.1 (any free one)"}, \
  {"--no-open", NULL, LAP_OPTION_FLAG, &(settings).keeps_viewer_closed, "Start no browser for the viewer"}, \
  LAP_BROWSER_OPTIONS(settings)
// clang-format on

// Zeroed is ready.
typedef struct {
  lap_capture_writer writer;
  lap_helper viewer;
  lap_text default_output;
  const char *reason;
  lap_text measured; // with --measure, the result as JSON
} lap_recording;

lap_browser_options lap_browser_options_of(const lap_recording_settings *settings);
lap_gpu_choice lap_gpu_choice_of(const lap_recording_settings *settings);
// The time between a script's CPU samples, or 0 if it is not to be profiled.
int64_t lap_interval_ns_of(const lap_recording_settings *settings);

// Each function prints any error, and returns an exit status. Free the recording whatever the
// result.
int lap_recording_open(lap_recording *recording, const lap_recording_settings *settings,
                       const char *target, bool shows_notices);
int lap_recording_run_page(lap_recording *recording, const lap_recording_settings *settings,
                           const char *url);
// Records the running Node or Deno process that the settings name.
int lap_recording_run_script(lap_recording *recording, const lap_recording_settings *settings);
void lap_recording_free(lap_recording *recording);

#endif
