// Counts draws and their triangles. At detail `draw` it also writes a timestamp before each.
#include "vulkan/layer.h"

// Draws with one pipeline add up in one event, except at detail `draw`. Returns the event, or NULL
// if memory runs out.
static lap_vk_event *note_draws(lap_vk_buffer *buffer, uint32_t count, bool is_indirect) {
  lap_vk_recorded *now = &buffer->now;
  const uint64_t pipeline = LAP_VK_ID(now->graphics_pipeline);
  const uint8_t detail = is_indirect ? LAP_VK_INDIRECT : now->topology;
  lap_vk_event *event = now->last_work ? &buffer->events.items[now->last_work - 1] : NULL;
  if (!now->last_work || event->object != pipeline || event->detail != detail) {
    const uint8_t extra = now->lists_draws ? 2 : 1;
    event = lap_vk_add_event(
        buffer,
        (lap_vk_event){.type = LAP_VK_DRAWS, .detail = detail, .extra = extra, .object = pipeline});
    if (!event) return NULL;
    event[1] = event[extra] = (lap_vk_event){.list_triangles = 0, .strip_triangles = 0};
    if (now->lists_draws) event[2].stays_whole = now->stays_whole;
    if (!now->lists_draws) now->last_work = buffer->events.count - 1;
    if (now->needs_reset && now->view_count) lap_vk_write_timestamp(buffer, event, now->view_count);
  }
  event->count += count;
  return event;
}

// `place` is where its vertices or indices begin, which tells it from other draws of its pipeline.
static void add_draw(lap_vk_event *event, uint32_t vertices, uint32_t instances, uint32_t place) {
  if (!event) return;
  const uint32_t in_list = vertices / 3;
  event[1].list_triangles += (double)in_list * instances;
  event[1].strip_triangles += in_list ? (double)(vertices - 2) * instances : 0;
  if (event->extra < 2) return;
  event[2].vertices += vertices;
  event[2].instances = instances;
  event[2].place = place;
}

static inline const lap_vk_device_functions *before_draw(VkCommandBuffer handle, uint32_t vertices,
                                                         uint32_t instances, uint32_t place) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  if (buffer->now.is_followed) add_draw(note_draws(buffer, 1, false), vertices, instances, place);
  return buffer->next;
}

// A call whose size only the GPU knows counts once, however many draws it stands for.
static const lap_vk_device_functions *before_indirect_draw(VkCommandBuffer handle) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  if (buffer->now.is_followed) note_draws(buffer, 1, true);
  return buffer->next;
}

void lap_hook_CmdSetPrimitiveTopology(VkCommandBuffer handle, VkPrimitiveTopology topology) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  if (buffer->now.is_followed) buffer->now.topology = (uint8_t)topology;
  buffer->next->CmdSetPrimitiveTopology(handle, topology);
}

void lap_hook_CmdDraw(VkCommandBuffer handle, uint32_t vertices, uint32_t instances,
                      uint32_t first_vertex, uint32_t first_instance) {
  before_draw(handle, vertices, instances, first_vertex)
      ->CmdDraw(handle, vertices, instances, first_vertex, first_instance);
}

void lap_hook_CmdDrawIndexed(VkCommandBuffer handle, uint32_t indices, uint32_t instances,
                             uint32_t first_index, int32_t vertex_offset, uint32_t first_instance) {
  before_draw(handle, indices, instances, first_index)
      ->CmdDrawIndexed(handle, indices, instances, first_index, vertex_offset, first_instance);
}

// Both kinds of entry begin with the first vertex or index, and their count.
static const lap_vk_device_functions *before_multi_draw(VkCommandBuffer handle, uint32_t count,
                                                        const void *entries, size_t stride,
                                                        uint32_t instances) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  lap_vk_event *event = buffer->now.is_followed && count ? note_draws(buffer, count, false) : NULL;
  for (uint32_t i = 0; event && i < count; i++) {
    VkMultiDrawInfoEXT entry;
    memcpy(&entry, (const char *)entries + i * stride, sizeof entry);
    add_draw(event, entry.vertexCount, instances, entry.firstVertex);
  }
  return buffer->next;
}

void lap_hook_CmdDrawMultiEXT(VkCommandBuffer handle, uint32_t count,
                              const VkMultiDrawInfoEXT *entries, uint32_t instances,
                              uint32_t first_instance, uint32_t stride) {
  before_multi_draw(handle, count, entries, stride, instances)
      ->CmdDrawMultiEXT(handle, count, entries, instances, first_instance, stride);
}

void lap_hook_CmdDrawMultiIndexedEXT(VkCommandBuffer handle, uint32_t count,
                                     const VkMultiDrawIndexedInfoEXT *entries, uint32_t instances,
                                     uint32_t first_instance, uint32_t stride,
                                     const int32_t *vertex_offset) {
  before_multi_draw(handle, count, entries, stride, instances)
      ->CmdDrawMultiIndexedEXT(handle, count, entries, instances, first_instance, stride,
                               vertex_offset);
}

#define INDIRECT_HOOK(name)                                                                        \
  void lap_hook_##name(VkCommandBuffer handle, VkBuffer arguments, VkDeviceSize offset,            \
                       uint32_t count, uint32_t stride) {                                          \
    before_indirect_draw(handle)->name(handle, arguments, offset, count, stride);                  \
  }
INDIRECT_HOOK(CmdDrawIndirect)
INDIRECT_HOOK(CmdDrawIndexedIndirect)
INDIRECT_HOOK(CmdDrawMeshTasksIndirectEXT)

#define INDIRECT_COUNT_HOOK(name)                                                                  \
  void lap_hook_##name(VkCommandBuffer handle, VkBuffer arguments, VkDeviceSize offset,            \
                       VkBuffer counts, VkDeviceSize count_offset, uint32_t most,                  \
                       uint32_t stride) {                                                          \
    before_indirect_draw(handle)->name(handle, arguments, offset, counts, count_offset, most,      \
                                       stride);                                                    \
  }
INDIRECT_COUNT_HOOK(CmdDrawIndirectCount)
INDIRECT_COUNT_HOOK(CmdDrawIndexedIndirectCount)
INDIRECT_COUNT_HOOK(CmdDrawMeshTasksIndirectCountEXT)

void lap_hook_CmdDrawIndirectByteCountEXT(VkCommandBuffer handle, uint32_t instances,
                                          uint32_t first_instance, VkBuffer counters,
                                          VkDeviceSize offset, uint32_t counter_offset,
                                          uint32_t stride) {
  before_indirect_draw(handle)->CmdDrawIndirectByteCountEXT(
      handle, instances, first_instance, counters, offset, counter_offset, stride);
}

// A mesh shader decides its own triangles.
void lap_hook_CmdDrawMeshTasksEXT(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z) {
  before_indirect_draw(handle)->CmdDrawMeshTasksEXT(handle, x, y, z);
}
