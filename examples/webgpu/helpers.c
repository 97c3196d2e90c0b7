#include "helpers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

WGPUStringView text(const char *string) {
  return (WGPUStringView){string, WGPU_STRLEN};
}

static void need(bool has_worked, WGPUStringView message) {
  if (has_worked) return;
  fprintf(stderr, "WebGPU failed: %.*s\n", (int)message.length, message.data);
  exit(1);
}

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter, WGPUStringView message,
                       void *gpu, void *unused) {
  (void)unused;
  need(status == WGPURequestAdapterStatus_Success, message);
  ((gpu_context *)gpu)->adapter = adapter;
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                      void *gpu, void *unused) {
  (void)unused;
  need(status == WGPURequestDeviceStatus_Success, message);
  ((gpu_context *)gpu)->device = device;
}

static void on_error(const WGPUDevice *device, WGPUErrorType type, WGPUStringView message,
                     void *first, void *second) {
  (void)device, (void)first, (void)second;
  printf("error %d: %.*s\n", (int)type, (int)message.length, message.data);
}

static void on_map(WGPUMapAsyncStatus status, WGPUStringView message, void *first, void *second) {
  (void)first, (void)second;
  need(status == WGPUMapAsyncStatus_Success, message);
}

gpu_context open_gpu(WGPUFeatureName feature) {
  const WGPUInstanceExtras vulkan = {.chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
                                     .backends = WGPUInstanceBackend_Vulkan};
  gpu_context gpu = {
      .instance = wgpuCreateInstance(&(WGPUInstanceDescriptor){.nextInChain = &vulkan.chain})};
  wgpuInstanceRequestAdapter(
      gpu.instance, NULL,
      (WGPURequestAdapterCallbackInfo){.callback = on_adapter, .userdata1 = &gpu});
  WGPUNativeLimits native_limits = {.chain.sType = (WGPUSType)WGPUSType_NativeLimits};
  WGPULimits limits = {.nextInChain = &native_limits.chain};
  wgpuAdapterGetLimits(gpu.adapter, &limits);
  const WGPUDeviceDescriptor wanted = {.requiredFeatureCount = feature != 0,
                                       .requiredFeatures = &feature,
                                       .requiredLimits = &limits,
                                       .uncapturedErrorCallbackInfo.callback = on_error};
  wgpuAdapterRequestDevice(
      gpu.adapter, &wanted,
      (WGPURequestDeviceCallbackInfo){.callback = on_device, .userdata1 = &gpu});
  gpu.queue = wgpuDeviceGetQueue(gpu.device);
  return gpu;
}

void close_gpu(const gpu_context *gpu) {
  wgpuQueueRelease(gpu->queue);
  wgpuDeviceRelease(gpu->device);
  wgpuAdapterRelease(gpu->adapter);
  wgpuInstanceRelease(gpu->instance);
}

WGPUBuffer make_buffer(const gpu_context *gpu, const char *label, WGPUBufferUsage usage,
                       uint64_t bytes) {
  return wgpuDeviceCreateBuffer(
      gpu->device, &(WGPUBufferDescriptor){.label = text(label), .usage = usage, .size = bytes});
}

WGPUShaderModule make_module(const gpu_context *gpu, const char *code) {
  const WGPUShaderSourceWGSL source = {.chain.sType = WGPUSType_ShaderSourceWGSL,
                                       .code = text(code)};
  return wgpuDeviceCreateShaderModule(gpu->device,
                                      &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain});
}

WGPUComputePipeline make_compute(const gpu_context *gpu, const char *code, const char *entry_point,
                                 WGPUPipelineLayout layout) {
  WGPUShaderModule module = make_module(gpu, code);
  WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(
      gpu->device,
      &(WGPUComputePipelineDescriptor){
          .layout = layout, .compute = {.module = module, .entryPoint = text(entry_point)}});
  wgpuShaderModuleRelease(module);
  return pipeline;
}

WGPUBindGroup make_group(const gpu_context *gpu, WGPUComputePipeline pipeline,
                         const WGPUBuffer *buffers, size_t count) {
  WGPUBindGroupEntry entries[4];
  for (uint32_t i = 0; i < count; i++)
    entries[i] = (WGPUBindGroupEntry){.binding = i, .buffer = buffers[i], .size = WGPU_WHOLE_SIZE};
  WGPUBindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
  WGPUBindGroup group = wgpuDeviceCreateBindGroup(
      gpu->device,
      &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = count, .entries = entries});
  wgpuBindGroupLayoutRelease(layout);
  return group;
}

WGPURenderPipeline make_painter(const gpu_context *gpu, const char *code) {
  WGPUShaderModule vertices = make_module(
      gpu, "@vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return "
           "vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i & 2u) * 2.0 - 1.0, 0.0, 1.0); }");
  const WGPUColorTargetState target = {.format = WGPUTextureFormat_RGBA8Unorm,
                                       .writeMask = WGPUColorWriteMask_All};
  const WGPUFragmentState fragment = {.module = make_module(gpu, code),
                                      .entryPoint = text("shade"),
                                      .targetCount = 1,
                                      .targets = &target};
  WGPURenderPipeline pipeline = wgpuDeviceCreateRenderPipeline(
      gpu->device,
      &(WGPURenderPipelineDescriptor){.vertex = {.module = vertices, .entryPoint = text("cover")},
                                      .primitive.topology = WGPUPrimitiveTopology_TriangleList,
                                      .multisample = {.count = 1, .mask = UINT32_MAX},
                                      .fragment = &fragment});
  wgpuShaderModuleRelease(vertices);
  wgpuShaderModuleRelease(fragment.module);
  return pipeline;
}

WGPUTextureView make_target(const gpu_context *gpu, const char *label, uint32_t side) {
  WGPUTexture texture = wgpuDeviceCreateTexture(
      gpu->device, &(WGPUTextureDescriptor){.label = text(label),
                                            .usage = WGPUTextureUsage_RenderAttachment,
                                            .dimension = WGPUTextureDimension_2D,
                                            .size = {side, side, 1},
                                            .format = WGPUTextureFormat_RGBA8Unorm,
                                            .mipLevelCount = 1,
                                            .sampleCount = 1});
  WGPUTextureView view = wgpuTextureCreateView(texture, NULL);
  wgpuTextureRelease(texture);
  return view;
}

WGPURenderPassEncoder begin_painting(WGPUCommandEncoder encoder, const char *label,
                                     WGPUTextureView target,
                                     const WGPURenderPassTimestampWrites *writes) {
  const WGPURenderPassColorAttachment colour = {.view = target,
                                                .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                .loadOp = WGPULoadOp_Clear,
                                                .storeOp = WGPUStoreOp_Store};
  return wgpuCommandEncoderBeginRenderPass(encoder,
                                           &(WGPURenderPassDescriptor){.label = text(label),
                                                                       .colorAttachmentCount = 1,
                                                                       .colorAttachments = &colour,
                                                                       .timestampWrites = writes});
}

void submit(const gpu_context *gpu, WGPUCommandEncoder encoder) {
  WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
  wgpuCommandEncoderRelease(encoder);
  wgpuQueueSubmit(gpu->queue, 1, &commands);
  wgpuCommandBufferRelease(commands);
}

void read_mapped(const gpu_context *gpu, WGPUBuffer buffer, void *to, size_t bytes) {
  wgpuBufferMapAsync(buffer, WGPUMapMode_Read, 0, bytes,
                     (WGPUBufferMapCallbackInfo){.callback = on_map});
  wgpuDevicePoll(gpu->device, true, NULL);
  memcpy(to, wgpuBufferGetConstMappedRange(buffer, 0, bytes), bytes);
  wgpuBufferUnmap(buffer);
}

uint32_t checksum(const gpu_context *gpu, WGPUBuffer buffer) {
  unsigned char bytes[1 << 16];
  const size_t size = wgpuBufferGetSize(buffer);
  WGPUBuffer copy =
      make_buffer(gpu, "copy", WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, size);
  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu->device, NULL);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, copy, 0, size);
  submit(gpu, encoder);
  read_mapped(gpu, copy, bytes, size);
  wgpuBufferRelease(copy);
  uint32_t hash = 2166136261U;
  for (size_t i = 0; i < size; i++) hash = (hash ^ bytes[i]) * 16777619U;
  return hash;
}
