#include "vulkan/layer.h"

enum { PAGE_RESULTS = 16384, PAGE_COMMANDS = 32, MOST_PAGES = 128 };
#define LONGEST_FENCE_WAIT_NS (2 * LAP_SECOND_NS)

static void destroy_page(const lap_vk_device *device, lap_vk_page *page) {
  if (page->is_fenced)
    device->next.WaitForFences(device->handle, 1, &page->fence, true, LONGEST_FENCE_WAIT_NS);
  device->next.DestroyFence(device->handle, page->fence, NULL);
  device->next.DestroyCommandPool(device->handle, page->pool, NULL);
  device->next.DestroyBuffer(device->handle, page->buffer, NULL);
  device->next.FreeMemory(device->handle, page->memory, NULL);
  LAP_RELEASE(page->commands);
  free(page);
}

// Every buffer can have coherent memory. Cached memory is much quicker to read.
static uint32_t memory_type_for(const lap_vk_device *device, uint32_t allowed_types) {
  const VkFlags needed = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  uint32_t first = UINT32_MAX;
  for (uint32_t type = 0; type < device->memory.memoryTypeCount; type++) {
    const VkFlags flags = device->memory.memoryTypes[type].propertyFlags;
    if (!(allowed_types >> type & 1) || (flags & needed) != needed ||
        flags & VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD)
      continue;
    if (flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT) return type;
    first = LAP_MIN(first, type);
  }
  return first;
}

// A handle is undefined after a call that failed, so each is kept only on success.
static bool create_results(const lap_vk_device *device, lap_vk_page *page) {
  const lap_vk_device_functions *vk = &device->next;
  const VkBufferCreateInfo buffer_info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                          .size = page->capacity * sizeof(lap_vk_result),
                                          .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VkBuffer buffer;
  if (vk->CreateBuffer(device->handle, &buffer_info, NULL, &buffer) != VK_SUCCESS) return false;
  page->buffer = buffer;
  VkMemoryRequirements needs;
  vk->GetBufferMemoryRequirements(device->handle, buffer, &needs);
  const VkMemoryAllocateInfo memory_info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL,
                                            needs.size,
                                            memory_type_for(device, needs.memoryTypeBits)};
  VkDeviceMemory memory;
  if (memory_info.memoryTypeIndex == UINT32_MAX ||
      vk->AllocateMemory(device->handle, &memory_info, NULL, &memory) != VK_SUCCESS)
    return false;
  page->memory = memory;
  void *mapped;
  if (vk->BindBufferMemory(device->handle, buffer, memory, 0) != VK_SUCCESS ||
      vk->MapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, &mapped) != VK_SUCCESS)
    return false;
  page->results = memset(mapped, 0, buffer_info.size);
  return true;
}

static lap_vk_page *create_page(const lap_vk_queue *queue, uint32_t capacity) {
  const lap_vk_device *device = queue->device;
  lap_vk_page *page = lap_counted(calloc(1, sizeof *page));
  if (!page) return NULL;
  page->capacity = capacity;
  const VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                             VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                             queue->family};
  const VkFenceCreateInfo fence_info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  VkCommandPool pool;
  VkFence fence;
  if (device->next.CreateCommandPool(device->handle, &pool_info, NULL, &pool) == VK_SUCCESS)
    page->pool = pool;
  if (device->next.CreateFence(device->handle, &fence_info, NULL, &fence) == VK_SUCCESS)
    page->fence = fence;
  if (page->pool && page->fence && create_results(device, page)) return page;
  destroy_page(device, page);
  return NULL;
}

// The program's own fences cannot be used, as it may reset them at any time.
static bool close_page(lap_vk_queue *queue) {
  lap_vk_pages *pages = &queue->pages;
  if (!LAP_RESERVE(pages->closed, pages->closed.count + 1) ||
      queue->device->next.QueueSubmit(queue->handle, 0, NULL, pages->open->fence) != VK_SUCCESS)
    return false;
  pages->open->is_fenced = true;
  pages->closed.items[pages->closed.count++] = pages->open;
  pages->open = NULL;
  return true;
}

// NULL if the oldest page is still in use.
static lap_vk_page *take_oldest_page(lap_vk_queue *queue) {
  const lap_vk_device *device = queue->device;
  lap_vk_pages *pages = &queue->pages;
  lap_vk_page *page = pages->closed.count ? pages->closed.items[0] : NULL;
  if (!page || page->unread_submits ||
      device->next.GetFenceStatus(device->handle, page->fence) != VK_SUCCESS ||
      device->next.ResetFences(device->handle, 1, &page->fence) != VK_SUCCESS)
    return NULL;
  memmove(pages->closed.items, pages->closed.items + 1,
          --pages->closed.count * sizeof(lap_vk_page *));
  page->is_fenced = false;
  page->used_commands = page->used_results = 0;
  return page;
}

lap_vk_page *lap_vk_open_page(lap_vk_queue *queue, uint32_t result_count) {
  lap_vk_pages *pages = &queue->pages;
  if (pages->open && pages->open->used_commands < PAGE_COMMANDS &&
      result_count <= pages->open->capacity - pages->open->used_results)
    return pages->open;
  if (pages->open && !close_page(queue)) return NULL;
  pages->open = take_oldest_page(queue);
  // Other threads may still look at a page's results, so one that is too small is not destroyed.
  if (pages->open && pages->open->capacity < result_count && !close_page(queue)) return NULL;
  if (!pages->open && pages->closed.count < MOST_PAGES)
    pages->open = create_page(queue, LAP_MAX(PAGE_RESULTS, 2 * result_count));
  return pages->open;
}

// ---- The layer's own command buffers ----

static lap_vk_own_buffer *next_own_buffer(lap_vk_queue *queue) {
  const lap_vk_device *device = queue->device;
  lap_vk_page *page = queue->pages.open;
  if (page->used_commands == page->commands.count) {
    const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                              page->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer added;
    if (!LAP_RESERVE(page->commands, page->commands.count + 1) ||
        device->next.AllocateCommandBuffers(device->handle, &info, &added) != VK_SUCCESS ||
        device->set_loader_data(device->handle, added) != VK_SUCCESS)
      return NULL;
    page->commands.items[page->commands.count++] = (lap_vk_own_buffer){added, 0};
  }
  return &page->commands.items[page->used_commands++];
}

static void record_resets(const lap_vk_queue *queue, VkCommandBuffer commands,
                          const lap_vk_blocks *all) {
  LAP_EACH (const lap_vk_queries, queries, *all)
    queue->device->next.CmdResetQueryPool(commands, queries->pool, queries->first, queries->count);
}

static void record_copies(const lap_vk_queue *queue, VkCommandBuffer commands,
                          const lap_vk_blocks *all) {
  const lap_vk_device_functions *vk = &queue->device->next;
  const lap_vk_page *page = queue->pages.open;
  VkDeviceSize offset = page->used_results * sizeof(lap_vk_result);
  LAP_EACH (const lap_vk_queries, queries, *all) {
    vk->CmdCopyQueryPoolResults(commands, queries->pool, queries->first, queries->count,
                                page->buffer, offset, sizeof(lap_vk_result),
                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT |
                                    VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    offset += queries->count * sizeof(lap_vk_result);
  }
  const VkBufferMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                         .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                         .dstAccessMask = VK_ACCESS_HOST_READ_BIT,
                                         .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                         .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                         .buffer = page->buffer,
                                         .size = VK_WHOLE_SIZE};
  vk->CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 0,
                         NULL, 1, &barrier, 0, NULL);
}

typedef void (*recording_function)(const lap_vk_queue *, VkCommandBuffer, const lap_vk_blocks *);

static VkCommandBuffer own_commands(lap_vk_queue *queue, recording_function record,
                                    const lap_vk_blocks *all) {
  const lap_vk_device_functions *vk = &queue->device->next;
  lap_vk_own_buffer *own = next_own_buffer(queue);
  if (!own) return NULL;
  const uint64_t contents =
      lap_hash_mix(lap_hash_bytes(all->items, all->count * sizeof *all->items),
                   record == record_copies ? queue->pages.open->used_results : UINT64_MAX) |
      1;
  if (own->contents == contents) return own->handle;
  own->contents = 0;
  const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  if (vk->BeginCommandBuffer(own->handle, &info) != VK_SUCCESS) return NULL;
  record(queue, own->handle, all);
  if (vk->EndCommandBuffer(own->handle) != VK_SUCCESS) return NULL;
  own->contents = contents;
  return own->handle;
}

VkCommandBuffer lap_vk_reset_commands(lap_vk_queue *queue, const lap_vk_blocks *queries) {
  return own_commands(queue, record_resets, queries);
}

VkCommandBuffer lap_vk_copy_commands(lap_vk_queue *queue, const lap_vk_blocks *queries) {
  VkCommandBuffer commands = own_commands(queue, record_copies, queries);
  LAP_EACH (const lap_vk_queries, copied, *queries)
    queue->pages.open->used_results += commands ? copied->count : 0;
  return commands;
}

void lap_vk_destroy_pages(lap_vk_queue *queue) {
  LAP_EACH (lap_vk_page *, page, queue->pages.closed) destroy_page(queue->device, *page);
  if (queue->pages.open) destroy_page(queue->device, queue->pages.open);
  LAP_RELEASE(queue->pages.closed);
}
