#include "cli/recording.h"

#include "base/utf8.h"
#include "cli/embedded.h"
#include "cli/input.h"
#include "cli/terminal.h"
#include "os/clock.h"
#include "os/desktop.h"
#include "os/files.h"
#include "os/interrupts.h"
#include "recording/cdp/tracing.h"
#include "recording/script/attached_script.h"

// How long a page runs live before it is measured, unless the user has set a limit.
#define LEAD_IN_NS (2 * LAP_SECOND_NS)

static bool parse_window(const char *text, uint32_t *width, uint32_t *height) {
  enum { MOST_PIXELS = 16384 };
  uint32_t *const sides[] = {width, height};
  for (size_t i = 0; i < LAP_COUNT_OF(sides); i++) {
    char *end;
    const long pixels = strtol(text, &end, 10);
    if (!lap_is_digit(*text) || pixels < 1 || pixels > MOST_PIXELS ||
        (i ? *end : (*end | 0x20) != 'x'))
      return false;
    *sides[i] = (uint32_t)pixels;
    text = end + 1;
  }
  return true;
}

lap_browser_options lap_browser_options_of(const lap_recording_settings *settings) {
  lap_browser_options options = {.program = settings->browser,
                                 .extra_arguments = settings->browser_arguments.items,
                                 .extra_argument_count = settings->browser_arguments.count,
                                 .headless =
                                     settings->headless || settings->peer || !lap_has_display()};
  if (settings->window) parse_window(settings->window, &options.page_width, &options.page_height);
  return options;
}

lap_gpu_choice lap_gpu_choice_of(const lap_recording_settings *settings) {
  return settings->software   ? LAP_USE_SOFTWARE
         : settings->hardware ? LAP_REQUIRE_HARDWARE
                              : LAP_PREFER_HARDWARE;
}

// 0 to keep every frame.
static int64_t spike_context_of(const lap_recording_settings *settings) {
  return settings->spike_context_frames || !settings->keeps_only_spikes
             ? settings->spike_context_frames
             : LAP_DEFAULT_SPIKE_CONTEXT;
}

// A profile grows in the program's memory, which a run of hours cannot afford.
int64_t lap_interval_ns_of(const lap_recording_settings *settings) {
  return settings->interval_ns || spike_context_of(settings) ? settings->interval_ns
                                                             : LAP_DEFAULT_INTERVAL_NS;
}

static const char *choose_output(lap_text *path) {
  const int64_t now_ns = lap_wall_ns();
  for (int attempt = 1; attempt == 1 || lap_facts_of_path(lap_text_c_string(path)).type;
       attempt++) {
    lap_text_clear(path);
    lap_text_put_utc(path, now_ns, "gpulap-%Y%m%d-%H%M%S");
    if (attempt > 1) lap_text_printf(path, "-%d", attempt);
    lap_text_put(path, ".jsonl");
  }
  return lap_text_c_string(path);
}

int lap_recording_open(lap_recording *recording, const lap_recording_settings *settings,
                       const char *target, bool shows_notices) {
  if (settings->hardware && settings->software)
    return lap_print_error("choose one of --hardware and --software");
  if (settings->window && !parse_window(settings->window, &(uint32_t){0}, &(uint32_t){0}))
    return lap_print_error("--window takes a width and a height, such as 1920x1080, not '%s'",
                           settings->window);
  if (spike_context_of(settings) > LAP_MOST_SPIKE_CONTEXT)
    return lap_print_error("--spike-context takes at most %d frames", LAP_MOST_SPIKE_CONTEXT);
  if (spike_context_of(settings) &&
      (settings->traces || settings->trace_categories || settings->interval_ns))
    lap_print_warning(
        "A Chrome trace or a CPU profile covers the whole run, so it grows even with --spikes.");
  const lap_capture_options options = {
      .path = settings->output ? settings->output : choose_output(&recording->default_output),
      .replace = settings->force,
      .target = target,
      .detail = (lap_detail)settings->detail,
      .keeps_shaders = settings->keeps_shaders,
      .budget_ns = settings->budget_ns,
      .most_complete_frames = (uint64_t)settings->frame_count,
      .spike_context_frames = (uint32_t)spike_context_of(settings),
      .requires_hardware = settings->hardware,
      .is_remote = settings->peer,
      .on_notice = shows_notices ? lap_print_warning : NULL,
  };
  lap_error error = {0};
  if (!lap_capture_writer_open(&recording->writer, &options, &error))
    return lap_print_error("%s", error.message);
  if (!settings->is_live) return LAP_EXIT_OK;
  return lap_live_viewer_start(&recording->viewer, &recording->writer.file, settings->viewer_port,
                               settings->keeps_viewer_closed);
}

static void show_progress(const lap_capture_writer *writer) {
  if (writer->frame_count == 0)
    lap_show_progress("Waiting for the first frame. Ctrl-C stops.");
  else if (!lap_capture_writer_keeps_all(writer))
    lap_show_progress("Recording: %llu frames, %.1f s, %llu spikes. Ctrl-C stops.",
                      (unsigned long long)writer->frame_count, lap_capture_writer_seconds(writer),
                      (unsigned long long)writer->spikes.spike_count);
  else
    lap_show_progress("Recording: %llu frames, %.1f s. Ctrl-C stops.",
                      (unsigned long long)writer->frame_count, lap_capture_writer_seconds(writer));
}

static void show_trace_progress(uint64_t saved_bytes) {
  lap_show_progress("Saving the Chrome trace: %.1f MB. Ctrl-C skips it.",
                    (double)saved_bytes / 1e6);
}

static int64_t live_duration_ns(const lap_recording_settings *settings) {
  return settings->duration_ns || settings->frame_count || !settings->measures
             ? settings->duration_ns
             : LEAD_IN_NS;
}

static int complain_of(const lap_capture_writer *writer, const lap_error *error) {
  if (!lap_capture_writer_has_content(writer)) return lap_print_error("%s", error->message);
  return lap_print_error("%s. The %llu frames before that are in %s", error->message,
                         (unsigned long long)writer->frame_count,
                         lap_text_c_string(&writer->file.path));
}

static bool read_steps(const lap_words *words, lap_setup_steps *steps, lap_error *error) {
  for (uint32_t i = 0; i + 1 < words->count; i += 2) {
    lap_setup_step *step = LAP_PUSH(*steps);
    if (!step) return LAP_FAIL(error, "out of memory");
    *step = (lap_setup_step){.name = words->items[i + 1],
                             .is_script = strcmp(words->items[i], "--setup") == 0};
    if (step->is_script && !lap_read_text_file(step->name, &step->source, error)) return false;
  }
  return true;
}

int lap_recording_run_page(lap_recording *recording, const lap_recording_settings *settings,
                           const char *url) {
  lap_page_options options = {.url = url,
                              .gpu_choice = lap_gpu_choice_of(settings),
                              .start_mark = settings->start_mark,
                              .stop_mark = settings->stop_mark,
                              .agent_script = lap_embedded_agent(),
                              .browser = lap_browser_options_of(settings),
                              .duration_ns = live_duration_ns(settings),
                              .peer = settings->peer,
                              .reloads = settings->reloads,
                              .measured = settings->measures ? &recording->measured : NULL,
                              .patience_ns = settings->patience_ns,
                              .trace_categories = settings->trace_categories || !settings->traces
                                                      ? settings->trace_categories
                                                      : LAP_DEFAULT_TRACE_CATEGORIES,
                              .has_no_samples = settings->has_no_samples,
                              .on_trace_progress = show_trace_progress,
                              .on_progress = show_progress};
  lap_capture_writer *writer = &recording->writer;
  lap_error error = {0};
  lap_catch_interrupts();
  const bool went_well = read_steps(&settings->steps, &options.steps, &error) &&
                         lap_record_page(&options, writer, &recording->reason, &error);
  LAP_EACH (lap_setup_step, step, options.steps) lap_text_free(&step->source);
  LAP_RELEASE(options.steps);
  return went_well ? LAP_EXIT_OK : complain_of(writer, &error);
}

static int show_script_progress(void *writer) {
  lap_show_progress("Profiling: %llu frames. Ctrl-C stops.",
                    (unsigned long long)((lap_capture_writer *)writer)->frame_count);
  return lap_interrupt_count();
}

int lap_recording_run_script(lap_recording *recording, const lap_recording_settings *settings) {
  const lap_attached_options options = {.script = {.agent_script = lap_embedded_agent(),
                                                   .interval_ns = lap_interval_ns_of(settings),
                                                   .on_tick = show_script_progress,
                                                   .owner = &recording->writer},
                                        .peer = settings->peer,
                                        .duration_ns = live_duration_ns(settings),
                                        .measured =
                                            settings->measures ? &recording->measured : NULL};
  lap_error error = {0};
  return lap_record_attached_script(&options, &recording->writer, &recording->reason, &error)
             ? LAP_EXIT_OK
             : complain_of(&recording->writer, &error);
}

void lap_recording_free(lap_recording *recording) {
  lap_live_viewer_end(&recording->viewer, lap_capture_writer_has_content(&recording->writer));
  lap_text_free(&recording->measured);
  lap_capture_writer_free(&recording->writer);
  lap_text_free(&recording->default_output);
}
