#include "recording/receive/panel_server.h"
#include "probe/panel/measure.h"

#define NO_REALM_TEXT "\"Nothing on this page is using WebGPU or WebGL now.\""

void lap_panel_server_free(lap_panel_server *server) {
  lap_live_free(&server->live);
  LAP_EACH (lap_panel_question, question, server->questions) lap_text_free(&question->session);
  LAP_RELEASE(server->questions);
}

// `key` is "answer" or "error", and `value` is JSON. It frees the question.
static void reply(lap_panel_server *server, lap_panel_question *question, const char *key,
                  lap_str value) {
  lap_text text = {0};
  lap_text_printf(&text, "{\"gpulap\":%lld,\"%s\":%.*s}", (long long)question->id, key,
                  LAP_STR_ARGS(value));
  lap_agent_call(server->cdp, lap_text_c_string(&question->session), question->context_id, "reply",
                 lap_text_view(&text));
  lap_text_free(&text);
  lap_text_free(&question->session);
}

static void pass_to_realm(lap_panel_server *server, lap_panel_question *question,
                          const char *method, const char *answer_type) {
  const lap_realm *realm = lap_realms_busiest(server->realms);
  question->answer_type = answer_type;
  question->segment = realm ? realm->receiver.segment : 0;
  if (realm && LAP_APPEND(server->questions, *question))
    lap_agent_call(server->cdp, lap_text_c_string(&realm->session), realm->context_id, method,
                   LAP_STR(""));
  else
    reply(server, question, "error", LAP_STR(NO_REALM_TEXT));
}

static void answer_here(lap_panel_server *server, lap_panel_question *question,
                        lap_json_value request) {
  const lap_json_value ask = lap_json_get(request, "ask");
  lap_text text = {0};
  lap_text answer = {0};
  lap_json_writer json = {.out = &answer};
  lap_json_open_object(&json, NULL);
  if (lap_json_is(ask, "view"))
    lap_live_view(&server->live, (uint32_t)lap_json_scaled(lap_json_get(request, "since"), 0, 0),
                  lap_json_is_true(lap_json_get(request, "spans")), server->detail, &text);
  if (lap_json_is(ask, "summary")) lap_live_summary(&server->live, &text);
  if (lap_json_is(ask, "trace")) lap_live_trace(&server->live, &text);
  if (lap_json_is(ask, "view"))
    lap_json_put_raw(&json, "view", lap_text_view(&text));
  else
    lap_json_put_str(&json, "text", lap_text_view(&text));
  lap_json_close_object(&json);
  reply(server, question, "answer", lap_text_view(&answer));
  lap_text_free(&text);
  lap_text_free(&answer);
}

static bool is_finished(const lap_realms *realms, uint32_t segment) {
  LAP_EACH (const lap_realm, realm, realms->realms) {
    if (realm->receiver.segment == segment) return realm->is_finished;
  }
  return true;
}

static void pass_on(lap_panel_server *server, lap_panel_question *question,
                    lap_json_value message) {
  const lap_json_value answer = lap_json_get(message, "answer");
  const lap_json_value measurement = lap_json_get(answer, "measurement");
  if (!measurement.type) {
    reply(server, question, answer.type ? "answer" : "error",
          answer.type ? answer.source : lap_json_get(message, "error").source);
    return;
  }
  lap_text text = {0};
  lap_text worded = {0};
  lap_json_writer json = {.out = &worded};
  lap_measure_put_text(&text, measurement.source);
  lap_json_open_object(&json, NULL);
  lap_json_put_raw(&json, "measurement", measurement.source);
  lap_json_put_str(&json, "text", lap_text_view(&text));
  lap_json_close_object(&json);
  reply(server, question, "answer", lap_text_view(&worded));
  lap_text_free(&text);
  lap_text_free(&worded);
}

static void settle_questions(lap_panel_server *server, lap_json_value message) {
  uint32_t kept_count = 0;
  LAP_EACH (lap_panel_question, question, server->questions) {
    if (lap_json_is(lap_json_get(message, "type"), question->answer_type))
      pass_on(server, question, message);
    else if (is_finished(server->realms, question->segment))
      reply(server, question, "error", LAP_STR(NO_REALM_TEXT));
    else
      server->questions.items[kept_count++] = *question;
  }
  server->questions.count = kept_count;
}

// Also reaches realms that have started since the panel chose it.
static void spread_detail(lap_panel_server *server, lap_json_value chosen) {
  for (lap_detail detail = 0; detail < LAP_DETAIL_COUNT; detail++)
    if (lap_json_is(chosen, lap_detail_names[detail])) server->detail = detail;
  if (!chosen.type && server->realms_told == server->realms->realms.count) return;
  server->realms_told = server->realms->realms.count;
  lap_realms_command(server->realms, server->cdp, "detail", lap_detail_names[server->detail]);
}

bool lap_panel_server_handle(lap_panel_server *server, const char *session, lap_json_value params,
                             lap_json_value message) {
  const lap_json_value request = lap_json_get(message, "request");
  settle_questions(server, message);
  if (!request.type) return false;
  lap_panel_question question = {
      .id = lap_json_scaled(lap_json_get(message, "gpulap"), 0, 0),
      .context_id = lap_json_scaled(lap_json_get(params, "executionContextId"), 0, 0)};
  lap_text_put(&question.session, session);
  spread_detail(server, lap_json_get(request, "detail"));
  if (lap_json_is(lap_json_get(request, "ask"), "capture"))
    pass_to_realm(server, &question, "capture", "graph");
  else if (lap_json_is(lap_json_get(request, "ask"), "measure"))
    pass_to_realm(server, &question, "measure", "measured");
  else
    answer_here(server, &question, request);
  return true;
}
