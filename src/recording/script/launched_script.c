#include "recording/script/launched_script.h"

#include "base/units.h"
#include "os/processes.h"
#include "os/streams.h"
#include "recording/receive/side_file.h"

#define CONNECT_WAIT_NS (30 * LAP_SECOND_NS)
enum { START_TICK_MS = 20 };

bool lap_launched_script_start(lap_launched_script *launched, lap_child *child,
                               char *const *environment, lap_error *error) {
  lap_inspected *inspected = &launched->inspected;
  lap_side_file profile = {0};
  bool is_ready = launched->writer->file.is_special || !launched->options.interval_ns ||
                  lap_side_file_prepare(&profile, launched->writer, ".cpuprofile", error);
  lap_side_file_free(&profile);
  LAP_ARRAY(char *) variables = {0};
  for (; is_ready && *environment; environment++) is_ready = LAP_APPEND(variables, *environment);
  launched->child = child;
  child->exit_status = 2;
  is_ready =
      is_ready && LAP_APPEND(variables, inspected->variable.data) && LAP_APPEND(variables, NULL) &&
      lap_relay_open(&inspected->relay, error) &&
      lap_child_start(child, inspected->arguments.items, variables.items, &inspected->relay, error);
  lap_relay_hand_over(&inspected->relay);
  free(variables.items);
  return is_ready;
}

static lap_capture_writer *claim_writer(void *owner) {
  const lap_launched_script *launched = owner;
  return launched->options.claim_writer(launched->options.owner);
}

static int tick(void *owner) {
  lap_launched_script *launched = owner;
  lap_inspected_relay(&launched->inspected, false);
  launched->script.cdp.waking_fd = launched->inspected.relay.read_fd;
  return launched->options.on_tick(launched->options.owner);
}

static bool is_running(const lap_launched_script *launched) {
  return launched->child->pid && !launched->child->held_signal;
}

static bool connect_to_inspector(lap_launched_script *launched, lap_error *error) {
  const lap_inspected *inspected = &launched->inspected;
  while (tick(launched),
         !inspected->address.size && is_running(launched) && !lap_failed_allocation_count())
    lap_wait_for_streams(
        &(lap_awaited_stream){.fd = inspected->relay.read_fd ? inspected->relay.read_fd : -1}, 1,
        LAP_MS_NS * START_TICK_MS);
  if (!is_running(launched)) return false;
  if (lap_failed_allocation_count()) return LAP_FAIL(error, "out of memory");
  lap_script_options options = launched->options;
  options.kind = inspected->kind;
  options.agent_options = inspected->agent_options.data;
  options.claim_writer = claim_writer;
  options.on_tick = tick;
  options.owner = launched;
  const char *address = lap_text_c_string(&inspected->address);
  lap_endpoint endpoint;
  if (!lap_endpoint_parse(&endpoint, address, CONNECT_WAIT_NS, error)) return false;
  // The address comes through the program's output, so only its port is taken.
  strcpy(endpoint.host, "127.0.0.1"); // NOLINT(clang-analyzer-security.insecureAPI.strcpy)
  return lap_script_connect(&launched->script, &options, &endpoint, lap_path_of_address(address),
                            launched->writer, error);
}

// False if the script could not be let run.
static bool follow_script(lap_launched_script *launched, lap_error *error) {
  lap_script *script = &launched->script;
  while (is_running(launched) && !script->is_exiting && !script->cdp.is_closed &&
         !launched->limit) {
    lap_script_pump(script);
    if (!script->has_started && lap_failed_allocation_count()) break;
    if (!launched->limit) launched->limit = lap_script_limit(script, launched->duration_ns);
  }
  if (!script->has_started && lap_failed_allocation_count())
    return LAP_FAIL(error, "out of memory");
  if (launched->limit && launched->measures && script->has_frames)
    lap_agents_measure(&script->agents, error);
  lap_script_finish(script, error);
  return true;
}

void lap_launched_script_record(lap_launched_script *launched) {
  lap_script *script = &launched->script;
  lap_error error = {0};
  const bool has_run = connect_to_inspector(launched, &error) && follow_script(launched, &error);
  launched->never_ran = !has_run && lap_error_is_set(&error);
  if (launched->never_ran)
    lap_send_signal(launched->child->pid, LAP_SIGNAL_KILL); // it would wait for ever
  if (lap_error_is_set(&error))
    lap_capture_writer_notice(script->has_writer ? script->realms.writer : launched->writer, 0,
                              "inspector_failed", "The script is not recorded in full: %s.",
                              error.message);
  lap_child_release(launched->child);
}

void lap_launched_script_close(lap_launched_script *launched, const char *reason, int exit_status,
                               int signal) {
  lap_inspected_relay(&launched->inspected, true);
  if (launched->script.has_writer)
    lap_capture_writer_finish_process(launched->script.realms.writer, reason, exit_status, signal);
}

void lap_launched_script_free(lap_launched_script *launched) {
  lap_script_free(&launched->script);
  lap_inspected_free(&launched->inspected);
}
