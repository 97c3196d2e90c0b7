// Shader modules and pipelines: what names them, and how long they took to make.
#include "os/clock.h"
#include "vulkan/layer.h"

#include <stdio.h>

static lap_vk_object_facts made_since(const lap_vk_device *device, VkObjectType type,
                                      const void *handle, int64_t start_ns) {
  return (lap_vk_object_facts){.key = lap_vk_key(device, type, LAP_VK_ID(handle)),
                               .type = type,
                               .start_ns = start_ns,
                               .end_ns = lap_monotonic_ns(),
                               .holds_up_frame = lap_vk_is_frame_thread};
}

static uint32_t hash_of_code(const VkShaderModuleCreateInfo *info) {
  return (uint32_t)lap_hash_bytes(info->pCode, info->codeSize);
}

VkResult lap_hook_CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                     const VkAllocationCallbacks *allocator, VkShaderModule *made) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  const int64_t start_ns = lap_monotonic_ns();
  const VkResult result = device->next.CreateShaderModule(handle, info, allocator, made);
  if (result != VK_SUCCESS) return result;
  lap_vk_object_facts facts = made_since(device, VK_OBJECT_TYPE_SHADER_MODULE, *made, start_ns);
  facts.code_hash = hash_of_code(info);
  lap_vk_post_object(&facts, LAP_STR(""));
  return result;
}

// A pipeline is named after its first stage, and its fragment stage if it has one.
static void post_pipeline(const lap_vk_device *device, lap_vk_object_facts facts,
                          const VkPipelineShaderStageCreateInfo *stages, uint32_t stage_count) {
  const VkPipelineShaderStageCreateInfo *first = NULL, *fragment = NULL;
  for (const VkPipelineShaderStageCreateInfo *stage = stages; stage && stage < stages + stage_count;
       stage++) {
    const VkShaderModuleCreateInfo *code =
        lap_vk_find_in_chain(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (code) facts.code_hash += hash_of_code(code);
    if (stage->stage == VK_SHADER_STAGE_FRAGMENT_BIT)
      fragment = stage;
    else if (!first)
      first = stage;
  }
  const VkPipelineShaderStageCreateInfo *last = fragment ? fragment : first;
  if (last)
    facts.parent = lap_vk_key(device, VK_OBJECT_TYPE_SHADER_MODULE, LAP_VK_ID(last->module));
  char entry_points[512];
  const int size = snprintf(entry_points, sizeof entry_points, "%.250s%c%.250s",
                            first ? first->pName : "", '\0', fragment ? fragment->pName : "");
  lap_vk_post_object(&facts, (lap_str){entry_points, (size_t)size});
}

static bool is_dynamic(const VkGraphicsPipelineCreateInfo *info, VkDynamicState state) {
  for (uint32_t i = 0; info->pDynamicState && i < info->pDynamicState->dynamicStateCount; i++)
    if (info->pDynamicState->pDynamicStates[i] == state) return true;
  return false;
}

// Vulkan ignores the members of the parts that a pipeline does not define, so they may be garbage.
static VkGraphicsPipelineLibraryFlagsEXT parts_of(const VkGraphicsPipelineCreateInfo *info) {
  const VkGraphicsPipelineLibraryCreateInfoEXT *library = lap_vk_find_in_chain(
      info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
  if (library) return library->flags;
  const VkPipelineLibraryCreateInfoKHR *linked =
      lap_vk_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  return (linked && linked->libraryCount) || info->flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR ? 0
                                                                                              : ~0U;
}

static void post_graphics(const lap_vk_device *device, lap_vk_object_facts facts,
                          const VkGraphicsPipelineCreateInfo *info) {
  const VkGraphicsPipelineLibraryFlagsEXT parts = parts_of(info);
  const uint32_t stage_count =
      parts & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
               VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT)
          ? info->stageCount
          : 0;
  bool has_vertex_stage = false;
  for (uint32_t i = 0; i < stage_count; i++)
    has_vertex_stage |= info->pStages[i].stage == VK_SHADER_STAGE_VERTEX_BIT;
  // A pipeline that is linked from libraries is taken to draw lists, unless a command says
  // otherwise.
  facts.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  facts.has_dynamic_topology =
      parts != ~0U || is_dynamic(info, VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY);
  if (!facts.has_dynamic_topology && has_vertex_stage && info->pInputAssemblyState)
    facts.topology = info->pInputAssemblyState->topology;
  post_pipeline(device, facts, info->pStages, stage_count);
}

// One call may make several pipelines, and fail for some. Each gets an equal part of its time.
static lap_vk_object_facts share_of(const lap_vk_device *device, VkPipeline pipeline,
                                    int64_t start_ns, int64_t end_ns, uint32_t index,
                                    uint32_t count) {
  lap_vk_object_facts facts = made_since(device, VK_OBJECT_TYPE_PIPELINE, pipeline,
                                         start_ns + (end_ns - start_ns) * index / count);
  facts.end_ns = start_ns + (end_ns - start_ns) * (index + 1) / count;
  return facts;
}

VkResult lap_hook_CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                          const VkGraphicsPipelineCreateInfo *infos,
                                          const VkAllocationCallbacks *allocator,
                                          VkPipeline *made) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  const int64_t start_ns = lap_monotonic_ns();
  const VkResult result =
      device->next.CreateGraphicsPipelines(handle, cache, count, infos, allocator, made);
  const int64_t end_ns = lap_monotonic_ns();
  for (uint32_t i = 0; i < count; i++)
    if (made[i])
      post_graphics(device, share_of(device, made[i], start_ns, end_ns, i, count), &infos[i]);
  return result;
}

VkResult lap_hook_CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                         const VkComputePipelineCreateInfo *infos,
                                         const VkAllocationCallbacks *allocator, VkPipeline *made) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  const int64_t start_ns = lap_monotonic_ns();
  const VkResult result =
      device->next.CreateComputePipelines(handle, cache, count, infos, allocator, made);
  const int64_t end_ns = lap_monotonic_ns();
  for (uint32_t i = 0; i < count; i++)
    if (made[i])
      post_pipeline(device, share_of(device, made[i], start_ns, end_ns, i, count), &infos[i].stage,
                    1);
  return result;
}

// Pipelines that a deferred operation makes do not exist yet, so they stay unnamed.
VkResult lap_hook_CreateRayTracingPipelinesKHR(VkDevice handle, VkDeferredOperationKHR operation,
                                               VkPipelineCache cache, uint32_t count,
                                               const VkRayTracingPipelineCreateInfoKHR *infos,
                                               const VkAllocationCallbacks *allocator,
                                               VkPipeline *made) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  const int64_t start_ns = lap_monotonic_ns();
  const VkResult result = device->next.CreateRayTracingPipelinesKHR(handle, operation, cache, count,
                                                                    infos, allocator, made);
  const int64_t end_ns = lap_monotonic_ns();
  for (uint32_t i = 0; result != VK_OPERATION_DEFERRED_KHR && i < count; i++)
    if (made[i])
      post_pipeline(device, share_of(device, made[i], start_ns, end_ns, i, count), infos[i].pStages,
                    infos[i].stageCount);
  return result;
}
