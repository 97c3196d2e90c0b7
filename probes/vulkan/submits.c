// Both forms of submit. The layer posts the events of the command buffers, and adds a buffer of its
// own to the end of each batch, which copies that batch's timestamps to mapped memory. So the
// program's semaphores and fence also cover the copy, and it can never overtake it.
#include "os/clock.h"
#include "vulkan/layer.h"

// One call. It has batches of one form or the other.
typedef struct {
  const VkSubmitInfo *batches;
  const VkSubmitInfo2 *batches2;
  uint32_t batch_count;
  uint32_t buffer_count;
  bool collects; // a segment is open, and there is room for the results
  bool needs_reset;
  uint32_t copied_count; // of results
  lap_vk_submit posted;
} submit;

static uint32_t count_in(const submit *call, uint32_t batch) {
  return call->batches ? call->batches[batch].commandBufferCount
                       : call->batches2[batch].commandBufferInfoCount;
}

static VkCommandBufferSubmitInfo info_of(VkCommandBuffer handle) {
  return (VkCommandBufferSubmitInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                     .commandBuffer = handle};
}

static VkCommandBufferSubmitInfo info_at(const submit *call, uint32_t batch, uint32_t index) {
  return call->batches ? info_of(call->batches[batch].pCommandBuffers[index])
                       : call->batches2[batch].pCommandBufferInfos[index];
}

static lap_vk_buffer *buffer_at(const submit *call, uint32_t batch, uint32_t index) {
  return lap_vk_buffer_of(info_at(call, batch, index).commandBuffer);
}

// Such a batch has a mask for each of its command buffers, so none can be added.
static bool is_for_device_group(const submit *call, uint32_t batch) {
  return call->batches && lap_vk_find_in_chain(call->batches[batch].pNext,
                                               VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
}

static void count_buffer(submit *call, lap_vk_buffer *buffer) {
  const lap_vk_recorded *now = &buffer->now;
  lap_vk_submit *posted = &call->posted;
  const uint32_t earlier_uses =
      atomic_fetch_add_explicit(&buffer->use_count, 1, memory_order_relaxed);
  call->buffer_count++;
  call->needs_reset |= buffer->unreset.count != 0;
  posted->result_count += now->query_count;
  posted->event_count += now->is_followed ? buffer->events.count : 0;
  posted->is_incomplete |= !now->is_followed || now->is_incomplete;
  posted->is_split |= now->is_sample && !earlier_uses;
  posted->gaps |= now->gaps | (uint32_t)(!now->is_followed && earlier_uses)
                                  << LAP_VK_RECORDED_EARLIER;
}

static void survey(submit *call) {
  for (uint32_t batch = 0; batch < call->batch_count; batch++) {
    for (uint32_t i = 0; i < count_in(call, batch); i++)
      count_buffer(call, buffer_at(call, batch, i));
    if (!is_for_device_group(call, batch)) continue;
    call->posted.queue->device->uses_device_group = true;
    call->posted.gaps |= 1U << LAP_VK_DEVICE_GROUP;
  }
}

// ---- The layer's own command buffers ----

// The buffers from `first` up to `end` of a batch, of which none comes twice.
typedef struct {
  uint32_t batch, first, end;
  bool has_queries, needs_reset;
} stretch;

// Lists the queries to reset before the stretch, or else those to copy after it. Returns false if
// memory runs out.
static bool list_queries(const submit *call, stretch part, bool resets, lap_vk_blocks *list) {
  list->count = 0;
  for (uint32_t i = part.first; i < part.end; i++) {
    const lap_vk_buffer *buffer = buffer_at(call, part.batch, i);
    LAP_EACH (const lap_vk_queries, queries, *(resets ? &buffer->unreset : &buffer->written))
      if (!LAP_APPEND(*list, *queries)) return false;
  }
  return true;
}

static void add_own_buffer(submit *call, stretch part, bool resets) {
  lap_vk_queue *queue = call->posted.queue;
  VkCommandBuffer commands = !list_queries(call, part, resets, &queue->queries) ? NULL
                             : resets ? lap_vk_reset_commands(queue, &queue->queries)
                                      : lap_vk_copy_commands(queue, &queue->queries);
  if (commands)
    queue->infos.items[queue->infos.count++] = info_of(commands);
  else
    call->posted.gaps |= 1U << LAP_VK_NO_QUERIES;
}

static bool came_before(const submit *call, stretch part, const lap_vk_buffer *buffer) {
  for (uint32_t i = part.first; buffer->now.is_simultaneous && i < part.end; i++)
    if (buffer_at(call, part.batch, i) == buffer) return true;
  return false;
}

// A buffer that comes again would overwrite its timestamps, so they are copied before it.
static stretch find_stretch(submit *call, uint32_t batch, uint32_t first) {
  stretch part = {batch, first, first, false, false};
  for (bool is_suspended = false; part.end < count_in(call, batch); part.end++) {
    const lap_vk_buffer *buffer = buffer_at(call, batch, part.end);
    const lap_vk_recorded *now = &buffer->now;
    if (now->query_count && came_before(call, part, buffer)) {
      if (!is_suspended && !now->resumes) break;
      call->posted.gaps |= 1U << LAP_VK_UNWRAPPED;
    }
    is_suspended = now->place == LAP_VK_SUSPENDED;
    part.has_queries |= now->query_count != 0;
    part.needs_reset |= buffer->unreset.count != 0;
  }
  return part;
}

static void rewrite_batch(submit *call, uint32_t batch) {
  lap_vk_queue *queue = call->posted.queue;
  const uint32_t first = queue->infos.count;
  for (stretch part = {0}; part.end < count_in(call, batch);) {
    part = find_stretch(call, batch, part.end);
    if (part.needs_reset) add_own_buffer(call, part, true);
    for (uint32_t i = part.first; i < part.end; i++)
      queue->infos.items[queue->infos.count++] = info_at(call, batch, i);
    if (part.has_queries && call->collects) add_own_buffer(call, part, false);
  }
  if (call->batches2) {
    queue->batches2.items[batch] = call->batches2[batch];
    queue->batches2.items[batch].pCommandBufferInfos = queue->infos.items + first;
    queue->batches2.items[batch].commandBufferInfoCount = queue->infos.count - first;
    return;
  }
  for (uint32_t i = first; i < queue->infos.count; i++)
    queue->handles.items[i] = queue->infos.items[i].commandBuffer;
  queue->batches.items[batch] = call->batches[batch];
  queue->batches.items[batch].pCommandBuffers = queue->handles.items + first;
  queue->batches.items[batch].commandBufferCount = queue->infos.count - first;
}

// Returns whether the queue now has the batches to pass on.
static bool rewrite(submit *call) {
  lap_vk_submit *posted = &call->posted;
  lap_vk_queue *queue = posted->queue;
  if ((!call->collects && !call->needs_reset) || posted->gaps & 1U << LAP_VK_DEVICE_GROUP)
    return false;
  const uint32_t most_buffers = 3 * call->buffer_count;
  if (!LAP_RESERVE(queue->infos, most_buffers) || !LAP_RESERVE(queue->handles, most_buffers) ||
      !LAP_RESERVE(queue->batches, call->batch_count) ||
      !LAP_RESERVE(queue->batches2, call->batch_count) ||
      !(posted->page = lap_vk_open_page(queue, call->collects ? posted->result_count : 0))) {
    posted->gaps |= 1U << LAP_VK_NO_QUERIES;
    return false;
  }
  queue->infos.count = 0;
  const uint32_t first_result = posted->page->used_results;
  for (uint32_t batch = 0; batch < call->batch_count; batch++) rewrite_batch(call, batch);
  posted->results = posted->page->results + first_result;
  call->copied_count = posted->page->used_results - first_result;
  return true;
}

// ---- What the replay is told ----

// Two queues that run one buffer at the same time write to the same queries.
static void check_other_queue(submit *call, lap_vk_buffer *buffer) {
  lap_vk_submit *posted = &call->posted;
  pthread_mutex_lock(&buffer->device->mutex);
  lap_vk_queue *other = buffer->last_queue;
  if (other && other != posted->queue &&
      !lap_vk_is_done(other, buffer->last_serial, buffer->last_result)) {
    other->spoiled_serial = LAP_MAX(other->spoiled_serial, buffer->last_serial);
    posted->gaps |= 1U << LAP_VK_ON_TWO_QUEUES;
  }
  buffer->last_queue = posted->queue;
  buffer->last_serial = posted->serial;
  buffer->last_result = posted->results + posted->result_count - 1;
  pthread_mutex_unlock(&buffer->device->mutex);
}

static void expect_results(submit *call) {
  lap_vk_submit *posted = &call->posted;
  lap_vk_queue *queue = posted->queue;
  posted->page->unread_submits++;
  posted->serial = queue->submitted_serial + 1;
  queue->last_result = posted->results + posted->result_count - 1;
  queue->submitted_serial = posted->serial;
  if (queue->device->families.items[queue->family].queue_count < 2) return;
  for (uint32_t batch = 0; batch < call->batch_count; batch++) {
    for (uint32_t i = 0; i < count_in(call, batch); i++) {
      lap_vk_buffer *buffer = buffer_at(call, batch, i);
      if (buffer->now.is_simultaneous && buffer->now.query_count) check_other_queue(call, buffer);
    }
  }
}

// It comes before the driver's call, after which another thread may record the buffers again.
static void post(submit *call) {
  lap_vk_submit *posted = &call->posted;
  posted->result_count = call->copied_count;
  if (posted->result_count) expect_results(call);
  posted->descriptor_sets = atomic_exchange(&lap_vk_recording.descriptor_sets, 0);
  lap_vk_event *events = lap_vk_begin_post(posted);
  for (uint32_t batch = 0; events && batch < call->batch_count; batch++) {
    for (uint32_t i = 0; i < count_in(call, batch); i++) {
      const lap_vk_buffer *buffer = buffer_at(call, batch, i);
      if (!buffer->now.is_followed || !buffer->events.count) continue;
      memcpy(events, buffer->events.items, buffer->events.count * sizeof *events);
      events += buffer->events.count;
    }
  }
  lap_vk_end_post();
}

static VkResult pass_on(const lap_vk_device *device, VkQueue handle, const submit *call,
                        bool is_second_form, VkFence fence) {
  return is_second_form
             ? device->next.QueueSubmit2(handle, call->batch_count, call->batches2, fence)
             : device->next.QueueSubmit(handle, call->batch_count, call->batches, fence);
}

static VkResult run_submit(VkQueue handle, submit *call, bool is_second_form, VkFence fence) {
  lap_vk_device *device = lap_vk_device_of(handle);
  lap_vk_queue *queue = call->posted.queue = lap_vk_queue_of(handle);
  lap_vk_is_frame_thread = true;
  lap_vk_follow_command();
  if (queue) survey(call);
  const bool is_posted =
      call->buffer_count && lap_vk_recording.segment && !lap_vk_recording.is_over;
  if (!queue || (!is_posted && !call->needs_reset))
    return lap_vk_note_result(device, pass_on(device, handle, call, is_second_form, fence));

  pthread_mutex_lock(&queue->mutex);
  call->posted.began_ns = lap_monotonic_ns();
  call->collects = is_posted && call->posted.result_count;
  const bool is_rewritten = rewrite(call);
  if (is_posted) post(call);
  const submit rewritten = {queue->batches.items, queue->batches2.items,
                            .batch_count = call->batch_count};
  const VkResult result =
      pass_on(device, handle, is_rewritten ? &rewritten : call, is_second_form, fence);
  // Nothing will write these now. A timestamp of zero counts as untimed.
  for (uint32_t i = 0; result != VK_SUCCESS && i < call->copied_count; i++) {
    call->posted.results[i].ticks = 0;
    call->posted.results[i].is_available = true;
  }
  if (call->copied_count && result == VK_SUCCESS) lap_vk_calibrate(queue, call->posted.began_ns);
  pthread_mutex_unlock(&queue->mutex);
  lap_vk_burst_goes_on(call->posted.began_ns);
  if (!lap_vk_recording.has_boundaries) lap_vk_keep_sdk_in_step();
  return lap_vk_note_result(device, result);
}

VkResult lap_hook_QueueSubmit(VkQueue handle, uint32_t count, const VkSubmitInfo *batches,
                              VkFence fence) {
  return run_submit(handle, &(submit){.batches = batches, .batch_count = count}, false, fence);
}

VkResult lap_hook_QueueSubmit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *batches,
                               VkFence fence) {
  return run_submit(handle, &(submit){.batches2 = batches, .batch_count = count}, true, fence);
}
