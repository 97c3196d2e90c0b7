#include "engine/query/gpu/device.h"
#include "os/threads.h"

#include <stdio.h>

// wgpu-native's messages are indented paragraphs.
static void put_on_one_line(char *text) {
  char *end = text;
  for (const char *next = text; *next; next++)
    if (*next != ' ' && *next != '\n')
      *end++ = *next;
    else if (end > text && end[-1] != ' ')
      *end++ = ' ';
  end[end > text && end[-1] == ' ' ? -1 : 0] = '\0';
}

uint32_t lap_gpu_fail(lap_gpu *gpu, uint32_t flag, const char *format, ...) {
  if (gpu->failure_flags) return gpu->failure_flags;
  va_list arguments;
  va_start(arguments, format);
  gpu->failure.kind = LAP_FAILURE_OTHER;
  vsnprintf(gpu->failure.message, sizeof gpu->failure.message, format, arguments);
  va_end(arguments);
  put_on_one_line(gpu->failure.message);
  return gpu->failure_flags = flag;
}

uint32_t lap_gpu_fail_for_host_memory(lap_gpu *gpu) {
  return lap_gpu_fail(gpu, LAP_STATUS_OUT_OF_MEMORY, "out of memory");
}

bool lap_gpu_begin(lap_gpu *gpu) {
  if (gpu->is_lost) return false;
  gpu->failure_flags = 0;
  gpu->failure = (lap_error){0};
  return true;
}

void lap_gpu_lose(lap_gpu *gpu) {
  gpu->is_lost = true;
  gpu->failure_flags = 0; // this outweighs any other
  lap_gpu_fail(gpu, LAP_STATUS_NO_DEVICE, "the GPU device was lost");
}

static void on_scope(uint32_t status, uint32_t error, wg_text message, void *gpu, void *unused) {
  (void)unused;
  if (status != WG_SUCCESS || error == WG_NO_ERROR) return;
  if (error == WG_ERROR_OUT_OF_MEMORY)
    lap_gpu_fail(gpu, LAP_STATUS_OUT_OF_MEMORY, "the GPU is out of memory");
  else
    lap_gpu_fail(gpu, LAP_STATUS_BAD_REQUEST, "WebGPU refused the work: %.*s",
                 (int)LAP_MIN(message.size, 2000), message.data);
}

void lap_gpu_watch(lap_gpu *gpu) {
  gpu->wgpu.DevicePushErrorScope(gpu->device, WG_FILTER_VALIDATION);
  gpu->wgpu.DevicePushErrorScope(gpu->device, WG_FILTER_OUT_OF_MEMORY);
}

// wgpu-native calls back before it returns.
bool lap_gpu_check(lap_gpu *gpu) {
  for (int i = 0; i < 2; i++)
    gpu->wgpu.DevicePopErrorScope(
        gpu->device,
        (wg_callback){.mode = WG_ALLOW_PROCESS_EVENTS, .on_scope = on_scope, .first = gpu});
  return !gpu->failure_flags;
}

wg_handle lap_gpu_create_buffer(lap_gpu *gpu, const char *label, uint64_t usage,
                                uint64_t size_bytes) {
  if (gpu->failure_flags) return NULL;
  lap_gpu_watch(gpu);
  wg_handle buffer = gpu->wgpu.DeviceCreateBuffer(
      gpu->device, &(wg_buffer_descriptor){{NULL, {label, SIZE_MAX}}, usage, size_bytes, false});
  if (!lap_gpu_check(gpu)) LAP_GPU_RELEASE(gpu, Buffer, buffer);
  return buffer;
}

bool lap_gpu_store_reserve(lap_gpu *gpu, lap_gpu_store *store, const char *label, uint64_t usage,
                           uint64_t size_bytes) {
  if (store->buffer && store->size_bytes >= size_bytes) return true;
  LAP_GPU_RELEASE(gpu, Buffer, store->buffer);
  store->size_bytes = lap_round_up(LAP_MAX(size_bytes, 1), 1 << 16);
  store->buffer = lap_gpu_create_buffer(gpu, label, usage, store->size_bytes);
  return store->buffer;
}

// The calls that abort on a lost device.
typedef struct {
  lap_gpu *gpu;
  wg_handle commands;
  uint64_t submit_index;
  const lap_mapping *mapping;
  void *memory;
} risk;

static void call_submit(void *context) {
  risk *call = context;
  call->submit_index = call->gpu->wgpu.QueueSubmitForIndex(call->gpu->queue, 1, &call->commands);
}

static void call_wait(void *context) {
  const risk *call = context;
  call->gpu->wgpu.DevicePoll(call->gpu->device, true,
                             call->submit_index ? &call->submit_index : NULL);
}

static void call_get_memory(void *context) {
  risk *call = context;
  const lap_mapping *mapping = call->mapping;
  call->memory = mapping->mode == WG_MAP_WRITE
                     ? call->gpu->wgpu.BufferGetMappedRange(mapping->buffer, 0, mapping->size_bytes)
                     : (void *)call->gpu->wgpu.BufferGetConstMappedRange(mapping->buffer, 0,
                                                                         mapping->size_bytes);
}

static bool take_risk(void (*call)(void *context), risk *context) {
  if (!context->gpu->is_lost && !lap_call_catching_abort(call, context)) lap_gpu_lose(context->gpu);
  return !context->gpu->is_lost;
}

wg_handle lap_gpu_encoder(lap_gpu *gpu) {
  lap_gpu_watch(gpu);
  return gpu->wgpu.DeviceCreateCommandEncoder(gpu->device, NULL);
}

bool lap_gpu_submit(lap_gpu *gpu, wg_handle encoder, uint64_t *index) {
  risk call = {.gpu = gpu, .commands = gpu->wgpu.CommandEncoderFinish(encoder, NULL)};
  const bool is_submitted = lap_gpu_check(gpu) && take_risk(call_submit, &call);
  LAP_GPU_RELEASE(gpu, CommandBuffer, call.commands);
  LAP_GPU_RELEASE(gpu, CommandEncoder, encoder);
  *index = call.submit_index;
  return is_submitted;
}

bool lap_gpu_wait(lap_gpu *gpu) {
  return take_risk(call_wait, &(risk){.gpu = gpu});
}

static void on_map(uint32_t status, wg_text message, void *mapping, void *unused) {
  (void)message, (void)unused;
  ((lap_mapping *)mapping)->status = status;
}

void lap_gpu_map_begin(lap_gpu *gpu, lap_mapping *mapping) {
  mapping->status = 0;
  lap_gpu_watch(gpu);
  gpu->wgpu.BufferMapAsync(
      mapping->buffer, mapping->mode, 0, mapping->size_bytes,
      (wg_callback){.mode = WG_ALLOW_PROCESS_EVENTS, .on_map = on_map, .first = mapping});
  lap_gpu_check(gpu);
}

void *lap_gpu_map_end(lap_gpu *gpu, lap_mapping *mapping) {
  risk call = {.gpu = gpu, .submit_index = mapping->submit_index, .mapping = mapping};
  if (!mapping->status) take_risk(call_wait, &call);
  if (!mapping->status) lap_gpu_wait(gpu);
  if (mapping->status != WG_SUCCESS && !gpu->failure_flags) lap_gpu_lose(gpu);
  if (!gpu->failure_flags) take_risk(call_get_memory, &call);
  return call.memory;
}
