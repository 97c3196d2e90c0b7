#include "recording/page/page_setup.h"

#include "os/clock.h"
#include "recording/page/page_input.h"

// A page often adds its click handlers only after it has loaded and made its device.
#define SETTLING_NS (500 * LAP_MS_NS)
// Some pages never finish loading, or ask for an adapter and make no device.
#define LONGEST_SETTLING_NS (10 * LAP_SECOND_NS)
// The page's own wait ends first, as it can say more about the cause.
#define GRACE_NS (5 * LAP_SECOND_NS)

void lap_page_setup_begin(lap_page_setup *setup, const char *session, lap_str frame_id,
                          bool is_loading) {
  lap_text_put(&setup->session, session);
  lap_text_set(&setup->frame_id, frame_id);
  setup->is_loading = is_loading;
  setup->changed_ns = lap_monotonic_ns();
}

void lap_page_setup_free(lap_page_setup *setup) {
  lap_text_free(&setup->session);
  lap_text_free(&setup->frame_id);
}

static int64_t capture_now_ns(const lap_page_setup *setup) {
  return lap_wall_ns() - setup->realms->writer->started_wall_ns;
}

static void fail_step(lap_page_setup *setup, const char *cause) {
  const lap_setup_step *step = &setup->steps->items[setup->next_step];
  lap_error_set(&setup->error, "%s %s failed: %s", step->is_script ? "--setup" : "--click",
                step->name, cause);
}

static void start_step(lap_page_setup *setup) {
  const lap_setup_step *step = &setup->steps->items[setup->next_step];
  lap_text call = {0};
  lap_text_printf(&call,
                  LAP_AGENT_CONTROL ".setup(%lld)(({ click, type, press, wait, waitFor }) => ",
                  (long long)(setup->patience_ns / LAP_MS_NS));
  if (step->is_script) {
    // In a function of its own, the script may declare the helpers' names again.
    lap_text_printf(&call, "(async () => {%s\n})())", lap_text_c_string(&step->source));
  } else {
    lap_text_put(&call, "click(");
    lap_json_put_string(&(lap_json_writer){.out = &call}, NULL, step->name);
    lap_text_put(&call, "))");
  }
  setup->cdp->outbox.failed |= call.failed;
  setup->step_id = lap_cdp_send_string(setup->cdp, lap_text_c_string(&setup->session),
                                       "Runtime.evaluate", "expression", lap_text_view(&call),
                                       "\"awaitPromise\":true,\"userGesture\":true");
  setup->has_sent_input = false;
  setup->deadline_ns = lap_monotonic_ns() + setup->patience_ns + GRACE_NS;
  lap_text_free(&call);
}

static void finish_step(lap_page_setup *setup, const lap_cdp_message *answer) {
  const lap_json_value exception = lap_json_get(answer->result, "exceptionDetails");
  setup->step_id = setup->input_id = 0;
  setup->changed_ns = lap_monotonic_ns();
  if (exception.type) {
    lap_text cause = {0};
    lap_describe_exception(exception, &cause);
    const char *text = lap_text_c_string(&cause);
    fail_step(setup,
              text + (lap_str_starts_with(lap_str_of(text), "Error: ") ? strlen("Error: ") : 0));
    lap_text_free(&cause);
  } else if (!answer->error.type) {
    setup->ended_ns = lap_realms_time_ns(
        setup->realms, lap_json_get(lap_json_get(answer->result, "result"), "value"));
    setup->next_step++;
  } else if (setup->has_sent_input || setup->steps->items[setup->next_step].is_script) {
    // The page has navigated, which ends the step. A click that was still waiting is tried again.
    setup->ended_ns = capture_now_ns(setup);
    setup->next_step++;
  }
}

static void follow_loading(lap_page_setup *setup, const lap_cdp_message *event) {
  const bool has_arrived = lap_json_is(event->method, "Page.frameNavigated");
  const lap_json_value frame_id = has_arrived
                                      ? lap_json_get(lap_json_get(event->params, "frame"), "id")
                                      : lap_json_get(event->params, "frameId");
  if (!lap_json_is(frame_id, lap_text_c_string(&setup->frame_id))) return;
  if (lap_json_is(event->method, "Page.frameStartedLoading")) {
    setup->is_loading = setup->is_leaving = true;
  } else if (has_arrived) {
    setup->is_leaving = false;
    setup->ended_ns = capture_now_ns(setup);
  } else if (lap_json_is(event->method, "Page.frameStoppedLoading")) {
    setup->is_loading = setup->is_leaving = false;
  } else {
    return;
  }
  setup->changed_ns = lap_monotonic_ns();
}

void lap_page_setup_handle(lap_page_setup *setup, const lap_cdp_message *message) {
  if (!message->id) {
    follow_loading(setup, message);
  } else if (message->id == setup->step_id) {
    finish_step(setup, message);
  } else if (message->id == setup->input_id) {
    lap_cdp_send_string(setup->cdp, lap_text_c_string(&setup->session), "Runtime.evaluate",
                        "expression", LAP_STR(LAP_AGENT_CONTROL ".inputDone()"), NULL);
  }
  lap_page_setup_poll(setup);
}

void lap_page_setup_take_agent_message(lap_page_setup *setup, lap_json_value message) {
  const lap_json_value type = lap_json_get(message, "type");
  if (lap_json_is(type, "adapter") || lap_json_is(type, "device"))
    setup->changed_ns = lap_monotonic_ns();
  if (!setup->step_id || !(lap_json_is(type, "input") || lap_json_is(type, "setup_waits"))) return;
  const int64_t wait_ns = lap_json_scaled(lap_json_get(message, "ms"), 6, 0);
  setup->deadline_ns = lap_monotonic_ns() + LAP_MIN(LAP_MAX(wait_ns, 0), INT64_MAX / 4) +
                       setup->patience_ns + GRACE_NS;
  if (!lap_json_is(type, "input")) return;
  lap_error error = {0};
  setup->has_sent_input = true;
  setup->input_id =
      lap_send_page_input(setup->cdp, lap_text_c_string(&setup->session), message, &error);
  if (!setup->input_id) fail_step(setup, error.message);
}

void lap_page_setup_poll(lap_page_setup *setup) {
  if (!setup->session.size || !setup->steps->count || lap_error_is_set(&setup->error)) return;
  const int64_t now_ns = lap_monotonic_ns();
  if (lap_page_setup_is_done(setup)) {
    if (!setup->is_leaving && !setup->realms->range.start_mark)
      lap_realms_start(setup->realms, setup->ended_ns);
  } else if (setup->step_id) {
    if (now_ns > setup->deadline_ns)
      fail_step(setup, "it did not finish. If it needs more time, allow that with --wait");
  } else if (now_ns - setup->changed_ns > (setup->is_loading || setup->realms->awaits_device
                                               ? LONGEST_SETTLING_NS
                                               : SETTLING_NS)) {
    start_step(setup);
  }
}
