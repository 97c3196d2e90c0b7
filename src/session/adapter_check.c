#include "session/adapter_check.h"

#include "session/realms.h"

#define ANSWER_TIMEOUT_NS (20 * LAP_SECOND_NS)

static const char QUESTION[] =
    "navigator.gpu?.requestAdapter().then((adapter) => adapter && {"
    "vendor: adapter.info.vendor, architecture: adapter.info.architecture,"
    "device: adapter.info.device, description: adapter.info.description,"
    "fallback: adapter.info.isFallbackAdapter,"
    "timestamp_query: adapter.features.has('timestamp-query')})";

static bool call(lap_cdp *cdp, const lap_text *session, const char *method, const char *key,
                 lap_str value, const char *more, lap_cdp_message *answer) {
  return lap_cdp_await(cdp,
                       lap_cdp_send_string(cdp, session ? lap_text_c_string(session) : NULL, method,
                                           key, value, more),
                       ANSWER_TIMEOUT_NS, answer);
}

static bool ask(lap_browser *browser, lap_adapter_check *check) {
  lap_cdp *cdp = &browser->cdp;
  lap_cdp_message answer;
  lap_text id = {0};
  bool is_answered =
      call(cdp, NULL, "Target.createTarget", "url", LAP_STR("about:blank"), NULL, &answer);
  if (is_answered) lap_json_copy_str(lap_json_get(answer.result, "targetId"), &id);
  is_answered = is_answered && call(cdp, NULL, "Target.attachToTarget", "targetId",
                                    lap_text_view(&id), "\"flatten\":true", &answer);
  if (is_answered) lap_json_copy_str(lap_json_get(answer.result, "sessionId"), &id);
  // WebGPU needs a secure context, which a blank page is not and a file is.
  is_answered = is_answered &&
                call(cdp, &id, "Page.navigate", "url", LAP_STR("file:///"), NULL, &answer) &&
                call(cdp, &id, "Runtime.evaluate", "expression", lap_str_of(QUESTION),
                     "\"awaitPromise\":true,\"returnByValue\":true", &answer);
  lap_text_free(&id);
  if (!is_answered) return false;
  const lap_json_value adapter = lap_json_get(lap_json_get(answer.result, "result"), "value");
  check->is_found = adapter.type == LAP_JSON_OBJECT;
  check->facts = lap_adapter_from_json(adapter, check->texts);
  return true;
}

bool lap_check_adapter(lap_adapter_check *check, const lap_browser_options *options,
                       lap_error *error) {
  lap_browser browser = {0};
  *check = (lap_adapter_check){0};
  const bool worked = lap_browser_launch(&browser, options, error) &&
                      (ask(&browser, check) ||
                       LAP_FAIL(error, "the browser did not say whether it has a WebGPU adapter"));
  lap_text_set(&check->product, lap_text_view(&browser.product));
  lap_browser_close(&browser);
  return worked;
}

void lap_adapter_check_free(lap_adapter_check *check) {
  for (size_t i = 0; i < LAP_COUNT_OF(check->texts); i++) lap_text_free(&check->texts[i]);
  lap_text_free(&check->product);
}
