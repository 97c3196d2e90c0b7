// The recording over the life of a process: its start, segments, frame boundaries, forks and exit.
#include "os/clock.h"
#include "webgpu/probe.h"

// The first frame capture is often of set-up work, so a second follows this much later.
#define SECOND_GRAPH_NS (500 * LAP_MS_NS)
enum { GRAPHS_A_SEGMENT = 2, FRAMES_BEFORE_MEASURING = 3 };

lap_probe_state lap_probe;
pthread_mutex_t lap_probe_mutex = PTHREAD_MUTEX_INITIALIZER;

static _Atomic lap_cut_function cut_sdk_frame;

static void request_graph(int64_t now_ns) {
  lap_graph_request(lap_probe.recorder, false);
  if (!lap_graph_is_listening(lap_probe.recorder))
    return; // the one before still waits for its times
  lap_probe.graph_requests++;
  lap_probe.graph_requested_ns = now_ns;
  lap_probe.graph_serial++;
  lap_probe.graph_resource_count = 0;
}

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
  const lap_cut_function cut = cut_sdk_frame;
  if (cut) cut(now_ns, lap_probe.told_frame, lap_probe.segment);
  if (lap_probe.segment && lap_probe.graph_requests < GRAPHS_A_SEGMENT &&
      lap_probe.measure.phase == LAP_PHASE_OFF && !lap_graph_is_listening(recorder) &&
      (lap_probe.graph_requests == 0 || now_ns - lap_probe.graph_requested_ns > SECOND_GRAPH_NS))
    request_graph(now_ns);
  lap_probe.is_listening = lap_graph_is_listening(recorder);
}

static void switch_to(uint32_t segment, int64_t now_ns) {
  lap_recorder *recorder = lap_probe.recorder;
  if (lap_probe.segment) lap_recorder_stop(recorder, now_ns);
  lap_probe.segment = lap_probe.graph_requests = 0;
  if (segment && LAP_APPEND(lap_probe.segment_starts,
                            (lap_segment_start){lap_recorder_frames_opened(recorder), segment})) {
    lap_probe.segment = segment;
    lap_recorder_start(recorder);
    request_graph(now_ns);
    lap_pacing_resume(&lap_probe.pacing, recorder, now_ns);
  }
  lap_probe_follow_frames(now_ns);
}

static uint32_t wanted_segment(void) {
  return lap_probe.has_left || lap_probe.is_exiting
             ? 0
             : lap_segment_of_switch(lap_probe.sender.settings->switch_count);
}

void lap_probe_follow_command(int64_t now_ns) {
  const uint32_t wanted = wanted_segment();
  if (wanted == lap_probe.segment) return;
  switch_to(wanted, now_ns);
  lap_probe_prepare_sets(now_ns);
}

// ---- Borders ----

// A segment closes before the boundary and opens after it, so that no frame of no length comes of
// it.
static void pass_boundary(wg_handle surface) {
  const int64_t now_ns = lap_monotonic_ns();
  if (!wanted_segment()) lap_probe_follow_command(now_ns);
  if (surface)
    lap_pacing_present(&lap_probe.pacing, lap_probe.recorder, now_ns, (uintptr_t)surface);
  else
    lap_pacing_mark(&lap_probe.pacing, lap_probe.recorder, now_ns);
  lap_probe_follow_command(now_ns);
  lap_probe_follow_frames(now_ns);
  lap_probe_service(NULL, now_ns, false);
}

uint32_t lap_hook_SurfacePresent(wg_handle surface) {
  const uint32_t status = wgpu.SurfacePresent(surface);
  lap_probe_lock();
  if (lap_probe.recorder) pass_boundary(surface);
  lap_probe_unlock();
  return status;
}

static bool mark_frame(void) {
  lap_probe_lock();
  const bool leads = lap_probe.recorder && !lap_probe.has_left;
  if (lap_probe.recorder)
    pass_boundary(NULL);
  else
    lap_probe.pacing.source = LAP_FRAME_MARK;
  lap_probe_unlock();
  return leads;
}

static void attach_sdk(lap_cut_function cut) {
  cut_sdk_frame = cut;
}

const lap_probe_link lap_link_to_probe = {attach_sdk, mark_frame};

// ---- The process ----

__attribute__((destructor)) static void tell_of_losses(void) {
  lap_tell_of_failed_allocations();
}

static void collect_at_exit(void) {
  // A signal handler may call exit while its own thread has the lock.
  const int64_t deadline_ns = lap_wall_ns() + LAP_SECOND_NS;
  if (pthread_mutex_timedlock(&lap_probe_mutex, &(struct timespec){deadline_ns / LAP_SECOND_NS,
                                                                   deadline_ns % LAP_SECOND_NS}) !=
      0)
    return;
  if (lap_probe.recorder && !lap_probe.has_left) {
    lap_probe.is_exiting = true;
    lap_probe.exiting_thread = pthread_self();
    switch_to(0, lap_monotonic_ns());
    for (uint32_t i = 0; i < lap_probe.devices.count; i++)
      lap_probe_drain(lap_probe.devices.items[i]);
    lap_recorder_give_up(lap_probe.recorder);
    lap_probe_send_finished(lap_monotonic_ns(), true);
    if (!lap_probe.has_left) lap_sender_finish(&lap_probe.sender, &lap_probe.records);
    lap_probe.has_left = true;
  }
  lap_probe_unlock();
}

// The parent's devices are of no use in a child, and must not be touched. Its own start afresh.
static void start_forked_child(void) {
  static lap_probe_state inherited;
  memcpy(&inherited, &lap_probe, sizeof lap_probe);
  memset(&lap_probe, 0, sizeof lap_probe);
  lap_probe.sender = inherited.sender;
  lap_probe.sender.ring = NULL;
  pthread_mutex_init(&lap_probe_mutex, NULL);
}

bool lap_probe_start(void) {
  if (lap_probe.recorder) return true;
  if (lap_probe.has_left || !(lap_probe.recorder = lap_recorder_create())) return false;
  lap_recorder_set_detail(lap_probe.recorder, (lap_detail)LAP_MIN(lap_probe.sender.settings->detail,
                                                                  LAP_DETAIL_DISPATCH));
  pthread_atfork(NULL, NULL, start_forked_child);
  // Handlers run in reverse, so this comes before those that the GPU's driver has registered.
  atexit(collect_at_exit);
  return true;
}
