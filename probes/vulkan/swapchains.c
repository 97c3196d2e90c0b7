// Swapchains: their images, their present mode during a measurement, and the presents that end
// frames.
#include "os/clock.h"
#include "vulkan/layer.h"

#include <time.h>

// Some newer structs in the chain tie a swapchain to its present mode, so those are left alone.
static bool unpace(const lap_vk_device *device, VkSwapchainCreateInfoKHR *info) {
  VkPresentModeKHR modes[16];
  uint32_t count = LAP_COUNT_OF(modes);
  if (!lap_vk_find_in_chain(info->pNext,
                            VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_MODES_CREATE_INFO_EXT) &&
      device->instance->next.GetPhysicalDeviceSurfacePresentModesKHR(
          device->physical, info->surface, &count, modes) >= VK_SUCCESS) {
    for (uint32_t i = 0; i < count && info->presentMode != VK_PRESENT_MODE_IMMEDIATE_KHR; i++)
      if (modes[i] == VK_PRESENT_MODE_IMMEDIATE_KHR || modes[i] == VK_PRESENT_MODE_MAILBOX_KHR)
        info->presentMode = modes[i];
  }
  return info->presentMode == VK_PRESENT_MODE_IMMEDIATE_KHR ||
         info->presentMode == VK_PRESENT_MODE_MAILBOX_KHR;
}

static uint64_t key_of(const lap_vk_device *device, VkSwapchainKHR swapchain) {
  return lap_vk_key(device, VK_OBJECT_TYPE_SWAPCHAIN_KHR, LAP_VK_ID(swapchain));
}

VkResult lap_hook_CreateSwapchainKHR(VkDevice handle, const VkSwapchainCreateInfoKHR *given,
                                     const VkAllocationCallbacks *allocator, VkSwapchainKHR *made) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  VkSwapchainCreateInfoKHR info = *given;
  const bool is_still_paced = lap_probe.sender.settings->measure_ns && !unpace(device, &info);
  const VkResult result = device->next.CreateSwapchainKHR(handle, &info, allocator, made);
  if (result == VK_SUCCESS)
    lap_vk_post_object(&(lap_vk_object_facts){.key = key_of(device, *made),
                                              .parent = LAP_VK_ID(info.surface),
                                              .type = VK_OBJECT_TYPE_SWAPCHAIN_KHR,
                                              .width = info.imageExtent.width,
                                              .height = info.imageExtent.height,
                                              .is_still_paced = is_still_paced},
                       LAP_STR(""));
  return result;
}

void lap_hook_DestroySwapchainKHR(VkDevice handle, VkSwapchainKHR swapchain,
                                  const VkAllocationCallbacks *allocator) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  lap_vk_post_destroy(device, VK_OBJECT_TYPE_SWAPCHAIN_KHR, LAP_VK_ID(swapchain));
  device->next.DestroySwapchainKHR(handle, swapchain, allocator);
}

VkResult lap_hook_GetSwapchainImagesKHR(VkDevice handle, VkSwapchainKHR swapchain, uint32_t *count,
                                        VkImage *images) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  const VkResult result = device->next.GetSwapchainImagesKHR(handle, swapchain, count, images);
  for (uint32_t i = 0; result >= VK_SUCCESS && images && i < *count; i++)
    lap_vk_post_object(&(lap_vk_object_facts){.key = lap_vk_key(device, VK_OBJECT_TYPE_IMAGE,
                                                                LAP_VK_ID(images[i])),
                                              .type = VK_OBJECT_TYPE_IMAGE,
                                              .is_canvas = true},
                       LAP_STR(""));
  return result;
}

// ---- Waits for the display ----

static VkResult end_wait(lap_vk_device *device, lap_wait_kind kind, int64_t start_ns,
                         VkResult result) {
  lap_vk_post_wait((lap_vk_wait){start_ns, lap_monotonic_ns(), kind, false});
  return lap_vk_note_result(device, result);
}

VkResult lap_hook_AcquireNextImageKHR(VkDevice handle, VkSwapchainKHR swapchain,
                                      uint64_t timeout_ns, VkSemaphore semaphore, VkFence fence,
                                      uint32_t *index) {
  lap_vk_device *device = lap_vk_device_of(handle);
  const int64_t start_ns = lap_monotonic_ns();
  return end_wait(
      device, LAP_WAIT_ACQUIRE, start_ns,
      device->next.AcquireNextImageKHR(handle, swapchain, timeout_ns, semaphore, fence, index));
}

VkResult lap_hook_AcquireNextImage2KHR(VkDevice handle, const VkAcquireNextImageInfoKHR *info,
                                       uint32_t *index) {
  lap_vk_device *device = lap_vk_device_of(handle);
  const int64_t start_ns = lap_monotonic_ns();
  return end_wait(device, LAP_WAIT_ACQUIRE, start_ns,
                  device->next.AcquireNextImage2KHR(handle, info, index));
}

VkResult lap_hook_WaitForPresentKHR(VkDevice handle, VkSwapchainKHR swapchain, uint64_t id,
                                    uint64_t timeout_ns) {
  lap_vk_device *device = lap_vk_device_of(handle);
  const int64_t start_ns = lap_monotonic_ns();
  const VkResult result = device->next.WaitForPresentKHR(handle, swapchain, id, timeout_ns);
  return lap_vk_is_frame_thread ? end_wait(device, LAP_WAIT_PRESENT, start_ns, result) : result;
}

// The CPU time that this thread has had since it last asked; 0 at first. It tells a frame of work
// from a frame of sleep.
static int64_t take_running_ns(void) {
  static _Thread_local int64_t before_ns;
  struct timespec now = {0};
  if (lap_vk_segment_is_near()) clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  const int64_t now_ns = now.tv_sec * LAP_SECOND_NS + now.tv_nsec;
  const int64_t running_ns = before_ns && now_ns ? now_ns - before_ns : 0;
  before_ns = now_ns;
  return running_ns;
}

VkResult lap_hook_QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR *info) {
  lap_vk_device *device = lap_vk_device_of(handle);
  lap_vk_is_frame_thread = true;
  const int64_t start_ns = lap_monotonic_ns();
  const VkResult result = device->next.QueuePresentKHR(handle, info);
  const int64_t end_ns = lap_monotonic_ns();
  lap_vk_post_wait((lap_vk_wait){start_ns, end_ns, LAP_WAIT_PRESENT, false});
  for (uint32_t i = 0; i < info->swapchainCount; i++)
    lap_vk_post_boundary(key_of(device, info->pSwapchains[i]), end_ns, i ? 0 : take_running_ns());
  lap_vk_keep_sdk_in_step();
  return lap_vk_note_result(device, result);
}
