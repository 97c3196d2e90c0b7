// Segments and frame boundaries, and what the SDK and a measurement hear of them.
#include "host/host.h"

enum { FRAMES_BEFORE_MEASURING = 3 };

_Atomic lap_cut_function lap_cut_sdk_frame;

static void follow_measurement(int64_t now_ns) {
  const lap_channel_settings *settings = lap_probe.sender.settings;
  if (!settings->measure_ns || !lap_probe.segment) return;
  if (!lap_probe.was_measured &&
      lap_recorder_frames_opened(lap_probe.recorder) > FRAMES_BEFORE_MEASURING) {
    lap_probe.was_measured = true;
    lap_measure_begin(&lap_probe.measure, lap_probe.recorder,
                      &(lap_measure_options){.duration_ns = (double)settings->measure_ns,
                                             .detail = (lap_detail)settings->detail,
                                             .is_passive = true},
                      (double)now_ns);
  } else if (lap_probe.measure.phase != LAP_PHASE_OFF) {
    lap_measure_step(&lap_probe.measure, true, (double)now_ns);
  }
  lap_pacing_resume(&lap_probe.pacing, lap_probe.recorder, now_ns);
}

void lap_probe_follow_frames(int64_t now_ns) {
  lap_recorder *recorder = lap_probe.recorder;
  if (lap_recorder_open_frame(recorder) == lap_probe.told_frame &&
      lap_probe.segment == lap_probe.told_segment)
    return;
  follow_measurement(now_ns);
  lap_probe.told_frame = lap_recorder_open_frame(recorder);
  lap_probe.told_segment = lap_probe.segment;
  const lap_cut_function cut = lap_cut_sdk_frame;
  if (cut) cut(now_ns, lap_probe.told_frame, lap_probe.segment);
  lap_api_frame_changed(now_ns);
}

static void switch_to(uint32_t segment, int64_t now_ns) {
  lap_recorder *recorder = lap_probe.recorder;
  if (lap_probe.segment) lap_recorder_stop(recorder, now_ns);
  lap_probe.segment = 0;
  if (segment && LAP_APPEND(lap_probe.segment_starts,
                            (lap_segment_start){lap_recorder_frames_opened(recorder), segment})) {
    lap_probe.segment = segment;
    lap_recorder_start(recorder);
    lap_api_segment_opens(now_ns);
    lap_pacing_resume(&lap_probe.pacing, recorder, now_ns);
  }
  lap_probe_follow_frames(now_ns);
}

uint32_t lap_probe_wanted_segment(void) {
  return lap_segment_of_switch(lap_probe.sender.settings->switch_count);
}

void lap_probe_switch_segment(uint32_t wanted, int64_t now_ns) {
  if (lap_probe.has_left || lap_probe.is_exiting) wanted = 0;
  if (wanted == lap_probe.segment) return;
  switch_to(wanted, now_ns);
  lap_api_prepare_sets(now_ns);
}

void lap_probe_stop(int64_t now_ns) {
  lap_probe.is_exiting = true;
  lap_probe.exiting_thread = pthread_self();
  switch_to(0, now_ns);
}

// A segment closes before the boundary and opens after it, so that no frame of no length comes of
// it.
void lap_probe_pass_boundary(uintptr_t surface, uint32_t wanted, int64_t now_ns) {
  if (!wanted) lap_probe_switch_segment(0, now_ns);
  if (surface)
    lap_pacing_present(&lap_probe.pacing, lap_probe.recorder, now_ns, surface);
  else
    lap_pacing_mark(&lap_probe.pacing, lap_probe.recorder, now_ns);
  lap_probe_switch_segment(wanted, now_ns);
  lap_probe_follow_frames(now_ns);
}
