// Scenes that use Vulkan in the ways that are awkward for a layer. Each prints a checksum of what
// it computed and drew, and marks its frames unless it presents or polls. Usage: vulkan_guest SCENE
// FRAMES
#include "helpers.h"

#include <gpulap/sdk.h>

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ONCE VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT
#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
#define CONTINUES VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT
#define EACH_FRAME for (long frame = 0; lap_frame_mark(), frame != frame_count; frame++)
enum { BOTH_VIEWS = 3, THREAD_COUNT = 4 };

static long frame_count;

static VkCommandBuffer primary(const gpu *self) {
  return make_commands(self, self->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
}

static VkCommandBuffer secondary(const gpu *self) {
  return make_commands(self, self->pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
}

static VkCommandBuffer end(VkCommandBuffer commands) {
  CHECK(vkEndCommandBuffer(commands));
  return commands;
}

static void run(const gpu *self, VkCommandBuffer commands) {
  submit(self->queues[0], 1, (VkCommandBuffer[]){end(commands)}, self->fence);
  wait_for_fence(self);
}

static void compute_pass(const gpu *self, VkCommandBuffer commands, const char *label,
                         VkPipeline pipeline) {
  barrier(commands);
  push_label(self, commands, label);
  dispatch(self, commands, pipeline, 16);
  self->end_label(commands);
}

// One buffer, recorded once. It runs four times a frame: twice in a batch of each form of submit,
// with no wait between frames.
static void play_reuse(const gpu *self) {
  VkCommandBuffer commands = begin(primary(self), SIMULTANEOUS, NULL);
  compute_pass(self, commands, "step", make_compute(self, NULL, 20));
  barrier(commands);
  begin_rendering(self, commands, 0, 0);
  paint(commands, make_painter(self, "sky", 2, NULL, 0), 1);
  paint(commands, make_painter(self, "water", 40, NULL, 0), 1);
  vkCmdEndRendering(commands);
  end(commands);
  const VkCommandBufferSubmitInfo info = {INFO(COMMAND_BUFFER_SUBMIT_INFO),
                                          .commandBuffer = commands};
  EACH_FRAME {
    submit(self->queues[0], 2, (VkCommandBuffer[]){commands, commands}, NULL);
    CHECK(vkQueueSubmit2(
        self->queues[0], 1,
        &(VkSubmitInfo2){INFO(SUBMIT_INFO_2), .commandBufferInfoCount = 2,
                         .pCommandBufferInfos = (VkCommandBufferSubmitInfo[]){info, info}},
        NULL));
    if (frame % 8 == 7) CHECK(vkQueueWaitIdle(self->queues[0]));
  }
}

static void play_secondaries(const gpu *self) {
  VkFramebuffer framebuffer;
  VkRenderPass pass = make_render_pass(self, BOTH_VIEWS, &framebuffer);
  VkPipeline eyes = make_painter(self, "eyes", 4, pass, 0), first = make_compute(self, "first", 4);
  VkCommandPool pool = make_pool(self, 0);
  VkCommandBuffer commands = make_commands(self, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  VkCommandBuffer inside = make_commands(self, pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  VkCommandBuffer kept = begin(secondary(self), 0, NULL);
  VkCommandBuffer twice = begin(secondary(self), SIMULTANEOUS, NULL);
  VkCommandBuffer several = begin(secondary(self), SIMULTANEOUS, NULL);
  compute_pass(self, kept, "kept", first);
  compute_pass(self, twice, "twice", first);
  compute_pass(self, several, "one", first);
  compute_pass(self, several, "other", first);
  const VkCommandBuffer outside[] = {end(twice), end(kept), twice, end(several)};
  EACH_FRAME {
    CHECK(vkResetCommandPool(self->device, pool, 0));
    begin(inside, ONCE | CONTINUES,
          &(VkCommandBufferInheritanceInfo){INFO(COMMAND_BUFFER_INHERITANCE_INFO),
                                            .renderPass = pass});
    paint(inside, eyes, 2);
    paint(inside, eyes, 1);
    begin(commands, ONCE, NULL);
    vkCmdExecuteCommands(commands, 4, outside);
    barrier(commands);
    push_label(self, commands, "stereo");
    vkCmdBeginRenderPass(
        commands,
        &(VkRenderPassBeginInfo){INFO(RENDER_PASS_BEGIN_INFO), NULL, pass, framebuffer,
                                 .renderArea = {{0, 0}, {TARGET_SIDE, TARGET_SIDE}}},
        VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    vkCmdExecuteCommands(commands, 1, (VkCommandBuffer[]){end(inside)});
    vkCmdEndRenderPass(commands);
    self->end_label(commands);
    run(self, commands);
  }
}

// A pass with two views, and a label around it, that go on in a second buffer.
static void play_suspended(const gpu *self) {
  VkPipeline cheap = make_painter(self, "cheap", 1, NULL, BOTH_VIEWS),
             dear = make_painter(self, "dear", 100, NULL, BOTH_VIEWS);
  EACH_FRAME {
    const VkCommandBuffer halves[] = {begin(primary(self), ONCE, NULL),
                                      begin(primary(self), ONCE, NULL)};
    barrier(halves[0]);
    push_label(self, halves[0], "scene");
    for (int half = 0; half < 2; half++) {
      begin_rendering(self, halves[half],
                      half ? VK_RENDERING_RESUMING_BIT : VK_RENDERING_SUSPENDING_BIT, BOTH_VIEWS);
      paint(halves[half], cheap, 1);
      if (half) paint(halves[half], dear, 1);
      vkCmdEndRendering(halves[half]);
    }
    self->end_label(halves[1]);
    end(halves[0]), end(halves[1]);
    submit(self->queues[0], 2, halves, self->fence);
    wait_for_fence(self);
    vkFreeCommandBuffers(self->device, self->pool, 2, halves);
  }
}

static void play_transfers(const gpu *self) {
  const buffer staging = make_buffer(self, NULL, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, 4 * VALUE_COUNT);
  const buffer results = make_buffer(self, "results", VK_BUFFER_USAGE_TRANSFER_DST_BIT, 1024);
  const image small = make_image(self, NULL);
  const VkImageSubresourceLayers layer = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
  const VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
  memset(staging.bytes, 7, 4 * VALUE_COUNT);
  VkCommandBuffer commands = primary(self);
  EACH_FRAME {
    barrier(begin(commands, 0, NULL));
    vkCmdCopyBuffer(commands, self->values.handle, results.handle, 1,
                    &(VkBufferCopy){.size = 1024});
    barrier(commands);
    vkCmdCopyBuffer2(
        commands,
        &(VkCopyBufferInfo2){INFO(COPY_BUFFER_INFO_2), NULL, staging.handle, self->values.handle, 1,
                             &(VkBufferCopy2){INFO(BUFFER_COPY_2), .size = 4 * VALUE_COUNT}});
    vkCmdCopyBufferToImage(commands, staging.handle, self->target.handle, general, 1,
                           &(VkBufferImageCopy){.imageSubresource = layer,
                                                .imageExtent = {TARGET_SIDE, TARGET_SIDE, 1}});
    barrier(commands);
    vkCmdBlitImage(
        commands, self->target.handle, general, small.handle, general, 1,
        &(VkImageBlit){layer, {{0}, {TARGET_SIDE, TARGET_SIDE, 1}}, layer, {{0}, {32, 32, 1}}},
        VK_FILTER_LINEAR);
    run(self, commands);
  }
}

// A run of dispatches with no label of its own, in a group with a second pass, and rays.
static void play_names(const gpu *self) {
  VkPipeline light = make_compute(self, "light", 100), heavy = make_compute(self, "heavy", 900);
  VkPipeline painter = make_painter(self, NULL, 1, NULL, 0);
  VkStridedDeviceAddressRegionKHR table, none = {0};
  VkPipeline tracer = make_ray_tracer(self, "reflections", &table);
  VkCommandBuffer commands = primary(self);
  EACH_FRAME {
    barrier(begin(commands, ONCE, NULL));
    push_label(self, commands, "world");
    dispatch(self, commands, light, 32);
    barrier(commands);
    dispatch(self, commands, heavy, 32);
    barrier(commands);
    begin_rendering(self, commands, 0, 0);
    paint(commands, painter, 1);
    vkCmdEndRendering(commands);
    self->end_label(commands);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, tracer);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, self->layout, 0, 1,
                            &self->set, 0, NULL);
    DEVICE_FUNCTION(self, vkCmdTraceRaysKHR)(commands, &table, &none, &none, &none, 256, 1, 1);
    run(self, commands);
  }
}

static void play_markers(const gpu *self) {
  VkPipeline pipeline = make_compute(self, NULL, 4);
  CHECK(DEVICE_FUNCTION(self, vkDebugMarkerSetObjectNameEXT)(
      self->device, &(VkDebugMarkerObjectNameInfoEXT){INFO(DEBUG_MARKER_OBJECT_NAME_INFO_EXT), NULL,
                                                      VK_DEBUG_REPORT_OBJECT_TYPE_PIPELINE_EXT,
                                                      (uint64_t)pipeline, "named"}));
  VkCommandBuffer commands = primary(self);
  EACH_FRAME {
    barrier(begin(commands, ONCE, NULL));
    dispatch(self, commands, pipeline, 1);
    barrier(commands);
    DEVICE_FUNCTION(self, vkCmdDebugMarkerBeginEXT)
    (commands,
     &(VkDebugMarkerMarkerInfoEXT){INFO(DEBUG_MARKER_MARKER_INFO_EXT), .pMarkerName = "marked"});
    dispatch(self, commands, pipeline, 1);
    DEVICE_FUNCTION(self, vkCmdDebugMarkerEndEXT)(commands);
    run(self, commands);
  }
}

// ---- Threads, queues and devices ----

typedef struct {
  const gpu *self;
  VkPipeline pipeline;
  pthread_mutex_t *queue_mutex;
} worker;

static void *record_and_submit(void *data) {
  const worker *job = data;
  gpu own = *job->self;
  CHECK(vkCreateFence(own.device, &(VkFenceCreateInfo){INFO(FENCE_CREATE_INFO)}, NULL, &own.fence));
  for (long frame = 0; frame < frame_count; frame++) {
    own.pool = make_pool(&own, 0);
    VkCommandBuffer commands = begin(primary(&own), ONCE, NULL);
    for (int pass = 0; pass < 20; pass++) compute_pass(&own, commands, "job", job->pipeline);
    pthread_mutex_lock(job->queue_mutex);
    submit(own.queues[0], 1, (VkCommandBuffer[]){end(commands)}, own.fence);
    pthread_mutex_unlock(job->queue_mutex);
    wait_for_fence(&own);
    vkDestroyCommandPool(own.device, own.pool, NULL);
  }
  return NULL;
}

static void play_threads(const gpu *self) {
  worker job = {self, make_compute(self, NULL, 1), &(pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER};
  pthread_t threads[THREAD_COUNT];
  for (int i = 0; i < THREAD_COUNT; i++) pthread_create(&threads[i], NULL, record_and_submit, &job);
  for (int i = 0; i < THREAD_COUNT; i++) pthread_join(threads[i], NULL);
}

// Every queue fills a buffer of its own at the same time.
static void play_queues(const gpu *self) {
  VkCommandBuffer commands[MOST_QUEUES];
  for (uint32_t i = 0; i < self->queue_count; i++) {
    char name[32];
    snprintf(name, sizeof name, "of queue %u", i);
    commands[i] = begin(
        make_commands(self, make_pool(self, self->families[i]), VK_COMMAND_BUFFER_LEVEL_PRIMARY), 0,
        NULL);
    vkCmdFillBuffer(commands[i],
                    make_buffer(self, name, VK_BUFFER_USAGE_TRANSFER_DST_BIT, 8 << 20).handle, 0,
                    VK_WHOLE_SIZE, i);
    end(commands[i]);
  }
  EACH_FRAME {
    for (uint32_t i = 0; i < self->queue_count; i++) submit(self->queues[i], 1, &commands[i], NULL);
    CHECK(vkDeviceWaitIdle(self->device));
  }
}

// A semaphore holds both submits of one buffer back until both have been made.
static void play_two_queues(const gpu *self) {
  VkCommandBuffer commands = begin(primary(self), SIMULTANEOUS, NULL);
  VkPipeline pipeline = make_compute(self, "nothing", 1);
  dispatch(self, commands, pipeline, 0);
  const VkCommandBufferSubmitInfo info = {INFO(COMMAND_BUFFER_SUBMIT_INFO),
                                          .commandBuffer = end(commands)};
  VkSemaphoreSubmitInfo gate = {INFO(SEMAPHORE_SUBMIT_INFO),
                                .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
  CHECK(vkCreateSemaphore(
      self->device,
      &(VkSemaphoreCreateInfo){INFO(SEMAPHORE_CREATE_INFO),
                               &(VkSemaphoreTypeCreateInfo){INFO(SEMAPHORE_TYPE_CREATE_INFO), NULL,
                                                            VK_SEMAPHORE_TYPE_TIMELINE, 0},
                               0},
      NULL, &gate.semaphore));
  EACH_FRAME {
    gate.value++;
    for (int i = 0; i < 2; i++)
      CHECK(vkQueueSubmit2(
          self->queues[i], 1,
          &(VkSubmitInfo2){INFO(SUBMIT_INFO_2), NULL, 0, 1, &gate, 1, &info, 0, NULL}, NULL));
    CHECK(
        vkSignalSemaphore(self->device, &(VkSemaphoreSignalInfo){INFO(SEMAPHORE_SIGNAL_INFO), NULL,
                                                                 gate.semaphore, gate.value}));
    CHECK(vkDeviceWaitIdle(self->device));
  }
}

// The second device is destroyed while the first goes on. It leaves its objects to the driver.
static void play_devices(const gpu *self) {
  const gpu second = open_gpu(0), *both[] = {self, &second};
  VkPipeline pipelines[] = {make_compute(self, NULL, 4), make_compute(&second, NULL, 4)};
  const VkCommandBuffer commands[] = {primary(self), primary(&second)};
  EACH_FRAME {
    for (int i = 0; i < (frame < frame_count / 2 ? 2 : 1); i++) {
      compute_pass(both[i], begin(commands[i], ONCE, NULL), i ? "second" : "first", pipelines[i]);
      run(both[i], commands[i]);
    }
    if (frame == frame_count / 2) vkDestroyDevice(second.device, NULL);
  }
}

// ---- A window, and how programs end ----

static void spin_ms(long duration_ms) {
  struct timespec start, now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  do clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 <
         duration_ms);
}

// It makes a pipeline and memory in frame 10, and is busy for a while in frame 20.
static void play_window(const gpu *self) {
  VkPipeline pipeline = make_compute(self, NULL, 4);
  VkCommandBuffer commands = primary(self);
  for (long frame = 0; frame != frame_count; frame++) {
    if (frame == 10) {
      pipeline = make_compute(self, "late", 5);
      make_buffer(self, NULL, VK_BUFFER_USAGE_TRANSFER_DST_BIT, 16 << 20);
    }
    if (frame == 20) spin_ms(150);
    compute_pass(self, begin(commands, 0, NULL), "step", pipeline);
    submit_and_present(self, commands);
    wait_for_fence(self);
  }
}

static void play_scopes(const gpu *self) {
  VkPipeline pipeline = make_compute(self, NULL, 4);
  VkCommandBuffer commands = primary(self);
  EACH_FRAME {
    LAP_SCOPE("work");
    compute_pass(self, begin(commands, ONCE, NULL), "step", pipeline);
    run(self, commands);
  }
}

// It marks no frames, and polls for each result as Dawn does. The work waits for a semaphore, so
// that the first polls are sure to fail.
static void play_polling(const gpu *self) {
  VkPipeline pipeline = make_compute(self, NULL, 4);
  VkCommandBuffer commands = primary(self);
  VkSemaphore gate;
  const VkSemaphoreTypeCreateInfo type = {INFO(SEMAPHORE_TYPE_CREATE_INFO),
                                          .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  CHECK(vkCreateSemaphore(
      self->device, &(VkSemaphoreCreateInfo){INFO(SEMAPHORE_CREATE_INFO), &type, 0}, NULL, &gate));
  for (uint64_t turn = 1; turn <= (uint64_t)frame_count; turn++) {
    compute_pass(self, begin(commands, ONCE, NULL), "step", pipeline);
    const VkTimelineSemaphoreSubmitInfo values = {INFO(TIMELINE_SEMAPHORE_SUBMIT_INFO),
                                                  .waitSemaphoreValueCount = 1,
                                                  .pWaitSemaphoreValues = &turn};
    CHECK(vkQueueSubmit(self->queues[0], 1,
                        &(VkSubmitInfo){INFO(SUBMIT_INFO), &values, 1, &gate,
                                        &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
                                        .commandBufferCount = 1,
                                        .pCommandBuffers = (VkCommandBuffer[]){end(commands)}},
                        self->fence));
    for (int polls = 1; vkGetFenceStatus(self->device, self->fence) == VK_NOT_READY; polls++) {
      if (polls == 2)
        CHECK(vkSignalSemaphore(
            self->device, &(VkSemaphoreSignalInfo){INFO(SEMAPHORE_SIGNAL_INFO), NULL, gate, turn}));
      usleep(100);
    }
    CHECK(vkResetFences(self->device, 1, &self->fence));
  }
}

// It goes on until its input ends, so that the test can wait for frames in the capture.
static void play_crash(const gpu *self) {
  play_scopes(self);
  while (getchar() != EOF) continue;
  raise(SIGSEGV);
}

static void play_fork(const gpu *self) {
  play_scopes(self);
  const pid_t child = fork();
  // The driver's own exit handlers would hang in the child, which has none of its threads.
  if (child == 0) {
    EACH_FRAME continue;
    _exit(0);
  }
  waitpid(child, NULL, 0);
  play_scopes(self);
}

int main(int count, char **words) {
  static const struct {
    const char *name;
    void (*play)(const gpu *self);
    unsigned wishes;
  } SCENES[] = {{"reuse", play_reuse, 0},
                {"secondaries", play_secondaries, 0},
                {"suspended", play_suspended, 0},
                {"transfers", play_transfers, 0},
                {"names", play_names, WITH_RAYS},
                {"markers", play_markers, WITH_MARKERS},
                {"threads", play_threads, 0},
                {"queues", play_queues, 0},
                {"two_queues", play_two_queues, 0},
                {"devices", play_devices, 0},
                {"window", play_window, WITH_WINDOW},
                {"scopes", play_scopes, 0},
                {"polling", play_polling, 0},
                {"crash", play_crash, 0},
                {"fork", play_fork, 0}};
  for (size_t i = 0; count == 3 && i < sizeof SCENES / sizeof *SCENES; i++) {
    if (strcmp(words[1], SCENES[i].name) != 0) continue;
    frame_count = strtol(words[2], NULL, 10);
    const gpu self = open_gpu(SCENES[i].wishes);
    SCENES[i].play(&self);
    const uint32_t sum = checksum(&self);
    printf("%08x, calibration %s\n", sum,
           DEVICE_FUNCTION(&self, vkGetCalibratedTimestampsEXT) ? "shows" : "hidden");
    return 0;
  }
  return 2;
}
