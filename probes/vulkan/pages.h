// Where a queue's timestamps go. Each batch of the program's ends with a command buffer of the
// layer's that copies them to mapped memory. A page holds such buffers and that memory for a number
// of submits. It is used again once its fence has signalled and its results have been read.
//
// Hold the queue's lock to call these.
#ifndef LAP_VULKAN_PAGES_H
#define LAP_VULKAN_PAGES_H

#include "vulkan/command_buffers.h"

// As vkCmdCopyQueryPoolResults writes it. The reader clears `is_available` again.
typedef struct lap_vk_result {
  uint64_t ticks;
  _Atomic uint64_t is_available;
} lap_vk_result;

// Most programs submit the same work in every frame, so a buffer is often right as it is when its
// turn comes again.
typedef struct {
  VkCommandBuffer handle;
  uint64_t contents; // a hash of what it has recorded; 0 if nothing
} lap_vk_own_buffer;

typedef struct {
  VkCommandPool pool;
  LAP_ARRAY(lap_vk_own_buffer) commands;
  uint32_t used_commands;
  VkBuffer buffer;
  VkDeviceMemory memory;
  lap_vk_result *results;
  uint32_t capacity, used_results;
  VkFence fence;
  bool is_fenced;
  _Atomic uint32_t unread_submits;
} lap_vk_page;

// Zeroed is empty.
typedef struct {
  lap_vk_page *open;
  LAP_ARRAY(lap_vk_page *) closed; // the oldest first
} lap_vk_pages;

struct lap_vk_queue;

// A page with room for that many more results, or NULL. It may submit a fence to the queue.
lap_vk_page *lap_vk_open_page(struct lap_vk_queue *queue, uint32_t result_count);
// Each gives a command buffer of the open page, or NULL. The second copies the results of the
// queries to the page's next free places.
VkCommandBuffer lap_vk_reset_commands(struct lap_vk_queue *queue, const lap_vk_blocks *queries);
VkCommandBuffer lap_vk_copy_commands(struct lap_vk_queue *queue, const lap_vk_blocks *queries);
// The program's work on the queue must have finished.
void lap_vk_destroy_pages(struct lap_vk_queue *queue);

#endif
