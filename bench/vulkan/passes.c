// A frame of many labelled passes, bare or with hand-written timestamp queries. It prints one line
// of JSON: means per frame of the thread's CPU time, of the process's, of the time to record and
// submit, of wall time, and by hand of the GPU time of each of four kinds of work.
//
// Usage: vulkan_passes bare|hand SHAPE PASSES FRAMES ITERATIONS
// A shape is compute, render, dispatches or draws (all in one pass), or window (render, and
// present).
#include "helpers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { KIND_COUNT = 4, MOST_PASSES = 5000, WARM_UP_FRAMES = 16 };

static const char *const NAMES[KIND_COUNT] = {"once", "twice", "thrice", "fourfold"};

typedef struct {
  gpu gpu;
  bool paints;
  bool shares_pass;
  uint32_t pass_count;
  VkPipeline pipelines[KIND_COUNT];
  VkCommandBuffer commands;
  VkQueryPool queries; // by hand, else NULL
  double kind_ticks[KIND_COUNT];
  double waiting_ms;
} scene;

static double now_ms(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void write_timestamp(const scene *self, uint32_t query) {
  if (self->queries)
    vkCmdWriteTimestamp(self->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, self->queries, query);
}

static void record_pass(const scene *self, uint32_t first, uint32_t count) {
  barrier(self->commands);
  push_label(&self->gpu, self->commands, count == 1 ? NAMES[first % KIND_COUNT] : "all");
  write_timestamp(self, 2 * first);
  if (self->paints) begin_rendering(&self->gpu, self->commands, 0, 0);
  for (uint32_t i = first; i < first + count; i++) {
    if (i > first && !self->paints) barrier(self->commands);
    if (self->paints)
      paint(self->commands, self->pipelines[i % KIND_COUNT], 1);
    else
      dispatch(&self->gpu, self->commands, self->pipelines[i % KIND_COUNT], 16);
  }
  if (self->paints) vkCmdEndRendering(self->commands);
  write_timestamp(self, 2 * first + 1);
  self->gpu.end_label(self->commands);
}

static void play_frame(scene *self) {
  static uint64_t ticks[2 * MOST_PASSES];
  const uint32_t query_count = 2 * self->pass_count;
  begin(self->commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, NULL);
  if (self->queries) vkCmdResetQueryPool(self->commands, self->queries, 0, query_count);
  if (self->shares_pass) record_pass(self, 0, self->pass_count);
  for (uint32_t i = 0; i < self->pass_count && !self->shares_pass; i++) record_pass(self, i, 1);
  if (self->gpu.swapchain) {
    submit_and_present(&self->gpu, self->commands);
  } else {
    CHECK(vkEndCommandBuffer(self->commands));
    submit(self->gpu.queues[0], 1, &self->commands, self->gpu.fence);
  }
  const double submitted_ms = now_ms(CLOCK_MONOTONIC);
  wait_for_fence(&self->gpu);
  self->waiting_ms += now_ms(CLOCK_MONOTONIC) - submitted_ms;
  if (!self->queries) return;
  CHECK(vkGetQueryPoolResults(self->gpu.device, self->queries, 0, query_count, sizeof ticks, ticks,
                              sizeof *ticks, VK_QUERY_RESULT_64_BIT));
  for (uint32_t i = 0; i < self->pass_count; i++)
    self->kind_ticks[i % KIND_COUNT] += (double)(ticks[2 * i + 1] - ticks[2 * i]);
}

int main(int count, char **words) {
  if (count != 6) return 2;
  const bool by_hand = !strcmp(words[1], "hand");
  const char *shape = words[2];
  const long frame_count = strtol(words[4], NULL, 10);
  scene self = {.gpu = open_gpu(!strcmp(shape, "window") ? WITH_WINDOW : 0),
                .paints = strcmp(shape, "compute") != 0 && strcmp(shape, "dispatches") != 0,
                .shares_pass = !by_hand && *shape == 'd',
                .pass_count = (uint32_t)strtol(words[3], NULL, 10)};
  if (self.pass_count > MOST_PASSES) return 2;
  for (uint32_t kind = 0; kind < KIND_COUNT; kind++) {
    const uint32_t iterations = (uint32_t)strtol(words[5], NULL, 10) * (kind + 1);
    self.pipelines[kind] = self.paints ? make_painter(&self.gpu, NAMES[kind], iterations, NULL, 0)
                                       : make_compute(&self.gpu, NAMES[kind], iterations);
  }
  self.commands = make_commands(&self.gpu, self.gpu.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  if (by_hand)
    CHECK(vkCreateQueryPool(self.gpu.device,
                            &(VkQueryPoolCreateInfo){INFO(QUERY_POOL_CREATE_INFO),
                                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                                     .queryCount = 2 * self.pass_count},
                            NULL, &self.queries));
  for (int frame = 0; frame < WARM_UP_FRAMES; frame++) play_frame(&self);
  memset(self.kind_ticks, 0, sizeof self.kind_ticks);
  self.waiting_ms = 0;
  const double cpu_ms = now_ms(CLOCK_THREAD_CPUTIME_ID),
               process_ms = now_ms(CLOCK_PROCESS_CPUTIME_ID);
  const double wall_ms = now_ms(CLOCK_MONOTONIC);
  for (long frame = 0; frame < frame_count; frame++) play_frame(&self);
  const double frames = (double)frame_count;
  const double total_ms = now_ms(CLOCK_MONOTONIC) - wall_ms;
  printf("{\"cpu_ms\":%f,\"process_ms\":%f,\"encoding_ms\":%f,\"wall_ms\":%f,\"parts\":{",
         (now_ms(CLOCK_THREAD_CPUTIME_ID) - cpu_ms) / frames,
         (now_ms(CLOCK_PROCESS_CPUTIME_ID) - process_ms) / frames,
         (total_ms - self.waiting_ms) / frames, total_ms / frames);
  for (int kind = 0; kind < KIND_COUNT; kind++)
    printf("%s\"%s\":%f", kind ? "," : "", NAMES[kind],
           self.kind_ticks[kind] * self.gpu.period_ns / 1e6 / frames);
  puts("}}");
  return 0;
}
