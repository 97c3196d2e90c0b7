// Render passes and dynamic rendering. Their two timestamps lie outside them, where multiview and
// secondary command buffers make no difference.
#include "vulkan/layer.h"

// What a command buffer needs to know of a render pass object.
typedef struct lap_vk_render_pass {
  uint32_t target; // the index of the attachment that names it
  uint32_t facts;  // LAP_TARGET_ bits
  uint32_t subpass_count;
  uint8_t view_counts[];
} render_pass;

static lap_handles render_passes;

static uint64_t key_of(const lap_vk_device *device, VkRenderPass handle) {
  return lap_vk_key(device, VK_OBJECT_TYPE_RENDER_PASS, LAP_VK_ID(handle));
}

static uint8_t view_count_of(uint32_t view_mask) {
  return (uint8_t)LAP_MAX(__builtin_popcount(view_mask), 1);
}

// The attachments are those of the first subpass, or VK_ATTACHMENT_UNUSED. Returns NULL if memory
// runs out.
static render_pass *add_render_pass(const lap_vk_device *device, VkRenderPass handle,
                                    uint32_t subpass_count, uint32_t colour, uint32_t resolve,
                                    uint32_t depth, bool loads_colour) {
  render_pass *pass = lap_counted(malloc(sizeof *pass + subpass_count));
  if (!pass) return NULL;
  pass->target = resolve != VK_ATTACHMENT_UNUSED  ? resolve
                 : colour != VK_ATTACHMENT_UNUSED ? colour
                                                  : depth;
  pass->facts = (depth != VK_ATTACHMENT_UNUSED ? LAP_TARGET_HAS_DEPTH : 0) |
                (loads_colour ? LAP_TARGET_IS_LOADED : 0);
  pass->subpass_count = subpass_count;
  if (lap_handles_add(&render_passes, key_of(device, handle), pass)) return pass;
  free(pass);
  return NULL;
}

// Both versions of the create info have members of these names.
#define FIRST_OF(references, count)                                                                \
  ((count) && (references) ? (references)->attachment : VK_ATTACHMENT_UNUSED)
#define COLOUR_OF(info)                                                                            \
  FIRST_OF((info)->pSubpasses->pColorAttachments, (info)->pSubpasses->colorAttachmentCount)
#define ADD_RENDER_PASS(device, handle, info)                                                      \
  add_render_pass(                                                                                 \
      device, handle, (info)->subpassCount, COLOUR_OF(info),                                       \
      FIRST_OF((info)->pSubpasses->pResolveAttachments, (info)->pSubpasses->colorAttachmentCount), \
      FIRST_OF((info)->pSubpasses->pDepthStencilAttachment, 1),                                    \
      COLOUR_OF(info) < (info)->attachmentCount &&                                                 \
          (info)->pAttachments[COLOUR_OF(info)].loadOp == VK_ATTACHMENT_LOAD_OP_LOAD)

VkResult lap_hook_CreateRenderPass(VkDevice handle, const VkRenderPassCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkRenderPass *made) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  const VkResult result = device->next.CreateRenderPass(handle, info, allocator, made);
  render_pass *pass = result == VK_SUCCESS ? ADD_RENDER_PASS(device, *made, info) : NULL;
  const VkRenderPassMultiviewCreateInfo *views =
      lap_vk_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
  for (uint32_t i = 0; pass && i < info->subpassCount; i++)
    pass->view_counts[i] =
        view_count_of(views && i < views->subpassCount ? views->pViewMasks[i] : 0);
  return result;
}

VkResult lap_hook_CreateRenderPass2(VkDevice handle, const VkRenderPassCreateInfo2 *info,
                                    const VkAllocationCallbacks *allocator, VkRenderPass *made) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  const VkResult result = device->next.CreateRenderPass2(handle, info, allocator, made);
  render_pass *pass = result == VK_SUCCESS ? ADD_RENDER_PASS(device, *made, info) : NULL;
  for (uint32_t i = 0; pass && i < info->subpassCount; i++)
    pass->view_counts[i] = view_count_of(info->pSubpasses[i].viewMask);
  return result;
}

void lap_hook_DestroyRenderPass(VkDevice handle, VkRenderPass pass,
                                const VkAllocationCallbacks *allocator) {
  const lap_vk_device *device = lap_vk_device_of(handle);
  free(lap_handles_remove(&render_passes, key_of(device, pass)));
  device->next.DestroyRenderPass(handle, pass, allocator);
}

// ---- Commands ----

// With no count of views, no timestamp is written inside the subpass.
static void enter_subpass(lap_vk_recorded *now, uint32_t subpass) {
  now->subpass = subpass;
  now->view_count = now->render_pass && subpass < now->render_pass->subpass_count
                        ? now->render_pass->view_counts[subpass]
                        : 0;
}

void lap_vk_inherit_render_pass(lap_vk_buffer *buffer, const VkCommandBufferInheritanceInfo *info) {
  lap_vk_recorded *now = &buffer->now;
  now->place = LAP_VK_IN_RENDER_PASS;
  if (info->renderPass) {
    now->render_pass = lap_handles_find(&render_passes, key_of(buffer->device, info->renderPass));
    enter_subpass(now, info->subpass);
    return;
  }
  const VkCommandBufferInheritanceRenderingInfo *rendering = lap_vk_find_in_chain(
      info->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
  now->view_count = rendering ? view_count_of(rendering->viewMask) : 0;
}

static uint32_t pieces_fact(const lap_vk_buffer *buffer) {
  return buffer->now.needs_reset ? LAP_VK_PASS_HAS_PIECES : 0;
}

static const lap_vk_device_functions *before_render_pass(VkCommandBuffer handle,
                                                         const VkRenderPassBeginInfo *info) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  if (!buffer->now.is_followed) return buffer->next;
  const render_pass *pass =
      lap_handles_find(&render_passes, key_of(buffer->device, info->renderPass));
  const uint32_t target = pass ? pass->target : VK_ATTACHMENT_UNUSED;
  const uint32_t facts = (pass ? pass->facts : 0) | pieces_fact(buffer);
  const VkRenderPassAttachmentBeginInfo *views =
      lap_vk_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
  if (views && target < views->attachmentCount)
    lap_vk_begin_pass(buffer, LAP_VK_RENDER, facts, LAP_VK_ID(views->pAttachments[target]));
  else
    lap_vk_begin_pass(buffer, LAP_VK_RENDER,
                      facts | LAP_VK_PASS_TO_FRAMEBUFFER | target << LAP_VK_PASS_ATTACHMENT_SHIFT,
                      LAP_VK_ID(info->framebuffer));
  buffer->now.suspends = false;
  buffer->now.render_pass = pass;
  enter_subpass(&buffer->now, 0);
  return buffer->next;
}

void lap_hook_CmdBeginRenderPass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                                 VkSubpassContents contents) {
  before_render_pass(handle, info)->CmdBeginRenderPass(handle, info, contents);
}

void lap_hook_CmdBeginRenderPass2(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                                  const VkSubpassBeginInfo *subpass) {
  before_render_pass(handle, info)->CmdBeginRenderPass2(handle, info, subpass);
}

static const lap_vk_device_functions *before_next_subpass(VkCommandBuffer handle) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  if (buffer->now.is_followed) enter_subpass(&buffer->now, buffer->now.subpass + 1);
  return buffer->next;
}

void lap_hook_CmdNextSubpass(VkCommandBuffer handle, VkSubpassContents contents) {
  before_next_subpass(handle)->CmdNextSubpass(handle, contents);
}

void lap_hook_CmdNextSubpass2(VkCommandBuffer handle, const VkSubpassBeginInfo *next,
                              const VkSubpassEndInfo *ended) {
  before_next_subpass(handle)->CmdNextSubpass2(handle, next, ended);
}

static void begin_dynamic_pass(lap_vk_buffer *buffer, const VkRenderingInfo *info) {
  const VkRenderingAttachmentInfo *colour =
      info->colorAttachmentCount && info->pColorAttachments->imageView ? info->pColorAttachments
                                                                       : NULL;
  VkImageView depth = info->pDepthAttachment ? info->pDepthAttachment->imageView : NULL;
  VkImageView target = !colour                                           ? depth
                       : colour->resolveMode && colour->resolveImageView ? colour->resolveImageView
                                                                         : colour->imageView;
  const bool is_loaded = colour && colour->loadOp == VK_ATTACHMENT_LOAD_OP_LOAD;
  lap_vk_begin_pass(buffer, LAP_VK_RENDER,
                    (depth ? LAP_TARGET_HAS_DEPTH : 0U) | (is_loaded ? LAP_TARGET_IS_LOADED : 0U) |
                        pieces_fact(buffer),
                    LAP_VK_ID(target));
}

// A pass that is suspended and resumed is one pass, even across command buffers.
void lap_hook_CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo *info) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  lap_vk_recorded *now = &buffer->now;
  if (now->is_followed) {
    if (info->flags & VK_RENDERING_RESUMING_BIT) {
      now->resumes |= now->place != LAP_VK_SUSPENDED;
      now->place = LAP_VK_IN_RENDER_PASS;
    } else {
      begin_dynamic_pass(buffer, info);
    }
    now->suspends = info->flags & VK_RENDERING_SUSPENDING_BIT;
    now->view_count = view_count_of(info->viewMask);
  }
  buffer->next->CmdBeginRendering(handle, info);
}

static void after_render_pass(lap_vk_buffer *buffer) {
  if (!buffer->now.is_followed) return;
  if (buffer->now.suspends)
    buffer->now.place = LAP_VK_SUSPENDED;
  else
    lap_vk_end_pass(buffer);
}

void lap_hook_CmdEndRenderPass(VkCommandBuffer handle) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  buffer->next->CmdEndRenderPass(handle);
  after_render_pass(buffer);
}

void lap_hook_CmdEndRenderPass2(VkCommandBuffer handle, const VkSubpassEndInfo *info) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  buffer->next->CmdEndRenderPass2(handle, info);
  after_render_pass(buffer);
}

void lap_hook_CmdEndRendering(VkCommandBuffer handle) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  buffer->next->CmdEndRendering(handle);
  after_render_pass(buffer);
}

void lap_hook_CmdEndRendering2(VkCommandBuffer handle, const void *info) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  buffer->next->CmdEndRendering2(handle, info);
  after_render_pass(buffer);
}
