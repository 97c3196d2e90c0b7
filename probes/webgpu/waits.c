// The ways in which a program waits for a device.
#include "os/clock.h"
#include "webgpu/probe.h"

typedef struct {
  wg_callback callback;
  lap_probed_device *device;
  uint64_t submit_serial;
} awaited_callback;

// Needs the lock. Returns what to pass to the library.
static wg_callback await(lap_probed_device *device, wg_callback callback, wg_callback wrapper,
                         bool ends_burst) {
  awaited_callback *awaited =
      device && device->id && callback.on_map ? lap_counted(malloc(sizeof *awaited)) : NULL;
  if (!awaited) return callback;
  *awaited = (awaited_callback){callback, device, lap_timeline_serial(&lap_probe.timeline)};
  device->awaited_callbacks++;
  if (ends_burst) lap_burst_end(lap_probe.recorder);
  wrapper.chain = callback.chain;
  wrapper.mode = callback.mode;
  wrapper.first = awaited;
  return wrapper;
}

// False while this thread collects timestamps at exit, when the callback would never have run.
static bool take_awaited(void *data, bool is_all_done, wg_callback *callback) {
  awaited_callback *awaited = data;
  lap_probe_lock();
  *callback = awaited->callback;
  awaited->device->awaited_callbacks--;
  if (is_all_done)
    lap_timeline_done(&lap_probe.timeline, awaited->device->id, awaited->submit_serial,
                      lap_monotonic_ns());
  const bool may_run = !lap_probe.is_exiting || lap_probe.has_left ||
                       !pthread_equal(lap_probe.exiting_thread, pthread_self());
  lap_probe_unlock();
  free(awaited);
  return may_run;
}

static void on_map(uint32_t status, wg_text message, void *data, void *unused) {
  (void)unused;
  wg_callback callback;
  if (take_awaited(data, false, &callback))
    callback.on_map(status, message, callback.first, callback.second);
}

static void on_done(uint32_t status, void *data, void *unused) {
  (void)unused;
  wg_callback callback;
  if (take_awaited(data, status == WG_SUCCESS, &callback))
    callback.on_done(status, callback.first, callback.second);
}

uint64_t lap_hook_BufferMapAsync(wg_handle handle, uint64_t mode, size_t offset, size_t size,
                                 wg_callback callback) {
  lap_probe_lock();
  const lap_probed_resource *buffer = lap_object_find(handle, LAP_OBJECT_RESOURCE);
  if (buffer && lap_probe.segment) {
    // A size may be "the rest of the buffer".
    const double bytes = LAP_MAX(LAP_MIN((double)size, buffer->bytes - (double)offset), 0);
    lap_count(lap_probe.recorder,
              mode & WG_MAP_READ ? LAP_COUNT_READBACK_BYTES : LAP_COUNT_UPLOAD_BYTES, bytes);
    if (mode & WG_MAP_READ) lap_webgpu.mapped = handle, lap_webgpu.mapped_bytes = bytes;
  }
  callback = await(buffer ? buffer->device : NULL, callback, (wg_callback){.on_map = on_map},
                   mode & WG_MAP_READ);
  lap_probe_unlock();
  return wgpu.BufferMapAsync(handle, mode, offset, size, callback);
}

uint64_t lap_hook_QueueOnSubmittedWorkDone(wg_handle handle, wg_callback callback) {
  lap_probe_lock();
  const lap_probed_queue *queue = lap_object_find(handle, LAP_OBJECT_QUEUE);
  callback = await(queue ? queue->device : NULL, callback, (wg_callback){.on_done = on_done}, true);
  lap_probe_unlock();
  return wgpu.QueueOnSubmittedWorkDone(handle, callback);
}

// Needs the lock. The wait is for the buffer that was last mapped for reading, if any. Some
// programs poll in a loop, so only the first wait for the submits up to `serial` counts.
static void note_wait(uint64_t serial, int64_t start_ns, int64_t end_ns) {
  if (serial == lap_webgpu.awaited_serial) return;
  lap_webgpu.awaited_serial = serial;
  const lap_probed_resource *buffer = lap_object_find(lap_webgpu.mapped, LAP_OBJECT_RESOURCE);
  lap_note_wait(lap_probe.recorder, buffer ? lap_probe_resource_name(buffer) : 0,
                buffer ? lap_webgpu.mapped_bytes : 0, start_ns, end_ns);
  lap_webgpu.mapped = NULL;
}

uint32_t lap_hook_DevicePoll(wg_handle handle, uint32_t waits, const uint64_t *submit_index) {
  lap_probe_lock();
  lap_probed_device *device = lap_object_find(handle, LAP_OBJECT_DEVICE);
  const bool is_followed = device && device->id && lap_recorder_is_busy(lap_probe.recorder);
  const uint64_t serial = lap_timeline_serial(&lap_probe.timeline);
  if (is_followed && waits) lap_burst_end(lap_probe.recorder);
  lap_probe_unlock();
  const int64_t start_ns = waits ? lap_monotonic_ns() : 0;
  const uint32_t is_idle = wgpu.DevicePoll(handle, waits, submit_index);
  if (!is_followed) return is_idle;
  lap_probe_lock();
  device->used_ns = lap_monotonic_ns();
  if (waits) note_wait(serial, start_ns, device->used_ns);
  if (is_idle || (waits && !submit_index))
    lap_timeline_done(&lap_probe.timeline, device->id, serial, device->used_ns);
  lap_probe_service(device, device->used_ns, false);
  lap_probe_unlock();
  return is_idle;
}
