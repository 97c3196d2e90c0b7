// Carries out the recorder's actions: query sets, resolves and maps.
//
// A submit or a poll runs whichever callbacks are ready. So the probe makes its own only inside the
// program's submit or poll of the same device, or while the program awaits no callback from it.
#include "os/clock.h"
#include "webgpu/probe.h"

#include <time.h>

// A device that the program has left alone for this long is read without it.
#define NEGLECT_NS (250 * LAP_MS_NS)
#define LONGEST_DRAIN_NS (20 * LAP_SECOND_NS)
enum { RESOLVE_ALIGNMENT_BYTES = 256 };
#define OWN_LABEL                                                                                  \
  {                                                                                                \
    NULL, {                                                                                        \
      "gpulap", sizeof "gpulap" - 1                                                                \
    }                                                                                              \
  }

// Scopes are the device's and not the thread's, so they are open only around calls that can fail.
static void push_error_scopes(lap_probed_device *device) {
  if (device->has_error_scopes) return;
  device->has_error_scopes = true;
  wgpu.DevicePushErrorScope(device->object.handle, WG_FILTER_VALIDATION);
  wgpu.DevicePushErrorScope(device->object.handle, WG_FILTER_OUT_OF_MEMORY);
}

static void note_error(uint32_t status, uint32_t error, wg_text message, void *is_clean,
                       void *unused) {
  (void)message, (void)unused;
  *(bool *)is_clean &= status == WG_SUCCESS && error == WG_NO_ERROR;
}

// Returns whether they stayed empty. This library answers at once.
static bool pop_error_scopes(lap_probed_device *device) {
  bool is_clean = true;
  for (int i = 0; i < 2 && device->has_error_scopes; i++)
    wgpu.DevicePopErrorScope(
        device->object.handle,
        (wg_callback){.mode = WG_ALLOW_PROCESS_EVENTS, .on_scope = note_error, .first = &is_clean});
  device->has_error_scopes = false;
  return is_clean;
}

static bool create_set(lap_probed_device *device, lap_set_id id) {
  if (device->is_retired || !LAP_RESERVE(lap_webgpu.sets, id + 1)) return false;
  lap_webgpu.sets.count = LAP_MAX(lap_webgpu.sets.count, id + 1);
  if (!lap_webgpu.sets.items[id])
    lap_webgpu.sets.items[id] = lap_counted(calloc(1, sizeof(lap_probe_set)));
  lap_probe_set *set = lap_webgpu.sets.items[id];
  if (!set) return false;
  wg_handle handle = device->object.handle;
  push_error_scopes(device);
  set->device = device;
  bool has_pieces = true;
  for (size_t i = 0; i < LAP_SET_PIECES; i++) {
    set->pieces[i] = wgpu.DeviceCreateQuerySet(
        handle, &(wg_query_set_descriptor){OWN_LABEL, WG_QUERY_TIMESTAMP, LAP_PIECE_QUERIES});
    has_pieces &= set->pieces[i] != NULL;
  }
  set->scratch = wgpu.DeviceCreateBuffer(
      handle, &(wg_buffer_descriptor){OWN_LABEL, WG_BUFFER_QUERY_RESOLVE | WG_BUFFER_COPY_SOURCE,
                                      LAP_PIECE_QUERIES * sizeof(uint64_t), 0});
  set->resolved = wgpu.DeviceCreateBuffer(
      handle, &(wg_buffer_descriptor){OWN_LABEL,
                                      WG_BUFFER_QUERY_RESOLVE | WG_BUFFER_COPY_SOURCE |
                                          WG_BUFFER_COPY_TARGET,
                                      LAP_SET_BUFFER_BYTES, 0});
  set->mappable = wgpu.DeviceCreateBuffer(
      handle, &(wg_buffer_descriptor){OWN_LABEL, WG_BUFFER_MAP_READ | WG_BUFFER_COPY_TARGET,
                                      LAP_SET_BUFFER_BYTES, 0});
  return pop_error_scopes(device) && has_pieces && set->scratch && set->resolved && set->mappable;
}

// It is never destroyed: the library keeps it for as long as any encoder refers to it.
static void release_set(lap_probe_set *set) {
  for (size_t i = 0; i < LAP_SET_PIECES; i++) {
    if (set->pieces[i]) wgpu.QuerySetRelease(set->pieces[i]);
    set->pieces[i] = NULL;
  }
  if (set->scratch) wgpu.BufferRelease(set->scratch);
  if (set->resolved) wgpu.BufferRelease(set->resolved);
  if (set->mappable) wgpu.BufferRelease(set->mappable);
  set->scratch = set->resolved = set->mappable = NULL;
}

static wg_handle own_encoder(lap_probed_device *device) {
  if (!device->own_encoder)
    device->own_encoder =
        wgpu.DeviceCreateCommandEncoder(device->object.handle, &(wg_head)OWN_LABEL);
  return device->own_encoder;
}

static void resolve_own(wg_handle encoder, const lap_probe_set *set, const lap_action *action) {
  for (uint32_t done = 0, count; done < action->query_count; done += count) {
    const uint32_t first = action->first_query + done;
    count = LAP_MIN(action->query_count - done, LAP_PIECE_QUERIES - first % LAP_PIECE_QUERIES);
    const uint64_t offset = action->bytes + done * sizeof(uint64_t);
    const bool is_aligned = offset % RESOLVE_ALIGNMENT_BYTES == 0;
    wgpu.CommandEncoderResolveQuerySet(
        encoder, set->pieces[first / LAP_PIECE_QUERIES], first % LAP_PIECE_QUERIES, count,
        is_aligned ? set->resolved : set->scratch, is_aligned ? offset : 0);
    if (!is_aligned)
      wgpu.CommandEncoderCopyBufferToBuffer(encoder, set->scratch, 0, set->resolved, offset,
                                            count * sizeof(uint64_t));
  }
}

static void resolve(lap_probed_device *device, const lap_probe_set *set, const lap_action *action) {
  if (!action->source) {
    resolve_own(own_encoder(device), set, action);
    return;
  }
  wg_handle source = NULL;
  LAP_EACH (lap_probed_query_set *const, borrowed, lap_webgpu.borrowed) {
    if ((*borrowed)->serial == action->source && (*borrowed)->timestamp_count)
      source = (*borrowed)->object.handle;
  }
  if (!source) return; // its timestamps stay zero, and so untimed
  push_error_scopes(device);
  wgpu.CommandEncoderResolveQuerySet(own_encoder(device), source, action->first_query,
                                     action->query_count, set->resolved, action->bytes);
}

// `set` is to be mapped after the commands, or is NULL.
static void finish_own_commands(lap_probed_device *device, lap_probe_set *set) {
  if (!device->own_encoder) return;
  wg_handle commands = wgpu.CommandEncoderFinish(device->own_encoder, NULL);
  wgpu.CommandEncoderRelease(device->own_encoder);
  device->own_encoder = NULL;
  // Submitting invalid commands would end the program.
  if (pop_error_scopes(device) &&
      LAP_APPEND(device->own_submits, (struct lap_own_submit){commands, set}))
    return;
  wgpu.CommandBufferRelease(commands);
  if (set) set->map_state = LAP_MAP_FAILED;
}

static void read_set(lap_probed_device *device, lap_probe_set *set, uint32_t bytes) {
  set->read_bytes = bytes;
  set->submit_serial = lap_timeline_serial(&lap_probe.timeline);
  set->map_state = device->is_retired ? LAP_MAP_FAILED : LAP_MAP_PENDING;
  if (device->is_retired) return;
  wgpu.CommandEncoderCopyBufferToBuffer(own_encoder(device), set->resolved, 0, set->mappable, 0,
                                        bytes);
  wgpu.CommandEncoderClearBuffer(device->own_encoder, set->resolved, 0, bytes);
  finish_own_commands(device, set);
}

static void run_action(const lap_action *action) {
  lap_probed_device *device = lap_webgpu.devices.items[action->device - 1];
  lap_probe_set *set =
      action->set < lap_webgpu.sets.count ? lap_webgpu.sets.items[action->set] : NULL;
  if (action->kind == LAP_ACTION_CREATE_SET)
    lap_set_created(lap_probe.recorder, action->set, create_set(device, action->set));
  else if (action->kind == LAP_ACTION_SUBMIT)
    finish_own_commands(device, NULL);
  else if (set && action->kind == LAP_ACTION_READ)
    read_set(device, set, action->bytes);
  else if (set && action->kind != LAP_ACTION_RESOLVE)
    release_set(set);
  else if (set && !device->is_retired)
    resolve(device, set, action);
}

// It runs inside any call of any thread, with or without the lock.
static void note_map(uint32_t status, wg_text message, void *mapped_set, void *unused) {
  (void)message, (void)unused;
  lap_probe_set *set = mapped_set;
  set->mapped_ns = lap_monotonic_ns();
  set->map_state = status == WG_SUCCESS ? LAP_MAP_DONE : LAP_MAP_FAILED;
}

static void take_maps(int64_t now_ns) {
  for (lap_set_id id = 0; id < lap_webgpu.sets.count; id++) {
    lap_probe_set *set = lap_webgpu.sets.items[id];
    const lap_map_state state = set ? set->map_state : LAP_MAP_IDLE;
    if (state != LAP_MAP_DONE && state != LAP_MAP_FAILED) continue;
    set->map_state = LAP_MAP_IDLE;
    const bool is_readable = state == LAP_MAP_DONE && !set->device->is_retired;
    if (is_readable)
      lap_timeline_done(&lap_probe.timeline, set->device->id, set->submit_serial, set->mapped_ns);
    lap_readback_done(
        lap_probe.recorder, id,
        is_readable ? wgpu.BufferGetConstMappedRange(set->mappable, 0, set->read_bytes) : NULL,
        now_ns);
    if (is_readable) wgpu.BufferUnmap(set->mappable);
  }
}

// With `may_run_callbacks` it releases the lock. Without, the lock keeps new ones from being
// awaited.
static void submit_own(lap_probed_device *device, bool may_run_callbacks) {
  if (device->is_submitting || device->own_submits.count == 0) return;
  device->is_submitting = true;
  for (uint32_t i = 0; i < device->own_submits.count; i++) {
    const struct lap_own_submit own = device->own_submits.items[i];
    wg_handle queue = device->queue;
    if (queue) wgpu.QueueAddRef(queue); // a callback may retire the device
    if (may_run_callbacks) lap_probe_unlock();
    if (queue) wgpu.QueueSubmit(queue, 1, &own.commands);
    wgpu.CommandBufferRelease(own.commands);
    if (queue) wgpu.QueueRelease(queue);
    if (may_run_callbacks) lap_probe_lock();
    if (own.set && device->is_retired)
      own.set->map_state = LAP_MAP_FAILED;
    else if (own.set)
      wgpu.BufferMapAsync(
          own.set->mappable, WG_MAP_READ, 0, own.set->read_bytes,
          (wg_callback){.mode = WG_ALLOW_PROCESS_EVENTS, .on_map = note_map, .first = own.set});
  }
  device->own_submits.count = 0;
  device->is_submitting = false;
}

static void tend_neglected_devices(int64_t now_ns) {
  LAP_EACH (lap_probed_device *const, entry, lap_webgpu.devices) {
    lap_probed_device *device = *entry;
    if (device->is_retired) submit_own(device, false);
    if (device->is_retired || device->awaited_callbacks || now_ns - device->used_ns < NEGLECT_NS ||
        !lap_device_owes_stamps(lap_probe.recorder, device->id))
      continue;
    submit_own(device, false);
    wgpu.DevicePoll(device->object.handle, false, NULL);
  }
}

void lap_probe_service(lap_probed_device *device, int64_t now_ns, bool is_needed) {
  lap_recorder *recorder = lap_probe.recorder;
  if (is_needed ||
      (now_ns - lap_webgpu.serviced_ns >= lap_recorder_poll_interval_ns(recorder) / 2 &&
       lap_recorder_is_busy(recorder))) {
    lap_webgpu.serviced_ns = now_ns;
    take_maps(now_ns);
    lap_recorder_poll(recorder, now_ns);
    for (lap_action action; lap_recorder_next_action(recorder, &action);) run_action(&action);
    tend_neglected_devices(now_ns);
    lap_probe_follow_frames(now_ns);
    lap_probe_send_errors();
    lap_probe_send_finished(now_ns, false);
  }
  LAP_EACH (lap_probed_query_set *const, borrowed, lap_webgpu.borrowed) {
    wgpu.QuerySetRelease((*borrowed)->object.handle);
    lap_object_let_go(*borrowed);
  }
  lap_webgpu.borrowed.count = 0;
  if (device) submit_own(device, true);
}

void lap_api_prepare_sets(int64_t now_ns) {
  lap_probe_service(NULL, now_ns, true);
  for (int i = 0; i < LAP_AIMED_SETS && lap_recorder_fill_pools(lap_probe.recorder); i++)
    lap_probe_service(NULL, now_ns, true);
}

void lap_probe_drain(lap_probed_device *device) {
  const int64_t began_ns = lap_monotonic_ns();
  const uint32_t earlier_failures = lap_failed_allocation_count();
  for (int64_t now_ns = began_ns; !device->is_retired && !device->is_submitting &&
                                  lap_device_owes_stamps(lap_probe.recorder, device->id) &&
                                  now_ns - began_ns < LONGEST_DRAIN_NS;
       now_ns = lap_monotonic_ns()) {
    lap_recorder_hurry(lap_probe.recorder);
    lap_probe_service(device, now_ns, true);
    // Without memory no readback starts, and the program would wait for nothing.
    if (device->is_retired || lap_failed_allocation_count() != earlier_failures) return;
    lap_probe_unlock();
    if (!wgpu.DevicePoll(device->object.handle, false, NULL))
      nanosleep(&(struct timespec){.tv_nsec = 200 * LAP_US_NS}, NULL);
    lap_probe_lock();
  }
}
