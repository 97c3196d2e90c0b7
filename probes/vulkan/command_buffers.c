// Command pools and buffers from their creation to their end, and which recordings are followed.
#include "vulkan/layer.h"

// After this many recordings that were used once, the next is expected to be used once too.
enum { SINGLE_USES_OF_A_BUFFER = 2, SINGLE_USES_OF_A_POOL = 8 };

lap_handles lap_vk_buffers;

// ---- Pools ----

// Needs the device's lock. Returns the number of pools if there is no such pool.
static uint32_t index_of_pool(const lap_vk_device *device, VkCommandPool handle) {
  uint32_t index = 0;
  while (index < device->pools.count && device->pools.items[index]->handle != handle) index++;
  return index;
}

static uint64_t key_of_pool(const lap_vk_device *device, VkCommandPool handle) {
  return lap_vk_key(device, VK_OBJECT_TYPE_COMMAND_POOL, LAP_VK_ID(handle));
}

VkResult lap_hook_CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo *info,
                                    const VkAllocationCallbacks *allocator, VkCommandPool *made) {
  lap_vk_device *device = lap_vk_device_of(handle);
  const VkResult result = device->next.CreateCommandPool(handle, info, allocator, made);
  lap_vk_pool *pool = result == VK_SUCCESS && info->queueFamilyIndex < device->families.count
                          ? lap_counted(calloc(1, sizeof *pool))
                          : NULL;
  if (!pool) return result;
  pool->handle = *made;
  pool->family = info->queueFamilyIndex;
  pool->is_protected = info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT;
  pthread_mutex_lock(&device->mutex);
  const bool is_listed = LAP_APPEND(device->pools, pool);
  pthread_mutex_unlock(&device->mutex);
  if (is_listed)
    lap_handles_add(&lap_vk_buffers, key_of_pool(device, *made), pool);
  else
    free(pool);
  return result;
}

static void free_buffer(lap_vk_buffer *buffer) {
  lap_vk_pool *pool = buffer->pool;
  if (buffer->was_begun) pool->single_uses = buffer->use_count > 1 ? 0 : pool->single_uses + 1;
  lap_vk_buffer *moved = pool->buffers.items[--pool->buffers.count];
  pool->buffers.items[moved->index = buffer->index] = moved;
  lap_handles_remove(&lap_vk_buffers, LAP_VK_ID(buffer->handle));
  lap_vk_give_back_blocks(&pool->free_blocks, &buffer->blocks);
  LAP_RELEASE(buffer->events);
  LAP_RELEASE(buffer->written);
  LAP_RELEASE(buffer->unreset);
  free(buffer);
}

// Needs the device's lock.
static void free_pool(lap_vk_device *device, uint32_t index) {
  lap_vk_pool *pool = device->pools.items[index];
  device->pools.items[index] = device->pools.items[--device->pools.count];
  lap_handles_remove(&lap_vk_buffers, key_of_pool(device, pool->handle));
  for (uint32_t i = pool->buffers.count; i-- > 0;) free_buffer(pool->buffers.items[i]);
  LAP_EACH (const lap_vk_queries, block, pool->free_blocks)
    (void)LAP_APPEND(device->free_blocks, *block);
  LAP_RELEASE(pool->free_blocks);
  LAP_RELEASE(pool->buffers);
  free(pool);
}

void lap_hook_DestroyCommandPool(VkDevice handle, VkCommandPool pool,
                                 const VkAllocationCallbacks *allocator) {
  lap_vk_device *device = lap_vk_device_of(handle);
  pthread_mutex_lock(&device->mutex);
  const uint32_t index = index_of_pool(device, pool);
  if (index < device->pools.count) free_pool(device, index);
  pthread_mutex_unlock(&device->mutex);
  device->next.DestroyCommandPool(handle, pool, allocator);
}

void lap_vk_free_pools(lap_vk_device *device) {
  while (device->pools.count) free_pool(device, device->pools.count - 1);
  LAP_RELEASE(device->pools);
}

// ---- Buffers ----

VkResult lap_hook_AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                                         VkCommandBuffer *made) {
  lap_vk_device *device = lap_vk_device_of(handle);
  const VkResult result = device->next.AllocateCommandBuffers(handle, info, made);
  lap_vk_pool *pool = lap_handles_find(&lap_vk_buffers, key_of_pool(device, info->commandPool));
  for (uint32_t i = 0; result == VK_SUCCESS && pool && i < info->commandBufferCount; i++) {
    lap_vk_buffer *buffer = lap_counted(calloc(1, sizeof *buffer));
    if (!buffer || !LAP_APPEND(pool->buffers, buffer)) {
      free(buffer);
      break;
    }
    buffer->next = &device->next;
    buffer->handle = made[i];
    buffer->device = device;
    buffer->pool = pool;
    buffer->index = pool->buffers.count - 1;
    buffer->is_secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
    buffer->single_uses = pool->single_uses >= SINGLE_USES_OF_A_POOL ? SINGLE_USES_OF_A_BUFFER : 0;
    if (!lap_handles_add(&lap_vk_buffers, LAP_VK_ID(made[i]), buffer)) free_buffer(buffer);
  }
  return result;
}

void lap_hook_FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                                 const VkCommandBuffer *handles) {
  for (uint32_t i = 0; i < count; i++) {
    lap_vk_buffer *buffer =
        handles[i] ? lap_handles_find(&lap_vk_buffers, LAP_VK_ID(handles[i])) : NULL;
    if (buffer) free_buffer(buffer);
  }
  lap_vk_device_of(handle)->next.FreeCommandBuffers(handle, pool, count, handles);
}

static uint32_t gaps_of(const lap_vk_buffer *buffer) {
  return (uint32_t)buffer->pool->is_protected << LAP_VK_PROTECTED |
         (uint32_t)buffer->device->uses_device_group << LAP_VK_DEVICE_GROUP;
}

static void choose_timestamps(lap_vk_buffer *buffer, const VkCommandBufferBeginInfo *info,
                              bool is_single_use) {
  const lap_vk_device *device = buffer->device;
  const lap_vk_family *family = &device->families.items[buffer->pool->family];
  lap_vk_recorded *now = &buffer->now;
  now->gaps = gaps_of(buffer);
  now->lists_draws = device->detail == LAP_DETAIL_DRAW;
  // A secondary buffer that runs twice in one submit would overwrite its own timestamps.
  now->is_timed = family->is_timed && !now->gaps && !(buffer->is_secondary && now->is_simultaneous);
  now->splits = device->detail >= LAP_DETAIL_DISPATCH && now->is_timed &&
                (!is_single_use || lap_vk_recording.splits);
  now->is_sample = now->splits && is_single_use;
  // A reset from another queue could hold this queue's copy of the results up for good.
  now->stays_whole = now->is_simultaneous && (family->queue_count > 1 || buffer->is_secondary);
  now->needs_reset = now->splits && now->lists_draws && !now->stays_whole;
  if (buffer->is_secondary && info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT)
    lap_vk_inherit_render_pass(buffer, info->pInheritanceInfo);
}

// Between segments only a buffer that may still be in use when one opens needs timestamps.
VkResult lap_hook_BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  const VkResult result = buffer->next->BeginCommandBuffer(handle, info);
  if (!buffer->pool) return result;
  lap_vk_is_frame_thread = true;
  lap_vk_follow_command();
  if (buffer->was_begun) buffer->single_uses = buffer->use_count > 1 ? 0 : buffer->single_uses + 1;
  if (buffer->now.query_count) buffer->expected_queries = buffer->now.query_count;
  buffer->was_begun = true;
  atomic_store_explicit(&buffer->use_count, 0, memory_order_relaxed);
  buffer->events.count = buffer->written.count = buffer->unreset.count = 0;
  const bool is_one_time = info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
  const bool is_single_use = is_one_time || buffer->single_uses >= SINGLE_USES_OF_A_BUFFER;
  buffer->now = (lap_vk_recorded){
      .is_followed = result == VK_SUCCESS && !lap_vk_recording.is_over &&
                     (!is_single_use || lap_vk_segment_is_near()),
      .is_one_time = is_one_time,
      .is_simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
      .topology = LAP_VK_NO_TOPOLOGY};
  if (buffer->now.is_followed) choose_timestamps(buffer, info, is_single_use);
  return result;
}

VkResult lap_hook_EndCommandBuffer(VkCommandBuffer handle) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  lap_vk_end_run(buffer);
  return buffer->next->EndCommandBuffer(handle);
}
