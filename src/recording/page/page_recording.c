#include "recording/page/page_recording.h"

#include "os/clock.h"
#include "os/interrupts.h"
#include "recording/page/page_faults.h"
#include "recording/page/page_trace.h"
#include "recording/receive/agents.h"
#include "recording/receive/cpu_only.h"
#include "recording/receive/panel_server.h"
#include "recording/receive/targets.h"

#include <stdio.h>

#define TICK_NS (50 * LAP_MS_NS)
#define DEFAULT_PATIENCE_NS (10 * LAP_SECOND_NS)
// A page that is loading, or has a device, is on its way; and a software GPU can be very slow.
#define LONG_PATIENCE_NS (30 * LAP_SECOND_NS)
// A page that animates for this long and uses no GPU API is not merely loading.
#define GPU_API_WAIT_NS (5 * LAP_SECOND_NS)
#define STOP_MARK_WAIT_NS (60 * LAP_SECOND_NS)
#define NEW_DEVICE_WAIT_NS (5 * LAP_SECOND_NS)
// For a browser of our own, which a loaded machine may starve.
#define SILENCE_NS (30 * LAP_SECOND_NS)

typedef struct {
  const lap_page_options *options;
  lap_capture_writer *writer;
  lap_error *error;
  lap_browser browser;
  lap_targets targets;
  lap_realms realms;
  lap_page_faults faults;
  lap_panel_server panel;
  lap_page_trace trace;
  lap_page_setup setup;
  lap_agents agents;
  uint32_t attach_id;
  lap_text script;
  lap_text session; // of the current message
  lap_text page_session;
  uint32_t navigation_id;
  bool has_navigated;
  bool has_timed_gpu_work;
  int64_t progress_ns;      // when the page last showed a sign of getting somewhere
  int64_t mark_deadline_ns; // for the mark that is awaited, or 0
  bool awaits_stop_mark;
  int64_t deadline_ns; // 0 until the first frame
  const char *reason;  // set once it is time to stop
} recording;

static void stop(recording *run, const char *reason) {
  if (!run->reason) run->reason = reason;
}

static void handle_navigation(recording *run, const lap_cdp_message *answer) {
  lap_text cause = {0};
  lap_json_copy_str(answer->error.type ? lap_json_get(answer->error, "message")
                                       : lap_json_get(answer->result, "errorText"),
                    &cause);
  run->has_navigated = true;
  run->progress_ns = lap_monotonic_ns();
  if (cause.size) {
    lap_error_set(run->error, "cannot load %s: %s", run->options->url, cause.data);
    stop(run, "failed");
  }
  lap_text_free(&cause);
}

static void handle_crash(recording *run, const char *session) {
  lap_realms_mark_gone(&run->realms, session, -1);
  if (!lap_str_is(lap_text_view(&run->page_session), session)) {
    lap_capture_writer_notice(run->writer, 0, "frame_crashed", "A frame or another tab crashed.");
    return;
  }
  lap_error_set(run->error, "the tab crashed");
  stop(run, "crashed");
}

static void handle_closing(recording *run) {
  const lap_page_options *options = run->options;
  if (options->peer && !run->reason &&
      (options->duration_ns || run->writer->options.most_complete_frames ||
       !run->writer->frame_count))
    lap_error_set(run->error, "the tab at %s was closed", options->peer->endpoint.name);
  stop(run, "closed");
}

static void handle_event(recording *run, const lap_cdp_message *event) {
  lap_json_copy_str(event->session, &run->session);
  const char *session = lap_text_c_string(&run->session);
  const lap_json_value method = event->method;
  if (lap_json_is(method, "Runtime.bindingCalled")) {
    const uint64_t chunk_count = run->realms.read_chunk_count;
    const lap_json_value message = lap_realms_receive(&run->realms, session, event->params);
    lap_page_setup_take_agent_message(&run->setup, message);
    // The panel's questions keep coming from a page that has stopped drawing.
    if (lap_panel_server_handle(&run->panel, session, event->params, message)) return;
    // Frames that cannot be read, or that never draw, bring the recording no nearer to its end.
    const bool is_drawing =
        run->writer->has_gpu_work || !run->writer->frame_count || !run->realms.had_device;
    if (message.type || (run->realms.read_chunk_count != chunk_count && is_drawing))
      run->progress_ns = lap_monotonic_ns();
    return;
  }
  lap_targets_handle(&run->targets, session, event);
  lap_realms_take_exception(&run->realms, event);
  lap_realms_take_profile(&run->realms, session, event);
  lap_realms_take_log_entry(&run->realms, session, event);

  if (lap_json_is(method, "Runtime.executionContextDestroyed")) {
    lap_realms_mark_gone(&run->realms, session,
                         lap_json_scaled(lap_json_get(event->params, "executionContextId"), 0, 0));
  } else if (lap_json_is(method, "Runtime.executionContextsCleared")) {
    lap_realms_mark_gone(&run->realms, session, -1);
  } else if (lap_json_is(method, "Target.detachedFromTarget")) {
    lap_json_copy_str(lap_json_get(event->params, "sessionId"), &run->session);
    lap_realms_mark_gone(&run->realms, lap_text_c_string(&run->session), -1);
    if ((run->navigation_id || run->attach_id) && !lap_targets_first_page(&run->targets))
      handle_closing(run);
  } else if (lap_json_is(method, "Inspector.targetCrashed")) {
    handle_crash(run, session);
  } else if (lap_json_is(method, "Page.javascriptDialogOpening") &&
             run->options->browser.headless && !run->options->peer) {
    lap_cdp_send(&run->browser.cdp, session, "Page.handleJavaScriptDialog", "{\"accept\":true}");
  } else if (lap_json_is(method, "Page.loadEventFired") && !run->faults.has_loaded &&
             run->has_navigated) {
    lap_page_faults_loaded(&run->faults, &run->browser.cdp, session);
    run->progress_ns = lap_monotonic_ns();
  }
}

// As lap_agents wants it.
static int pump(void *owner) {
  recording *run = owner;
  lap_cdp *cdp = &run->browser.cdp;
  lap_cdp_wait(cdp, TICK_NS);
  for (lap_cdp_message message; lap_cdp_next(cdp, &message);) {
    lap_page_faults_handle(&run->faults, &message);
    if (!run->reason) lap_page_setup_handle(&run->setup, &message);
    lap_tracing_handle(&run->trace.tracing, &message);
    lap_targets_take_answer(&run->targets, message.id);
    if (message.id == 0)
      handle_event(run, &message);
    else if (message.id == run->navigation_id ||
             (message.id == run->attach_id && message.error.type))
      handle_navigation(run, &message);
  }
  if (!lap_capture_writer_flush(run->writer)) stop(run, "failed");
  if (run->options->on_progress && run->trace.tracing.phase < LAP_TRACING_FLUSHING)
    run->options->on_progress(run->writer);
  lap_agents_renew(&run->agents);
  return lap_interrupt_count();
}

// Whether the trace, if one is wanted, is running.
static bool start_tracing(recording *run) {
  lap_tracing *tracing = &run->trace.tracing;
  if (!run->options->trace_categories) return true;
  if (tracing->phase == LAP_TRACING_OFF)
    lap_tracing_start(tracing, &run->browser.cdp, NULL, run->options->trace_categories);
  if (lap_error_is_set(&tracing->error)) {
    lap_error_set(run->error, "cannot trace: %s", tracing->error.message);
    stop(run, "failed");
  }
  return tracing->phase == LAP_TRACING_ON;
}

static void set_page_size(lap_cdp *cdp, const char *session, const lap_browser_options *browser) {
  char params[120];
  snprintf(params, sizeof params,
           "{\"width\":%u,\"height\":%u,\"deviceScaleFactor\":0,\"mobile\":false}",
           browser->page_width, browser->page_height);
  lap_cdp_send(cdp, session, "Emulation.setDeviceMetricsOverride", params);
}

static void open_page(recording *run) {
  const lap_page_options *options = run->options;
  lap_cdp *cdp = &run->browser.cdp;
  if (options->peer && !run->attach_id && start_tracing(run))
    run->attach_id = lap_targets_join(&run->targets, lap_text_view(&options->peer->target_id),
                                      !options->reloads);
  const lap_target *page = lap_targets_first_page(&run->targets);
  const char *session = page ? lap_text_c_string(&page->session) : NULL;
  if (run->navigation_id || !session || !start_tracing(run) ||
      !lap_targets_have_script(&run->targets, session))
    return;
  lap_text_put(&run->page_session, session);
  run->faults.has_loaded = options->peer && !options->reloads;
  lap_page_setup_begin(&run->setup, session, lap_text_view(&page->id), !run->faults.has_loaded);
  if (options->browser.page_width) set_page_size(cdp, session, &options->browser);
  if (!options->peer)
    run->navigation_id =
        lap_cdp_send_string(cdp, session, "Page.navigate", "url", lap_str_of(options->url), NULL);
  else // a tab that stays as it is only has to answer
    run->navigation_id =
        lap_cdp_send(cdp, session, options->reloads ? "Page.reload" : "Runtime.enable", NULL);
}

// Loading frames do not use up the time that was asked for.
static void set_deadline(recording *run, int64_t now_ns) {
  if (!run->options->duration_ns || !run->writer->frame_count) return;
  // A page without a device sends its first seconds all at once.
  const double held_s = run->realms.had_device ? 0 : lap_capture_writer_seconds(run->writer);
  if (!run->deadline_ns || run->writer->has_gpu_work != run->has_timed_gpu_work)
    run->deadline_ns = now_ns + run->options->duration_ns - (int64_t)(held_s * 1e9);
  run->has_timed_gpu_work = run->writer->has_gpu_work;
}

static bool has_limit(const recording *run) {
  return run->options->duration_ns || run->writer->options.most_complete_frames;
}

// With a window and no limit, a person is in charge, and may take their time.
static bool is_attended(const recording *run) {
  return !run->options->browser.headless && !has_limit(run);
}

// Fails if the range is still waiting for a mark. `when` says how the waiting ended.
static void require_marks(recording *run, const char *when) {
  const lap_recorded_range *range = &run->realms.range;
  const char *mark = range->awaits_start ? range->start_mark
                     : range->has_stop   ? NULL
                                         : range->stop_mark;
  if (!mark) return;
  const lap_text *first_error = &run->faults.first_error;
  lap_error_set(run->error, "the page did not call performance.mark('%s') %s%s%s", mark, when,
                first_error->size ? ". Its first error was: " : "", lap_text_c_string(first_error));
}

// The wait for the start mark begins after the last step, and that for the stop mark at the start.
static void check_marks(recording *run, int64_t now_ns) {
  const lap_recorded_range *range = &run->realms.range;
  if (range->has_stop) stop(run, "mark");
  const bool awaits_stop = lap_range_is_open(range) && range->stop_mark && !has_limit(run);
  const bool awaits_start = range->awaits_start && range->start_mark && run->has_navigated &&
                            lap_page_setup_is_done(&run->setup);
  if (is_attended(run) || !(awaits_start || awaits_stop)) return;
  const int64_t wait_ns = run->options->patience_ns ? run->options->patience_ns
                          : awaits_stop             ? STOP_MARK_WAIT_NS
                                                    : LONG_PATIENCE_NS;
  if (!run->mark_deadline_ns || awaits_stop != run->awaits_stop_mark)
    run->mark_deadline_ns = now_ns + wait_ns;
  run->awaits_stop_mark = awaits_stop;
  if (now_ns < run->mark_deadline_ns) return;
  char when[100];
  snprintf(when, sizeof when, "within %g s. If it needs more time, allow that with --wait",
           (double)wait_ns / 1e9);
  require_marks(run, when);
  stop(run, "failed");
}

static void check_setup(recording *run, int64_t now_ns) {
  if (run->has_navigated) lap_page_setup_poll(&run->setup);
  if (lap_error_is_set(&run->setup.error)) {
    const bool is_missing = run->faults.http_status >= 400;
    if (!is_missing) lap_error_set(run->error, "%s", run->setup.error.message);
    stop(run, "failed");
  }
  if (run->realms.range.awaits_start && run->has_navigated && run->faults.http_status < 400)
    run->progress_ns = now_ns;
}

static void check_patience(recording *run, int64_t quiet_ns) {
  const lap_page_options *options = run->options;
  if (is_attended(run)) return;
  const bool has_device = lap_realms_have_device(&run->realms);
  const bool is_on_its_way = has_device || !run->faults.has_loaded;
  const int64_t patience_ns = options->patience_ns ? options->patience_ns
                              : is_on_its_way      ? LONG_PATIENCE_NS
                                                   : DEFAULT_PATIENCE_NS;
  if (run->writer->frame_count == 0) {
    if (quiet_ns > patience_ns) stop(run, "failed");
  } else if (run->realms.has_lost_device && !has_device &&
             quiet_ns > (options->patience_ns ? options->patience_ns : NEW_DEVICE_WAIT_NS)) {
    stop(run, "device_lost");
  } else if (!options->duration_ns && run->writer->options.most_complete_frames &&
             quiet_ns > patience_ns) {
    lap_capture_writer_notice(
        run->writer, 0, "stalled",
        "The page made no frame for %.0f s, so the recording has fewer than were asked for.",
        (double)patience_ns / 1e9);
    stop(run, "stalled");
  }
}

// Once one page is recorded without a device, those that follow it are too.
static void check_candidates(recording *run, int64_t now_ns) {
  const int64_t wait_ns = run->options->patience_ns ? run->options->patience_ns : GPU_API_WAIT_NS;
  const bool has_waited = run->faults.has_loaded && now_ns - run->progress_ns > wait_ns;
  if ((has_waited || run->realms.realms.count) && lap_candidates_accept(&run->realms))
    run->progress_ns = now_ns;
}

static void check_limits(recording *run) {
  const int64_t now_ns = lap_monotonic_ns();
  set_deadline(run, now_ns);
  check_setup(run, now_ns);
  check_marks(run, now_ns);
  check_candidates(run, now_ns);
  if (lap_capture_writer_is_full(run->writer)) stop(run, "frames");
  if (run->deadline_ns && now_ns >= run->deadline_ns) stop(run, "seconds");
  if (run->reason && (strcmp(run->reason, "frames") == 0 || strcmp(run->reason, "seconds") == 0))
    require_marks(run, "before the limit of --seconds or --frames");
  if (lap_interrupt_count()) stop(run, "interrupted");
  // What was lost may be the message that the first frame waits for.
  if (!run->writer->frame_count && lap_failed_allocation_count()) {
    lap_error_set(run->error, "out of memory");
    stop(run, "failed");
  }
  const lap_peer *peer = run->options->peer;
  lap_cdp_expect_life(&run->browser.cdp, "Browser.getVersion",
                      peer ? peer->endpoint.timeout_ns : SILENCE_NS);
  if (run->browser.cdp.is_closed && !run->reason) {
    lap_error_set(run->error, "the browser %s", lap_cdp_why_closed(&run->browser.cdp));
    stop(run, "crashed");
  }
  if (!run->reason) check_patience(run, now_ns - run->progress_ns);
}

static void save_trace(recording *run) {
  run->trace.tracing.scripts = &run->realms.scripts;
  lap_page_trace_begin_saving(&run->trace);
  while (lap_page_trace_is_saving(&run->trace)) {
    pump(run);
    if (run->options->on_trace_progress)
      run->options->on_trace_progress(run->trace.tracing.size_bytes);
  }
  lap_page_trace_finish(&run->trace, run->writer);
}

static bool start_browser(recording *run) {
  lap_browser_options browser = run->options->browser;
  // Closing the window must not end the browser before it has given up the trace.
  browser.outlives_windows = run->options->trace_categories != NULL;
  lap_gpu_search search = {0};
  const bool has_started = lap_launch_browser_on_gpu(&search, &run->browser, browser,
                                                     run->options->gpu_choice, run->error);
  if (has_started && search.has_gpu && !search.found_hardware) {
    lap_text why = {0};
    lap_explain_gpu_search(&why, &search);
    lap_capture_writer_notice(run->writer, 0, LAP_FALLBACK_CODE, "THE GPU WAS NOT USED. %s",
                              lap_text_c_string(&why));
    lap_text_free(&why);
  }
  lap_gpu_search_free(&search);
  return has_started;
}

static bool join_browser(recording *run, const lap_peer *peer) {
  run->trace.is_remote = true;
  run->realms.early_device_advice = "Add --reload to load the page again with the probe in it.";
  lap_text_set(&run->browser.product, lap_text_view(&peer->product));
  lap_text_set(&run->browser.user_agent, lap_text_view(&peer->user_agent));
  return lap_endpoint_connect(&peer->endpoint, lap_text_c_string(&peer->socket_path),
                              &run->browser.cdp, run->error);
}

static void prepare_agent(recording *run) {
  const lap_page_options *options = run->options;
  const bool awaits_start = options->steps.count || options->start_mark;
  run->realms.cdp = &run->browser.cdp;
  run->realms.most_cpu_only_ns = options->duration_ns;
  run->realms.range = (lap_recorded_range){.start_mark = options->start_mark,
                                           .stop_mark = options->stop_mark,
                                           .awaits_start = awaits_start};
  run->setup = (lap_page_setup){.steps = &options->steps,
                                .realms = &run->realms,
                                .cdp = &run->browser.cdp,
                                .patience_ns =
                                    options->patience_ns ? options->patience_ns : LONG_PATIENCE_NS};
  lap_text more = {0};
  lap_json_writer json = {.out = &more};
  lap_json_put_bool(&json, "awaitsStart", awaits_start);
  lap_json_open_array(&json, "marks");
  if (options->start_mark) lap_json_put_string(&json, NULL, options->start_mark);
  if (options->stop_mark) lap_json_put_string(&json, NULL, options->stop_mark);
  lap_json_close_array(&json);
  lap_put_agent_script(&run->script,
                       &(lap_agent_script){options->agent_script, &run->writer->options,
                                           !options->browser.headless, options->peer,
                                           lap_text_c_string(&more)});
  lap_text_free(&more);
}

static bool launch(recording *run) {
  const lap_page_options *options = run->options;
  if (options->trace_categories &&
      !lap_side_file_prepare(&run->trace.file, run->writer, ".trace.json.gz", run->error))
    return false;
  if (!(options->peer ? join_browser(run, options->peer) : start_browser(run))) return false;
  run->agents = (lap_agents){.realms = &run->realms,
                             .cdp = &run->browser.cdp,
                             .pump = pump,
                             .owner = run,
                             .may_end_scripts = !options->peer};
  lap_text_set(&run->writer->browser, lap_text_view(&run->browser.product));
  lap_text_set(&run->writer->user_agent, lap_text_view(&run->browser.user_agent));
  prepare_agent(run);
  if (run->options->trace_categories) run->realms.traced = &run->browser.cdp;
  run->panel.realms = &run->realms;
  run->panel.cdp = &run->browser.cdp;
  run->panel.detail = run->writer->options.detail;
  if (!options->browser.headless) run->realms.live = &run->panel.live;
  run->targets = (lap_targets){.cdp = &run->browser.cdp,
                               .script = lap_text_view(&run->script),
                               .samples_stacks = !options->peer && !options->has_no_samples};
  if (!options->peer) lap_targets_start(&run->targets);
  run->progress_ns = lap_monotonic_ns();
  return true;
}

static void record(recording *run) {
  while (!run->reason) {
    pump(run);
    open_page(run);
    check_limits(run);
  }
  if (strcmp(run->reason, "crashed") == 0)
    lap_capture_writer_notice(run->writer, 0, "crashed", "The recording ended early: %s.",
                              run->error->message);
  if (!lap_error_is_set(run->error)) lap_candidates_accept(&run->realms);
  if (run->options->measured && run->writer->frame_count && !lap_error_is_set(run->error) &&
      !lap_error_is_set(&run->writer->error))
    lap_agents_measure(&run->agents, run->error);
  if (run->options->measured)
    lap_text_set(run->options->measured, lap_text_view(&run->realms.measurement));
  lap_agents_drain(&run->agents);
  lap_agents_leave(&run->agents);
  lap_warn_if_cpu_only(&run->realms);
  if (lap_error_is_set(&run->browser.cdp.fault))
    lap_error_set(run->error, "the browser %s", run->browser.cdp.fault.message);
  if (run->trace.tracing.phase == LAP_TRACING_ON && run->writer->frame_count &&
      !(run->writer->file.replaces && lap_error_is_set(run->error)))
    save_trace(run);
  if (lap_error_is_set(&run->writer->error) || run->writer->frame_count) return;
  if (strcmp(run->reason, "interrupted") == 0)
    lap_error_set(run->error, "interrupted before the first frame");
  else if (run->realms.range.has_stop)
    lap_error_set(run->error, "no frame began between the start of the recording and the mark '%s'",
                  run->options->stop_mark);
  else if (run->realms.range.awaits_start && strcmp(run->reason, "closed") == 0)
    lap_error_set(run->error, "the page was closed before the recording had started");
  else if (!run->has_navigated)
    lap_error_set(run->error, "cannot load %s: no answer came", run->options->url);
  else if (run->options->peer && !run->options->reloads)
    lap_error_set(run->error,
                  "%s made no frames that gpulap could see. The tab must be in front; if it keeps "
                  "its own copies of WebGPU's or WebGL's methods, add --reload",
                  run->options->url);
  else
    lap_page_faults_explain(&run->faults, &run->realms, run->writer->options.target, run->error);
}

bool lap_record_page(const lap_page_options *options, lap_capture_writer *writer,
                     const char **reason, lap_error *error) {
  recording run = {
      .options = options,
      .writer = writer,
      .error = error,
      .realms = {.writer = writer, .scripts.page_url = options->peer ? NULL : options->url},
      .faults = {.url = options->url}};
  if (launch(&run)) record(&run);
  *reason = run.reason ? run.reason : "failed";
  if (!lap_capture_writer_finish(writer, *reason, !lap_error_is_set(error)))
    lap_error_set(error, "%s", writer->error.message);
  lap_browser_close(&run.browser);
  lap_targets_free(&run.targets);
  lap_realms_free(&run.realms);
  lap_page_setup_free(&run.setup);
  lap_page_faults_free(&run.faults);
  lap_panel_server_free(&run.panel);
  lap_page_trace_free(&run.trace);
  lap_text_free(&run.script);
  lap_text_free(&run.session);
  lap_text_free(&run.page_session);
  return !lap_error_is_set(error);
}
