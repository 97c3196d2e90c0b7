// A frame of many passes, bare or with hand-written timestamp queries. It prints one line of JSON:
// means per frame of the thread's CPU time, of the time to encode and submit, of wall time, and by
// hand of the GPU time of each of four kinds of work.
//
// Usage: webgpu_passes bare|hand compute|render|dispatches PASSES FRAMES ITERATIONS
#include "helpers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { KIND_COUNT = 4, MOST_PASSES = 256, WARM_UP_FRAMES = 16 };

static const char *const NAMES[KIND_COUNT] = {"once", "twice", "thrice", "fourfold"};

typedef struct {
  gpu_context gpu;
  bool paints;
  bool shares_pass; // all dispatches are in one
  uint32_t pass_count;
  uint32_t group_count;
  WGPUComputePipeline pipelines[KIND_COUNT];
  WGPUBindGroup groups[KIND_COUNT];
  WGPURenderPipeline painters[KIND_COUNT];
  WGPUTextureView target;
  WGPUQuerySet queries; // by hand, else NULL
  WGPUBuffer resolved, mappable;
  double kind_ticks[KIND_COUNT];
  double waiting_ms;
} scene;

static double now_ms(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void build(scene *self, long iterations) {
  WGPUBuffer values =
      make_buffer(&self->gpu, "values", WGPUBufferUsage_Storage, 4 * 64 * self->group_count);
  self->target = make_target(&self->gpu, "target", 64);
  for (int kind = 0; kind < KIND_COUNT; kind++) {
    char code[1024];
    snprintf(code, sizeof code,
             "fn churn(seed: f32) -> f32 { var x = seed; for (var i = 0; i < %ld; i++) { x = "
             "sin(x) + 1.5; } return x; }"
             "@group(0) @binding(0) var<storage, read_write> values: array<f32>;"
             "@compute @workgroup_size(64) fn %s(@builtin(global_invocation_id) id: vec3u) { "
             "values[id.x] = churn(values[id.x]); }"
             "@fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f { return "
             "vec4f(churn(at.x)); }",
             iterations * (kind + 1), NAMES[kind]);
    self->pipelines[kind] = make_compute(&self->gpu, code, NAMES[kind], NULL);
    self->groups[kind] = make_group(&self->gpu, self->pipelines[kind], &values, 1);
    if (self->paints) self->painters[kind] = make_painter(&self->gpu, code);
  }
}

static void encode_compute(const scene *self, WGPUCommandEncoder encoder, uint32_t first,
                           uint32_t count) {
  const WGPUComputePassTimestampWrites writes = {self->queries, 2 * first, 2 * first + 1};
  WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(
      encoder,
      &(WGPUComputePassDescriptor){.label = text(count == 1 ? NAMES[first % KIND_COUNT] : "all"),
                                   .timestampWrites = self->queries ? &writes : NULL});
  for (uint32_t i = first; i < first + count; i++) {
    wgpuComputePassEncoderSetPipeline(pass, self->pipelines[i % KIND_COUNT]);
    wgpuComputePassEncoderSetBindGroup(pass, 0, self->groups[i % KIND_COUNT], 0, NULL);
    wgpuComputePassEncoderDispatchWorkgroups(pass, self->group_count, 1, 1);
  }
  wgpuComputePassEncoderEnd(pass);
  wgpuComputePassEncoderRelease(pass);
}

static void encode_render(const scene *self, WGPUCommandEncoder encoder, uint32_t index) {
  const WGPURenderPassTimestampWrites writes = {self->queries, 2 * index, 2 * index + 1};
  WGPURenderPassEncoder pass = begin_painting(encoder, NAMES[index % KIND_COUNT], self->target,
                                              self->queries ? &writes : NULL);
  wgpuRenderPassEncoderSetPipeline(pass, self->painters[index % KIND_COUNT]);
  wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
  wgpuRenderPassEncoderEnd(pass);
  wgpuRenderPassEncoderRelease(pass);
}

static void play_frame(scene *self) {
  const uint32_t stamp_count = 2 * self->pass_count;
  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(self->gpu.device, NULL);
  if (self->shares_pass) encode_compute(self, encoder, 0, self->pass_count);
  for (uint32_t i = 0; i < self->pass_count && !self->shares_pass; i++) {
    if (self->paints)
      encode_render(self, encoder, i);
    else
      encode_compute(self, encoder, i, 1);
  }
  if (self->queries) {
    wgpuCommandEncoderResolveQuerySet(encoder, self->queries, 0, stamp_count, self->resolved, 0);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, self->resolved, 0, self->mappable, 0,
                                         8 * stamp_count);
  }
  submit(&self->gpu, encoder);
  uint64_t stamps[2 * MOST_PASSES];
  const double submitted_ms = now_ms(CLOCK_MONOTONIC);
  if (self->queries)
    read_mapped(&self->gpu, self->mappable, stamps, 8 * stamp_count);
  else
    wgpuDevicePoll(self->gpu.device, true, NULL);
  self->waiting_ms += now_ms(CLOCK_MONOTONIC) - submitted_ms;
  for (uint32_t i = 0; self->queries && i < self->pass_count; i++)
    self->kind_ticks[i % KIND_COUNT] += (double)(stamps[2 * i + 1] - stamps[2 * i]);
}

int main(int count, char **words) {
  if (count != 6) return 2;
  const bool by_hand = !strcmp(words[1], "hand");
  const long frame_count = strtol(words[4], NULL, 10);
  scene self = {.gpu = open_gpu(by_hand ? WGPUFeatureName_TimestampQuery : 0),
                .paints = !strcmp(words[2], "render"),
                .shares_pass = !by_hand && !strcmp(words[2], "dispatches"),
                .pass_count = (uint32_t)strtol(words[3], NULL, 10),
                .group_count = 16};
  if (self.pass_count > MOST_PASSES) return 2;
  build(&self, strtol(words[5], NULL, 10));
  if (by_hand) {
    self.queries = wgpuDeviceCreateQuerySet(
        self.gpu.device,
        &(WGPUQuerySetDescriptor){.type = WGPUQueryType_Timestamp, .count = 2 * MOST_PASSES});
    self.resolved =
        make_buffer(&self.gpu, "resolved", WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc,
                    16 * MOST_PASSES);
    self.mappable = make_buffer(
        &self.gpu, "mappable", WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, 16 * MOST_PASSES);
  }
  for (int frame = 0; frame < WARM_UP_FRAMES; frame++) play_frame(&self);
  memset(self.kind_ticks, 0, sizeof self.kind_ticks);
  self.waiting_ms = 0;
  const double cpu_ms = now_ms(CLOCK_THREAD_CPUTIME_ID);
  const double wall_ms = now_ms(CLOCK_MONOTONIC);
  for (long frame = 0; frame < frame_count; frame++) play_frame(&self);
  const double frames = (double)frame_count;
  const double total_ms = now_ms(CLOCK_MONOTONIC) - wall_ms;
  printf("{\"cpu_ms\":%f,\"encoding_ms\":%f,\"wall_ms\":%f,\"parts\":{",
         (now_ms(CLOCK_THREAD_CPUTIME_ID) - cpu_ms) / frames, (total_ms - self.waiting_ms) / frames,
         total_ms / frames);
  for (int kind = 0; kind < KIND_COUNT; kind++)
    printf("%s\"%s\":%f", kind ? "," : "", NAMES[kind],
           self.kind_ticks[kind] * wgpuQueueGetTimestampPeriod(self.gpu.queue) / 1e6 / frames);
  puts("}}");
  return 0;
}
