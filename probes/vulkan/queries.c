// Gives command buffers their timestamp queries, in small blocks of large query pools.
//
// A buffer resets its own queries where it can, so it is valid however often it is submitted. It
// keeps its blocks when it is recorded again, and a freed buffer leaves them to its command pool.
// So the device's lock is taken only while a command pool still grows.
#include "vulkan/layer.h"

enum { BLOCK_QUERIES = 32, POOL_BLOCKS = 256, MOST_QUERY_POOLS = 256 };

void lap_vk_give_back_blocks(lap_vk_blocks *to, lap_vk_blocks *from) {
  while (from->count && LAP_APPEND(*to, from->items[from->count - 1])) from->count--;
  LAP_RELEASE(*from);
}

// Needs the device's lock.
static void add_query_pool(lap_vk_device *device) {
  const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                      .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                      .queryCount = POOL_BLOCKS * BLOCK_QUERIES};
  VkQueryPool pool;
  if (device->query_pools.count == MOST_QUERY_POOLS ||
      !LAP_RESERVE(device->query_pools, device->query_pools.count + 1) ||
      !LAP_RESERVE(device->free_blocks, POOL_BLOCKS) ||
      device->next.CreateQueryPool(device->handle, &info, NULL, &pool) != VK_SUCCESS)
    return;
  device->query_pools.items[device->query_pools.count++] = pool;
  for (uint32_t block = POOL_BLOCKS; block-- > 0;)
    device->free_blocks.items[device->free_blocks.count++] =
        (lap_vk_queries){pool, block * BLOCK_QUERIES, BLOCK_QUERIES};
}

static bool move_block(lap_vk_blocks *to, lap_vk_blocks *from) {
  if (!from->count || !LAP_APPEND(*to, from->items[from->count - 1])) return false;
  from->count--;
  return true;
}

// The block that the buffer would use next, or NULL if there is none to be had.
static const lap_vk_queries *next_block(lap_vk_buffer *buffer) {
  lap_vk_device *device = buffer->device;
  if (buffer->now.used_blocks == buffer->blocks.count &&
      !move_block(&buffer->blocks, &buffer->pool->free_blocks)) {
    pthread_mutex_lock(&device->mutex);
    if (!device->free_blocks.count) add_query_pool(device);
    const bool has_block = move_block(&buffer->blocks, &device->free_blocks);
    pthread_mutex_unlock(&device->mutex);
    if (!has_block) return NULL;
  }
  return &buffer->blocks.items[buffer->now.used_blocks];
}

static bool continues(const lap_vk_queries *run, const lap_vk_queries *next) {
  return next->pool == run->pool && next->first == run->first + run->count;
}

// Takes as many neighbouring blocks as the buffer is likely to need, so that one command resets
// them.
static bool take_queries(lap_vk_buffer *buffer) {
  lap_vk_recorded *now = &buffer->now;
  const uint32_t taken = now->used_blocks * BLOCK_QUERIES;
  const uint32_t wanted =
      buffer->expected_queries > taken ? buffer->expected_queries - taken : taken;
  const lap_vk_queries *block = next_block(buffer);
  if (!block) return false;
  lap_vk_queries run = *block;
  for (now->used_blocks++;
       run.count < wanted && (block = next_block(buffer)) && continues(&run, block);
       now->used_blocks++)
    run.count += BLOCK_QUERIES;
  if (!now->needs_reset)
    buffer->next->CmdResetQueryPool(buffer->handle, run.pool, run.first, run.count);
  else if (!LAP_APPEND(buffer->unreset, run))
    return false;
  now->unused = run;
  return true;
}

static bool note_written(lap_vk_buffer *buffer, lap_vk_queries queries) {
  uint32_t run_count = buffer->written.count;
  if (run_count && continues(&buffer->written.items[run_count - 1], &queries))
    buffer->written.items[run_count - 1].count += queries.count;
  else if (!LAP_APPEND(buffer->written, queries))
    return false;
  buffer->now.query_count += queries.count;
  return true;
}

void lap_vk_write_timestamp(lap_vk_buffer *buffer, lap_vk_event *event, uint8_t view_count) {
  lap_vk_recorded *now = &buffer->now;
  if (!now->is_timed || !event) return;
  if ((now->unused.count < view_count && !take_queries(buffer)) ||
      !note_written(buffer, (lap_vk_queries){now->unused.pool, now->unused.first, 1})) {
    now->gaps |= 1U << LAP_VK_NO_QUERIES;
    return;
  }
  const uint32_t query = now->unused.first;
  now->unused.first += view_count;
  now->unused.count -= view_count;
  event->has_timestamp = true;
  if (event->type > LAP_VK_PASS_END && !lap_vk_recording.has_split)
    lap_vk_recording.has_split = true;
  // At this stage a pass begins when the work before it has ended, as in wgpu's own timestamps.
  buffer->next->CmdWriteTimestamp(buffer->handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                  now->unused.pool, query);
}

void lap_vk_adopt_queries(lap_vk_buffer *buffer, const lap_vk_buffer *secondary) {
  LAP_EACH (const lap_vk_queries, queries, secondary->written)
    buffer->now.is_incomplete |= !note_written(buffer, *queries);
  LAP_EACH (const lap_vk_queries, queries, secondary->unreset)
    buffer->now.is_incomplete |= !LAP_APPEND(buffer->unreset, *queries);
}

void lap_vk_destroy_queries(lap_vk_device *device) {
  LAP_EACH (VkQueryPool, pool, device->query_pools)
    device->next.DestroyQueryPool(device->handle, *pool, NULL);
  LAP_RELEASE(device->query_pools);
  LAP_RELEASE(device->free_blocks);
}
