#include "recording/script/script_start.h"

#include "base/units.h"
#include "os/clock.h"
#include "recording/receive/targets.h"

#include <stdio.h>

#define START_WAIT_NS (10 * LAP_SECOND_NS)
#define PIECES "globalThis[Symbol.for('gpulap.pieces')]"

// Node's hrtime is the clock of V8's profiles, so this holds on any machine. Deno's is not.
static const char FACTS[] =
    "({product: globalThis.Deno ? 'Deno/' + Deno.version.deno : 'node.js/' + process.version,"
    "wall_less_monotonic_ms: globalThis.Deno ? null : Math.max(...[0, 0, 0].map(() => "
    "performance.timeOrigin + performance.now() - Number(process.hrtime.bigint()) / 1e6))})";

void lap_script_evaluate(lap_script *script, const lap_script_thread *thread, lap_str expression) {
  lap_cdp_send_string(&script->cdp, lap_text_c_string(&thread->session), "Runtime.evaluate",
                      "expression", expression, "\"includeCommandLineAPI\":true");
}

static void start_thread(lap_script *script, lap_script_thread *thread, lap_str agent) {
  const char *session = lap_text_c_string(&thread->session);
  char interval[48];
  snprintf(interval, sizeof interval, "{\"interval\":%lld}",
           (long long)(script->options.interval_ns / LAP_US_NS));
  lap_cdp_send(&script->cdp, session, "Runtime.addBinding", "{\"name\":\"" LAP_BINDING_NAME "\"}");
  lap_script_evaluate(script, thread, agent);
  thread->is_profiled = script->options.interval_ns;
  if (thread->is_profiled) {
    lap_cdp_send(&script->cdp, session, "Profiler.enable", NULL);
    lap_cdp_send(&script->cdp, session, "Profiler.setSamplingInterval", interval);
    lap_cdp_send(&script->cdp, session, "Profiler.start", NULL);
  }
  lap_cdp_send(&script->cdp, session, "Runtime.runIfWaitingForDebugger", NULL);
}

// Deno drops the connection if it has something to say while a message has only partly arrived. So
// the agent goes in pieces that arrive whole, each after the answer to the one before.
static void send_agent_piece(lap_script *script, lap_script_thread *thread) {
  enum { PIECE_BYTES = 16000 };
  const lap_str piece = {script->script.data + thread->sent_bytes,
                         LAP_MIN(script->script.size - thread->sent_bytes, PIECE_BYTES)};
  thread->piece_id = 0;
  if (!piece.size) {
    start_thread(script, thread,
                 LAP_STR("((text) => (delete " PIECES ", (0, eval)(text)))(" PIECES ")"));
    return;
  }
  lap_text expression = {0};
  lap_text_printf(&expression, "void (" PIECES " %s ", thread->sent_bytes ? "+=" : "=");
  lap_json_put_str(&(lap_json_writer){.out = &expression}, NULL, piece);
  lap_text_put_char(&expression, ')');
  thread->piece_id =
      lap_cdp_send_string(&script->cdp, lap_text_c_string(&thread->session), "Runtime.evaluate",
                          "expression", lap_text_view(&expression), NULL);
  thread->sent_bytes += piece.size;
  lap_text_free(&expression);
}

static void prepare_thread(lap_script *script, lap_script_thread *thread) {
  const char *session = lap_text_c_string(&thread->session);
  thread->enable_id = 0;
  thread->bootstrap_id = 0;
  if (!thread->number) {
    script->facts_id = lap_cdp_send_string(&script->cdp, NULL, "Runtime.evaluate", "expression",
                                           lap_str_of(FACTS), "\"returnByValue\":true");
    lap_cdp_send(&script->cdp, NULL, "NodeWorker.enable", "{\"waitForDebuggerOnStart\":true}");
  }
  lap_cdp_send(&script->cdp, session, "NodeRuntime.notifyWhenWaitingForDisconnect",
               "{\"enabled\":true}");
  if (script->options.kind != LAP_PEER_DENO) {
    start_thread(script, thread, lap_text_view(&script->script));
    return;
  }
  lap_cdp_send(&script->cdp, session, "Runtime.enable", NULL); // only this tells of a normal end
  send_agent_piece(script, thread);
}

static void ask_if_bootstrapped(lap_script *script, lap_script_thread *thread) {
  thread->enable_id = 0;
  thread->bootstrap_id = lap_cdp_send(&script->cdp, lap_text_c_string(&thread->session),
                                      "Runtime.evaluate", "{\"expression\":\"typeof process\"}");
}

// A Node that was built without a start-up snapshot, as Debian's is, waits before it has made its
// globals. It then runs on to its first main script, which is where the others wait.
static void await_bootstrap(lap_script *script, lap_script_thread *thread,
                            const lap_cdp_message *message) {
  const char *session = lap_text_c_string(&thread->session);
  if (lap_json_is(message->method, "Debugger.paused")) {
    prepare_thread(script, thread);
    lap_cdp_send(&script->cdp, session, "Debugger.disable", NULL);
  } else if (message->id != thread->bootstrap_id) {
    return;
  } else if (lap_json_is(lap_json_get(lap_json_get(message->result, "result"), "value"),
                         "undefined")) {
    lap_cdp_send(&script->cdp, session, "Debugger.enable", NULL);
    lap_cdp_send(&script->cdp, session, "Debugger.setBreakpointByUrl",
                 "{\"urlRegex\":\"^node:internal/main/\",\"lineNumber\":0}");
    lap_cdp_send(&script->cdp, session, "Runtime.runIfWaitingForDebugger", NULL);
  } else {
    prepare_thread(script, thread);
  }
}

// Node listens a moment before it waits, and aborts if code runs in that moment. So a thread that
// is going to wait is left alone until it says that it does.
void lap_script_add_thread(lap_script *script, const char *session, bool is_going_to_wait) {
  lap_script_thread *thread = LAP_PUSH(script->threads);
  if (!thread) return;
  *thread = (lap_script_thread){.number = script->thread_count++, .added_ns = lap_monotonic_ns()};
  lap_text_put(&thread->session, session);
  if (is_going_to_wait && script->options.kind == LAP_PEER_NODE)
    thread->enable_id = lap_cdp_send(&script->cdp, session, "NodeRuntime.enable", NULL);
  else
    prepare_thread(script, thread);
}

bool lap_script_follow_start(lap_script *script, lap_script_thread *thread,
                             const lap_cdp_message *message) {
  if (thread->enable_id) {
    const bool is_unknown = message->id == thread->enable_id && !message->result.type;
    if (is_unknown || lap_json_is(message->method, "NodeRuntime.waitingForDebugger"))
      ask_if_bootstrapped(script, thread);
  } else if (thread->bootstrap_id) {
    await_bootstrap(script, thread, message);
  } else if (message->id && message->id == thread->piece_id) {
    send_agent_piece(script, thread);
  } else {
    return false;
  }
  return true;
}

void lap_script_start_overdue_threads(lap_script *script) {
  LAP_EACH (lap_script_thread, thread, script->threads)
    if (thread->enable_id && lap_monotonic_ns() - thread->added_ns > START_WAIT_NS)
      ask_if_bootstrapped(script, thread);
}
