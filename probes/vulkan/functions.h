// The Vulkan functions that the layer intercepts or calls. Every other call goes past it.
#ifndef LAP_VULKAN_FUNCTIONS_H
#define LAP_VULKAN_FUNCTIONS_H

#include <vulkan/vk_layer.h>

// clang-format off
#define LAP_VK_INSTANCE_HOOKS(X) \
  X(DestroyInstance) X(CreateDevice) X(EnumerateDeviceExtensionProperties) \
  X(GetPhysicalDeviceToolProperties) X(GetPhysicalDeviceToolPropertiesEXT)

#define LAP_VK_INSTANCE_CALLS(X) \
  X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) \
  X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceQueueFamilyProperties) \
  X(GetPhysicalDeviceSurfacePresentModesKHR) X(GetPhysicalDeviceCalibrateableTimeDomainsEXT)

// These belong to an instance extension, so programs also ask the instance for them.
#define LAP_VK_DEBUG_UTILS_HOOKS(X) \
  X(CmdBeginDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT) X(QueueBeginDebugUtilsLabelEXT) \
  X(QueueEndDebugUtilsLabelEXT) X(SetDebugUtilsObjectNameEXT)

// The layer offers this extension itself where the driver lacks it.
#define LAP_VK_DEBUG_MARKER_HOOKS(X) \
  X(CmdDebugMarkerBeginEXT) X(CmdDebugMarkerEndEXT) X(CmdDebugMarkerInsertEXT) \
  X(DebugMarkerSetObjectNameEXT) X(DebugMarkerSetObjectTagEXT)

#define LAP_VK_DEVICE_HOOKS(X) \
  X(GetDeviceQueue) X(GetDeviceQueue2) X(QueueSubmit) X(QueueSubmit2) \
  X(GetFenceStatus) X(WaitForFences) X(WaitSemaphores) X(QueueWaitIdle) X(DeviceWaitIdle) \
  X(CreateSwapchainKHR) X(DestroySwapchainKHR) X(GetSwapchainImagesKHR) X(AcquireNextImageKHR) \
  X(AcquireNextImage2KHR) X(QueuePresentKHR) X(WaitForPresentKHR) \
  X(AllocateMemory) X(FreeMemory) X(CreateBuffer) X(DestroyBuffer) X(CreateImage) X(DestroyImage) \
  X(CreateImageView) X(DestroyImageView) X(CreateFramebuffer) X(DestroyFramebuffer) \
  X(AllocateDescriptorSets) X(CreateRenderPass) X(CreateRenderPass2) X(DestroyRenderPass) \
  X(CreateShaderModule) X(DestroyShaderModule) X(CreateGraphicsPipelines) \
  X(CreateComputePipelines) X(CreateRayTracingPipelinesKHR) X(DestroyPipeline) \
  X(CreateCommandPool) X(DestroyCommandPool) X(AllocateCommandBuffers) X(FreeCommandBuffers) \
  X(BeginCommandBuffer) X(EndCommandBuffer) X(CmdExecuteCommands) X(CmdBindPipeline) \
  X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdNextSubpass) X(CmdNextSubpass2) \
  X(CmdEndRenderPass) X(CmdEndRenderPass2) X(CmdBeginRendering) X(CmdEndRendering) \
  X(CmdSetPrimitiveTopology) X(CmdDraw) X(CmdDrawIndexed) X(CmdDrawIndirect) \
  X(CmdDrawIndexedIndirect) X(CmdDrawIndirectCount) X(CmdDrawIndexedIndirectCount) \
  X(CmdDrawIndirectByteCountEXT) X(CmdDrawMultiEXT) X(CmdDrawMultiIndexedEXT) \
  X(CmdDrawMeshTasksEXT) X(CmdDrawMeshTasksIndirectEXT) X(CmdDrawMeshTasksIndirectCountEXT) \
  X(CmdDispatch) X(CmdDispatchBase) X(CmdDispatchIndirect) X(CmdWaitEvents) X(CmdWaitEvents2) \
  X(CmdTraceRaysKHR) X(CmdTraceRaysIndirectKHR) X(CmdTraceRaysIndirect2KHR) \
  X(CmdBuildAccelerationStructuresKHR) X(CmdBuildAccelerationStructuresIndirectKHR) \
  X(CmdCopyAccelerationStructureKHR) \
  X(CmdCopyBuffer) X(CmdCopyImage) X(CmdCopyBufferToImage) X(CmdCopyImageToBuffer) X(CmdBlitImage) \
  X(CmdResolveImage) X(CmdCopyBuffer2) X(CmdCopyImage2) X(CmdCopyBufferToImage2) \
  X(CmdCopyImageToBuffer2) X(CmdBlitImage2) X(CmdResolveImage2) X(CmdUpdateBuffer) \
  X(CmdFillBuffer) X(CmdClearColorImage) X(CmdClearDepthStencilImage) \
  LAP_VK_DEBUG_UTILS_HOOKS(X) LAP_VK_DEBUG_MARKER_HOOKS(X)

// Other names of a hooked function, from before its extension became part of Vulkan.
#define LAP_VK_DEVICE_ALIASES(X) \
  X(QueueSubmit2, KHR) X(WaitSemaphores, KHR) X(CreateRenderPass2, KHR) X(CmdWaitEvents2, KHR) \
  X(CmdBeginRenderPass2, KHR) X(CmdNextSubpass2, KHR) X(CmdEndRenderPass2, KHR) \
  X(CmdBeginRendering, KHR) X(CmdEndRendering, KHR) X(CmdSetPrimitiveTopology, EXT) \
  X(CmdDrawIndirectCount, KHR) X(CmdDrawIndexedIndirectCount, KHR) X(CmdDrawIndirectCount, AMD) \
  X(CmdDrawIndexedIndirectCount, AMD) X(CmdDispatchBase, KHR) X(CmdCopyBuffer2, KHR) \
  X(CmdCopyImage2, KHR) X(CmdCopyBufferToImage2, KHR) X(CmdCopyImageToBuffer2, KHR) \
  X(CmdBlitImage2, KHR) X(CmdResolveImage2, KHR)

#define LAP_VK_DEVICE_CALLS(X) \
  X(DestroyDevice) X(CreateQueryPool) X(DestroyQueryPool) X(CmdResetQueryPool) \
  X(CmdWriteTimestamp) X(CmdCopyQueryPoolResults) X(CmdPipelineBarrier) \
  X(GetBufferMemoryRequirements) X(BindBufferMemory) X(MapMemory) X(CreateFence) X(DestroyFence) \
  X(ResetFences) X(GetCalibratedTimestampsEXT)
// clang-format on

// Debian 12's headers are older than vkCmdEndRendering2EXT and its KHR twin.
typedef void(VKAPI_PTR *lap_vk_end_rendering2)(VkCommandBuffer, const void *);

#define LAP_VK_MEMBER(name) PFN_vk##name name;
typedef struct {
  LAP_VK_INSTANCE_HOOKS(LAP_VK_MEMBER)
  LAP_VK_INSTANCE_CALLS(LAP_VK_MEMBER)
} lap_vk_instance_functions;

typedef struct {
  LAP_VK_DEVICE_HOOKS(LAP_VK_MEMBER)
  LAP_VK_DEVICE_CALLS(LAP_VK_MEMBER)
  lap_vk_end_rendering2 CmdEndRendering2;
} lap_vk_device_functions;

// lap_hook_NAME runs in place of vkNAME.
#define LAP_VK_DECLARE_HOOK(name) __typeof__(vk##name) lap_hook_##name;
LAP_VK_INSTANCE_HOOKS(LAP_VK_DECLARE_HOOK)
LAP_VK_DEVICE_HOOKS(LAP_VK_DECLARE_HOOK)
LAP_VK_DECLARE_HOOK(CreateInstance)
LAP_VK_DECLARE_HOOK(DestroyDevice)
void lap_hook_CmdEndRendering2(VkCommandBuffer handle, const void *info);

#endif
