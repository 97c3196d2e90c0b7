// The begin and end of passes, and the work outside render passes: dispatches and ray tracing.
//
// Vulkan has no compute pass. The layer takes a run of dispatches for one, up to the next debug
// label or other kind of work.
#include "vulkan/layer.h"

void lap_vk_end_pass(lap_vk_buffer *buffer) {
  buffer->now.place = LAP_VK_OUTSIDE;
  lap_vk_write_timestamp(buffer, lap_vk_add_event(buffer, (lap_vk_event){.type = LAP_VK_PASS_END}),
                         1);
}

void lap_vk_begin_pass(lap_vk_buffer *buffer, lap_vk_pass_kind kind, uint32_t facts,
                       uint64_t object) {
  lap_vk_recorded *now = &buffer->now;
  if (now->place != LAP_VK_OUTSIDE) lap_vk_end_pass(buffer);
  now->place = kind == LAP_VK_RENDER ? LAP_VK_IN_RENDER_PASS : LAP_VK_IN_RUN;
  now->run_kind = kind;
  now->run_target = object;
  now->has_work = false;
  now->pass_count++;
  const lap_vk_event event = {
      .type = LAP_VK_PASS, .detail = (uint8_t)kind, .count = facts, .object = object};
  lap_vk_write_timestamp(buffer, lap_vk_add_event(buffer, event), 1);
}

void lap_hook_CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point,
                              VkPipeline pipeline) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  lap_vk_recorded *now = &buffer->now;
  if (now->is_followed) {
    if (point == VK_PIPELINE_BIND_POINT_GRAPHICS) now->graphics_pipeline = pipeline;
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE) now->compute_pipeline = pipeline;
    if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR) now->ray_pipeline = pipeline;
  }
  buffer->next->CmdBindPipeline(handle, point, pipeline);
}

// ---- Dispatches ----

static void note_dispatch(lap_vk_buffer *buffer, uint8_t detail, uint32_t size_hash) {
  lap_vk_recorded *now = &buffer->now;
  if (now->place == LAP_VK_OUTSIDE ||
      (now->place == LAP_VK_IN_RUN && now->run_kind != LAP_VK_COMPUTE))
    lap_vk_begin_pass(buffer, LAP_VK_COMPUTE, now->splits ? LAP_VK_PASS_HAS_PIECES : 0, 0);
  lap_vk_event *event =
      lap_vk_add_event(buffer, (lap_vk_event){.type = LAP_VK_DISPATCH,
                                              .detail = detail,
                                              .count = size_hash,
                                              .object = LAP_VK_ID(now->compute_pipeline)});
  if (now->splits && now->has_work && now->place == LAP_VK_IN_RUN)
    lap_vk_write_timestamp(buffer, event, 1);
  now->has_work = true;
}

static inline const lap_vk_device_functions *before_dispatch(VkCommandBuffer handle, uint32_t x,
                                                             uint32_t y, uint32_t z) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  if (buffer->now.is_followed) note_dispatch(buffer, 0, (z * 0x9E3779B1U + y) * 0x9E3779B1U + x);
  return buffer->next;
}

void lap_hook_CmdDispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z) {
  before_dispatch(handle, x, y, z)->CmdDispatch(handle, x, y, z);
}

void lap_hook_CmdDispatchBase(VkCommandBuffer handle, uint32_t base_x, uint32_t base_y,
                              uint32_t base_z, uint32_t x, uint32_t y, uint32_t z) {
  before_dispatch(handle, x, y, z)->CmdDispatchBase(handle, base_x, base_y, base_z, x, y, z);
}

void lap_hook_CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer arguments, VkDeviceSize offset) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  if (buffer->now.is_followed) note_dispatch(buffer, LAP_VK_INDIRECT, 0);
  buffer->next->CmdDispatchIndirect(handle, arguments, offset);
}

// An event may be set by the host much later, and that wait is no part of the run before it.

void lap_hook_CmdWaitEvents(VkCommandBuffer handle, uint32_t count, const VkEvent *events,
                            VkPipelineStageFlags from, VkPipelineStageFlags to,
                            uint32_t memory_count, const VkMemoryBarrier *memory,
                            uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                            uint32_t image_count, const VkImageMemoryBarrier *images) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  lap_vk_end_run(buffer);
  buffer->next->CmdWaitEvents(handle, count, events, from, to, memory_count, memory, buffer_count,
                              buffers, image_count, images);
}

void lap_hook_CmdWaitEvents2(VkCommandBuffer handle, uint32_t count, const VkEvent *events,
                             const VkDependencyInfo *dependencies) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  lap_vk_end_run(buffer);
  buffer->next->CmdWaitEvents2(handle, count, events, dependencies);
}

// ---- Ray tracing ----

// Calls of one kind in a row are one pass, if they have one pipeline.
static const lap_vk_device_functions *before_ray_work(VkCommandBuffer handle,
                                                      lap_vk_pass_kind kind) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  const lap_vk_recorded *now = &buffer->now;
  const uint64_t pipeline = kind == LAP_VK_TRACE_RAYS ? LAP_VK_ID(now->ray_pipeline) : 0;
  if (now->is_followed &&
      (now->place != LAP_VK_IN_RUN || now->run_kind != kind || now->run_target != pipeline))
    lap_vk_begin_pass(buffer, kind, 0, pipeline);
  return buffer->next;
}

typedef const VkStridedDeviceAddressRegionKHR *shader_table;

void lap_hook_CmdTraceRaysKHR(VkCommandBuffer handle, shader_table generation, shader_table miss,
                              shader_table hit, shader_table callable, uint32_t width,
                              uint32_t height, uint32_t depth) {
  before_ray_work(handle, LAP_VK_TRACE_RAYS)
      ->CmdTraceRaysKHR(handle, generation, miss, hit, callable, width, height, depth);
}

void lap_hook_CmdTraceRaysIndirectKHR(VkCommandBuffer handle, shader_table generation,
                                      shader_table miss, shader_table hit, shader_table callable,
                                      VkDeviceAddress arguments) {
  before_ray_work(handle, LAP_VK_TRACE_RAYS)
      ->CmdTraceRaysIndirectKHR(handle, generation, miss, hit, callable, arguments);
}

void lap_hook_CmdTraceRaysIndirect2KHR(VkCommandBuffer handle, VkDeviceAddress arguments) {
  before_ray_work(handle, LAP_VK_TRACE_RAYS)->CmdTraceRaysIndirect2KHR(handle, arguments);
}

void lap_hook_CmdBuildAccelerationStructuresKHR(
    VkCommandBuffer handle, uint32_t count,
    const VkAccelerationStructureBuildGeometryInfoKHR *infos,
    const VkAccelerationStructureBuildRangeInfoKHR *const *ranges) {
  before_ray_work(handle, LAP_VK_BUILD_STRUCTURES)
      ->CmdBuildAccelerationStructuresKHR(handle, count, infos, ranges);
}

void lap_hook_CmdBuildAccelerationStructuresIndirectKHR(
    VkCommandBuffer handle, uint32_t count,
    const VkAccelerationStructureBuildGeometryInfoKHR *infos, const VkDeviceAddress *arguments,
    const uint32_t *strides, const uint32_t *const *most_primitives) {
  before_ray_work(handle, LAP_VK_BUILD_STRUCTURES)
      ->CmdBuildAccelerationStructuresIndirectKHR(handle, count, infos, arguments, strides,
                                                  most_primitives);
}

void lap_hook_CmdCopyAccelerationStructureKHR(VkCommandBuffer handle,
                                              const VkCopyAccelerationStructureInfoKHR *info) {
  before_ray_work(handle, LAP_VK_COPY_STRUCTURE)->CmdCopyAccelerationStructureKHR(handle, info);
}
