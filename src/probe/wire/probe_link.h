// How the SDK and the GPU probe in one process agree on frame boundaries. Once the probe has a
// device, it decides where frames end, and the SDK cuts its scopes there. The command then joins
// the two halves of each frame.
#ifndef LAP_PROBE_WIRE_PROBE_LINK_H
#define LAP_PROBE_WIRE_PROBE_LINK_H

#include <stdbool.h>
#include <stdint.h>

// The probe exports its lap_probe_link under this name. A changed link gets a new name.
#define LAP_PROBE_LINK_NAME "gpulap_probe_link_1"

// A frame ends at `now_ns`. `gpu_frame` is one more than the index of the probe's next one, or 0.
// `segment` is the one that is open from now on, or 0.
typedef void (*lap_cut_function)(int64_t now_ns, uint32_t gpu_frame, uint32_t segment);

// Neither may be called with a lock that the cut function takes.
typedef struct {
  void (*attach)(lap_cut_function cut);
  // Tells the probe that the program has marked a frame. Returns false if the probe leaves that
  // boundary to the SDK.
  bool (*mark)(void);
} lap_probe_link;

// The WebGPU probe is preloaded, so the SDK always links to that. The Vulkan layer finds this link
// in the same way, and asks to take its place.
#define LAP_LAYER_LINK_NAME "gpulap_layer_link_1"

typedef struct {
  // The tick of the device that is being made, which some versions of wgpu-native do not tell.
  void (*note_period)(double period_ns);
  // Returns false if the WebGPU probe records this process. Otherwise it never will, and it passes
  // the SDK's calls on to `layer`.
  bool (*hand_over)(const lap_probe_link *layer);
} lap_layer_link;

#endif
