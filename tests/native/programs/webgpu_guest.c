// Awkward uses of wgpu-native. Each prints what it saw, which the probe must not change.
#include "helpers.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SLICE_BYTES = 256, SLICE_COUNT = 4, THREAD_COUNT = 4 };

// The result depends on the order of dispatches, their offsets and their constants.
static const char MIXING[] =
    "@group(0) @binding(0) var<storage, read_write> values: array<u32>;"
    "var<push_constant> salt: u32;"
    "@compute @workgroup_size(64) fn mix(@builtin(local_invocation_index) i: u32) { values[i] = "
    "values[i] * 31u + salt + i; }"
    "@compute @workgroup_size(64) fn stir(@builtin(local_invocation_index) i: u32) { values[i] ^= "
    "(values[i] >> 3u) + salt; }";

typedef struct {
  gpu_context gpu;
  WGPUBuffer values, arguments;
  WGPUBindGroupLayout layout;
  WGPUComputePipeline mix, stir;
} mixer;

static mixer open_mixer(void) {
  mixer self = {.gpu = open_gpu((WGPUFeatureName)WGPUNativeFeature_PushConstants)};
  self.values = make_buffer(&self.gpu, "values", WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc,
                            SLICE_BYTES * SLICE_COUNT);
  self.arguments =
      make_buffer(&self.gpu, "arguments", WGPUBufferUsage_Indirect | WGPUBufferUsage_CopyDst, 12);
  const WGPUBindGroupLayoutEntry entry = {
      .visibility = WGPUShaderStage_Compute,
      .buffer = {.type = WGPUBufferBindingType_Storage, .hasDynamicOffset = true}};
  self.layout = wgpuDeviceCreateBindGroupLayout(
      self.gpu.device, &(WGPUBindGroupLayoutDescriptor){.entryCount = 1, .entries = &entry});
  const WGPUPipelineLayoutExtras constants = {
      .chain.sType = (WGPUSType)WGPUSType_PipelineLayoutExtras,
      .pushConstantRangeCount = 1,
      .pushConstantRanges = &(WGPUPushConstantRange){WGPUShaderStage_Compute, 0, 4}};
  WGPUPipelineLayout layout = wgpuDeviceCreatePipelineLayout(
      self.gpu.device, &(WGPUPipelineLayoutDescriptor){.nextInChain = &constants.chain,
                                                       .bindGroupLayoutCount = 1,
                                                       .bindGroupLayouts = &self.layout});
  self.mix = make_compute(&self.gpu, MIXING, "mix", layout);
  self.stir = make_compute(&self.gpu, MIXING, "stir", layout);
  wgpuPipelineLayoutRelease(layout);
  return self;
}

static void close_mixer(const mixer *self) {
  WGPUSupportedFeatures features;
  wgpuDeviceGetFeatures(self->gpu.device, &features);
  printf("%zu features, timestamps %u\n", features.featureCount,
         wgpuDeviceHasFeature(self->gpu.device, WGPUFeatureName_TimestampQuery));
  wgpuSupportedFeaturesFreeMembers(features);
  printf("checksum %08x\n", checksum(&self->gpu, self->values));
  wgpuBufferRelease(self->values);
  wgpuBufferRelease(self->arguments);
  wgpuBindGroupLayoutRelease(self->layout);
  wgpuComputePipelineRelease(self->mix);
  wgpuComputePipelineRelease(self->stir);
  wgpuQueueRelease(self->gpu.queue);
  wgpuDeviceRelease(self->gpu.device);
  WGPUGlobalReport left;
  wgpuGenerateReport(self->gpu.instance, &left);
  printf("left: %zu buffers, %zu groups, %zu pipelines, %zu query sets, %zu queues, %zu devices\n",
         left.hub.buffers.numKeptFromUser, left.hub.bindGroups.numKeptFromUser,
         left.hub.computePipelines.numKeptFromUser, left.hub.querySets.numKeptFromUser,
         left.hub.queues.numKeptFromUser, left.hub.devices.numKeptFromUser);
}

static WGPUCommandEncoder encode(const mixer *self, uint32_t salt, uint32_t slice) {
  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(self->gpu.device, NULL);
  WGPUBindGroup group = wgpuDeviceCreateBindGroup(
      self->gpu.device,
      &(WGPUBindGroupDescriptor){
          .layout = self->layout,
          .entryCount = 1,
          .entries = &(WGPUBindGroupEntry){.buffer = self->values, .size = SLICE_BYTES}});
  uint32_t offset = slice * SLICE_BYTES;
  wgpuCommandEncoderPushDebugGroup(encoder, text("outer"));
  WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
  wgpuComputePassEncoderAddRef(pass);
  wgpuComputePassEncoderSetPipeline(pass, self->mix);
  wgpuComputePassEncoderSetBindGroup(pass, 0, group, 1, &offset);
  wgpuBindGroupRelease(group);
  wgpuComputePassEncoderSetPushConstants(pass, 0, 4, &salt);
  offset = salt = 12345; // both were copied
  wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
  wgpuComputePassEncoderPushDebugGroup(pass, (WGPUStringView){"inner and more", 5});
  wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, self->arguments, 0);
  wgpuComputePassEncoderRelease(pass);
  wgpuComputePassEncoderSetPipeline(pass, self->stir);
  wgpuComputePassEncoderSetPushConstants(pass, 0, 4, &salt);
  wgpuComputePassEncoderInsertDebugMarker(pass, text("marker"));
  wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
  wgpuComputePassEncoderPopDebugGroup(pass);
  wgpuComputePassEncoderEnd(pass);
  wgpuComputePassEncoderRelease(pass);
  wgpuCommandEncoderPopDebugGroup(encoder);
  return encoder;
}

static void play_frames(const mixer *self, uint32_t count) {
  for (uint32_t frame = 0; frame < count; frame++) {
    wgpuQueueWriteBuffer(self->gpu.queue, self->arguments, 0, (uint32_t[]){1, 1, 1}, 12);
    wgpuCommandEncoderRelease(encode(self, 0, 0)); // never submitted
    submit(&self->gpu, encode(self, frame, frame % SLICE_COUNT));
    wgpuDevicePoll(self->gpu.device, true, NULL);
  }
}

static void play_errors(const mixer *self) {
  for (int frame = 0; frame < 10; frame++) {
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(self->gpu.device, NULL);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderPopDebugGroup(pass);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    wgpuCommandBufferRelease(wgpuCommandEncoderFinish(encoder, NULL));
    wgpuCommandEncoderRelease(encoder);
    play_frames(self, 1);
  }
}

static _Thread_local const mixer *allowed; // whose callbacks may run now
static int misplaced_count;

static void on_done(WGPUQueueWorkDoneStatus status, void *owner, void *unused) {
  (void)status, (void)unused;
  misplaced_count += owner != allowed;
  if (!owner) puts("a callback ran that the program never polled for");
}

static void await_work(const mixer *self, const mixer *owner) {
  wgpuQueueOnSubmittedWorkDone(
      self->gpu.queue, (WGPUQueueWorkDoneCallbackInfo){.mode = WGPUCallbackMode_AllowProcessEvents,
                                                       .callback = on_done,
                                                       .userdata1 = (void *)owner});
}

// The second device waits with a callback while the first runs on, and so does the first at exit.
static void play_two_devices(const mixer *first) {
  const mixer second = open_mixer();
  allowed = &second;
  submit(&second.gpu, encode(&second, 1, 0));
  await_work(&second, &second);
  allowed = first;
  for (int step = 0; step < 8; step++) {
    play_frames(first, 2);
    usleep(50000);
  }
  allowed = &second;
  play_frames(&second, 3);
  close_mixer(&second);
  printf("%d callbacks out of place\n", misplaced_count);
  submit(&first->gpu, encode(first, 1, 0));
  await_work(first, NULL);
  exit(0);
}

typedef struct {
  const mixer *self;
  uint32_t slice;
} worker;

static void *encode_on_thread(void *data) {
  const worker *own = data;
  for (uint32_t i = 0; i < 40; i++) submit(&own->self->gpu, encode(own->self, i, own->slice));
  return NULL;
}

static void play_threads(const mixer *self) {
  pthread_t threads[THREAD_COUNT];
  worker workers[THREAD_COUNT];
  for (uint32_t i = 0; i < THREAD_COUNT; i++) {
    workers[i] = (worker){self, i};
    pthread_create(&threads[i], NULL, encode_on_thread, &workers[i]);
  }
  for (int i = 0; i < THREAD_COUNT; i++) pthread_join(threads[i], NULL);
}

int main(int count, char **words) {
  const char *name = count > 1 ? words[1] : "";
  const mixer self = open_mixer();
  if (!strcmp(name, "split")) play_frames(&self, 40);
  if (!strcmp(name, "errors")) play_errors(&self);
  if (!strcmp(name, "devices")) play_two_devices(&self);
  if (!strcmp(name, "threads")) play_threads(&self);
  const bool crashes = !strcmp(name, "crash");
  for (long step = 0; crashes || !strcmp(name, "steady"); step++) {
    play_frames(&self, 1);
    usleep(10000);
    if (crashes && step == 50) raise(SIGSEGV);
  }
  close_mixer(&self);
  return 0;
}
