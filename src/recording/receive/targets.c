#include "recording/receive/targets.h"

#include "recording/receive/frame_samples.h"

static const char AUTO_ATTACH[] =
    "{\"autoAttach\":true,\"waitForDebuggerOnStart\":true,\"flatten\":true}";

uint32_t lap_targets_join(lap_targets *targets, lap_str target_id, bool runs_at_once) {
  targets->runs_at_once = runs_at_once;
  return lap_cdp_send_string(targets->cdp, NULL, "Target.attachToTarget", "targetId", target_id,
                             "\"flatten\":true");
}

void lap_targets_start(lap_targets *targets) {
  targets->runs_at_once = true;
  lap_cdp_send(targets->cdp, NULL, "Target.setAutoAttach", AUTO_ATTACH);
}

static void free_target(lap_target *target) {
  lap_text_free(&target->session);
  lap_text_free(&target->id);
}

void lap_targets_free(lap_targets *targets) {
  LAP_EACH (lap_target, target, targets->targets) free_target(target);
  LAP_RELEASE(targets->targets);
}

static lap_target *find_session(const lap_targets *targets, lap_str session) {
  LAP_EACH (lap_target, target, targets->targets) {
    if (lap_str_equal(lap_text_view(&target->session), session)) return target;
  }
  return NULL;
}

// A service worker is offered once by the browser, and again by each of its pages.
static bool is_attached(const lap_targets *targets, const lap_text *id) {
  LAP_EACH (const lap_target, target, targets->targets) {
    if (lap_str_equal(lap_text_view(&target->id), lap_text_view(id))) return true;
  }
  return false;
}

static void prepare(lap_targets *targets, lap_target *target, bool is_waiting) {
  lap_cdp *cdp = targets->cdp;
  const char *session = lap_text_c_string(&target->session);
  lap_cdp_send(cdp, session, "Runtime.enable", NULL);
  // With Runtime enabled, every Error would otherwise collect a stack of 200 calls.
  lap_cdp_send(cdp, session, "Runtime.setMaxCallStackSizeToCapture", "{\"size\":0}");
  lap_cdp_send(cdp, session, "Runtime.addBinding", "{\"name\":\"" LAP_BINDING_NAME "\"}");
  lap_cdp_send(cdp, session, "Target.setAutoAttach", AUTO_ATTACH);
  if (targets->samples_stacks) {
    lap_cdp_send(cdp, session, "Profiler.enable", NULL);
    lap_cdp_send(cdp, session, "Profiler.setSamplingInterval", LAP_FRAME_SAMPLING);
  }
  if (target->awaits_script && !is_waiting) {
    if (targets->runs_at_once)
      lap_cdp_send_string(cdp, session, "Runtime.evaluate", "expression", targets->script, NULL);
    return;
  }
  if (target->awaits_script) {
    lap_cdp_send(cdp, session, "Debugger.enable", NULL);
    lap_cdp_send(cdp, session, "Debugger.setInstrumentationBreakpoint",
                 "{\"instrumentation\":\"beforeScriptExecution\"}");
    return;
  }
  lap_cdp_send(cdp, session, "Inspector.enable", NULL);
  lap_cdp_send(cdp, session, "Log.enable", NULL);
  lap_cdp_send(cdp, session, "Page.enable", NULL);
  target->script_id = lap_cdp_send_string(
      cdp, session, "Page.addScriptToEvaluateOnNewDocument", "source", targets->script,
      targets->runs_at_once || is_waiting ? "\"runImmediately\":true" : NULL);
}

static void attach(lap_targets *targets, lap_json_value params) {
  const lap_json_value facts = lap_json_get(params, "targetInfo");
  const lap_json_value type = lap_json_get(facts, "type");
  lap_target target = {.is_page = lap_json_is(type, "page"),
                       .awaits_script = lap_json_is(type, "worker") ||
                                        lap_json_is(type, "shared_worker") ||
                                        lap_json_is(type, "service_worker")};
  lap_text url = {0};
  lap_json_copy_str(lap_json_get(params, "sessionId"), &target.session);
  lap_json_copy_str(lap_json_get(facts, "targetId"), &target.id);
  const bool is_browsers_own =
      lap_str_starts_with(lap_json_str(lap_json_get(facts, "url"), &url), "chrome-extension:");
  const bool is_wanted = (target.is_page || target.awaits_script || lap_json_is(type, "iframe")) &&
                         !is_browsers_own && !is_attached(targets, &target.id) &&
                         LAP_APPEND(targets->targets, target);
  if (is_wanted)
    prepare(targets, &targets->targets.items[targets->targets.count - 1],
            lap_json_is_true(lap_json_get(params, "waitingForDebugger")));
  lap_cdp_send(targets->cdp, lap_text_c_string(&target.session), "Runtime.runIfWaitingForDebugger",
               NULL);
  if (!is_wanted) free_target(&target);
  lap_text_free(&url);
}

static void detach(lap_targets *targets, lap_json_value params) {
  lap_text scratch = {0};
  lap_target *target =
      find_session(targets, lap_json_str(lap_json_get(params, "sessionId"), &scratch));
  lap_text_free(&scratch);
  if (!target) return;
  free_target(target);
  const lap_target *end = targets->targets.items + targets->targets.count--;
  memmove(target, target + 1, (size_t)(end - target - 1) * sizeof *target);
}

static void inject_into_worker(lap_targets *targets, const char *session) {
  lap_target *target = find_session(targets, lap_str_of(session));
  if (!target || !target->awaits_script) return;
  target->awaits_script = false;
  lap_cdp_send_string(targets->cdp, session, "Runtime.evaluate", "expression", targets->script,
                      "\"disableBreaks\":true");
  lap_cdp_send(targets->cdp, session, "Debugger.disable", NULL); // which also resumes it
}

void lap_targets_handle(lap_targets *targets, const char *session, const lap_cdp_message *event) {
  if (lap_json_is(event->method, "Target.attachedToTarget"))
    attach(targets, event->params);
  else if (lap_json_is(event->method, "Target.detachedFromTarget"))
    detach(targets, event->params);
  else if (lap_json_is(event->method, "Debugger.paused"))
    inject_into_worker(targets, session);
}

void lap_targets_take_answer(lap_targets *targets, uint32_t id) {
  LAP_EACH (lap_target, target, targets->targets)
    if (target->script_id == id) target->script_id = 0;
}

bool lap_targets_have_script(const lap_targets *targets, const char *session) {
  const lap_target *target = find_session(targets, lap_str_of(session));
  return target && !target->script_id;
}

const lap_target *lap_targets_first_page(const lap_targets *targets) {
  LAP_EACH (const lap_target, target, targets->targets) {
    if (target->is_page) return target;
  }
  return NULL;
}
