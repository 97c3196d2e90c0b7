// Devices from request to release.
#include "os/clock.h"
#include "webgpu/probe.h"

// ---- Request ----

typedef struct device_request {
  wg_callback callback;
  wg_handle adapter;
  bool adds_timestamps;
  lap_text label;
  wg_handle device;
  struct device_request *next;
} device_request;

// The requests of devices that got no record, whose added feature must be hidden all the same.
static device_request *unfollowed;

static const device_request *unfollowed_request_of(wg_handle device) {
  const device_request *request = unfollowed;
  while (request && request->device != device) request = request->next;
  return request;
}

static void send_device(const lap_probed_device *device, lap_str label, bool has_timestamps) {
  wg_adapter_info info = {0};
  const bool has_info = wgpu.AdapterGetInfo(device->adapter, &info) == WG_SUCCESS;
  // This library has the GPU's name in `device`, and the driver's version in `description`.
  lap_probe_send_device(device->id,
                        &(lap_device_facts){.label = label,
                                            .vendor = lap_str_of_wg(info.vendor),
                                            .architecture = lap_str_of_wg(info.architecture),
                                            .driver = lap_str_of_wg(info.description),
                                            .gpu_name = lap_str_of_wg(info.device),
                                            .is_software = info.type == WG_ADAPTER_CPU,
                                            .has_timestamps = has_timestamps});
  if (has_info) wgpu.AdapterInfoFreeMembers(info);
}

static void release_own_handles(lap_probed_device *device) {
  wgpu.QueueRelease(device->queue);
  wgpu.AdapterRelease(device->adapter);
  device->queue = device->adapter = NULL;
}

static double period_ns_of(wg_handle queue) {
  if (wgpu.QueueGetTimestampPeriod) return wgpu.QueueGetTimestampPeriod(queue);
  if (lap_webgpu.vulkan_period_ns > 0) return lap_webgpu.vulkan_period_ns;
  lap_probe_notice("unscaled_times",
                   "This version of wgpu-native does not tell how long a tick of the GPU's clock "
                   "is, and the Vulkan layer saw no device. A tick is taken for a nanosecond, and "
                   "on some GPUs it is longer.");
  return 1;
}

static void add_device(wg_handle handle, const device_request *request) {
  if (!lap_probe_start() || !LAP_RESERVE(lap_webgpu.devices, lap_webgpu.devices.count + 1)) return;
  lap_probed_device *device =
      lap_object_hold(LAP_OBJECT_NEW(lap_probed_device, handle, LAP_OBJECT_DEVICE));
  if (!device) return;
  lap_probe_favour_thread();
  const bool has_timestamps = wgpu.DeviceHasFeature(handle, WG_FEATURE_TIMESTAMP_QUERY);
  device->hides_timestamps = request->adds_timestamps;
  device->queue = wgpu.DeviceGetQueue(handle);
  wgpu.AdapterAddRef(device->adapter = request->adapter);
  device->id = lap_device_add(lap_probe.recorder, has_timestamps, period_ns_of(device->queue));
  device->used_ns = lap_monotonic_ns();
  if (!device->id) {
    release_own_handles(device);
    return;
  }
  lap_webgpu.devices.items[lap_webgpu.devices.count++] = device;
  send_device(device, lap_text_view(&request->label), has_timestamps);
  lap_probe_follow_command(device->used_ns);
  lap_api_prepare_sets(device->used_ns);
}

static void on_device(uint32_t status, wg_handle handle, wg_text message, void *data,
                      void *unused) {
  (void)unused;
  device_request *request = data;
  lap_probe_lock();
  if (status == WG_SUCCESS) add_device(handle, request);
  const wg_callback callback = request->callback;
  lap_text_free(&request->label);
  if (status == WG_SUCCESS && !lap_object_find(handle, LAP_OBJECT_DEVICE)) {
    request->device = handle;
    request->next = unfollowed;
    unfollowed = request;
  } else {
    free(request);
  }
  lap_probe_unlock();
  callback.on_device(status, handle, message, callback.first, callback.second);
}

uint64_t lap_hook_AdapterRequestDevice(wg_handle adapter, const wg_device_descriptor *given,
                                       wg_callback callback) {
  wg_device_descriptor descriptor = given ? *given : (wg_device_descriptor){0};
  device_request *request = callback.on_device ? lap_counted(calloc(1, sizeof *request)) : NULL;
  uint32_t *features =
      request ? lap_counted(calloc(descriptor.feature_count + 1, sizeof *features)) : NULL;
  if (!features) {
    free(request);
    return wgpu.AdapterRequestDevice(adapter, given, callback);
  }
  bool adds = wgpu.AdapterHasFeature(adapter, WG_FEATURE_TIMESTAMP_QUERY);
  for (size_t i = 0; i < descriptor.feature_count; i++)
    adds &= (features[i] = descriptor.features[i]) != WG_FEATURE_TIMESTAMP_QUERY;
  features[descriptor.feature_count++] = WG_FEATURE_TIMESTAMP_QUERY;
  descriptor.features = features;
  descriptor.feature_count -= !adds;
  const bool watches_errors = lap_watch_uncaptured_errors(&descriptor.uncaptured);
  *request = (device_request){.callback = callback, .adapter = adapter, .adds_timestamps = adds};
  lap_text_set(&request->label, lap_str_of_wg(descriptor.head.label));
  const uint64_t future = wgpu.AdapterRequestDevice(
      adapter, adds || watches_errors ? &descriptor : given,
      (wg_callback){callback.chain, callback.mode, {.on_device = on_device}, request, NULL});
  free(features);
  return future;
}

wg_handle lap_hook_DeviceGetQueue(wg_handle device) {
  wg_handle handle = wgpu.DeviceGetQueue(device);
  lap_probe_lock();
  lap_probed_queue *queue = LAP_OBJECT_NEW(lap_probed_queue, handle, LAP_OBJECT_QUEUE);
  if (queue) queue->device = lap_object_find(device, LAP_OBJECT_DEVICE);
  lap_probe_unlock();
  return handle;
}

// ---- The added feature ----

// It stays hidden from a program that did not ask for it, or engines would turn on their timers.
static bool hides_timestamps(wg_handle handle) {
  lap_probe_lock();
  const lap_probed_device *device = lap_object_find(handle, LAP_OBJECT_DEVICE);
  const device_request *request = unfollowed_request_of(handle);
  const bool hides = device ? device->hides_timestamps : request && request->adds_timestamps;
  lap_probe_unlock();
  return hides;
}

uint32_t lap_hook_DeviceHasFeature(wg_handle device, uint32_t feature) {
  return feature == WG_FEATURE_TIMESTAMP_QUERY && hides_timestamps(device)
             ? false
             : wgpu.DeviceHasFeature(device, feature);
}

void lap_hook_DeviceGetFeatures(wg_handle device, wg_features *list) {
  wgpu.DeviceGetFeatures(device, list);
  if (!hides_timestamps(device)) return;
  size_t kept = 0;
  for (size_t i = 0; i < list->count; i++)
    if (list->features[i] != WG_FEATURE_TIMESTAMP_QUERY) list->features[kept++] = list->features[i];
  list->count = kept;
}

wg_handle lap_hook_DeviceCreateQuerySet(wg_handle device,
                                        const wg_query_set_descriptor *descriptor) {
  if (!descriptor || descriptor->type != WG_QUERY_TIMESTAMP)
    return wgpu.DeviceCreateQuerySet(device, descriptor);
  // Too many queries are a validation error, as the missing feature would have been.
  if (hides_timestamps(device))
    return wgpu.DeviceCreateQuerySet(
        device, &(wg_query_set_descriptor){descriptor->head, descriptor->type, UINT32_MAX});
  wg_handle handle = wgpu.DeviceCreateQuerySet(device, descriptor);
  lap_probe_lock();
  lap_probed_query_set *set = LAP_OBJECT_NEW(lap_probed_query_set, handle, LAP_OBJECT_QUERY_SET);
  if (set)
    *set = (lap_probed_query_set){set->object, lap_object_find(device, LAP_OBJECT_DEVICE),
                                  ++lap_webgpu.query_set_count, descriptor->count};
  lap_probe_unlock();
  return handle;
}

void lap_hook_QuerySetDestroy(wg_handle handle) {
  lap_probe_lock();
  lap_probed_query_set *set = lap_object_find(handle, LAP_OBJECT_QUERY_SET);
  if (set) set->timestamp_count = 0;
  lap_probe_unlock();
  wgpu.QuerySetDestroy(handle);
}

// ---- The end ----

static void retire(lap_probed_device *device, bool may_run_callbacks) {
  if (!device->id || device->is_retired) return;
  if (may_run_callbacks || !device->awaited_callbacks) lap_probe_drain(device);
  if (device->is_retired) return;
  device->is_retired = true;
  lap_device_lost(lap_probe.recorder, device->id);
  release_own_handles(device);
  lap_probe_service(NULL, lap_monotonic_ns(), true);
}

void lap_hook_DeviceDestroy(wg_handle handle) {
  lap_probe_lock();
  lap_probed_device *device = lap_object_find(handle, LAP_OBJECT_DEVICE);
  if (device) retire(device, false);
  lap_probe_unlock();
  wgpu.DeviceDestroy(handle);
}

void lap_hook_DeviceRelease(wg_handle handle) {
  lap_probe_lock();
  lap_probed_device *device = lap_object_find(handle, LAP_OBJECT_DEVICE);
  // The library's last release also waits for the GPU and runs callbacks.
  if (device && device->object.references == 1) retire(device, true);
  lap_object_release(handle);
  lap_probe_unlock();
  wgpu.DeviceRelease(handle);
}
