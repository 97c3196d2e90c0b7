#include "probe/recorder/native_host.h"

#include "probe/recorder/state.h"

// A window that is closed or hidden stops presenting, and other presents or marks then take over.
#define SILENT_NS (500 * LAP_MS_NS)
enum { SILENT_EVENTS = 16 };

static bool lead_is_silent(lap_pacing *pacing, int64_t now_ns) {
  return ++pacing->passed_over > SILENT_EVENTS && now_ns - pacing->boundary_ns > SILENT_NS;
}

static void set_boundary(lap_pacing *pacing, lap_recorder *recorder, int64_t now_ns,
                         lap_frame_source source, bool is_takeover) {
  // Bursts before the first boundary were set-up work, not frames of the loop.
  for (uint32_t index = recorder->first_pending;
       !lap_pacing_has_boundaries(pacing) && index != recorder->frames_opened; index++)
    lap_pending_frame_of(recorder, index)->frame.partial = true;
  *pacing = (lap_pacing){source, pacing->lead_surface, 0, now_ns};
  recorder->now_ns = now_ns;
  // The next boundary is sure to come, so no pause ends a frame.
  lap_callbacks_waiting(recorder, true);
  recorder->boundaries.is_paced_natively = true;
  if (!recorder->is_recording) return;
  lap_counts_move(recorder, recorder->loose_counts);
  lap_boundaries_close(recorder, now_ns, is_takeover ? LAP_END_NO_FRAME : LAP_END_NEXT_FRAME);
  lap_boundaries_open(recorder, source, false);
}

bool lap_pacing_present(lap_pacing *pacing, lap_recorder *recorder, int64_t now_ns,
                        uintptr_t surface) {
  const bool is_lead = pacing->source == LAP_FRAME_PRESENT && surface == pacing->lead_surface;
  if (!is_lead && pacing->source == LAP_FRAME_PRESENT && !lead_is_silent(pacing, now_ns))
    return false;
  pacing->lead_surface = surface;
  set_boundary(pacing, recorder, now_ns, LAP_FRAME_PRESENT, !is_lead);
  return true;
}

bool lap_pacing_mark(lap_pacing *pacing, lap_recorder *recorder, int64_t now_ns) {
  if (pacing->source == LAP_FRAME_PRESENT && !lead_is_silent(pacing, now_ns)) return false;
  set_boundary(pacing, recorder, now_ns, LAP_FRAME_MARK, pacing->source != LAP_FRAME_MARK);
  return true;
}

void lap_pacing_resume(const lap_pacing *pacing, lap_recorder *recorder, int64_t now_ns) {
  if (!lap_pacing_has_boundaries(pacing) || !recorder->is_recording || recorder->open_frame) return;
  recorder->now_ns = now_ns;
  lap_callbacks_waiting(recorder, true);
  lap_boundaries_open(recorder, pacing->source, true);
}

uint32_t lap_recorder_open_frame(const lap_recorder *recorder) {
  return recorder->open_frame ? recorder->open_frame->frame.index + 1 : 0;
}

void lap_submit_resume(lap_recorder *recorder, lap_device_id device) {
  recorder->submit_device = lap_device_of(recorder, device) ? device : 0;
  recorder->borrowings.count = 0;
  recorder->boundaries.submit_is_placed = true;
}

bool lap_recorder_fill_pools(lap_recorder *recorder) {
  bool is_short = false;
  for (lap_device_id id = 1; id <= recorder->devices.count; id++) {
    lap_device *device = lap_device_of(recorder, id);
    uint32_t count = 0;
    LAP_EACH (lap_query_set *const, set, recorder->sets)
      count += (*set)->device == id && (*set)->phase != LAP_SET_UNUSED;
    if (count < LAP_AIMED_SETS && device->has_timestamps && !device->is_lost)
      is_short = device->ran_out = true;
  }
  return is_short && recorder->is_recording;
}

bool lap_device_owes_stamps(const lap_recorder *recorder, lap_device_id device) {
  LAP_EACH (lap_query_set *const, entry, recorder->sets) {
    const lap_query_set *set = *entry;
    if (set->device == device && set->phase != LAP_SET_UNUSED &&
        (set->submitted_count || set->readings.count))
      return true;
  }
  return false;
}
