// Memory, buffers, images, views and framebuffers. The hooks post what later names and counts need.
#include "os/clock.h"
#include "vulkan/layer.h"

#include <stdio.h>

enum { MOST_ATTACHMENTS = 32 };

void lap_vk_post_object(const lap_vk_object_facts *facts, lap_str data) {
  lap_vk_post(LAP_VK_CREATE, facts, sizeof *facts, data);
}

// It comes before the driver's call, after which another object may get the same handle.
void lap_vk_post_destroy(const lap_vk_device *device, VkObjectType type, uint64_t handle) {
  const lap_vk_object_facts facts = {.key = lap_vk_key(device, type, handle)};
  if (handle) lap_vk_post(LAP_VK_DESTROY, &facts, sizeof facts, LAP_STR(""));
}

#define DESTROY_HOOK(name, handle_type, object_type)                                               \
  void lap_hook_##name(VkDevice handle, handle_type object,                                        \
                       const VkAllocationCallbacks *allocator) {                                   \
    const lap_vk_device *device = lap_vk_device_of(handle);                                        \
    lap_vk_post_destroy(device, object_type, LAP_VK_ID(object));                                   \
    device->next.name(handle, object, allocator);                                                  \
  }
DESTROY_HOOK(FreeMemory, VkDeviceMemory, VK_OBJECT_TYPE_DEVICE_MEMORY)
DESTROY_HOOK(DestroyBuffer, VkBuffer, VK_OBJECT_TYPE_BUFFER)
DESTROY_HOOK(DestroyImage, VkImage, VK_OBJECT_TYPE_IMAGE)
DESTROY_HOOK(DestroyImageView, VkImageView, VK_OBJECT_TYPE_IMAGE_VIEW)
DESTROY_HOOK(DestroyFramebuffer, VkFramebuffer, VK_OBJECT_TYPE_FRAMEBUFFER)
DESTROY_HOOK(DestroyShaderModule, VkShaderModule, VK_OBJECT_TYPE_SHADER_MODULE)
DESTROY_HOOK(DestroyPipeline, VkPipeline, VK_OBJECT_TYPE_PIPELINE)

static lap_vk_object_facts facts_of(const lap_vk_device *device, VkObjectType type,
                                    const void *handle) {
  return (lap_vk_object_facts){.key = lap_vk_key(device, type, LAP_VK_ID(handle)), .type = type};
}

VkResult lap_hook_AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkDeviceMemory *made) {
  lap_vk_device *device = lap_vk_device_of(handle);
  const int64_t start_ns = lap_monotonic_ns();
  const VkResult result = device->next.AllocateMemory(handle, info, allocator, made);
  if (result != VK_SUCCESS || info->memoryTypeIndex >= device->memory.memoryTypeCount)
    return result;
  lap_vk_object_facts facts = facts_of(device, VK_OBJECT_TYPE_DEVICE_MEMORY, *made);
  facts.start_ns = start_ns;
  facts.end_ns = lap_monotonic_ns();
  facts.holds_up_frame = lap_vk_is_frame_thread;
  facts.bytes = (double)info->allocationSize;
  const uint32_t heap = device->memory.memoryTypes[info->memoryTypeIndex].heapIndex;
  const bool is_local = device->memory.memoryHeaps[heap].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT;
  char name[40];
  snprintf(name, sizeof name, "heap %u (%s)", heap, is_local ? "device-local" : "host");
  lap_vk_post_object(&facts, lap_str_of(name));
  return result;
}

VkResult lap_hook_CreateBuffer(VkDevice handle, const VkBufferCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkBuffer *made) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  const VkResult result = device->next.CreateBuffer(handle, info, allocator, made);
  if (result != VK_SUCCESS) return result;
  const VkFlags transfers = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  lap_vk_object_facts facts = facts_of(device, VK_OBJECT_TYPE_BUFFER, *made);
  facts.bytes = (double)info->size;
  facts.usage = info->usage & ~transfers ? 0 : info->usage;
  lap_vk_post_object(&facts, LAP_STR(""));
  return result;
}

VkResult lap_hook_CreateImage(VkDevice handle, const VkImageCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkImage *made) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  const VkResult result = device->next.CreateImage(handle, info, allocator, made);
  if (result != VK_SUCCESS) return result;
  lap_vk_object_facts facts = facts_of(device, VK_OBJECT_TYPE_IMAGE, *made);
  facts.width = info->extent.width;
  facts.height = info->extent.height;
  facts.format = info->format;
  lap_vk_post_object(&facts, LAP_STR(""));
  return result;
}

VkResult lap_hook_CreateImageView(VkDevice handle, const VkImageViewCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkImageView *made) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  const VkResult result = device->next.CreateImageView(handle, info, allocator, made);
  if (result != VK_SUCCESS) return result;
  lap_vk_object_facts facts = facts_of(device, VK_OBJECT_TYPE_IMAGE_VIEW, *made);
  facts.parent = lap_vk_key(device, VK_OBJECT_TYPE_IMAGE, LAP_VK_ID(info->image));
  facts.level = info->subresourceRange.baseMipLevel;
  lap_vk_post_object(&facts, LAP_STR(""));
  return result;
}

VkResult lap_hook_CreateFramebuffer(VkDevice handle, const VkFramebufferCreateInfo *info,
                                    const VkAllocationCallbacks *allocator, VkFramebuffer *made) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  const VkResult result = device->next.CreateFramebuffer(handle, info, allocator, made);
  if (result != VK_SUCCESS) return result;
  uint64_t views[MOST_ATTACHMENTS];
  const uint32_t count = info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT
                             ? 0
                             : LAP_MIN(info->attachmentCount, MOST_ATTACHMENTS);
  for (uint32_t i = 0; i < count; i++)
    views[i] = lap_vk_key(device, VK_OBJECT_TYPE_IMAGE_VIEW, LAP_VK_ID(info->pAttachments[i]));
  const lap_vk_object_facts facts = facts_of(device, VK_OBJECT_TYPE_FRAMEBUFFER, *made);
  lap_vk_post_object(&facts, (lap_str){(const char *)views, count * sizeof *views});
  return result;
}

VkResult lap_hook_AllocateDescriptorSets(VkDevice handle, const VkDescriptorSetAllocateInfo *info,
                                         VkDescriptorSet *made) {
  const VkResult result = lap_vk_device_of(handle)->next.AllocateDescriptorSets(handle, info, made);
  if (result == VK_SUCCESS && lap_vk_recording.segment)
    atomic_fetch_add_explicit(&lap_vk_recording.descriptor_sets, info->descriptorSetCount,
                              memory_order_relaxed);
  return result;
}
