// The ways in which a program waits for the GPU.
#include "os/clock.h"
#include "vulkan/layer.h"

_Thread_local bool lap_vk_is_frame_thread;

// The reader counts a submit as read before it clears its results, so one of the two shows.
bool lap_vk_is_done(const lap_vk_queue *queue, uint64_t serial, const lap_vk_result *last) {
  return !serial || last->is_available || queue->read_serial >= serial;
}

static bool is_idle(const lap_vk_device *device) {
  LAP_EACH (const lap_vk_queue, queue, device->queues) {
    const uint64_t serial = queue->submitted_serial;
    if (!lap_vk_is_done(queue, serial, queue->last_result)) return false;
  }
  return true;
}

void lap_vk_post_wait(lap_vk_wait wait) {
  if (lap_vk_recording.segment) lap_vk_post(LAP_VK_WAIT, &wait, sizeof wait, LAP_STR(""));
}

// It has no start if it is not followed: a mere poll, or on a thread that only watches for results.
static lap_vk_wait begin_wait(const lap_vk_device *device, uint64_t timeout_ns) {
  if (!timeout_ns || !lap_vk_recording.segment || !lap_vk_is_frame_thread) return (lap_vk_wait){0};
  return (lap_vk_wait){lap_monotonic_ns(), 0, LAP_WAIT_GPU, !is_idle(device)};
}

// Asking again and again until the GPU is done is a wait too, and so ends a burst. Asking once is
// not, as libraries do that in each submit.
static void note_poll(const lap_vk_device *device, VkResult result) {
  enum { LEAST_FAILED_POLLS = 2 };
  if (lap_vk_recording.has_boundaries || !lap_vk_recording.segment) return;
  if (result != VK_SUCCESS) lap_vk_recording.failed_polls++;
  if (result != VK_SUCCESS || lap_vk_recording.failed_polls < LEAST_FAILED_POLLS ||
      !is_idle(device))
    return;
  lap_vk_recording.failed_polls = 0;
  const int64_t now_ns = lap_monotonic_ns();
  lap_vk_post_wait((lap_vk_wait){now_ns, now_ns, LAP_WAIT_GPU, true});
  lap_vk_burst_ends(now_ns);
}

static VkResult end_wait(lap_vk_device *device, lap_vk_wait wait, VkResult result) {
  if (wait.start_ns) {
    wait.end_ns = lap_monotonic_ns();
    wait.drained_gpu = wait.drained_gpu && is_idle(device);
    lap_vk_post_wait(wait);
    lap_vk_burst_ends(wait.end_ns);
  } else {
    note_poll(device, result);
  }
  return lap_vk_note_result(device, result);
}

VkResult lap_hook_GetFenceStatus(VkDevice handle, VkFence fence) {
  lap_vk_device *device = lap_vk_device_of(handle);
  return end_wait(device, (lap_vk_wait){0}, device->next.GetFenceStatus(handle, fence));
}

VkResult lap_hook_WaitForFences(VkDevice handle, uint32_t count, const VkFence *fences,
                                VkBool32 waits_for_all, uint64_t timeout_ns) {
  lap_vk_device *device = lap_vk_device_of(handle);
  const lap_vk_wait wait = begin_wait(device, timeout_ns);
  return end_wait(device, wait,
                  device->next.WaitForFences(handle, count, fences, waits_for_all, timeout_ns));
}

VkResult lap_hook_WaitSemaphores(VkDevice handle, const VkSemaphoreWaitInfo *info,
                                 uint64_t timeout_ns) {
  lap_vk_device *device = lap_vk_device_of(handle);
  const lap_vk_wait wait = begin_wait(device, timeout_ns);
  return end_wait(device, wait, device->next.WaitSemaphores(handle, info, timeout_ns));
}

VkResult lap_hook_QueueWaitIdle(VkQueue handle) {
  lap_vk_device *device = lap_vk_device_of(handle);
  const lap_vk_wait wait = begin_wait(device, UINT64_MAX);
  return end_wait(device, wait, device->next.QueueWaitIdle(handle));
}

VkResult lap_hook_DeviceWaitIdle(VkDevice handle) {
  lap_vk_device *device = lap_vk_device_of(handle);
  const lap_vk_wait wait = begin_wait(device, UINT64_MAX);
  return end_wait(device, wait, device->next.DeviceWaitIdle(handle));
}
