// Debug labels and object names, from VK_EXT_debug_utils and from the older VK_EXT_debug_marker.
#include "vulkan/layer.h"

static void add_label(lap_vk_buffer *buffer, const char *name) {
  lap_vk_end_run(buffer);
  const lap_str text = lap_vk_text(name);
  lap_vk_event *event =
      lap_vk_add_event(buffer, (lap_vk_event){.type = LAP_VK_LABEL,
                                              .extra = lap_vk_units_for(text.size),
                                              .count = (uint32_t)text.size});
  if (event) memcpy(event + 1, text.data, text.size);
}

static void add_label_end(lap_vk_buffer *buffer) {
  lap_vk_end_run(buffer);
  lap_vk_add_event(buffer, (lap_vk_event){.type = LAP_VK_LABEL_END});
}

static void post_queue_label(VkQueue handle, bool is_end, const char *name) {
  const lap_vk_queue_label label = {lap_vk_queue_of(handle), is_end};
  if (label.queue) lap_vk_post(LAP_VK_QUEUE_LABEL, &label, sizeof label, lap_vk_text(name));
}

static void post_name(const lap_vk_device *device, VkObjectType type, uint64_t handle,
                      const char *name) {
  const lap_vk_object_facts facts = {.key = lap_vk_key(device, type, handle)};
  if (device->is_recorded) lap_vk_post(LAP_VK_NAME, &facts, sizeof facts, lap_vk_text(name));
}

// ---- VK_EXT_debug_utils. The loader offers it, so the driver may have none of its functions. ----

void lap_hook_CmdBeginDebugUtilsLabelEXT(VkCommandBuffer handle,
                                         const VkDebugUtilsLabelEXT *label) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  if (buffer->now.is_followed) add_label(buffer, label->pLabelName);
  if (buffer->next->CmdBeginDebugUtilsLabelEXT)
    buffer->next->CmdBeginDebugUtilsLabelEXT(handle, label);
}

void lap_hook_CmdEndDebugUtilsLabelEXT(VkCommandBuffer handle) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  if (buffer->now.is_followed) add_label_end(buffer);
  if (buffer->next->CmdEndDebugUtilsLabelEXT) buffer->next->CmdEndDebugUtilsLabelEXT(handle);
}

void lap_hook_QueueBeginDebugUtilsLabelEXT(VkQueue handle, const VkDebugUtilsLabelEXT *label) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  post_queue_label(handle, false, label->pLabelName);
  if (device->next.QueueBeginDebugUtilsLabelEXT)
    device->next.QueueBeginDebugUtilsLabelEXT(handle, label);
}

void lap_hook_QueueEndDebugUtilsLabelEXT(VkQueue handle) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  post_queue_label(handle, true, NULL);
  if (device->next.QueueEndDebugUtilsLabelEXT) device->next.QueueEndDebugUtilsLabelEXT(handle);
}

VkResult lap_hook_SetDebugUtilsObjectNameEXT(VkDevice handle,
                                             const VkDebugUtilsObjectNameInfoEXT *info) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  post_name(device, info->objectType, info->objectHandle, info->pObjectName);
  return device->next.SetDebugUtilsObjectNameEXT
             ? device->next.SetDebugUtilsObjectNameEXT(handle, info)
             : VK_SUCCESS;
}

// ---- VK_EXT_debug_marker ----

void lap_hook_CmdDebugMarkerBeginEXT(VkCommandBuffer handle,
                                     const VkDebugMarkerMarkerInfoEXT *marker) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  if (buffer->now.is_followed) add_label(buffer, marker->pMarkerName);
  if (!buffer->device->plays_debug_marker) buffer->next->CmdDebugMarkerBeginEXT(handle, marker);
}

void lap_hook_CmdDebugMarkerEndEXT(VkCommandBuffer handle) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  if (buffer->now.is_followed) add_label_end(buffer);
  if (!buffer->device->plays_debug_marker) buffer->next->CmdDebugMarkerEndEXT(handle);
}

void lap_hook_CmdDebugMarkerInsertEXT(VkCommandBuffer handle,
                                      const VkDebugMarkerMarkerInfoEXT *marker) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  if (!device->plays_debug_marker) device->next.CmdDebugMarkerInsertEXT(handle, marker);
}

VkResult lap_hook_DebugMarkerSetObjectNameEXT(VkDevice handle,
                                              const VkDebugMarkerObjectNameInfoEXT *info) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  // The two enums agree on the types of Vulkan 1.0, which are all that give names here.
  if (info->objectType <= VK_DEBUG_REPORT_OBJECT_TYPE_COMMAND_POOL_EXT)
    post_name(device, (VkObjectType)info->objectType, info->object, info->pObjectName);
  return device->plays_debug_marker ? VK_SUCCESS
                                    : device->next.DebugMarkerSetObjectNameEXT(handle, info);
}

VkResult lap_hook_DebugMarkerSetObjectTagEXT(VkDevice handle,
                                             const VkDebugMarkerObjectTagInfoEXT *info) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  return device->plays_debug_marker ? VK_SUCCESS
                                    : device->next.DebugMarkerSetObjectTagEXT(handle, info);
}
