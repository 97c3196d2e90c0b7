// A small wgpu-native program, off screen: two dispatches in one pass, then a draw from a bundle.
// Its GPU work needs no code of gpulap; the SDK only adds the CPU's scopes and the frame marks.
//
//     gpulap record -- build/programs/webgpu_example [FRAMES]
#include "helpers.h"

#include <gpulap/sdk.h>
#include <stdio.h>
#include <stdlib.h>

enum { PARTICLE_COUNT = 4096 };

static const char SIMULATION[] =
    "@group(0) @binding(0) var<storage, read_write> places: array<f32>;\n"
    "@group(0) @binding(1) var<storage, read_write> forces: array<f32>;\n"
    "@compute @workgroup_size(64) fn attract(@builtin(global_invocation_id) id: vec3u) {\n"
    "  var sum = 0.0;\n"
    "  for (var i = 0u; i < 128u; i++) { sum += sin(places[i] - places[id.x] + f32(id.x)); }\n"
    "  forces[id.x] = sum;\n"
    "}\n"
    "@compute @workgroup_size(64) fn advance(@builtin(global_invocation_id) id: vec3u) {\n"
    "  places[id.x] += 0.001 * forces[id.x];\n"
    "}\n";
static const char SHADING[] =
    "@group(0) @binding(0) var<storage> places: array<f32>;\n"
    "@fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f {\n"
    "  return vec4f(places[u32(at.x + at.y)]);\n"
    "}\n";

static WGPURenderBundle make_bundle(const gpu_context *gpu, WGPUBuffer places) {
  WGPURenderPipeline painter = make_painter(gpu, SHADING);
  WGPUBindGroup group = wgpuDeviceCreateBindGroup(
      gpu->device,
      &(WGPUBindGroupDescriptor){
          .layout = wgpuRenderPipelineGetBindGroupLayout(painter, 0),
          .entryCount = 1,
          .entries = &(WGPUBindGroupEntry){.buffer = places, .size = WGPU_WHOLE_SIZE}});
  WGPURenderBundleEncoder encoder = wgpuDeviceCreateRenderBundleEncoder(
      gpu->device, &(WGPURenderBundleEncoderDescriptor){
                       .colorFormatCount = 1,
                       .colorFormats = &(WGPUTextureFormat){WGPUTextureFormat_RGBA8Unorm},
                       .sampleCount = 1});
  wgpuRenderBundleEncoderSetPipeline(encoder, painter);
  wgpuRenderBundleEncoderSetBindGroup(encoder, 0, group, 0, NULL);
  wgpuRenderBundleEncoderDraw(encoder, 3, 1, 0, 0);
  WGPURenderBundle bundle = wgpuRenderBundleEncoderFinish(encoder, NULL);
  wgpuRenderBundleEncoderRelease(encoder);
  wgpuBindGroupRelease(group);
  wgpuRenderPipelineRelease(painter);
  return bundle;
}

int main(int count, char **words) {
  const gpu_context gpu = open_gpu(0);
  const WGPUBufferUsage usage = WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc;
  const WGPUBuffer buffers[] = {make_buffer(&gpu, "places", usage, 4 * PARTICLE_COUNT),
                                make_buffer(&gpu, "forces", usage, 4 * PARTICLE_COUNT)};
  const WGPUComputePipeline steps[] = {make_compute(&gpu, SIMULATION, "attract", NULL),
                                       make_compute(&gpu, SIMULATION, "advance", NULL)};
  const WGPUBindGroup groups[] = {make_group(&gpu, steps[0], buffers, 2),
                                  make_group(&gpu, steps[1], buffers, 2)};
  WGPURenderBundle bundle = make_bundle(&gpu, buffers[0]);
  WGPUTextureView picture = make_target(&gpu, "picture", 256);

  for (long frames_left = count > 1 ? strtol(words[1], NULL, 10) : 300; frames_left;
       frames_left--) {
    LAP_FRAME_MARK();
    LAP_SCOPE_BEGIN(encoding, "encode");
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    WGPUComputePassEncoder simulation = wgpuCommandEncoderBeginComputePass(
        encoder, &(WGPUComputePassDescriptor){.label = text("simulate")});
    for (int step = 0; step < 2; step++) {
      wgpuComputePassEncoderSetPipeline(simulation, steps[step]);
      wgpuComputePassEncoderSetBindGroup(simulation, 0, groups[step], 0, NULL);
      wgpuComputePassEncoderDispatchWorkgroups(simulation, PARTICLE_COUNT / 64, 1, 1);
    }
    wgpuComputePassEncoderEnd(simulation);
    wgpuComputePassEncoderRelease(simulation);
    WGPURenderPassEncoder painting = begin_painting(encoder, "draw", picture, NULL);
    wgpuRenderPassEncoderExecuteBundles(painting, 1, &bundle);
    wgpuRenderPassEncoderEnd(painting);
    wgpuRenderPassEncoderRelease(painting);
    submit(&gpu, encoder);
    LAP_SCOPE_END(encoding);
    LAP_SCOPE("wait for the GPU");
    wgpuDevicePoll(gpu.device, true, NULL);
  }
  printf("checksum %08x\n", checksum(&gpu, buffers[0]));
  return 0;
}
