// Devices and their queues.
#include "vulkan/layer.h"

#include <stdio.h>

// The loader means each layer to change the link, although the chain is constant.
static VkLayerDeviceCreateInfo *find_loader_info(const void *chain, VkLayerFunction function) {
  const VkLayerDeviceCreateInfo *info;
  while ((info = lap_vk_find_in_chain(chain, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)) &&
         info->function != function)
    chain = info->pNext;
  return (VkLayerDeviceCreateInfo *)info;
}

static bool has_monotonic_domain(const lap_vk_device *device) {
  const PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT list =
      device->instance->next.GetPhysicalDeviceCalibrateableTimeDomainsEXT;
  VkTimeDomainEXT domains[16];
  uint32_t count = LAP_COUNT_OF(domains), found = 0;
  if (!list || list(device->physical, &count, domains) < VK_SUCCESS) return false;
  for (uint32_t i = 0; i < count; i++)
    found +=
        domains[i] == VK_TIME_DOMAIN_DEVICE_EXT || domains[i] == VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT;
  return found == 2;
}

// Adds the extension for calibrated timestamps, and takes out the one that the layer plays itself.
// The caller frees the list.
static const char **choose_extensions(lap_vk_device *device, VkDeviceCreateInfo *info) {
  const char **names = lap_vital_alloc((info->enabledExtensionCount + 1) * sizeof *names);
  if (!names) return NULL;
  uint32_t count = 0;
  for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
    const char *name = info->ppEnabledExtensionNames[i];
    if (strcmp(name, VK_EXT_DEBUG_MARKER_EXTENSION_NAME) == 0 &&
        !lap_vk_driver_has(device->physical, name))
      device->plays_debug_marker = true;
    else
      names[count++] = name;
  }
  const char *calibration = VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME;
  device->can_calibrate = device->is_recorded && device->instance->has_properties2 &&
                          lap_vk_driver_has(device->physical, calibration) &&
                          has_monotonic_domain(device);
  device->hides_calibration = device->can_calibrate && !lap_vk_lists(names, count, calibration);
  if (device->hides_calibration) names[count++] = calibration;
  info->ppEnabledExtensionNames = names;
  info->enabledExtensionCount = count;
  return names;
}

static void describe(lap_vk_device *device) {
  const lap_vk_instance_functions *vk = &device->instance->next;
  vk->GetPhysicalDeviceProperties(device->physical, &device->properties);
  vk->GetPhysicalDeviceMemoryProperties(device->physical, &device->memory);
  if (!device->instance->has_properties2 || device->properties.apiVersion < VK_API_VERSION_1_2)
    return;
  VkPhysicalDeviceDriverProperties driver = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  vk->GetPhysicalDeviceProperties2(
      device->physical,
      &(VkPhysicalDeviceProperties2){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                     .pNext = &driver});
  snprintf(device->driver, sizeof device->driver, "%s %s", driver.driverName, driver.driverInfo);
}

// Returns false if memory runs out.
static bool list_queues(lap_vk_device *device, const VkDeviceCreateInfo *info) {
  VkQueueFamilyProperties families[32];
  uint32_t family_count = LAP_COUNT_OF(families), queue_count = 0;
  device->instance->next.GetPhysicalDeviceQueueFamilyProperties(device->physical, &family_count,
                                                                families);
  for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
    queue_count += info->pQueueCreateInfos[i].queueCount;
  if (!LAP_RESERVE(device->families, family_count) || !LAP_RESERVE(device->queues, queue_count))
    return false;
  for (uint32_t i = 0; i < family_count; i++) {
    // A queue that can only transfer has no command to reset a query, or to copy its result.
    const bool handles_queries =
        families[i].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
    device->families.items[device->families.count++] =
        (lap_vk_family){families[i].queueFlags, families[i].timestampValidBits, 0,
                        handles_queries && families[i].timestampValidBits &&
                            device->properties.limits.timestampPeriod > 0};
  }
  for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
    const VkDeviceQueueCreateInfo *wanted = &info->pQueueCreateInfos[i];
    for (uint32_t index = 0; index < wanted->queueCount && wanted->queueFamilyIndex < family_count;
         index++) {
      lap_vk_queue *queue = &device->queues.items[device->queues.count++];
      queue->device = device;
      queue->family = wanted->queueFamilyIndex;
      queue->index = index;
      queue->flags = wanted->flags;
      pthread_mutex_init(&queue->mutex, NULL);
      device->families.items[queue->family].queue_count++;
    }
  }
  return true;
}

static void free_device(lap_vk_device *device) {
  LAP_EACH (lap_vk_queue, queue, device->queues) {
    LAP_RELEASE(queue->queries);
    LAP_RELEASE(queue->infos);
    LAP_RELEASE(queue->handles);
    LAP_RELEASE(queue->batches);
    LAP_RELEASE(queue->batches2);
    pthread_mutex_destroy(&queue->mutex);
  }
  LAP_RELEASE(device->queues);
  LAP_RELEASE(device->families);
  pthread_mutex_destroy(&device->mutex);
  lap_vital_free(device);
}

VkResult lap_hook_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *given,
                               const VkAllocationCallbacks *allocator, VkDevice *made) {
  VkLayerDeviceCreateInfo *link = find_loader_info(given->pNext, VK_LAYER_LINK_INFO);
  const VkLayerDeviceCreateInfo *loader = find_loader_info(given->pNext, VK_LOADER_DATA_CALLBACK);
  if (!link) return VK_ERROR_INITIALIZATION_FAILED;
  lap_vk_device *device = lap_vital_alloc(sizeof *device);
  if (!device) return VK_ERROR_OUT_OF_HOST_MEMORY;
  device->physical = physical;
  device->instance = lap_vk_instance_of(physical);
  device->next_lookup = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
  device->set_loader_data = loader ? loader->u.pfnSetDeviceLoaderData : NULL;
  device->unknown_buffer.next = &device->next;
  device->unknown_buffer.device = device;
  pthread_mutex_init(&device->mutex, NULL);
  const PFN_vkCreateDevice create =
      (PFN_vkCreateDevice)link->u.pLayerInfo->pfnNextGetInstanceProcAddr(device->instance->handle,
                                                                         "vkCreateDevice");
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;

  describe(device);
  const VkDeviceGroupDeviceCreateInfo *group =
      lap_vk_find_in_chain(given->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
  device->uses_device_group = group && group->physicalDeviceCount > 1;
  device->is_recorded = loader && lap_vk_takes_lead(device) && list_queues(device, given);
  VkDeviceCreateInfo info = *given;
  const char **extensions = choose_extensions(device, &info);
  VkResult result = create(physical, &info, allocator, made);
  lap_vital_free((void *)extensions);
  if (result == VK_SUCCESS) {
    device->handle = *made;
    lap_vk_load_device_functions(device);
    device->is_recorded = device->is_recorded && lap_vk_adopt_device(device);
    if (lap_handles_add_vital(&lap_vk_dispatchers, lap_vk_dispatch_key(*made), device))
      return result;
    device->next.DestroyDevice(*made, allocator);
    result = VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  free_device(device);
  return result;
}

void lap_hook_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator) {
  if (!handle) return;
  lap_vk_device *device = lap_handles_remove(&lap_vk_dispatchers, lap_vk_dispatch_key(handle));
  if (device->is_recorded) lap_vk_retire_device(device);
  LAP_EACH (lap_vk_queue, queue, device->queues) lap_vk_destroy_pages(queue);
  lap_vk_free_pools(device);
  lap_vk_destroy_queries(device);
  device->next.DestroyDevice(handle, allocator);
  free_device(device);
}

VkResult lap_vk_note_result(lap_vk_device *device, VkResult result) {
  if (result == VK_ERROR_DEVICE_LOST) device->is_lost = true;
  return result;
}

// ---- Queues ----

static void note_queue(const lap_vk_device *device, VkDeviceQueueInfo2 place, VkQueue handle) {
  LAP_EACH (lap_vk_queue, queue, device->queues)
    if (queue->family == place.queueFamilyIndex && queue->index == place.queueIndex &&
        queue->flags == place.flags)
      queue->handle = handle;
}

void lap_hook_GetDeviceQueue(VkDevice handle, uint32_t family, uint32_t index, VkQueue *found) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  device->next.GetDeviceQueue(handle, family, index, found);
  note_queue(device, (VkDeviceQueueInfo2){.queueFamilyIndex = family, .queueIndex = index}, *found);
}

void lap_hook_GetDeviceQueue2(VkDevice handle, const VkDeviceQueueInfo2 *info, VkQueue *found) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  device->next.GetDeviceQueue2(handle, info, found);
  note_queue(device, *info, *found);
}

lap_vk_queue *lap_vk_queue_of(VkQueue handle) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  LAP_EACH (lap_vk_queue, queue, device->queues)
    if (queue->handle == handle) return queue;
  return NULL;
}
