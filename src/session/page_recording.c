#include "session/page_recording.h"

#include "os/clock.h"
#include "os/interrupts.h"
#include "os/machine.h"
#include "session/adapter_check.h"
#include "session/agents.h"
#include "session/page_faults.h"
#include "session/page_trace.h"
#include "session/panel_server.h"
#include "session/targets.h"

#define TICK_NS (50 * LAP_MS_NS)
#define DEFAULT_PATIENCE_NS (10 * LAP_SECOND_NS)
// A page that is loading, or has a device, is on its way; and a software GPU can be very slow.
#define LONG_PATIENCE_NS (30 * LAP_SECOND_NS)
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
  lap_agents agents;
  uint32_t attach_id;
  lap_text script;
  lap_text session; // of the message in hand
  lap_text page_session;
  uint32_t navigation_id;
  bool has_navigated;
  bool has_timed_gpu_work;
  int64_t progress_ns; // when the page last showed a sign of getting somewhere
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
    // The panel's questions keep coming from a page that has stopped drawing.
    if (lap_panel_server_handle(&run->panel, session, event->params, message)) return;
    // Frames that cannot be read bring the recording no nearer to its end.
    if (message.type || run->realms.read_chunk_count != chunk_count)
      run->progress_ns = lap_monotonic_ns();
    return;
  }
  lap_targets_handle(&run->targets, session, event);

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

static void open_page(recording *run) {
  const lap_page_options *options = run->options;
  lap_cdp *cdp = &run->browser.cdp;
  if (options->peer && !run->attach_id && start_tracing(run))
    run->attach_id = lap_targets_join(&run->targets, lap_text_view(&options->peer->target_id),
                                      !options->reloads);
  const char *session = lap_targets_first_page(&run->targets);
  if (run->navigation_id || !session || !start_tracing(run) ||
      !lap_targets_have_script(&run->targets, session))
    return;
  lap_text_put(&run->page_session, session);
  run->faults.has_loaded = options->peer && !options->reloads;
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
  if (!run->deadline_ns || run->writer->has_gpu_work != run->has_timed_gpu_work)
    run->deadline_ns = now_ns + run->options->duration_ns;
  run->has_timed_gpu_work = run->writer->has_gpu_work;
}

// With a window and no limit, a person is in charge, and may take their time.
static void check_patience(recording *run, int64_t quiet_ns) {
  const lap_page_options *options = run->options;
  if (!options->browser.headless && !options->duration_ns &&
      !run->writer->options.most_complete_frames)
    return;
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

static void check_limits(recording *run) {
  const int64_t now_ns = lap_monotonic_ns();
  set_deadline(run, now_ns);
  if (lap_capture_writer_is_full(run->writer)) stop(run, "frames");
  if (run->deadline_ns && now_ns >= run->deadline_ns) stop(run, "seconds");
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
  lap_page_trace_begin_saving(&run->trace);
  while (lap_page_trace_is_saving(&run->trace)) {
    pump(run);
    if (run->options->on_trace_progress)
      run->options->on_trace_progress(run->trace.tracing.size_bytes);
  }
  lap_page_trace_finish(&run->trace, run->writer);
}

static bool has_hardware_adapter(const lap_browser_options *options) {
  if (!lap_has_gpu_device()) return false;
  lap_adapter_check check;
  lap_error ignored = {0}; // the launch that follows reports what is wrong with the browser
  const bool has_one =
      lap_check_adapter(&check, options, &ignored) && check.is_found && !check.facts.software;
  lap_adapter_check_free(&check);
  return has_one;
}

static bool start_browser(recording *run) {
  lap_browser_options browser = run->options->browser;
  if (!lap_browser_find(browser.program, &run->browser.program, run->error)) return false;
  browser.software = browser.software || !has_hardware_adapter(&browser);
  // Closing the window must not end the browser before it has given up the trace.
  browser.outlives_windows = run->options->trace_categories != NULL;
  return lap_browser_launch(&run->browser, &browser, run->error);
}

static bool join_browser(recording *run, const lap_peer *peer) {
  run->trace.is_remote = true;
  run->realms.early_device_advice = "Add --reload to load the page again with the probe in it.";
  lap_text_set(&run->browser.product, lap_text_view(&peer->product));
  lap_text_set(&run->browser.user_agent, lap_text_view(&peer->user_agent));
  return lap_endpoint_connect(&peer->endpoint, lap_text_c_string(&peer->socket_path),
                              &run->browser.cdp, run->error);
}

static bool launch(recording *run) {
  const lap_page_options *options = run->options;
  if (options->trace_categories &&
      !lap_side_file_prepare(&run->trace.file, run->writer, ".trace.json.gz", run->error))
    return false;
  if (!(options->peer ? join_browser(run, options->peer) : start_browser(run))) return false;
  run->agents =
      (lap_agents){.realms = &run->realms, .cdp = &run->browser.cdp, .pump = pump, .owner = run};
  lap_text_set(&run->writer->browser, lap_text_view(&run->browser.product));
  lap_text_set(&run->writer->user_agent, lap_text_view(&run->browser.user_agent));
  lap_put_agent_script(&run->script,
                       &(lap_agent_script){options->agent_script, run->writer->options.detail,
                                           !options->browser.headless, options->peer, NULL});
  if (run->options->trace_categories) run->realms.traced = &run->browser.cdp;
  run->panel.realms = &run->realms;
  run->panel.cdp = &run->browser.cdp;
  run->panel.detail = run->writer->options.detail;
  if (!options->browser.headless) run->realms.live = &run->panel.live;
  run->targets = (lap_targets){.cdp = &run->browser.cdp, .script = lap_text_view(&run->script)};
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
  if (run->options->measured && run->writer->frame_count && !lap_error_is_set(run->error) &&
      !lap_error_is_set(&run->writer->error))
    lap_agents_measure(&run->agents, run->error);
  if (run->options->measured)
    lap_text_set(run->options->measured, lap_text_view(&run->realms.measurement));
  lap_agents_drain(&run->agents);
  lap_agents_leave(&run->agents);
  if (lap_error_is_set(&run->browser.cdp.fault))
    lap_error_set(run->error, "the browser %s", run->browser.cdp.fault.message);
  if (run->trace.tracing.phase == LAP_TRACING_ON && run->writer->frame_count &&
      !(run->writer->file.replaces && lap_error_is_set(run->error)))
    save_trace(run);
  if (lap_error_is_set(&run->writer->error) || run->writer->frame_count) return;
  if (strcmp(run->reason, "interrupted") == 0)
    lap_error_set(run->error, "interrupted before the first frame");
  else if (!run->has_navigated)
    lap_error_set(run->error, "cannot load %s: no answer came", run->options->url);
  else if (run->options->peer && !run->options->reloads)
    lap_error_set(run->error,
                  "%s made no frames that gpulap could see. The tab must be in front; if it keeps "
                  "its own copies of WebGPU's methods, add --reload",
                  run->options->url);
  else
    lap_page_faults_explain(&run->faults, &run->realms, run->writer->options.target, run->error);
}

bool lap_record_page(const lap_page_options *options, lap_capture_writer *writer,
                     const char **reason, lap_error *error) {
  recording run = {.options = options,
                   .writer = writer,
                   .error = error,
                   .realms = {.writer = writer},
                   .faults = {.url = options->url}};
  if (launch(&run)) record(&run);
  *reason = run.reason ? run.reason : "failed";
  if (!lap_capture_writer_finish(writer, *reason, !lap_error_is_set(error)))
    lap_error_set(error, "%s", writer->error.message);
  lap_browser_close(&run.browser);
  lap_targets_free(&run.targets);
  lap_realms_free(&run.realms);
  lap_page_faults_free(&run.faults);
  lap_panel_server_free(&run.panel);
  lap_page_trace_free(&run.trace);
  lap_text_free(&run.script);
  lap_text_free(&run.session);
  lap_text_free(&run.page_session);
  return !lap_error_is_set(error);
}
