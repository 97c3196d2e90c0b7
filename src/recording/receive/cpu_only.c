#include "recording/receive/cpu_only.h"

void lap_candidates_add(lap_realms *realms, const char *session, int64_t context_id,
                        lap_json_value message) {
  if (!realms->cdp || !LAP_APPEND(realms->candidates, (lap_candidate){.context_id = context_id}))
    return;
  lap_candidate *candidate = &realms->candidates.items[realms->candidates.count - 1];
  lap_text_put(&candidate->session, session);
  lap_text_set(&candidate->message, message.source);
  if (realms->had_device) lap_candidates_dismiss(realms);
}

static void end_trials(lap_realms *realms, const char *verdict) {
  LAP_EACH (const lap_candidate, candidate, realms->candidates)
    lap_agent_call(realms->cdp, lap_text_c_string(&candidate->session), candidate->context_id,
                   "endTrial", lap_str_of(verdict));
  lap_candidates_forget(realms, NULL, -1);
}

bool lap_candidates_accept(lap_realms *realms) {
  if (!realms->candidates.count || realms->awaits_device) return false;
  LAP_EACH (const lap_candidate, candidate, realms->candidates) {
    const lap_json_value message = {candidate->message.failed ? LAP_JSON_ABSENT : LAP_JSON_OBJECT,
                                    lap_text_view(&candidate->message)};
    lap_realm *realm = lap_realms_add(realms, lap_text_c_string(&candidate->session),
                                      candidate->context_id, message);
    if (realm) realm->lacks_device = true;
  }
  end_trials(realms, "keep");
  return true;
}

void lap_candidates_dismiss(lap_realms *realms) {
  end_trials(realms, "drop");
}

void lap_candidates_forget(lap_realms *realms, const char *session, int64_t context_id) {
  for (uint32_t i = realms->candidates.count; i-- > 0;) {
    lap_candidate *candidate = &realms->candidates.items[i];
    if ((session && !lap_str_is(lap_text_view(&candidate->session), session)) ||
        (context_id >= 0 && candidate->context_id != context_id))
      continue;
    lap_text_free(&candidate->session);
    lap_text_free(&candidate->message);
    *candidate = realms->candidates.items[--realms->candidates.count];
  }
}

void lap_warn_if_cpu_only(const lap_realms *realms) {
  if (realms->had_device || !realms->writer->frame_count) return;
  lap_capture_writer_notice(
      realms->writer, 0, "no_gpu_api",
      "The page used neither WebGPU nor WebGL, so there are CPU times and no GPU times. %s",
      realms->got_no_adapter ? "It asked for a WebGPU adapter and got none; see gpulap doctor."
      : realms->is_insecure  ? "WebGPU needs https:// or localhost."
                            : "If it only starts to use one late, allow it more time with --wait.");
}
