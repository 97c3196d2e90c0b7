#include "cli/viewing.h"

#include "cli/comparing.h"
#include "cli/embedded.h"
#include "cli/input.h"
#include "cli/terminal.h"
#include "engine/store/scale.h"
#include "os/clock.h"
#include "os/desktop.h"
#include "os/files.h"
#include "os/interrupts.h"
#include "os/machine.h"
#include "os/output.h"
#include "os/processes.h"
#include "os/threads.h"
#include "viewer/bundle/pack.h"
#include "viewer/server/early_tree.h"
#include "viewer/server/follower.h"

#include <stdio.h>

// A file that fails sooner than this opens no browser.
#define QUIET_START_NS (200 * LAP_MS_NS)
// A larger .lap file has its checksums checked once it is shown, and this long after.
enum { MOST_BYTES_CHECKED_FIRST = 64 << 20, CHECK_DELAY_MS = 1500 };
enum { STEP_MS = 100, LEAST_PRIORITY = 19 };
// Each keeps its own totals of every call path.
enum { MOST_TREE_WORKERS = 8 };

void lap_open_browser(const char *url, const lap_view_settings *settings) {
  if (!settings->stays_closed && lap_has_display()) lap_open_url(url);
}

lap_view_server *lap_start_view_server(const lap_view_settings *settings) {
  lap_error error = {0};
  lap_view_server *server = NULL;
  if (settings->port > UINT16_MAX)
    lap_error_set(&error, "--port takes a number up to 65535");
  else
    server = lap_view_server_start(lap_embedded_viewer_page(), (int)settings->port, &error);
  if (!server) lap_print_error("%s", error.message);
  return server;
}

typedef struct {
  const lap_view_settings *settings;
  lap_view_server *server; // NULL for a report file
  int64_t began_ns;
  bool is_announced, checks_later;
} opening;

static void announce(opening *work) {
  if (work->is_announced || !work->server) return;
  work->is_announced = true;
  lap_text url = {0};
  lap_view_server_put_url(work->server, &url);
  lap_open_browser(lap_text_c_string(&url), work->settings);
  if (work->settings->analysis.json) {
    lap_text json = {0};
    lap_text_printf(&json, "{\"url\":\"%s\"}", lap_text_c_string(&url));
    lap_text_free(&url);
    url = json;
  }
  lap_text_put_char(&url, '\n');
  lap_print_result(&url);
  lap_print_note("The viewer is at that address until Ctrl-C.");
}

static bool show_progress(void *context, uint64_t done_bytes, uint64_t total_bytes) {
  opening *work = context;
  if (work->server) lap_view_server_tell_progress(work->server, done_bytes, total_bytes);
  if (lap_monotonic_ns() - work->began_ns < QUIET_START_NS) return true;
  announce(work);
  lap_show_progress("Reading %.0f MB", (double)done_bytes / 1e6);
  return true;
}

static bool load(lap_viewed_trace *viewed, const char *path, opening *work,
                 const lap_workers *workers, lap_error *error) {
  const lap_view_source source = {
      .path = path,
      .budget_ns = work->settings->budget_ns,
      .is_saved = !work->server,
      .trace = {.workers = workers,
                .skip_checksums = work->checks_later,
                .on_progress = show_progress,
                .progress_context = work,
                .memory_limit_bytes =
                    (uint64_t)LAP_MIN(work->settings->analysis.memory_limit_mib, INT32_MAX) << 20}};
  work->began_ns = lap_monotonic_ns();
  const bool went_well = lap_viewed_trace_open(viewed, &source, error);
  lap_clear_progress();
  return went_well;
}

static lap_workers *create_workers(const lap_view_settings *settings) {
  return lap_workers_create((uint32_t)LAP_MIN(settings->analysis.thread_count, UINT16_MAX));
}

// Ends the process if the file is damaged.
static void *check_file(void *path) {
  lap_lower_thread_priority(LEAST_PRIORITY);
  lap_sleep_ns(CHECK_DELAY_MS * LAP_MS_NS);
  lap_trace_error error;
  lap_trace *trace = lap_facts_of_path(path).type ? lap_trace_open(path, NULL, &error) : NULL;
  if (!trace && lap_facts_of_path(path).type) _Exit(lap_print_error("%s", error.message));
  lap_trace_close(trace);
  return NULL;
}

// The server takes seconds to stop, and more during a long request. It has nothing to save.
static _Noreturn void end_now(int status) {
  fflush(NULL);
  _Exit(status);
}

// Opens the base run, and adds the comparison to the new run's notes. Profiles with no times get no
// verdicts. It ends the process on failure.
static void open_base(lap_viewed_trace *base, lap_viewed_trace *viewed, const char *path,
                      opening *work, lap_view_options options) {
  const lap_view_settings *settings = work->settings;
  lap_error error = {0};
  options.generation = 1; // so that the page can tell the two runs' replies apart
  if (!load(base, settings->base_path, work, options.index_workers, &error) ||
      !lap_viewed_trace_index(base, options, &error))
    end_now(lap_print_error("%s", error.message));
  if (lap_trace_unit(base->trace) != lap_trace_unit(viewed->trace))
    end_now(lap_print_error("%s and %s are not in the same unit, so they cannot be compared",
                            settings->base_path, path));
  if (!lap_trace_has_timeline(base->trace) || !lap_trace_has_timeline(viewed->trace)) return;
  lap_text json = {0};
  const int status = lap_compare_for_viewer(settings->base_path, path, &settings->analysis, &json);
  if (status != LAP_EXIT_OK) end_now(status);
  lap_notes_add(&viewed->notes, LAP_NOTE_COMPARISON, 0, json.data, json.size);
  lap_text_free(&json);
}

void lap_serve_view(const char *path, const lap_view_settings *settings) {
  lap_backend *backend = lap_backend_for_command(settings->analysis.backend);
  if (!backend) end_now(lap_print_error("out of memory"));
  opening work = {.settings = settings,
                  .server = lap_start_view_server(settings),
                  .checks_later = LAP_IS_NATIVE_BUILD && !settings->base_path &&
                                  strcmp(path, "-") != 0 &&
                                  lap_facts_of_path(path).size_bytes > MOST_BYTES_CHECKED_FIRST};
  if (!work.server) end_now(LAP_EXIT_BAD_INPUT);
  lap_workers *workers = create_workers(settings);
  lap_viewed_trace viewed = {0}, base = {0};
  lap_error error = {0};
  if (!load(&viewed, path, &work, workers, &error)) end_now(lap_print_error("%s", error.message));
  lap_early_tree early = lap_early_tree_on(
      work.server, lap_workers_create(workers ? LAP_MIN(workers->count, MOST_TREE_WORKERS) : 1));
  lap_view_options options = {.workers = create_workers(settings),
                              .tree_workers = &early.workers,
                              .index_workers = workers};
  if (settings->base_path) open_base(&base, &viewed, path, &work, options);
  options.base = base.view;
  options.backend = LAP_VIEW_BACKEND(backend);
  const int interrupts_before = lap_interrupt_count();
  lap_catch_interrupts();
  announce(&work); // the browser starts while the index is built
  if (!lap_viewed_trace_index(&viewed, options, &error))
    end_now(lap_print_error("%s", error.message));
  lap_workers_destroy(workers);
  lap_view_server_show(work.server, viewed.view, 0, LAP_VIEW_READY);
  lap_early_tree_start(&early, viewed.trace);
  if (work.checks_later && viewed.trace->image &&
      !lap_run_on_new_thread(check_file, (void *)path, false))
    check_file((void *)path);
  while (lap_interrupt_count() == interrupts_before) lap_sleep_ns(STEP_MS * LAP_MS_NS);
  end_now(LAP_EXIT_OK);
}

void lap_follow_view(const char *path, const lap_view_settings *settings) {
  opening work = {.settings = settings, .server = lap_start_view_server(settings)};
  if (!work.server) end_now(LAP_EXIT_BAD_INPUT);
  lap_follower follower = {.server = work.server,
                           .path = path,
                           .name = path,
                           .budget_ns = settings->budget_ns,
                           .fd = -1};
  lap_catch_interrupts();
  for (; !lap_interrupt_count(); lap_sleep_ns(STEP_MS * LAP_MS_NS)) {
    lap_follower_step(&follower, false);
    if (lap_error_is_set(&follower.problem))
      end_now(lap_print_error("%s", follower.problem.message));
    if (!work.is_announced && follower.fd < 0)
      lap_print_note("Waiting for %s, which does not exist yet.", path);
    announce(&work);
  }
  end_now(LAP_EXIT_OK);
}

int lap_write_view_report(const char *path, const char *report_path,
                          const lap_view_settings *settings) {
  if (lap_is_same_file(path, report_path))
    return lap_print_error("%s is the trace itself. Choose another name with -o", report_path);
  const int refusal = lap_guard_output(report_path, LAP_FILE_OTHER, settings->is_forced);
  if (refusal != LAP_GO_ON) return refusal;

  const uint64_t most_bytes =
      (uint64_t)(settings->most_report_mib ? settings->most_report_mib : LAP_DEFAULT_REPORT_MIB)
      << 20;
  lap_workers *workers = create_workers(settings);
  lap_viewed_trace viewed = {0};
  lap_text html = {0}, notice = {0};
  lap_error error = {0};
  if (lap_output_check(report_path, &error) &&
      load(&viewed, path, &(opening){.settings = settings}, workers, &error) &&
      !lap_put_report_file(&html, lap_embedded_viewer_page(), lap_embedded_viewer_engine(),
                           viewed.trace, lap_text_view(&viewed.notes), most_bytes, workers,
                           &notice))
    lap_error_set(&error, "out of memory while writing %s", report_path);
  if (!lap_error_is_set(&error)) lap_save_result(report_path, &html, &error);
  const int status = lap_error_is_set(&error) ? lap_print_error("%s", error.message) : LAP_EXIT_OK;
  if (status == LAP_EXIT_OK && notice.size) lap_print_warning(notice.data);
  lap_text_free(&html);
  lap_text_free(&notice);

  lap_viewed_trace_close(&viewed);
  lap_workers_destroy(workers);
  return status;
}
