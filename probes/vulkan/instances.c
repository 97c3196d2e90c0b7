// Instances, and what the layer adds to a physical device's answers: itself as a tool, and the
// extension for debug markers. Some engines name their work only if they find one of those.
#include "base/version.h"
#include "vulkan/layer.h"

bool lap_vk_lists(const char *const *names, uint32_t count, const char *name) {
  for (uint32_t i = 0; i < count; i++)
    if (strcmp(names[i], name) == 0) return true;
  return false;
}

// The loader means each layer to change this struct, although the chain is constant.
static VkLayerInstanceCreateInfo *find_link(const void *chain) {
  const VkLayerInstanceCreateInfo *link;
  while ((link = lap_vk_find_in_chain(chain, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)) &&
         link->function != VK_LAYER_LINK_INFO)
    chain = link->pNext;
  return (VkLayerInstanceCreateInfo *)link;
}

// These engines have names for their passes, and give them to Vulkan only when asked.
static const char *label_advice_for(const VkInstanceCreateInfo *info) {
  const lap_str engine =
      lap_vk_text(info->pApplicationInfo ? info->pApplicationInfo->pEngineName : NULL);
  if (lap_str_is(engine, "Dawn"))
    return "Dawn passes labels on only with its toggle use_user_defined_labels_in_backend, so "
           "passes are named after their targets and shaders.";
  if (lap_vk_lists(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                   VK_EXT_DEBUG_UTILS_EXTENSION_NAME))
    return NULL;
  if (lap_str_starts_with(engine, "Godot"))
    return "Godot labels its passes only with --verbose, so they are named after their targets.";
  if (lap_str_starts_with(engine, "wgpu"))
    return "wgpu labels its passes only with its DEBUG instance flag, so they are named after "
           "their targets and shaders. In Bevy, WGPU_DEBUG=1 sets that flag.";
  return NULL;
}

VkResult lap_hook_CreateInstance(const VkInstanceCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkInstance *made) {
  VkLayerInstanceCreateInfo *link = find_link(info->pNext);
  if (!link) return VK_ERROR_INITIALIZATION_FAILED;
  const PFN_vkGetInstanceProcAddr lookup = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  const VkResult result =
      ((PFN_vkCreateInstance)lookup(NULL, "vkCreateInstance"))(info, allocator, made);
  if (result != VK_SUCCESS) return result;
  lap_vk_instance *instance = lap_vital_alloc(sizeof *instance);
  if (!instance ||
      !lap_handles_add_vital(&lap_vk_dispatchers, lap_vk_dispatch_key(*made), instance)) {
    lap_vital_free(instance);
    ((PFN_vkDestroyInstance)lookup(*made, "vkDestroyInstance"))(*made, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  instance->handle = *made;
  instance->next_lookup = lookup;
  instance->has_properties2 =
      (info->pApplicationInfo && info->pApplicationInfo->apiVersion >= VK_API_VERSION_1_1) ||
      lap_vk_lists(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                   VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME);
  instance->label_advice = label_advice_for(info);
  lap_vk_load_instance_functions(instance);
  return VK_SUCCESS;
}

void lap_hook_DestroyInstance(VkInstance handle, const VkAllocationCallbacks *allocator) {
  if (!handle) return;
  lap_vk_instance *instance = lap_handles_remove(&lap_vk_dispatchers, lap_vk_dispatch_key(handle));
  instance->next.DestroyInstance(handle, allocator);
  lap_vital_free(instance);
}

// It takes no memory from the heap. If its answer changed between the call that counts extensions
// and the one that lists them, the loader would fail to create the device.
bool lap_vk_driver_has(VkPhysicalDevice physical, const char *extension) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static VkExtensionProperties all[1024];
  uint32_t count = LAP_COUNT_OF(all);
  pthread_mutex_lock(&mutex);
  if (lap_vk_instance_of(physical)->next.EnumerateDeviceExtensionProperties(physical, NULL, &count,
                                                                            all) < VK_SUCCESS)
    count = 0;
  bool has = false;
  for (uint32_t i = 0; i < count; i++) has |= strcmp(all[i].extensionName, extension) == 0;
  pthread_mutex_unlock(&mutex);
  return has;
}

// For a call that has listed `*count` items, where the caller has room for `capacity`. Counts one
// more, and returns whether to write it after the others.
static bool list_one_more(VkResult *result, uint32_t *count, uint32_t capacity, bool has_items) {
  if (*result != VK_SUCCESS) return false;
  if (has_items && *count == capacity) {
    *result = VK_INCOMPLETE;
    return false;
  }
  ++*count;
  return has_items;
}

VkResult lap_hook_EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer,
                                                     uint32_t *count,
                                                     VkExtensionProperties *items) {
  const uint32_t capacity = items ? *count : 0;
  VkResult result = lap_vk_instance_of(physical)->next.EnumerateDeviceExtensionProperties(
      physical, layer, count, items);
  if (!layer && lap_vk_is_wanted() &&
      !lap_vk_driver_has(physical, VK_EXT_DEBUG_MARKER_EXTENSION_NAME) &&
      list_one_more(&result, count, capacity, items))
    items[*count - 1] = (VkExtensionProperties){VK_EXT_DEBUG_MARKER_EXTENSION_NAME,
                                                VK_EXT_DEBUG_MARKER_SPEC_VERSION};
  return result;
}

static VkResult list_tools(PFN_vkGetPhysicalDeviceToolProperties next, VkPhysicalDevice physical,
                           uint32_t *count, VkPhysicalDeviceToolProperties *items) {
  const uint32_t capacity = items ? *count : 0;
  VkResult result = next(physical, count, items);
  if (lap_vk_is_wanted() && list_one_more(&result, count, capacity, items))
    items[*count - 1] = (VkPhysicalDeviceToolProperties){items[*count - 1].sType,
                                                         items[*count - 1].pNext,
                                                         "gpulap",
                                                         LAP_VERSION,
                                                         VK_TOOL_PURPOSE_PROFILING_BIT |
                                                             VK_TOOL_PURPOSE_DEBUG_MARKERS_BIT_EXT,
                                                         "Times the passes of each frame",
                                                         LAP_LAYER_NAME};
  return result;
}

VkResult lap_hook_GetPhysicalDeviceToolProperties(VkPhysicalDevice physical, uint32_t *count,
                                                  VkPhysicalDeviceToolProperties *items) {
  return list_tools(lap_vk_instance_of(physical)->next.GetPhysicalDeviceToolProperties, physical,
                    count, items);
}

VkResult lap_hook_GetPhysicalDeviceToolPropertiesEXT(VkPhysicalDevice physical, uint32_t *count,
                                                     VkPhysicalDeviceToolProperties *items) {
  return list_tools(lap_vk_instance_of(physical)->next.GetPhysicalDeviceToolPropertiesEXT, physical,
                    count, items);
}
