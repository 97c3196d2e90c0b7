// The layer's records of command pools and command buffers. Vulkan lets only one thread at a time
// use a pool and its buffers, so they need no lock.
#ifndef LAP_VULKAN_COMMAND_BUFFERS_H
#define LAP_VULKAN_COMMAND_BUFFERS_H

#include "vulkan/events.h"
#include "vulkan/functions.h"
#include "vulkan/handles.h"

typedef struct {
  VkQueryPool pool;
  uint32_t first;
  uint32_t count;
} lap_vk_queries;
typedef LAP_ARRAY(lap_vk_queries) lap_vk_blocks;

typedef struct {
  VkCommandPool handle;
  uint32_t family;
  bool is_protected;
  uint32_t single_uses; // buffers in a row that were freed after one use
  LAP_ARRAY(struct lap_vk_buffer *) buffers;
  lap_vk_blocks free_blocks;
} lap_vk_pool;

typedef enum {
  LAP_VK_OUTSIDE,
  LAP_VK_IN_RUN, // of dispatches or transfers. It lasts until something else is recorded
  LAP_VK_IN_RENDER_PASS,
  LAP_VK_SUSPENDED, // between two parts of a render pass, where no timestamp is allowed
} lap_vk_place;

// What one recording of a command buffer has done so far. Zeroed is not followed.
typedef struct {
  bool is_followed;
  bool is_timed;
  bool lists_draws;     // each has an event of its own
  bool stays_whole;     // it can have no timestamps inside render passes
  bool splits;          // it writes timestamps between dispatches, or between draws
  bool is_sample;       // it does so only because it is this frame's turn
  bool is_one_time;     // by its flags
  bool is_simultaneous; // likewise
  bool needs_reset;     // of its queries before it runs, as some are written inside render passes
  bool is_incomplete;
  bool resumes;  // it starts by resuming a render pass
  bool suspends; // the open render pass ends by being suspended
  uint32_t gaps; // a bit for each lap_vk_gap
  lap_vk_place place;
  lap_vk_pass_kind run_kind;
  uint64_t run_target;
  uint32_t pass_count;
  uint32_t last_work; // one more than the index of an event that the next draw may add to
  bool has_work;      // the open run has a dispatch
  uint8_t view_count;
  uint8_t topology;
  uint32_t subpass;
  const struct lap_vk_render_pass *render_pass;
  VkPipeline graphics_pipeline, compute_pipeline, ray_pipeline;
  lap_vk_queries unused; // reset, and not yet written
  uint32_t used_blocks;
  uint32_t query_count; // in `written`
} lap_vk_recorded;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): what every hook reads comes first
typedef struct lap_vk_buffer {
  const lap_vk_device_functions *next;
  lap_vk_recorded now;
  VkCommandBuffer handle;
  lap_vk_events events;
  lap_vk_blocks written; // in order, with those of the secondary buffers that it executes
  lap_vk_blocks unreset; // likewise, those that each submit must reset first
  struct lap_vk_device *device;
  lap_vk_pool *pool; // NULL in a device's stand-in
  uint32_t index;    // in the pool's `buffers`
  bool is_secondary;
  bool was_begun;
  uint32_t single_uses;       // recordings in a row that were used at most once
  _Atomic uint32_t use_count; // of this recording
  lap_vk_blocks blocks;       // its own queries, which it keeps from one recording to the next
  uint32_t expected_queries;
  // The latest submit, for a buffer that may run on two queues at once. Under the device's lock.
  struct lap_vk_queue *last_queue;
  uint64_t last_serial;
  const struct lap_vk_result *last_result;
} lap_vk_buffer;

extern lap_handles lap_vk_buffers;

// ---- command_buffers.c ----

void lap_vk_free_pools(struct lap_vk_device *device);

// Room for an event and its payload. If memory runs out, it returns NULL and the buffer's work
// counts as unknown.
static inline lap_vk_event *lap_vk_add_event(lap_vk_buffer *buffer, lap_vk_event event) {
  buffer->now.last_work = 0;
  if (!LAP_RESERVE(buffer->events, buffer->events.count + 1U + event.extra)) {
    buffer->now.is_incomplete = true;
    return NULL;
  }
  lap_vk_event *added = &buffer->events.items[buffer->events.count];
  buffer->events.count += 1U + event.extra;
  __builtin_prefetch(added + 32, 1); // the cache has often been emptied since the last frame
  *added = event;
  return added;
}

// ---- queries.c ----

// Writes a timestamp for `event`, which may be NULL. In a render pass it takes a query for each
// view, of which only the first is read.
void lap_vk_write_timestamp(lap_vk_buffer *buffer, lap_vk_event *event, uint8_t view_count);
// Appends the queries that a secondary buffer writes.
void lap_vk_adopt_queries(lap_vk_buffer *buffer, const lap_vk_buffer *secondary);
// Moves all of `from` to `to`, which hands them out again in the same order.
void lap_vk_give_back_blocks(lap_vk_blocks *to, lap_vk_blocks *from);
void lap_vk_destroy_queries(struct lap_vk_device *device);

// ---- passes.c ----

// Ends any open pass or run, and begins one. `facts` are LAP_VK_PASS_ bits.
void lap_vk_begin_pass(lap_vk_buffer *buffer, lap_vk_pass_kind kind, uint32_t facts,
                       uint64_t object);
void lap_vk_end_pass(lap_vk_buffer *buffer);

static inline void lap_vk_end_run(lap_vk_buffer *buffer) {
  if (buffer->now.place == LAP_VK_IN_RUN) lap_vk_end_pass(buffer);
}

// ---- render_passes.c ----

// For a secondary buffer that runs wholly inside a render pass.
void lap_vk_inherit_render_pass(lap_vk_buffer *buffer, const VkCommandBufferInheritanceInfo *info);

#endif
