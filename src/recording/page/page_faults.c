#include "recording/page/page_faults.h"

#include "base/utf8.h"

enum { MOST_ERROR_BYTES = 300 };

void lap_page_faults_free(lap_page_faults *faults) {

  lap_text_free(&faults->first_error);
}

static void note_log_entry(lap_page_faults *faults, lap_json_value entry) {
  if (!lap_json_is(lap_json_get(entry, "level"), "error")) return;
  lap_text text = {0};
  lap_text url = {0};
  lap_json_copy_str(lap_json_get(entry, "text"), &text);
  lap_json_copy_str(lap_json_get(entry, "url"), &url);
  if (!strstr(lap_text_c_string(&url), "/favicon.ico"))
    lap_text_printf(&faults->first_error, "%s %s", lap_text_c_string(&text),
                    lap_text_c_string(&url));
  lap_text_free(&text);
  lap_text_free(&url);
}

void lap_page_faults_loaded(lap_page_faults *faults, lap_cdp *cdp, const char *session) {
  faults->has_loaded = true;
  faults->status_question_id = lap_cdp_send_string(
      cdp, session, "Runtime.evaluate", "expression",
      LAP_STR("performance.getEntriesByType('navigation')[0].responseStatus"), NULL);
}

void lap_page_faults_handle(lap_page_faults *faults, const lap_cdp_message *message) {
  if (message->id && message->id == faults->status_question_id)
    faults->http_status =
        lap_json_scaled(lap_json_get(lap_json_get(message->result, "result"), "value"), 0, 0);
  if (faults->first_error.size) return;
  if (lap_json_is(message->method, "Runtime.exceptionThrown"))
    lap_describe_exception(lap_json_get(message->params, "exceptionDetails"), &faults->first_error);
  if (lap_json_is(message->method, "Log.entryAdded"))
    note_log_entry(faults, lap_json_get(message->params, "entry"));
}

static const char *how_far_it_got(const lap_realms *realms) {
  if (realms->realms.count) return "made a WebGPU device or a WebGL context, but no frames";
  if (realms->got_adapter) return "got a WebGPU adapter but never made a device";
  if (realms->got_no_adapter) return "asked for a WebGPU adapter and got none; see gpulap doctor";
  if (realms->is_insecure) return "cannot use WebGPU, which needs https:// or localhost";
  return "never used WebGPU or WebGL, and ran no loop of animation frames";
}

void lap_page_faults_explain(const lap_page_faults *faults, const lap_realms *realms,
                             const char *target, lap_error *error) {
  const lap_str first_error =
      lap_utf8_prefix(lap_text_view(&faults->first_error), MOST_ERROR_BYTES);
  if (faults->http_status >= 400)
    lap_error_set(error, "cannot load %s: the server answered with status %d", faults->url,
                  (int)faults->http_status);
  else if (first_error.size)
    lap_error_set(error, "%s %s. Its first error was: %.*s", target, how_far_it_got(realms),
                  LAP_STR_ARGS(first_error));
  else
    lap_error_set(error, "%s %s. If it only starts late, allow it more time with --wait", target,
                  how_far_it_got(realms));
}
