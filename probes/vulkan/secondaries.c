// A primary command buffer takes over the events and queries of the secondary ones that it
// executes.
#include "vulkan/layer.h"

// Whether the primary buffer must write the timestamps, around all of the secondary one.
static bool needs_wrapping(const lap_vk_buffer *buffer, const lap_vk_buffer *secondary) {
  return buffer->now.is_timed && secondary->now.pass_count && !secondary->now.is_timed;
}

static void adopt(lap_vk_buffer *buffer, lap_vk_buffer *secondary) {
  lap_vk_recorded *now = &buffer->now;
  const lap_vk_recorded *inner = &secondary->now;
  atomic_fetch_add_explicit(&secondary->use_count, 1, memory_order_relaxed);
  if (buffer->pool) lap_vk_adopt_queries(buffer, secondary);
  if (!now->is_followed) return;
  now->last_work = 0;
  now->is_sample |= inner->is_sample;
  now->gaps |= inner->gaps | (uint32_t)(!inner->is_followed && !inner->is_one_time)
                                 << LAP_VK_RECORDED_EARLIER;
  now->is_incomplete |=
      inner->is_incomplete || !inner->is_followed ||
      !LAP_RESERVE(buffer->events, buffer->events.count + secondary->events.count);
  if (now->place != LAP_VK_IN_RENDER_PASS && (inner->pass_count || inner->resumes)) {
    now->resumes |= inner->resumes && !now->pass_count && now->place != LAP_VK_SUSPENDED;
    now->place = inner->place == LAP_VK_SUSPENDED ? LAP_VK_SUSPENDED : LAP_VK_OUTSIDE;
  }
  now->pass_count += inner->pass_count;
  if (now->is_incomplete || !secondary->events.count) return;
  memcpy(buffer->events.items + buffer->events.count, secondary->events.items,
         secondary->events.count * sizeof(lap_vk_event));
  buffer->events.count += secondary->events.count;
}

// Makes one pass of all those from `first` on, and finds its two events. Several passes lose their
// labels.
static void merge_passes(lap_vk_events *events, uint32_t first, uint32_t pass_count,
                         lap_vk_event *ends[2]) {
  lap_vk_event *kept = events->items + first;
  uint32_t ended = 0;
  for (const lap_vk_event *event = kept, *next; event < events->items + events->count;
       event = next) {
    next = lap_vk_next_event(event);
    if ((event->type == LAP_VK_PASS && ends[0]) ||
        (event->type >= LAP_VK_LABEL && pass_count > 1) ||
        (event->type == LAP_VK_PASS_END && ++ended < pass_count))
      continue;
    if (event->type <= LAP_VK_PASS_END) ends[event->type == LAP_VK_PASS_END] = kept;
    const ptrdiff_t units = next - event;
    memmove(kept, event, (size_t)units * sizeof *event);
    kept += units;
  }
  events->count = (uint32_t)(kept - events->items);
  if (ends[0] && pass_count > 1) ends[0]->detail = LAP_VK_SECONDARY;
}

static void execute_wrapped(lap_vk_buffer *buffer, lap_vk_buffer *secondary) {
  const uint32_t first = buffer->events.count;
  const bool can_wrap = buffer->now.place == LAP_VK_OUTSIDE && !secondary->now.resumes &&
                        secondary->now.place == LAP_VK_OUTSIDE && !secondary->written.count;
  adopt(buffer, secondary);
  lap_vk_event *ends[2] = {0};
  if (!can_wrap)
    buffer->now.gaps |= 1U << LAP_VK_UNWRAPPED;
  else if (!buffer->now.is_incomplete)
    merge_passes(&buffer->events, first, secondary->now.pass_count, ends);
  lap_vk_write_timestamp(buffer, ends[0], 1);
  buffer->next->CmdExecuteCommands(buffer->handle, 1, &secondary->handle);
  lap_vk_write_timestamp(buffer, ends[1], 1);
}

void lap_hook_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count,
                                 const VkCommandBuffer *handles) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  lap_vk_end_run(buffer);
  uint32_t passed_on = 0;
  for (uint32_t i = 0; i < count; i++) {
    lap_vk_buffer *secondary = lap_vk_buffer_of(handles[i]);
    if (!needs_wrapping(buffer, secondary)) {
      adopt(buffer, secondary);
      continue;
    }
    if (i > passed_on) buffer->next->CmdExecuteCommands(handle, i - passed_on, handles + passed_on);
    execute_wrapped(buffer, secondary);
    passed_on = i + 1;
  }
  if (passed_on < count || !count)
    buffer->next->CmdExecuteCommands(handle, count - passed_on, handles + passed_on);
}
