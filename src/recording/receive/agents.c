#include "recording/receive/agents.h"

#include "base/units.h"
#include "os/clock.h"
#include "recording/receive/targets.h"

#define MEASURE_WAIT_NS (90 * LAP_SECOND_NS)
#define DRAIN_WAIT_NS (5 * LAP_SECOND_NS)
#define LAST_WORD_WAIT_NS (2 * LAP_SECOND_NS)
#define RENEWAL_NS LAP_SECOND_NS

void lap_put_agent_script(lap_text *out, const lap_agent_script *script) {
  lap_text_printf(out,
                  "((gpulapOptions) => {%.*s})({binding: '%s', detail: '%s', shaders: %d, panel: "
                  "%d, guest: %d, "
                  "%s})\n//# sourceURL=" LAP_AGENT_URL,
                  LAP_STR_ARGS(script->bundle), LAP_BINDING_NAME,
                  lap_detail_names[script->capture->detail], script->capture->keeps_shaders,
                  script->shows_panel, script->is_guest,
                  script->more_options ? script->more_options : "");
}

// False if the user cut it short.
static bool wait_until(lap_agents *agents, bool (*is_done)(const lap_realms *), int64_t wait_ns) {
  const int64_t deadline_ns = lap_monotonic_ns() + wait_ns;
  for (int first_count = -1;
       !is_done(agents->realms) && !agents->cdp->is_closed && lap_monotonic_ns() < deadline_ns;) {
    const int count = agents->pump(agents->owner);
    if (first_count >= 0 && count != first_count) return false;
    first_count = count;
  }
  return true;
}

static bool is_measured(const lap_realms *realms) {
  return !realms->is_measuring || !lap_realms_busiest(realms);
}

void lap_agents_measure(lap_agents *agents, lap_error *error) {
  lap_realms *realms = agents->realms;
  const lap_realm *realm = lap_realms_busiest(realms);
  realms->is_measuring = true;
  if (realm)
    lap_agent_call(agents->cdp, lap_text_c_string(&realm->session), realm->context_id, "measure",
                   LAP_STR(""));
  const bool has_waited = wait_until(agents, is_measured, MEASURE_WAIT_NS);
  if (!realms->measurement.size)
    lap_error_set(error, "cannot measure: %s",
                  !has_waited            ? "interrupted"
                  : realms->is_measuring ? "the program did not finish"
                                         : lap_text_c_string(&realms->measuring_fault));
  realms->is_measuring = false;
}

static bool is_drained(const lap_realms *realms) {
  return lap_realms_are_finished(realms) || lap_capture_writer_is_full(realms->writer) ||
         lap_error_is_set(&realms->writer->error);
}

// A capture that is full still lacks the samples of its long frames.
static bool is_complete(const lap_realms *realms) {
  LAP_EACH (const lap_realm, realm, realms->realms)
    if (!realm->is_finished && realm->samples.waiting.count) return false;
  return is_drained(realms);
}

void lap_agents_drain(lap_agents *agents) {
  lap_realms_command(agents->realms, agents->cdp, "stop", "");
  const bool has_waited = wait_until(agents, is_drained, DRAIN_WAIT_NS);
  // A page that is stuck in a script still holds its last frames, and cannot send them until that
  // ends.
  LAP_EACH (const lap_realm, realm, agents->realms->realms)
    if (has_waited && agents->may_end_scripts && !is_drained(agents->realms) &&
        !realm->is_finished && !realm->is_stopping)
      lap_cdp_send(agents->cdp, lap_text_c_string(&realm->session), "Runtime.terminateExecution",
                   NULL);
  lap_realms_command(agents->realms, agents->cdp, "abandon", "");
  wait_until(agents, is_complete, LAST_WORD_WAIT_NS);
  if (has_waited && !agents->cdp->is_closed) lap_realms_write_freezes(agents->realms);
  lap_realms_write_graphs(agents->realms);
}

static void tell_guests(const lap_agents *agents, const char *method) {
  LAP_EACH (const lap_guest, guest, agents->realms->guests)
    lap_agent_call(agents->cdp, lap_text_c_string(&guest->session), guest->context_id, method,
                   LAP_STR(""));
}

void lap_agents_renew(lap_agents *agents) {
  if (!agents->realms->guests.count || lap_monotonic_ns() - agents->renewed_ns < RENEWAL_NS) return;
  agents->renewed_ns = lap_monotonic_ns();
  tell_guests(agents, "renew");
}

static bool have_left(const lap_realms *realms) {
  return !realms->guests.count;
}

void lap_agents_leave(lap_agents *agents) {
  tell_guests(agents, "leave");
  wait_until(agents, have_left, LAST_WORD_WAIT_NS);
}
