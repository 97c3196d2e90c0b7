#include "recording/script/attached_script.h"

#include "os/interrupts.h"
#include "recording/receive/side_file.h"

static const char *record(lap_script *script, const lap_attached_options *options,
                          lap_error *error) {
  const lap_endpoint *endpoint = &options->peer->endpoint;
  for (;;) {
    lap_script_pump(script);
    lap_cdp_expect_life(&script->cdp, "Runtime.getIsolateId", endpoint->timeout_ns);
    const char *limit = lap_script_limit(script, options->duration_ns);
    if (script->is_exiting) return "exited";
    if (script->cdp.is_closed) break;
    if (lap_error_is_set(&script->realms.writer->error)) return "failed";
    if (lap_interrupt_count()) return "interrupted";
    if (limit && options->measured) lap_agents_measure(&script->agents, error);
    if (limit) return limit;
  }
  lap_error_set(error, "the program at %s %s", endpoint->name, lap_cdp_why_closed(&script->cdp));
  return "crashed";
}

bool lap_record_attached_script(const lap_attached_options *options, lap_capture_writer *writer,
                                const char **reason, lap_error *error) {
  const lap_peer *peer = options->peer;
  lap_script_options settings = options->script;
  settings.kind = peer->kind;
  settings.is_guest = true;
  settings.patience_ns = peer->endpoint.timeout_ns;
  settings.agent_options = "modules: typeof require === 'function' ? require.cache : undefined";
  lap_script script = {0};
  lap_side_file profile = {0};
  *reason = "failed";
  if ((!settings.interval_ns || lap_side_file_prepare(&profile, writer, ".cpuprofile", error)) &&
      lap_script_connect(&script, &settings, &peer->endpoint, lap_text_c_string(&peer->socket_path),
                         writer, error)) {
    *reason = record(&script, options, error);
    if (options->measured)
      lap_text_set(options->measured, lap_text_view(&script.realms.measurement));
    lap_script_finish(&script, error);
  }
  if (!settings.interval_ns && !writer->frame_count)
    lap_error_set(error, "the program at %s gave no frames", peer->endpoint.name);
  else if (settings.interval_ns && !writer->side_file_count)
    lap_error_set(error, "the program at %s gave no CPU profile within %g s", peer->endpoint.name,
                  (double)settings.patience_ns / 1e9);
  if (!lap_capture_writer_finish(writer, *reason, !lap_error_is_set(error)))
    lap_error_set(error, "%s", writer->error.message);
  lap_side_file_free(&profile);
  lap_script_free(&script);
  return !lap_error_is_set(error);
}
