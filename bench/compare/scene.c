// The six passes of scene.js as a native program, for a machine whose GPU has no browser.
// Usage: compare_scene FRAMES [NAME]. The loop in the shader of pass NAME is a quarter longer.
#include "helpers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Sized so that a frame takes some milliseconds on a hardware GPU.
enum { PASS_COUNT = 6, CELL_COUNT = 1 << 21, SIDE_PIXELS = 512 };

static const struct {
  const char *label;
  unsigned steps;
} PASSES[PASS_COUNT] = {{"particles", 2400}, {"shadows", 800}, {"lighting", 2000},
                        {"fog", 500},        {"bloom", 1000},  {"tonemap", 300}};

static const char *code_of(int pass, const char *heavier) {
  static char code[1024];
  const unsigned steps = PASSES[pass].steps;
  snprintf(code, sizeof code,
           "@group(0) @binding(0) var<storage, read_write> cells: array<f32>;"
           "fn work(seed: f32) -> f32 { var x = seed;"
           "  for (var i = 0u; i < %uu; i++) { x = fract(x * 1.618 + 0.3); } return x; }"
           "@compute @workgroup_size(64) fn move_cells(@builtin(global_invocation_id) id: vec3u) {"
           "  cells[id.x] = work(cells[id.x]); }"
           "@fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f {"
           "  return vec4f(vec3f(work(at.x * at.y * 1e-4)), 1); }",
           strcmp(PASSES[pass].label, heavier) == 0 ? steps + steps / 4 : steps);
  return code;
}

int main(int count, char **words) {
  const char *heavier = count > 2 ? words[2] : "";
  const gpu_context gpu = open_gpu(0);
  WGPUBuffer cells = make_buffer(&gpu, "cells", WGPUBufferUsage_Storage, 4 * CELL_COUNT);
  WGPUComputePipeline mover = make_compute(&gpu, code_of(0, heavier), "move_cells", NULL);
  WGPUBindGroup group = make_group(&gpu, mover, &cells, 1);
  WGPURenderPipeline painters[PASS_COUNT];
  for (int pass = 1; pass < PASS_COUNT; pass++)
    painters[pass] = make_painter(&gpu, code_of(pass, heavier));
  WGPUTextureView picture = make_target(&gpu, "picture", SIDE_PIXELS);

  for (long frames_left = count > 1 ? strtol(words[1], NULL, 10) : 150; frames_left > 0;
       frames_left--) {
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    WGPUComputePassEncoder moving = wgpuCommandEncoderBeginComputePass(
        encoder, &(WGPUComputePassDescriptor){.label = text(PASSES[0].label)});
    wgpuComputePassEncoderSetPipeline(moving, mover);
    wgpuComputePassEncoderSetBindGroup(moving, 0, group, 0, NULL);
    wgpuComputePassEncoderDispatchWorkgroups(moving, CELL_COUNT / 64, 1, 1);
    wgpuComputePassEncoderEnd(moving);
    wgpuComputePassEncoderRelease(moving);
    for (int pass = 1; pass < PASS_COUNT; pass++) {
      WGPURenderPassEncoder painting = begin_painting(encoder, PASSES[pass].label, picture, NULL);
      wgpuRenderPassEncoderSetPipeline(painting, painters[pass]);
      wgpuRenderPassEncoderDraw(painting, 3, 1, 0, 0);
      wgpuRenderPassEncoderEnd(painting);
      wgpuRenderPassEncoderRelease(painting);
    }
    submit(&gpu, encoder);
    wgpuDevicePoll(gpu.device, true, NULL);
  }
  return 0;
}
