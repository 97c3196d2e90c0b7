// How the Vulkan loader finds the layer's hooks, and how the layer finds the functions after it.
#include "vulkan/layer.h"

lap_handles lap_vk_dispatchers;

typedef struct {
  const char *name;
  size_t offset; // of the next layer's function, in its table
  PFN_vkVoidFunction hook;
} function_entry;

#define HOOK(name) ((PFN_vkVoidFunction)lap_hook_##name)
#define INSTANCE_HOOK(name) {"vk" #name, offsetof(lap_vk_instance_functions, name), HOOK(name)},
#define INSTANCE_CALL(name) {"vk" #name, offsetof(lap_vk_instance_functions, name), NULL},
#define DEVICE_HOOK(name) {"vk" #name, offsetof(lap_vk_device_functions, name), HOOK(name)},
#define DEVICE_CALL(name) {"vk" #name, offsetof(lap_vk_device_functions, name), NULL},
#define DEVICE_ALIAS(name, suffix)                                                                 \
  {"vk" #name #suffix, offsetof(lap_vk_device_functions, name), HOOK(name)},

// clang-format off
static const function_entry INSTANCE_FUNCTIONS[] = {
  {"vkGetPhysicalDeviceProperties2KHR",
   offsetof(lap_vk_instance_functions, GetPhysicalDeviceProperties2), NULL},
  LAP_VK_INSTANCE_HOOKS(INSTANCE_HOOK) LAP_VK_INSTANCE_CALLS(INSTANCE_CALL)};
// The first name that the next layer knows is the one to call. Aliases come first, since it knows
// those only where they are valid, and may know a core name that the program's version lacks.
static const function_entry DEVICE_FUNCTIONS[] = {
  LAP_VK_DEVICE_ALIASES(DEVICE_ALIAS) DEVICE_ALIAS(CmdEndRendering2, KHR)
  DEVICE_ALIAS(CmdEndRendering2, EXT)
  LAP_VK_DEVICE_HOOKS(DEVICE_HOOK) LAP_VK_DEVICE_CALLS(DEVICE_CALL)};
static const function_entry DEBUG_UTILS_FUNCTIONS[] = {LAP_VK_DEBUG_UTILS_HOOKS(DEVICE_HOOK)};
static const function_entry DEBUG_MARKER_FUNCTIONS[] = {LAP_VK_DEBUG_MARKER_HOOKS(DEVICE_HOOK)};
// clang-format on

static void fill_in(void *table, const function_entry *entry, PFN_vkVoidFunction function) {
  PFN_vkVoidFunction known;
  memcpy(&known, (char *)table + entry->offset, sizeof known);
  if (!known) memcpy((char *)table + entry->offset, &function, sizeof function);
}

void lap_vk_load_instance_functions(lap_vk_instance *instance) {
  for (size_t i = 0; i < LAP_COUNT_OF(INSTANCE_FUNCTIONS); i++)
    fill_in(&instance->next, &INSTANCE_FUNCTIONS[i],
            instance->next_lookup(instance->handle, INSTANCE_FUNCTIONS[i].name));
}

void lap_vk_load_device_functions(lap_vk_device *device) {
  for (size_t i = 0; i < LAP_COUNT_OF(DEVICE_FUNCTIONS); i++)
    fill_in(&device->next, &DEVICE_FUNCTIONS[i],
            device->next_lookup(device->handle, DEVICE_FUNCTIONS[i].name));
  for (size_t i = 0; i < LAP_COUNT_OF(DEBUG_UTILS_FUNCTIONS); i++)
    fill_in(&device->next, &DEBUG_UTILS_FUNCTIONS[i],
            device->instance->next_lookup(device->instance->handle, DEBUG_UTILS_FUNCTIONS[i].name));
}

static PFN_vkVoidFunction find_hook(const function_entry *entries, size_t count, const char *name) {
  for (size_t i = 0; i < count; i++)
    if (strcmp(entries[i].name, name) == 0) return entries[i].hook;
  return NULL;
}
#define FIND_HOOK(entries, name) find_hook(entries, LAP_COUNT_OF(entries), name)

// A program finds exactly the functions that it would find without the layer.
static PFN_vkVoidFunction get_device_function(VkDevice handle, const char *name) {
  if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (PFN_vkVoidFunction)get_device_function;
  if (strcmp(name, "vkDestroyDevice") == 0) return HOOK(DestroyDevice);
  const lap_vk_device *device = lap_vk_device_of(handle);
  if (device->hides_calibration && strcmp(name, "vkGetCalibratedTimestampsEXT") == 0) return NULL;
  if (device->plays_debug_marker && FIND_HOOK(DEBUG_MARKER_FUNCTIONS, name))
    return FIND_HOOK(DEBUG_MARKER_FUNCTIONS, name);
  const PFN_vkVoidFunction next = device->next_lookup(handle, name);
  const PFN_vkVoidFunction hook =
      next && device->is_recorded ? FIND_HOOK(DEVICE_FUNCTIONS, name) : NULL;
  return hook ? hook : next;
}

static PFN_vkVoidFunction get_instance_function(VkInstance handle, const char *name) {
  if (strcmp(name, "vkGetInstanceProcAddr") == 0) return (PFN_vkVoidFunction)get_instance_function;
  if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (PFN_vkVoidFunction)get_device_function;
  if (strcmp(name, "vkCreateInstance") == 0) return HOOK(CreateInstance);
  if (strcmp(name, "vkCreateDevice") == 0) return HOOK(CreateDevice);
  const lap_vk_instance *instance = handle ? lap_vk_instance_of(handle) : NULL;
  const PFN_vkVoidFunction next = instance ? instance->next_lookup(handle, name) : NULL;
  if (!next) return NULL;
  PFN_vkVoidFunction hook = FIND_HOOK(INSTANCE_FUNCTIONS, name);
  if (!hook) hook = FIND_HOOK(DEBUG_UTILS_FUNCTIONS, name);
  return hook ? hook : next;
}

// The only symbol that the library exports.
__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct) {
  enum { INTERFACE_VERSION = 2 };
  if (pVersionStruct->loaderLayerInterfaceVersion < INTERFACE_VERSION)
    return VK_ERROR_INITIALIZATION_FAILED;
  pVersionStruct->loaderLayerInterfaceVersion = INTERFACE_VERSION;
  pVersionStruct->pfnGetInstanceProcAddr = get_instance_function;
  pVersionStruct->pfnGetDeviceProcAddr = get_device_function;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
  return VK_SUCCESS;
}

const void *lap_vk_find_in_chain(const void *chain, VkStructureType type) {
  const VkBaseInStructure *link = chain;
  while (link && link->sType != type) link = link->pNext;
  return link;
}
