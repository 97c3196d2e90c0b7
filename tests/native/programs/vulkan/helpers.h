// A small Vulkan 1.3 set-up for the tests and the benchmark. Any failure ends the program.
#ifndef LAP_TESTS_VULKAN_HELPERS_H
#define LAP_TESTS_VULKAN_HELPERS_H

#include <stdbool.h>
#include <vulkan/vulkan.h>

#define INFO(type) .sType = VK_STRUCTURE_TYPE_##type
#define CHECK(call) check(call, #call)
#define DEVICE_FUNCTION(gpu, name) ((PFN_##name)vkGetDeviceProcAddr((gpu)->device, #name))

enum { TARGET_SIDE = 128, VALUE_COUNT = 1 << 16, MOST_QUEUES = 8 };
enum { WITH_WINDOW = 1, WITH_RAYS = 2, WITH_MARKERS = 4 };

typedef struct {
  VkBuffer handle;
  void *bytes; // mapped, unless it is in the device's own memory
} buffer;

// It has two layers, and stays in the general layout.
typedef struct {
  VkImage handle;
  VkImageView view;
} image;

typedef struct {
  VkInstance instance;
  VkPhysicalDevice physical;
  VkDevice device;
  double period_ns;
  uint32_t queue_count; // up to two of each family; the first can draw
  VkQueue queues[MOST_QUEUES];
  uint32_t families[MOST_QUEUES];
  VkQueueFlags queue_flags[MOST_QUEUES];
  VkCommandPool pool; // of the first queue's family
  VkFence fence;
  PFN_vkCmdBeginDebugUtilsLabelEXT begin_label;
  PFN_vkCmdEndDebugUtilsLabelEXT end_label;
  buffer values; // what compute shaders change
  image target;  // what render passes add to
  VkDescriptorSet set;
  VkPipelineLayout layout;
  VkSwapchainKHR swapchain; // of a surface that no one sees
  VkImage canvases[8];
  VkSemaphore acquired, drawn[8];
} gpu;

void check(VkResult result, const char *call);
// `wishes` are WITH_ bits.
gpu open_gpu(unsigned wishes);
void name_object(const gpu *self, VkObjectType type, const void *handle, const char *name);
buffer make_buffer(const gpu *self, const char *name, VkBufferUsageFlags usage, size_t bytes);
image make_image(const gpu *self, const char *name);
VkCommandPool make_pool(const gpu *self, uint32_t family);
VkCommandBuffer make_commands(const gpu *self, VkCommandPool pool, VkCommandBufferLevel level);
// `inherited` is for a secondary buffer, and may be NULL.
VkCommandBuffer begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage,
                      const VkCommandBufferInheritanceInfo *inherited);
void push_label(const gpu *self, VkCommandBuffer commands, const char *name);
// Everything after it waits for everything before it.
void barrier(VkCommandBuffer commands);
void submit(VkQueue queue, uint32_t count, const VkCommandBuffer *commands, VkFence fence);
void wait_for_fence(const gpu *self);
// Ends the commands with a step that readies an image of the swapchain, submits them with the
// fence, and presents.
void submit_and_present(const gpu *self, VkCommandBuffer commands);
// Of the values and the target.
uint32_t checksum(const gpu *self);

// ---- pipelines.c ----

VkPipeline make_compute(const gpu *self, const char *name, uint32_t iterations);
// With no render pass it is for dynamic rendering.
VkPipeline make_painter(const gpu *self, const char *name, uint32_t iterations, VkRenderPass pass,
                        uint32_t view_mask);
VkRenderPass make_render_pass(const gpu *self, uint32_t view_mask, VkFramebuffer *framebuffer);
// Also gives its shader binding table.
VkPipeline make_ray_tracer(const gpu *self, const char *name,
                           VkStridedDeviceAddressRegionKHR *table);
void dispatch(const gpu *self, VkCommandBuffer commands, VkPipeline pipeline, uint32_t groups);
void begin_rendering(const gpu *self, VkCommandBuffer commands, VkRenderingFlags flags,
                     uint32_t view_mask);
void paint(VkCommandBuffer commands, VkPipeline pipeline, uint32_t triangles);

#endif
