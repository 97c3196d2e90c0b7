#include "engine/query/gpu/device.h"

#include <stdio.h>

// Offsets into a binding have 32 bits, and a tile of the widest rows must fit in one.
#define MOST_BINDING_BYTES ((UINT64_C(1) << 31) - LAP_BINDING_ALIGNMENT)
enum { LEAST_BINDING_BYTES = 1 << 16 };
// WebGPU does not say how many cores a device has. These suit an H100, and cost little elsewhere.
enum { THREADS = 1024, MOST_SHARED_BYTES = 48 << 10, WORKGROUPS = 264, SOFTWARE_WORKGROUPS = 32 };
// Each workgroup ends by adding its cells to the totals, so fewer and longer ones are faster. The
// kernels' counters hold 2,047 tiles, and lavapipe ends a thread's loops after 65,535 rounds in
// all.
enum { TEAM_TILES = 256, SOFTWARE_TEAM_TILES = 32 };

static void on_request(uint32_t status, wg_handle made, wg_text message, void *handle, void *why) {
  if (status == WG_SUCCESS)
    *(wg_handle *)handle = made;
  else
    lap_error_set(why, "%.*s", (int)LAP_MIN(message.size, 500), message.data ? message.data : "");
}

static void on_lost(const wg_handle *device, uint32_t reason, wg_text message, void *gpu,
                    void *unused) {
  (void)device, (void)reason, (void)message, (void)unused;
  lap_gpu_lose(gpu);
}

// Without this wgpu-native aborts. Ours are all caught in scopes, so this one is the caller's.
static void on_error(const wg_handle *device, uint32_t type, wg_text message, void *first,
                     void *second) {
  (void)device, (void)type, (void)first, (void)second;
  fprintf(stderr, "WebGPU error: %.*s\n", (int)LAP_MIN(message.size, 4000), message.data);
}

static wg_handle find_adapter(lap_gpu *gpu) {
  const wg_instance_extras extras = {.chain.type = WG_INSTANCE_EXTRAS,
                                     .backends = WG_BACKEND_PRIMARY,
                                     .flags = WG_INSTANCE_DISCARD_LABELS};
  wg_handle adapter = NULL;
  lap_error why = {0};
  gpu->instance = gpu->wgpu.CreateInstance(&(wg_instance_descriptor){.chain = &extras.chain});
  if (gpu->instance)
    gpu->wgpu.InstanceRequestAdapter(gpu->instance,
                                     &(wg_adapter_options){.power = WG_HIGH_PERFORMANCE},
                                     (wg_callback){.mode = WG_ALLOW_PROCESS_EVENTS,
                                                   .on_device = on_request,
                                                   .first = &adapter,
                                                   .second = &why});
  if (!adapter) {
    lap_gpu_fail(gpu, LAP_STATUS_NO_DEVICE,
                 "there is no GPU adapter. Install libvulkan1 and the Vulkan driver of your GPU");
    return NULL;
  }
  wg_adapter_info facts = {0};
  gpu->wgpu.AdapterGetInfo(adapter, &facts);
  snprintf(gpu->adapter_name, sizeof gpu->adapter_name, "%.*s",
           (int)LAP_MIN(facts.device.size, 255), facts.device.data ? facts.device.data : "");
  gpu->is_discrete = facts.type == WG_ADAPTER_DISCRETE;
  gpu->is_software = facts.type == WG_ADAPTER_CPU;
  gpu->wgpu.AdapterInfoFreeMembers(facts);
  return adapter;
}

static void open_device(lap_gpu *gpu, bool refuses_software) {
  wg_handle adapter = find_adapter(gpu);
  if (!adapter) return;
  if (gpu->is_software && refuses_software) {
    lap_gpu_fail(gpu, LAP_STATUS_NO_DEVICE, "the only adapter, %s, runs on the CPU",
                 gpu->adapter_name);
  } else {
    wg_limits limits = {0};
    lap_error why = {0};
    gpu->wgpu.AdapterGetLimits(adapter, &limits);
    gpu->wgpu.AdapterRequestDevice(
        adapter,
        &(wg_device_descriptor){
            .limits = &limits,
            .lost = {.mode = WG_ALLOW_PROCESS_EVENTS, .on_lost = on_lost, .first = gpu},
            .uncaptured.on_error = on_error},
        (wg_callback){.mode = WG_ALLOW_PROCESS_EVENTS,
                      .on_device = on_request,
                      .first = &gpu->device,
                      .second = &why});
    if (!gpu->device)
      lap_gpu_fail(gpu, LAP_STATUS_NO_DEVICE, "%s gives no device: %s", gpu->adapter_name,
                   why.message);
  }
  LAP_GPU_RELEASE(gpu, Adapter, adapter);
}

static void fit_to_limits(lap_gpu *gpu, uint64_t wanted_binding_bytes) {
  wg_limits limits = {0};
  gpu->wgpu.DeviceGetLimits(gpu->device, &limits);
  uint64_t bytes =
      LAP_MIN(LAP_MIN(limits.storage_binding_bytes, limits.buffer_bytes), MOST_BINDING_BYTES);
  if (wanted_binding_bytes)
    bytes = LAP_MIN(bytes, LAP_MAX(wanted_binding_bytes, LEAST_BINDING_BYTES));
  gpu->binding_bytes = bytes - bytes % LAP_BINDING_ALIGNMENT;
  gpu->buffer_bytes = LAP_MIN(limits.buffer_bytes, MOST_BINDING_BYTES) & ~(uint64_t)UINT16_MAX;
  const uint32_t threads =
      LAP_MIN(LAP_MIN(limits.workgroup_threads, limits.workgroup_sizes[0]), THREADS);
  gpu->threads = LAP_MAX(threads - threads % LAP_TEAM_THREADS, LAP_TEAM_THREADS);
  gpu->shared_words = LAP_MIN(limits.workgroup_bytes, MOST_SHARED_BYTES) / 4;
  gpu->workgroups = gpu->is_software ? SOFTWARE_WORKGROUPS : WORKGROUPS;
  // A caller's device does not tell of its adapter, which may be lavapipe.
  gpu->team_tiles = gpu->instance && !gpu->is_software ? TEAM_TILES : SOFTWARE_TEAM_TILES;
}

lap_gpu *lap_gpu_open(const lap_gpu_options *options, lap_trace_error *error) {
  const lap_gpu_options chosen = options ? *options : (lap_gpu_options){0};
  lap_gpu *gpu = calloc(1, sizeof *gpu);
  if (gpu && !lap_wgpu_load(&gpu->wgpu, chosen.library_path, &gpu->failure)) {
    gpu->failure_flags = LAP_STATUS_NO_DEVICE;
  } else if (gpu && chosen.device) {
    gpu->wgpu.DeviceAddRef(gpu->device = chosen.device);
  } else if (gpu) {
    open_device(gpu, chosen.refuses_software);
  }
  if (gpu && !gpu->failure_flags) {
    gpu->queue = gpu->wgpu.DeviceGetQueue(gpu->device);
    fit_to_limits(gpu, chosen.binding_limit_bytes);
    return gpu;
  }
  if (error)
    snprintf(error->message, sizeof error->message, "%s",
             gpu ? gpu->failure.message : "out of memory");
  lap_gpu_close(gpu);
  return NULL;
}

void lap_gpu_close(lap_gpu *gpu) {
  if (!gpu) return;
  if (gpu->device) lap_gpu_wait(gpu); // a release would wait too, and abort on a lost device
  lap_ring_free(gpu);
  lap_kernels_free(gpu);
  LAP_GPU_RELEASE(gpu, Buffer, gpu->readback.buffer);
  LAP_GPU_RELEASE(gpu, Queue, gpu->queue);
  LAP_GPU_RELEASE(gpu, Device, gpu->device);
  LAP_GPU_RELEASE(gpu, Instance, gpu->instance);
  if (!gpu->is_lost) free(gpu); // a lost device still holds callbacks that point here
}

struct WGPUDeviceImpl *lap_gpu_device(const lap_gpu *gpu) {
  return gpu->device;
}

const char *lap_gpu_adapter_name(const lap_gpu *gpu) {
  return gpu->adapter_name;
}

const char *lap_gpu_failure(const lap_gpu *gpu) {
  return gpu->failure.message;
}
