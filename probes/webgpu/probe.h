// The WebGPU probe's global state, and the functions that its files share. The probe is a host of
// the recorder: it holds API objects and makes API calls, and leaves the decisions to
// src/probe/recorder.
//
// The lock of host/host.h guards all of it. Hold the lock to call a function here, unless its
// comment says otherwise. The lock is never held during a call that can run the program's
// callbacks, since those may call WebGPU again.
#ifndef LAP_WEBGPU_PROBE_H
#define LAP_WEBGPU_PROBE_H

#include "host/host.h"
#include "probe/recorder/draws.h"
#include "webgpu/objects.h"
#include "webgpu/routing.h"

typedef enum { LAP_MAP_IDLE, LAP_MAP_PENDING, LAP_MAP_DONE, LAP_MAP_FAILED } lap_map_state;

// wgpu-native walks a whole query set for each render pass that writes to it. So each of the
// recorder's sets is made of several smaller ones, although each of those costs the driver an
// allocation.
enum { LAP_PIECE_QUERIES = 512, LAP_SET_PIECES = LAP_SET_QUERIES / LAP_PIECE_QUERIES };

// One of the recorder's query sets. It is never freed, since a map callback may come late.
typedef struct lap_probe_set {
  lap_probed_device *device;
  wg_handle pieces[LAP_SET_PIECES];
  wg_handle scratch; // a piece is resolved here first if its place in `resolved` is unaligned
  wg_handle resolved;
  wg_handle mappable;
  uint32_t read_bytes;
  uint64_t submit_serial; // the program's submits before this one are done when the map is
  _Atomic int64_t mapped_ns;
  _Atomic lap_map_state map_state;
} lap_probe_set;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one, grouped by topic
typedef struct {
  lap_object **table; // by hash of the handle
  size_t table_capacity;
  size_t object_count;
  lap_probed_pass *spare_pass;
  LAP_ARRAY(lap_probed_device *) devices;     // by id, less one
  LAP_ARRAY(lap_probe_set *) sets;            // by id
  LAP_ARRAY(lap_probed_query_set *) borrowed; // by the current submit
  uint32_t query_set_count;
  uint64_t bundle_count, divided_count;
  wg_handle mapped; // for reading, since the program last waited; only to look up
  double mapped_bytes;
  uint64_t awaited_serial; // of the submits that it last waited for
  int64_t serviced_ns;

  uint32_t graph_serial;
  uint32_t graph_resource_count;
  uint32_t graph_requests; // in this segment
  int64_t graph_requested_ns;

  // These are read without the lock, so that calls which the probe ignores go straight to the
  // library.
  _Atomic uint32_t encoding_count; // records of encoders, command buffers and passes
  _Atomic uint32_t watched_count;  // passes whose bindings are followed
  atomic_bool is_listening;        // to uses, for a frame capture
  atomic_bool has_timed_copies;    // at any time so far
  _Atomic double vulkan_period_ns; // of the latest device that the Vulkan layer saw, or 0
} lap_webgpu_state;

extern lap_webgpu_state lap_webgpu;

// For a count that changes only under the lock.
static inline void lap_probe_count(_Atomic uint32_t *count, int change) {
  atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + (uint32_t)change,
                        memory_order_relaxed);
}

static inline bool lap_probe_is_encoding(void) {
  return atomic_load_explicit(&lap_webgpu.encoding_count, memory_order_relaxed);
}

static inline bool lap_probe_is_watching(void) {
  return atomic_load_explicit(&lap_webgpu.watched_count, memory_order_relaxed);
}

static inline lap_str lap_str_of_wg(wg_text text) {
  return !text.data              ? LAP_STR("")
         : text.size == SIZE_MAX ? lap_str_of(text.data)
                                 : (lap_str){text.data, text.size};
}

// ---- errors.c ----

// Puts the probe in front of a device's callback, and returns whether it did. Needs no lock.
bool lap_watch_uncaptured_errors(wg_error_callback *callback);
void lap_probe_send_errors(void);

// ---- frames.c ----

// Opens or closes a segment if `gpulap record` has asked for that.
void lap_probe_follow_command(int64_t now_ns);

// ---- readback.c ----

// Polls the recorder if a poll is due or `is_needed`, and carries out its actions. `device` is the
// device whose callbacks the program has just allowed to run, or NULL. It releases the lock while
// it calls WebGPU.
void lap_probe_service(lap_probed_device *device, int64_t now_ns, bool is_needed);
// Waits for the device's outstanding timestamps. It releases the lock while it waits.
void lap_probe_drain(lap_probed_device *device);

// ---- encoders.c, passes.c ----

void lap_encoder_forget(lap_probed_encoder *encoder);
void lap_pass_forget(lap_probed_pass *pass);
wg_timestamp_writes lap_writes_of_slot(lap_slot slot);
// The record of a pass that has not ended, or of a bundle's encoder; else NULL.
lap_probed_pass *lap_open_pass_of(wg_handle handle);
void lap_pass_set_pipeline(lap_probed_pass *pass, wg_handle pipeline);
void lap_pass_close(lap_probed_pass *pass);

// ---- split_pass.c ----

void lap_split_free(struct lap_split_state *split);

// ---- resources.c ----

lap_string_id lap_pipeline_name(lap_probed_pipeline *pipeline);
// Tells a frame capture of its stages, if one listens. Takes NULL.
void lap_describe_pipeline(lap_probed_pipeline *pipeline);
// What a cause calls it.
lap_string_id lap_pipeline_title(const lap_probed_pipeline *pipeline);

// ---- memory.c, transfers.c ----

// Storage buffers take turns from frame to frame, so they tell no draw from another.
static inline uint32_t lap_resource_identity(const lap_probed_resource *resource) {
  return resource->kind == LAP_RESOURCE_BUFFER && !resource->is_storage
             ? (uint32_t)(uintptr_t)resource->object.handle
             : 0;
}
// The name in WebGPU of a format that can be drawn into; empty for any other.
lap_str lap_format_name(uint32_t format);
// Takes NULL, and may be called again.
void lap_resource_end_life(lap_probed_resource *resource);
lap_string_id lap_probe_resource_name(const lap_probed_resource *resource);
// Call it before a pass begins on the encoder, and before it finishes. Needs no lock.
void lap_copies_end(wg_handle encoder);

// ---- uses.c ----

void lap_use_attachments(const lap_probed_pass *pass, const wg_render_pass_descriptor *descriptor);
void lap_use_bind_group(lap_probed_pass *pass, uint32_t index, wg_handle group);
// Reports the bound resources of a draw or dispatch. `indirect` is its argument buffer, or NULL.
void lap_use_bindings(lap_probed_pass *pass, wg_handle indirect);
void lap_use_buffer(const lap_probed_pass *pass, wg_handle buffer);
// For a pass or a bundle. Returns the draw's triangles.
double lap_pass_count_draw(lap_probed_pass *pass, wg_handle indirect, uint32_t vertices,
                           uint32_t instances);
// Takes NULL for a bundle that is not known.
void lap_pass_use_bundle(lap_probed_pass *pass, const lap_probed_bindings *bundle);
void lap_use_resource(lap_encoder_id encoder, lap_probed_resource *resource, lap_access access);

#endif
