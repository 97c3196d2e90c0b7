#include "helpers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const VkImageSubresourceRange ALL_LAYERS = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0,
                                                   VK_REMAINING_ARRAY_LAYERS};

void check(VkResult result, const char *call) {
  if (result >= VK_SUCCESS) return;
  fprintf(stderr, "%s gave %d\n", call, result);
  exit(1);
}

void name_object(const gpu *self, VkObjectType type, const void *handle, const char *name) {
  if (name)
    CHECK(DEVICE_FUNCTION(self, vkSetDebugUtilsObjectNameEXT)(
        self->device, &(VkDebugUtilsObjectNameInfoEXT){INFO(DEBUG_UTILS_OBJECT_NAME_INFO_EXT), NULL,
                                                       type, (uint64_t)handle, name}));
}

static VkDeviceMemory allocate(const gpu *self, VkMemoryRequirements needs, VkFlags wanted,
                               bool has_address) {
  VkPhysicalDeviceMemoryProperties offered;
  vkGetPhysicalDeviceMemoryProperties(self->physical, &offered);
  uint32_t type = 0;
  while (!(needs.memoryTypeBits >> type & 1) ||
         (offered.memoryTypes[type].propertyFlags & wanted) != wanted)
    type++;
  const VkMemoryAllocateFlagsInfo address = {INFO(MEMORY_ALLOCATE_FLAGS_INFO),
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  VkDeviceMemory memory;
  CHECK(vkAllocateMemory(self->device,
                         &(VkMemoryAllocateInfo){INFO(MEMORY_ALLOCATE_INFO),
                                                 has_address ? &address : NULL, needs.size, type},
                         NULL, &memory));
  return memory;
}

buffer make_buffer(const gpu *self, const char *name, VkBufferUsageFlags usage, size_t bytes) {
  buffer made = {0};
  CHECK(vkCreateBuffer(
      self->device, &(VkBufferCreateInfo){INFO(BUFFER_CREATE_INFO), .size = bytes, .usage = usage},
      NULL, &made.handle));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(self->device, made.handle, &needs);
  const bool is_mapped = !(usage & VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
  VkDeviceMemory memory = allocate(self, needs,
                                   is_mapped ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                                   VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                                             : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                                   usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
  CHECK(vkBindBufferMemory(self->device, made.handle, memory, 0));
  if (is_mapped) CHECK(vkMapMemory(self->device, memory, 0, VK_WHOLE_SIZE, 0, &made.bytes));
  name_object(self, VK_OBJECT_TYPE_BUFFER, made.handle, name);
  return made;
}

static void change_layout(VkCommandBuffer commands, VkImage handle, VkImageLayout layout) {
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1,
                       &(VkImageMemoryBarrier){
                           INFO(IMAGE_MEMORY_BARRIER), .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                           .newLayout = layout, .image = handle, .subresourceRange = ALL_LAYERS});
}

static VkCommandBuffer begin_once(const gpu *self) {
  return begin(make_commands(self, self->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY),
               VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, NULL);
}

static void run_once(const gpu *self, VkCommandBuffer commands) {
  barrier(commands);
  CHECK(vkEndCommandBuffer(commands));
  submit(self->queues[0], 1, &commands, NULL);
  CHECK(vkQueueWaitIdle(self->queues[0]));
  vkFreeCommandBuffers(self->device, self->pool, 1, &commands);
}

image make_image(const gpu *self, const char *name) {
  image made;
  CHECK(vkCreateImage(self->device,
                      &(VkImageCreateInfo){INFO(IMAGE_CREATE_INFO), .imageType = VK_IMAGE_TYPE_2D,
                                           .format = VK_FORMAT_R8G8B8A8_UNORM,
                                           .extent = {TARGET_SIDE, TARGET_SIDE, 1}, .mipLevels = 1,
                                           .arrayLayers = 2, .samples = VK_SAMPLE_COUNT_1_BIT,
                                           .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                                    VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                                    VK_IMAGE_USAGE_TRANSFER_DST_BIT},
                      NULL, &made.handle));
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(self->device, made.handle, &needs);
  CHECK(vkBindImageMemory(self->device, made.handle,
                          allocate(self, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, false), 0));
  CHECK(vkCreateImageView(
      self->device,
      &(VkImageViewCreateInfo){INFO(IMAGE_VIEW_CREATE_INFO), .image = made.handle,
                               .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                               .format = VK_FORMAT_R8G8B8A8_UNORM, .subresourceRange = ALL_LAYERS},
      NULL, &made.view));
  name_object(self, VK_OBJECT_TYPE_IMAGE, made.handle, name);
  VkCommandBuffer commands = begin_once(self);
  change_layout(commands, made.handle, VK_IMAGE_LAYOUT_GENERAL);
  vkCmdClearColorImage(commands, made.handle, VK_IMAGE_LAYOUT_GENERAL, &(VkClearColorValue){0}, 1,
                       &ALL_LAYERS);
  run_once(self, commands);
  return made;
}

VkCommandPool make_pool(const gpu *self, uint32_t family) {
  VkCommandPool pool;
  CHECK(vkCreateCommandPool(
      self->device,
      &(VkCommandPoolCreateInfo){INFO(COMMAND_POOL_CREATE_INFO), NULL,
                                 VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family},
      NULL, &pool));
  return pool;
}

VkCommandBuffer make_commands(const gpu *self, VkCommandPool pool, VkCommandBufferLevel level) {
  VkCommandBuffer commands;
  CHECK(vkAllocateCommandBuffers(
      self->device,
      &(VkCommandBufferAllocateInfo){INFO(COMMAND_BUFFER_ALLOCATE_INFO), NULL, pool, level, 1},
      &commands));
  return commands;
}

VkCommandBuffer begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage,
                      const VkCommandBufferInheritanceInfo *inherited) {
  const VkCommandBufferInheritanceInfo nothing = {INFO(COMMAND_BUFFER_INHERITANCE_INFO)};
  CHECK(vkBeginCommandBuffer(commands,
                             &(VkCommandBufferBeginInfo){INFO(COMMAND_BUFFER_BEGIN_INFO), NULL,
                                                         usage, inherited ? inherited : &nothing}));
  return commands;
}

void push_label(const gpu *self, VkCommandBuffer commands, const char *name) {
  self->begin_label(commands,
                    &(VkDebugUtilsLabelEXT){INFO(DEBUG_UTILS_LABEL_EXT), .pLabelName = name});
}

void barrier(VkCommandBuffer commands) {
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1,
                       &(VkMemoryBarrier){INFO(MEMORY_BARRIER), NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                                          VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT},
                       0, NULL, 0, NULL);
}

void submit(VkQueue queue, uint32_t count, const VkCommandBuffer *commands, VkFence fence) {
  CHECK(vkQueueSubmit(
      queue, 1,
      &(VkSubmitInfo){INFO(SUBMIT_INFO), .commandBufferCount = count, .pCommandBuffers = commands},
      fence));
}

void wait_for_fence(const gpu *self) {
  CHECK(vkWaitForFences(self->device, 1, &self->fence, true, UINT64_MAX));
  CHECK(vkResetFences(self->device, 1, &self->fence));
}

void submit_and_present(const gpu *self, VkCommandBuffer commands) {
  uint32_t index;
  CHECK(vkAcquireNextImageKHR(self->device, self->swapchain, UINT64_MAX, self->acquired, NULL,
                              &index));
  change_layout(commands, self->canvases[index], VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
  CHECK(vkEndCommandBuffer(commands));
  CHECK(vkQueueSubmit(self->queues[0], 1,
                      &(VkSubmitInfo){INFO(SUBMIT_INFO), NULL, 1, &self->acquired,
                                      &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
                                      1, &commands, 1, &self->drawn[index]},
                      self->fence));
  CHECK(vkQueuePresentKHR(self->queues[0],
                          &(VkPresentInfoKHR){INFO(PRESENT_INFO_KHR), NULL, 1, &self->drawn[index],
                                              1, &self->swapchain, &index, NULL}));
}

uint32_t checksum(const gpu *self) {
  enum { WORDS = VALUE_COUNT + 2 * TARGET_SIDE * TARGET_SIDE };
  CHECK(vkDeviceWaitIdle(self->device));
  const buffer copy = make_buffer(self, "checksum", VK_BUFFER_USAGE_TRANSFER_DST_BIT, 4 * WORDS);
  VkCommandBuffer commands = begin_once(self);
  barrier(commands);
  vkCmdCopyBuffer(commands, self->values.handle, copy.handle, 1,
                  &(VkBufferCopy){.size = 4 * VALUE_COUNT});
  vkCmdCopyImageToBuffer(
      commands, self->target.handle, VK_IMAGE_LAYOUT_GENERAL, copy.handle, 1,
      &(VkBufferImageCopy){4 * VALUE_COUNT,
                           .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 2},
                           .imageExtent = {TARGET_SIDE, TARGET_SIDE, 1}});
  run_once(self, commands);
  uint32_t sum = 0;
  for (size_t i = 0; i < WORDS; i++) sum = sum * 31 + ((const uint32_t *)copy.bytes)[i];
  return sum;
}

// ---- Set-up ----

static void require_extension(const gpu *self, const char *name) {
  static VkExtensionProperties offered[1024];
  uint32_t count = 1024;
  CHECK(vkEnumerateDeviceExtensionProperties(self->physical, NULL, &count, offered));
  while (count && strcmp(offered[count - 1].extensionName, name) != 0) count--;
  check(count ? VK_SUCCESS : VK_ERROR_EXTENSION_NOT_PRESENT, name);
}

static void create_device(gpu *self, unsigned wishes) {
  VkQueueFamilyProperties families[MOST_QUEUES / 2];
  VkDeviceQueueCreateInfo queues[MOST_QUEUES / 2];
  uint32_t family_count = MOST_QUEUES / 2, extension_count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(self->physical, &family_count, families);
  static const float PRIORITIES[] = {1, 1};
  for (uint32_t i = 0; i < family_count; i++)
    queues[i] = (VkDeviceQueueCreateInfo){INFO(DEVICE_QUEUE_CREATE_INFO),     NULL,      0, i,
                                          families[i].queueCount > 1 ? 2 : 1, PRIORITIES};
  const char *extensions[5];
  if (wishes & WITH_WINDOW) extensions[extension_count++] = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
  if (wishes & WITH_MARKERS) extensions[extension_count++] = VK_EXT_DEBUG_MARKER_EXTENSION_NAME;
  if (wishes & WITH_RAYS) {
    extensions[extension_count++] = VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME;
    extensions[extension_count++] = VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME;
    extensions[extension_count++] = VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME;
  }
  for (uint32_t i = 0; i < extension_count; i++) require_extension(self, extensions[i]);
  VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays = {
      INFO(PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR), .rayTracingPipeline = true};
  VkPhysicalDeviceVulkan11Features first = {INFO(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES),
                                            wishes & WITH_RAYS ? &rays : NULL, .multiview = true};
  VkPhysicalDeviceVulkan12Features second = {INFO(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), &first,
                                             .bufferDeviceAddress = true,
                                             .timelineSemaphore = true};
  const VkPhysicalDeviceVulkan13Features third = {INFO(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                                  &second, .dynamicRendering = true,
                                                  .synchronization2 = true};
  CHECK(vkCreateDevice(self->physical,
                       &(VkDeviceCreateInfo){INFO(DEVICE_CREATE_INFO), &third, 0, family_count,
                                             queues, .enabledExtensionCount = extension_count,
                                             .ppEnabledExtensionNames = extensions},
                       NULL, &self->device));
  for (uint32_t family = 0; family < family_count; family++) {
    for (uint32_t i = 0; i < queues[family].queueCount; i++) {
      self->families[self->queue_count] = family;
      self->queue_flags[self->queue_count] = families[family].queueFlags;
      vkGetDeviceQueue(self->device, family, i, &self->queues[self->queue_count++]);
    }
  }
}

static void bind_values(gpu *self) {
  self->values = make_buffer(self, "values",
                             VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                 VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                             4 * VALUE_COUNT);
  const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  VkDescriptorSetLayout layout;
  VkDescriptorPool pool;
  CHECK(vkCreateDescriptorSetLayout(
      self->device,
      &(VkDescriptorSetLayoutCreateInfo){
          INFO(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), NULL, 0, 1,
          &(VkDescriptorSetLayoutBinding){0, type, 1, VK_SHADER_STAGE_ALL, NULL}},
      NULL, &layout));
  CHECK(vkCreateDescriptorPool(self->device,
                               &(VkDescriptorPoolCreateInfo){INFO(DESCRIPTOR_POOL_CREATE_INFO),
                                                             NULL, 0, 1, 1,
                                                             &(VkDescriptorPoolSize){type, 1}},
                               NULL, &pool));
  CHECK(vkAllocateDescriptorSets(
      self->device,
      &(VkDescriptorSetAllocateInfo){INFO(DESCRIPTOR_SET_ALLOCATE_INFO), NULL, pool, 1, &layout},
      &self->set));
  vkUpdateDescriptorSets(
      self->device, 1,
      &(VkWriteDescriptorSet){INFO(WRITE_DESCRIPTOR_SET), .dstSet = self->set, .descriptorCount = 1,
                              .descriptorType = type,
                              .pBufferInfo =
                                  &(VkDescriptorBufferInfo){self->values.handle, 0, VK_WHOLE_SIZE}},
      0, NULL);
  CHECK(vkCreatePipelineLayout(self->device,
                               &(VkPipelineLayoutCreateInfo){INFO(PIPELINE_LAYOUT_CREATE_INFO),
                                                             .setLayoutCount = 1,
                                                             .pSetLayouts = &layout},
                               NULL, &self->layout));
  VkCommandBuffer commands = begin_once(self);
  vkCmdFillBuffer(commands, self->values.handle, 0, VK_WHOLE_SIZE, 1);
  run_once(self, commands);
}

static void open_window(gpu *self) {
  VkSurfaceKHR surface;
  CHECK(((PFN_vkCreateHeadlessSurfaceEXT)vkGetInstanceProcAddr(self->instance,
                                                               "vkCreateHeadlessSurfaceEXT"))(
      self->instance, &(VkHeadlessSurfaceCreateInfoEXT){INFO(HEADLESS_SURFACE_CREATE_INFO_EXT)},
      NULL, &surface));
  CHECK(vkCreateSwapchainKHR(
      self->device,
      &(VkSwapchainCreateInfoKHR){INFO(SWAPCHAIN_CREATE_INFO_KHR), .surface = surface,
                                  .minImageCount = 4, .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                  .imageExtent = {320, 240}, .imageArrayLayers = 1,
                                  .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                  .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                  .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                  .presentMode = VK_PRESENT_MODE_FIFO_KHR},
      NULL, &self->swapchain));
  uint32_t count = 0;
  CHECK(vkGetSwapchainImagesKHR(self->device, self->swapchain, &count, NULL));
  CHECK(count <= 8 ? vkGetSwapchainImagesKHR(self->device, self->swapchain, &count, self->canvases)
                   : VK_ERROR_TOO_MANY_OBJECTS);
  for (uint32_t i = 0; i <= count; i++)
    CHECK(vkCreateSemaphore(self->device, &(VkSemaphoreCreateInfo){INFO(SEMAPHORE_CREATE_INFO)},
                            NULL, i < count ? &self->drawn[i] : &self->acquired));
}

gpu open_gpu(unsigned wishes) {
  gpu self = {0};
  const char *const extensions[] = {
      VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_DEBUG_REPORT_EXTENSION_NAME,
      VK_KHR_SURFACE_EXTENSION_NAME, VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME};
  CHECK(vkCreateInstance(
      &(VkInstanceCreateInfo){
          INFO(INSTANCE_CREATE_INFO),
          .pApplicationInfo =
              &(VkApplicationInfo){INFO(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3},
          .enabledExtensionCount = wishes & WITH_WINDOW ? 4 : 2,
          .ppEnabledExtensionNames = extensions},
      NULL, &self.instance));
  CHECK(vkEnumeratePhysicalDevices(self.instance, &(uint32_t){1}, &self.physical));
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(self.physical, &properties);
  self.period_ns = properties.limits.timestampPeriod;
  create_device(&self, wishes);
  self.begin_label = DEVICE_FUNCTION(&self, vkCmdBeginDebugUtilsLabelEXT);
  self.end_label = DEVICE_FUNCTION(&self, vkCmdEndDebugUtilsLabelEXT);
  self.pool = make_pool(&self, 0);
  CHECK(
      vkCreateFence(self.device, &(VkFenceCreateInfo){INFO(FENCE_CREATE_INFO)}, NULL, &self.fence));
  bind_values(&self);
  self.target = make_image(&self, "target");
  if (wishes & WITH_WINDOW) open_window(&self);
  return self;
}
