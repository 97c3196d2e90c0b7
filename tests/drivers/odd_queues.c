// A Vulkan layer that gives lavapipe's one queue the oddities of other GPUs. It offers two queues,
// which both run on the real one, and no debug markers. ODD_VALID_BITS and ODD_PERIOD_NS change
// what it says of their timestamps, and with ODD_NO_CALIBRATION it has no clocks to calibrate. It
// serves one device.
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

static PFN_vkGetInstanceProcAddr next_of_instance;
static PFN_vkGetDeviceProcAddr next_of_device;
static VkInstance instance;
// Once the instance is made, the loader would answer these names with this layer's own functions.
static PFN_vkGetPhysicalDeviceProperties next_properties;
static PFN_vkGetPhysicalDeviceQueueFamilyProperties next_families;
static PFN_vkEnumerateDeviceExtensionProperties next_extensions;
static VkDevice device;
static VkQueue real_queue;
static void *second_queue; // a dispatchable object, which is only the loader's pointer

#define OF_INSTANCE(name) ((PFN_##name)next_of_instance(instance, #name))
#define OF_DEVICE(name) ((PFN_##name)next_of_device(device, #name))

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *made) {
  VkLayerInstanceCreateInfo *link = (void *)info->pNext;
  while (link->sType != VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO ||
         link->function != VK_LAYER_LINK_INFO)
    link = (void *)link->pNext;
  next_of_instance = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  const VkResult result = OF_INSTANCE(vkCreateInstance)(info, allocator, made);
  instance = *made;
  next_properties = OF_INSTANCE(vkGetPhysicalDeviceProperties);
  next_families = OF_INSTANCE(vkGetPhysicalDeviceQueueFamilyProperties);
  next_extensions = OF_INSTANCE(vkEnumerateDeviceExtensionProperties);
  return result;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *given,
                              const VkAllocationCallbacks *allocator, VkDevice *made) {
  VkLayerDeviceCreateInfo *link = (void *)given->pNext;
  while (link->sType != VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO ||
         link->function != VK_LAYER_LINK_INFO)
    link = (void *)link->pNext;
  next_of_device = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  VkDeviceQueueCreateInfo queue = *given->pQueueCreateInfos;
  VkDeviceCreateInfo info = *given;
  queue.queueCount = 1;
  info.pQueueCreateInfos = &queue;
  const VkResult result = OF_INSTANCE(vkCreateDevice)(physical, &info, allocator, made);
  device = *made;
  return result;
}

static void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties) {
  next_properties(physical, properties);
  const char *period = getenv("ODD_PERIOD_NS");
  if (period) properties->limits.timestampPeriod = strtof(period, NULL);
}

static void get_families(VkPhysicalDevice physical, uint32_t *count,
                         VkQueueFamilyProperties *families) {
  next_families(physical, count, families);
  const char *bits = getenv("ODD_VALID_BITS");
  if (families) families->queueCount = 2;
  if (families && bits) families->timestampValidBits = (uint32_t)strtoul(bits, NULL, 10);
}

static VkResult get_extensions(VkPhysicalDevice physical, const char *layer, uint32_t *count,
                               VkExtensionProperties *extensions) {
  const VkResult result = next_extensions(physical, layer, count, extensions);
  for (uint32_t i = 0; extensions && i < *count; i++)
    if (strcmp(extensions[i].extensionName, VK_EXT_DEBUG_MARKER_EXTENSION_NAME) == 0)
      extensions[i].extensionName[0] = 'X';
  return result;
}

static VkResult get_no_domains(VkPhysicalDevice physical, uint32_t *count,
                               VkTimeDomainEXT *domains) {
  (void)physical, (void)domains;
  *count = 0;
  return VK_SUCCESS;
}

static void get_queue(VkDevice handle, uint32_t family, uint32_t index, VkQueue *found) {
  OF_DEVICE(vkGetDeviceQueue)(handle, family, 0, &real_queue);
  *found = index ? (VkQueue)&second_queue : real_queue;
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence) {
  (void)queue;
  return OF_DEVICE(vkQueueSubmit)(real_queue, count, batches, fence);
}

static VkResult submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches,
                        VkFence fence) {
  (void)queue;
  return OF_DEVICE(vkQueueSubmit2)(real_queue, count, batches, fence);
}

#define OFFER(text, function)                                                                      \
  if (strcmp(name, text) == 0) return (PFN_vkVoidFunction)(function)

static PFN_vkVoidFunction of_device(VkDevice handle, const char *name) {
  OFFER("vkGetDeviceProcAddr", of_device);
  OFFER("vkGetDeviceQueue", get_queue);
  OFFER("vkQueueSubmit", submit);
  OFFER("vkQueueSubmit2", submit2);
  return next_of_device(handle, name);
}

static PFN_vkVoidFunction of_instance(VkInstance handle, const char *name) {
  OFFER("vkGetInstanceProcAddr", of_instance);
  OFFER("vkCreateInstance", create_instance);
  OFFER("vkCreateDevice", create_device);
  OFFER("vkEnumerateDeviceExtensionProperties", get_extensions);
  OFFER("vkGetPhysicalDeviceProperties", get_properties);
  OFFER("vkGetPhysicalDeviceQueueFamilyProperties", get_families);
  if (getenv("ODD_NO_CALIBRATION"))
    OFFER("vkGetPhysicalDeviceCalibrateableTimeDomainsEXT", get_no_domains);
  return next_of_instance ? next_of_instance(handle, name) : NULL;
}

VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct) {
  pVersionStruct->pfnGetInstanceProcAddr = of_instance;
  pVersionStruct->pfnGetDeviceProcAddr = of_device;
  return VK_SUCCESS;
}
