// The probe's side of host/host.h: frame boundaries, each segment's captured frame, forks and exit.
#include "os/clock.h"
#include "webgpu/probe.h"

// The first frame capture is often of set-up work, so a second follows this much later.
#define SECOND_GRAPH_NS (500 * LAP_MS_NS)
enum { GRAPHS_A_SEGMENT = 2 };

lap_webgpu_state lap_webgpu;
const lap_ring_kind lap_api_ring_kind = LAP_RING_WEBGPU;

static void request_graph(int64_t now_ns) {
  lap_graph_keep_sources(lap_probe.recorder, lap_probe.sender.settings->keeps_shaders);
  lap_graph_request(lap_probe.recorder, false);
  if (!lap_graph_is_listening(lap_probe.recorder))
    return; // the one before still waits for its times
  lap_webgpu.graph_requests++;
  lap_webgpu.graph_requested_ns = now_ns;
  lap_webgpu.graph_serial++;
  lap_webgpu.graph_resource_count = 0;
}

void lap_api_segment_opens(int64_t now_ns) {
  lap_webgpu.graph_requests = 0;
  request_graph(now_ns);
}

void lap_api_frame_changed(int64_t now_ns) {
  if (lap_probe.segment && lap_webgpu.graph_requests < GRAPHS_A_SEGMENT &&
      lap_probe.measure.phase == LAP_PHASE_OFF && !lap_graph_is_listening(lap_probe.recorder) &&
      (lap_webgpu.graph_requests == 0 || now_ns - lap_webgpu.graph_requested_ns > SECOND_GRAPH_NS))
    request_graph(now_ns);
  lap_webgpu.is_listening = lap_graph_is_listening(lap_probe.recorder);
}

void lap_probe_follow_command(int64_t now_ns) {
  lap_probe_switch_segment(lap_probe_wanted_segment(), now_ns);
}

static void pass_boundary(wg_handle surface) {
  const int64_t now_ns = lap_monotonic_ns();
  lap_probe_pass_boundary((uintptr_t)surface, lap_probe_wanted_segment(), now_ns);
  lap_probe_service(NULL, now_ns, false);
}

uint32_t lap_hook_SurfacePresent(wg_handle surface) {
  const uint32_t status = wgpu.SurfacePresent(surface);
  lap_probe_lock();
  if (lap_probe.recorder) pass_boundary(surface);
  lap_probe_unlock();
  return status;
}

// ---- Links to the SDK and the Vulkan layer ----

// They are real symbols, since a plug-in that is loaded with RTLD_DEEPBIND, as in Godot, does not
// call the probe's dlsym.
#define EXPORTED __attribute__((visibility("default")))

static const lap_probe_link *_Atomic layer; // once it has taken this probe's place

static bool mark_frame(void) {
  if (layer) return layer->mark();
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
  lap_cut_sdk_frame = cut;
  if (layer) layer->attach(cut);
}

EXPORTED const lap_probe_link gpulap_probe_link_1 = {attach_sdk, mark_frame};

static void note_period(double period_ns) {
  lap_webgpu.vulkan_period_ns = period_ns;
}

static bool hand_over(const lap_probe_link *to) {
  if (!lap_routing_give_way()) return false;
  layer = to;
  if (lap_cut_sdk_frame) to->attach(lap_cut_sdk_frame);
  return true;
}

EXPORTED const lap_layer_link gpulap_layer_link_1 = {note_period, hand_over};

// ---- The process ----

void lap_api_finish(void) {
  lap_probe_stop(lap_monotonic_ns());
  for (uint32_t i = 0; i < lap_webgpu.devices.count; i++)
    lap_probe_drain(lap_webgpu.devices.items[i]);
  lap_probe_send_errors();
}

void lap_api_forget(void) {
  static lap_webgpu_state inherited; // so that a leak checker still finds what it holds
  memcpy(&inherited, &lap_webgpu, sizeof lap_webgpu);
  memset(&lap_webgpu, 0, sizeof lap_webgpu);
}
