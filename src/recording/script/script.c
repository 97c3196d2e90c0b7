#include "recording/script/script.h"

#include "base/units.h"
#include "os/clock.h"
#include "recording/receive/side_file.h"
#include "recording/receive/targets.h"
#include "recording/script/script_start.h"

#include <stdio.h>

#define FIRST_FRAME_WAIT_NS (30 * LAP_SECOND_NS)
#define DETACH_WAIT_NS (2 * LAP_SECOND_NS)
#define TICK_NS (20 * LAP_MS_NS)
// V8 is silent while it turns a long profile into JSON.
#define PROFILE_WAIT_NS (30 * LAP_SECOND_NS)

static lap_capture_writer *writer_of(lap_script *script) {
  lap_capture_writer *claimed = !script->has_writer && script->options.claim_writer
                                    ? script->options.claim_writer(script->options.owner)
                                    : NULL;
  if (claimed) script->realms.writer = claimed;
  script->has_writer = true;
  lap_text_set(&script->realms.writer->browser, lap_text_view(&script->product));
  return script->realms.writer;
}

static lap_script_thread *find_thread(const lap_script *script, const char *session) {
  LAP_EACH (lap_script_thread, thread, script->threads)
    if (lap_str_is(lap_text_view(&thread->session), session)) return thread;
  return NULL;
}

// For a thread that has waited for its profile to be saved.
static void release_thread(lap_script *script, lap_script_thread *thread) {
  if (thread->goes_on) {
    lap_script_evaluate(script, thread, LAP_STR(LAP_AGENT_CONTROL ".saved()"));
  } else if (thread->number && !thread->is_detaching) {
    thread->is_detaching = true;
    lap_cdp_send_string(&script->cdp, NULL, "NodeWorker.detach", "sessionId",
                        lap_text_view(&thread->session), NULL);
  }
}

static void ask_for_profile(lap_script *script, lap_script_thread *thread, bool goes_on) {
  if (thread->enable_id || thread->bootstrap_id) return;
  thread->goes_on = goes_on;
  if (!script->options.interval_ns) release_thread(script, thread);
  if (thread->is_profiled && !thread->stop_id)
    thread->stop_id =
        lap_cdp_send(&script->cdp, lap_text_c_string(&thread->session), "Profiler.stop", NULL);
}

static void put_thread_name(lap_text *out, const lap_script_thread *thread) {
  lap_text_printf(out, thread->number ? "worker-%u" : "main", thread->number);
}

static void tell_of_loss(lap_script *script, const lap_script_thread *thread, const char *cause) {
  lap_text name = {0};
  put_thread_name(&name, thread);
  lap_capture_writer_notice(writer_of(script), 0, "profile_missing",
                            "The CPU profile of the thread %s is missing: %s.",
                            lap_text_c_string(&name), cause);
  lap_text_free(&name);
}

static void save_profile(lap_script *script, lap_script_thread *thread, lap_json_value profile) {
  lap_text name = {0}, ending = {0};
  lap_side_file file = {0};
  lap_error fault = {0};
  lap_capture_writer *writer = writer_of(script);
  put_thread_name(&name, thread);
  if (thread->number) lap_text_printf(&ending, ".%s", lap_text_c_string(&name));
  if (thread->file_count++) lap_text_printf(&ending, ".%u", thread->file_count);
  lap_text_put(&ending, ".cpuprofile");
  const lap_side_file_facts facts = {
      "cpu_profile", script->profile_offset_ns,
      lap_realms_segment_of(&script->realms, lap_text_c_string(&thread->session)),
      lap_text_c_string(&name)};
  lap_text translated = {0};
  lap_put_with_source_names(&translated, &script->realms.scripts, profile.source);
  if (!translated.failed) profile.source = lap_text_view(&translated);
  if (!lap_side_file_prepare(&file, writer, lap_text_c_string(&ending), &fault) ||
      !lap_side_file_create(&file, &fault) || !lap_side_file_write(&file, profile.source, &fault) ||
      !lap_side_file_keep(&file, writer, &facts, &fault))
    tell_of_loss(script, thread, fault.message);
  lap_side_file_free(&file);
  lap_text_free(&translated);
  lap_text_free(&name);
  lap_text_free(&ending);
}

static void take_profile(lap_script *script, lap_script_thread *thread,
                         const lap_cdp_message *answer) {
  const char *session = lap_text_c_string(&thread->session);
  const lap_json_value profile = lap_json_get(answer->result, "profile");
  if (profile.type == LAP_JSON_OBJECT)
    save_profile(script, thread, profile);
  else
    tell_of_loss(script, thread, "the runtime gave none");
  thread->stop_id = 0;
  thread->is_profiled = thread->goes_on;
  if (thread->goes_on) lap_cdp_send(&script->cdp, session, "Profiler.start", NULL);
  release_thread(script, thread);
}

static void remove_thread(lap_script *script, const char *session) {
  lap_script_thread *thread = find_thread(script, session);
  if (!thread || !thread->number) return;
  if (!thread->file_count && script->options.interval_ns)
    tell_of_loss(script, thread, "it ended without waiting for the debugger");
  lap_realms_mark_gone(&script->realms, session, -1);
  lap_text_free(&thread->session);
  *thread = script->threads.items[--script->threads.count];
}

static void take_facts(lap_script *script, lap_json_value facts) {
  const int64_t wall_less_monotonic_ns =
      lap_json_scaled(lap_json_get(facts, "wall_less_monotonic_ms"), 6, LAP_UNKNOWN_NS);
  script->has_started = true;
  lap_json_copy_str(lap_json_get(facts, "product"), &script->product);
  if (wall_less_monotonic_ns > 0)
    script->profile_offset_ns = wall_less_monotonic_ns - script->realms.writer->started_wall_ns;
}

static void take_agent_message(lap_script *script, lap_script_thread *thread,
                               lap_json_value params) {
  if (lap_str_starts_with(lap_json_get(params, "payload").source, "\"{\\\"type\\\":\\\"device"))
    writer_of(script);
  const lap_json_value message =
      lap_realms_receive(&script->realms, lap_text_c_string(&thread->session), params);
  if (lap_json_is(lap_json_get(message, "type"), "may_end")) ask_for_profile(script, thread, true);
}

static void handle(lap_script *script, const lap_cdp_message *message) {
  const lap_json_value method = message->method;
  const bool is_start = lap_json_is(method, "NodeWorker.attachedToWorker"),
             is_end = lap_json_is(method, "NodeWorker.detachedFromWorker");
  lap_json_copy_str(is_start || is_end ? lap_json_get(message->params, "sessionId")
                                       : message->session,
                    &script->session);
  const char *session = lap_text_c_string(&script->session);
  lap_script_thread *thread = find_thread(script, session);
  if (is_start && !thread)
    lap_script_add_thread(script, session,
                          lap_json_is_true(lap_json_get(message->params, "waitingForDebugger")));
  if (!thread) return;
  if (lap_json_is(method, "Runtime.exceptionThrown")) writer_of(script);
  lap_realms_take_exception(&script->realms, message);
  lap_realms_take_profile(&script->realms, session, message);
  if (is_end) {
    remove_thread(script, session);
  } else if (lap_script_follow_start(script, thread, message)) {
    return;
  } else if (message->id && message->id == script->facts_id) {
    take_facts(script, lap_json_get(lap_json_get(message->result, "result"), "value"));

  } else if (message->id && message->id == thread->stop_id) {
    take_profile(script, thread, message);
  } else if (lap_json_is(method, "Runtime.bindingCalled")) {
    take_agent_message(script, thread, message->params);
  } else if (lap_json_is(method, "NodeRuntime.waitingForDisconnect") ||
             (lap_json_is(method, "Runtime.executionContextDestroyed") &&
              lap_json_scaled(lap_json_get(message->params, "executionContextId"), 0, 0) == 1)) {
    lap_realms_mark_gone(&script->realms, session, -1);
    script->is_exiting |= !thread->number;
    ask_for_profile(script, thread, false);
  }
}

static int pump(void *owner) {
  lap_script *script = owner;
  lap_cdp_wait(&script->cdp, TICK_NS);
  for (lap_cdp_message message; lap_cdp_next(&script->cdp, &message);) handle(script, &message);
  lap_script_start_overdue_threads(script);
  if (script->has_writer) lap_capture_writer_flush(script->realms.writer);
  lap_agents_renew(&script->agents);
  return script->options.on_tick(script->options.owner);
}

void lap_script_pump(lap_script *script) {
  pump(script);
}

bool lap_script_connect(lap_script *script, const lap_script_options *options,
                        const lap_endpoint *endpoint, const char *path, lap_capture_writer *writer,
                        lap_error *error) {
  *script = (lap_script){
      .options = *options,
      .realms = {.writer = writer,
                 .scripts.reads_files = !options->is_guest,
                 .early_device_advice =
                     "For all of it, start the program under gpulap: gpulap record -- node app.js"},
      .agents = {.realms = &script->realms, .cdp = &script->cdp, .pump = pump, .owner = script},
      .profile_offset_ns = -writer->started_monotonic_ns,
      .started_ns = lap_monotonic_ns()};
  if (!lap_endpoint_connect(endpoint, path, &script->cdp, error)) return false;
  script->cdp.nests_sessions = true;
  lap_put_agent_script(&script->script,
                       &(lap_agent_script){options->agent_script, &writer->options, false,
                                           options->is_guest, options->agent_options});
  lap_script_add_thread(script, "", !options->is_guest);
  return true;
}

const char *lap_script_limit(lap_script *script, int64_t duration_ns) {
  const lap_realms *realms = &script->realms;
  const int64_t now_ns = lap_monotonic_ns();
  if (script->has_writer && lap_capture_writer_is_full(realms->writer)) return "frames";
  if (!script->has_frames && script->has_writer && realms->writer->frame_count) {
    script->has_frames = true;
    script->started_ns = now_ns;
  }
  const bool is_on_its_way = !script->has_frames && (realms->got_adapter || realms->realms.count);
  return duration_ns && now_ns - script->started_ns >=
                            duration_ns + (is_on_its_way ? FIRST_FRAME_WAIT_NS : 0)
             ? "seconds"
             : NULL;
}

static bool awaits_profile(lap_script *script) {
  bool is_waiting = false;
  LAP_EACH (lap_script_thread, thread, script->threads) {
    ask_for_profile(script, thread, false);
    is_waiting |=
        thread->is_profiled || thread->piece_id || thread->enable_id || thread->bootstrap_id;
  }
  return is_waiting;
}

static void collect_profiles(lap_script *script) {
  const int64_t patience_ns =
      script->options.patience_ns ? script->options.patience_ns : PROFILE_WAIT_NS;
  const int64_t asked_ns = lap_monotonic_ns();
  const int stop_count = script->options.on_tick(script->options.owner);
  const char *cause = NULL;
  while (!cause && awaits_profile(script)) {
    if (script->cdp.is_closed)
      cause = "the connection to the program had ended";
    else if (lap_monotonic_ns() - asked_ns > patience_ns && !script->cdp.websocket.is_in_payload)
      cause = "the thread did not answer";
    else if (lap_monotonic_ns() - script->cdp.heard_ns > patience_ns &&
             lap_monotonic_ns() - asked_ns > patience_ns)
      cause = "the program stopped answering";
    else if (pump(script) != stop_count)
      cause = "interrupted";
  }
  LAP_EACH (const lap_script_thread, thread, script->threads)
    if (cause && !thread->file_count) tell_of_loss(script, thread, cause);
}

// Node can hang at its exit if the connection ends while a worker's session is still open.
static void await_detaching(lap_script *script) {
  const int64_t deadline_ns = lap_monotonic_ns() + DETACH_WAIT_NS;
  while (script->options.kind == LAP_PEER_NODE && script->threads.count > 1 &&
         !script->cdp.is_closed && lap_monotonic_ns() < deadline_ns)
    pump(script);
}

void lap_script_finish(lap_script *script, lap_error *error) {
  if (script->is_exiting)
    LAP_EACH (const lap_script_thread, thread, script->threads)
      lap_realms_mark_gone(&script->realms, lap_text_c_string(&thread->session), -1);
  lap_agents_drain(&script->agents);
  lap_agents_leave(&script->agents);
  collect_profiles(script);
  await_detaching(script);
  if (lap_error_is_set(&script->cdp.fault))
    lap_error_set(error, "the program %s", script->cdp.fault.message);
  writer_of(script);
  lap_cdp_close(&script->cdp);
}

void lap_script_free(lap_script *script) {
  lap_cdp_close(&script->cdp);
  lap_realms_free(&script->realms);
  LAP_EACH (lap_script_thread, thread, script->threads) lap_text_free(&thread->session);
  LAP_RELEASE(script->threads);
  lap_text_free(&script->script);
  lap_text_free(&script->session);
  lap_text_free(&script->product);
}
