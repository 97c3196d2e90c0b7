// The boilerplate of a small wgpu-native program. Any failure ends it.
#ifndef EXAMPLE_HELPERS_H
#define EXAMPLE_HELPERS_H

#include <stdbool.h>
#include <wgpu.h>

typedef struct {
  WGPUInstance instance;
  WGPUAdapter adapter;
  WGPUDevice device;
  WGPUQueue queue;
} gpu_context;

WGPUStringView text(const char *string);
// `feature` is one to ask for, or 0. Errors are printed on standard output.
gpu_context open_gpu(WGPUFeatureName feature);
void close_gpu(const gpu_context *gpu);
WGPUBuffer make_buffer(const gpu_context *gpu, const char *label, WGPUBufferUsage usage,
                       uint64_t bytes);
WGPUShaderModule make_module(const gpu_context *gpu, const char *code);
// A NULL layout is an automatic one.
WGPUComputePipeline make_compute(const gpu_context *gpu, const char *code, const char *entry_point,
                                 WGPUPipelineLayout layout);
// Binds the buffers from binding 0 on.
WGPUBindGroup make_group(const gpu_context *gpu, WGPUComputePipeline pipeline,
                         const WGPUBuffer *buffers, size_t count);
// It draws one triangle over an RGBA8 target, with the fragment function `shade` of the code.
WGPURenderPipeline make_painter(const gpu_context *gpu, const char *code);
WGPUTextureView make_target(const gpu_context *gpu, const char *label, uint32_t side);
// `writes` may be NULL.
WGPURenderPassEncoder begin_painting(WGPUCommandEncoder encoder, const char *label,
                                     WGPUTextureView target,
                                     const WGPURenderPassTimestampWrites *writes);
// Finishes, submits and releases the encoder.
void submit(const gpu_context *gpu, WGPUCommandEncoder encoder);
// Waits for the GPU. The buffer must be mappable.
void read_mapped(const gpu_context *gpu, WGPUBuffer buffer, void *to, size_t bytes);
// FNV-1a of a buffer that can be copied from, of at most 64 KiB.
uint32_t checksum(const gpu_context *gpu, WGPUBuffer buffer);

#endif
