// Copies, blits, resolves and clears. Those in a row with one target are timed as one run. A small
// one starts no run, since its timestamps would cost more than it does.
#include "vulkan/layer.h"

#include <math.h>

// An image's format is not looked up here, and this is enough to tell large from small.
enum { USUAL_TEXEL_BYTES = 4 };

typedef struct {
  lap_vk_pass_kind kind;
  uint8_t images; // LAP_VK_FROM_IMAGE and LAP_VK_TO_IMAGE
  uint64_t source, target;
  double amount; // as in the event; infinite for all of the target
} transfer;

static void note_transfer(lap_vk_buffer *buffer, transfer what) {
  const lap_vk_recorded *now = &buffer->now;
  if (!now->is_followed) return;
  const bool is_large =
      what.amount * (what.images ? USUAL_TEXEL_BYTES : 1) >= LAP_LEAST_TIMED_BYTES;
  if (is_large &&
      (now->place != LAP_VK_IN_RUN || now->run_kind != what.kind || now->run_target != what.target))
    lap_vk_begin_pass(buffer, what.kind, what.images & LAP_VK_TO_IMAGE ? LAP_VK_PASS_TO_IMAGE : 0,
                      what.target);
  if (what.kind != LAP_VK_COPY) return;
  lap_vk_event *event = lap_vk_add_event(buffer, (lap_vk_event){.type = LAP_VK_TRANSFER,
                                                                .detail = what.images,
                                                                .extra = 1,
                                                                .object = what.target});
  if (event) event[1] = (lap_vk_event){.source = what.source, .amount = what.amount};
}

// An image whose layers are given as "all that remain" counts as one layer.
static double texels_of(VkExtent3D size, VkImageSubresourceLayers layers) {
  return (double)size.width * size.height * size.depth *
         (layers.layerCount == VK_REMAINING_ARRAY_LAYERS ? 1 : layers.layerCount);
}

static double texels_between(const VkOffset3D corners[2]) {
  return fabs(((double)corners[1].x - corners[0].x) * ((double)corners[1].y - corners[0].y) *
              ((double)corners[1].z - corners[0].z));
}

// Both versions of each region have members of these names.
#define BYTES(region) (double)(region).size
#define IMAGE_TEXELS(region) texels_of((region).extent, (region).dstSubresource)
#define BUFFER_TEXELS(region) texels_of((region).imageExtent, (region).imageSubresource)
#define BLIT_TEXELS(region)                                                                        \
  LAP_MAX(texels_between((region).srcOffsets), texels_between((region).dstOffsets))

// Declares `buffer`, and notes the transfer of `count` regions.
#define NOTE_REGIONS(kind, images, source, target, count, regions, amount_of)                      \
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);                                                \
  double amount = 0;                                                                               \
  for (uint32_t i = 0; buffer->now.is_followed && i < (count); i++)                                \
    amount += amount_of((regions)[i]);                                                             \
  note_transfer(buffer, (transfer){kind, images, LAP_VK_ID(source), LAP_VK_ID(target), amount})

enum { BOTH_IMAGES = LAP_VK_FROM_IMAGE | LAP_VK_TO_IMAGE };

void lap_hook_CmdCopyBuffer(VkCommandBuffer handle, VkBuffer source, VkBuffer target,
                            uint32_t count, const VkBufferCopy *regions) {
  NOTE_REGIONS(LAP_VK_COPY, 0, source, target, count, regions, BYTES);
  buffer->next->CmdCopyBuffer(handle, source, target, count, regions);
}

void lap_hook_CmdCopyImage(VkCommandBuffer handle, VkImage source, VkImageLayout source_layout,
                           VkImage target, VkImageLayout target_layout, uint32_t count,
                           const VkImageCopy *regions) {
  NOTE_REGIONS(LAP_VK_COPY, BOTH_IMAGES, source, target, count, regions, IMAGE_TEXELS);
  buffer->next->CmdCopyImage(handle, source, source_layout, target, target_layout, count, regions);
}

void lap_hook_CmdCopyBufferToImage(VkCommandBuffer handle, VkBuffer source, VkImage target,
                                   VkImageLayout layout, uint32_t count,
                                   const VkBufferImageCopy *regions) {
  NOTE_REGIONS(LAP_VK_COPY, LAP_VK_TO_IMAGE, source, target, count, regions, BUFFER_TEXELS);
  buffer->next->CmdCopyBufferToImage(handle, source, target, layout, count, regions);
}

void lap_hook_CmdCopyImageToBuffer(VkCommandBuffer handle, VkImage source, VkImageLayout layout,
                                   VkBuffer target, uint32_t count,
                                   const VkBufferImageCopy *regions) {
  NOTE_REGIONS(LAP_VK_COPY, LAP_VK_FROM_IMAGE, source, target, count, regions, BUFFER_TEXELS);
  buffer->next->CmdCopyImageToBuffer(handle, source, layout, target, count, regions);
}

void lap_hook_CmdBlitImage(VkCommandBuffer handle, VkImage source, VkImageLayout source_layout,
                           VkImage target, VkImageLayout target_layout, uint32_t count,
                           const VkImageBlit *regions, VkFilter filter) {
  NOTE_REGIONS(LAP_VK_BLIT, BOTH_IMAGES, source, target, count, regions, BLIT_TEXELS);
  buffer->next->CmdBlitImage(handle, source, source_layout, target, target_layout, count, regions,
                             filter);
}

void lap_hook_CmdResolveImage(VkCommandBuffer handle, VkImage source, VkImageLayout source_layout,
                              VkImage target, VkImageLayout target_layout, uint32_t count,
                              const VkImageResolve *regions) {
  NOTE_REGIONS(LAP_VK_RESOLVE, BOTH_IMAGES, source, target, count, regions, IMAGE_TEXELS);
  buffer->next->CmdResolveImage(handle, source, source_layout, target, target_layout, count,
                                regions);
}

#define SECOND_VERSION_HOOK(name, type, kind, images, source, target, amount_of)                   \
  void lap_hook_##name(VkCommandBuffer handle, const type *info) {                                 \
    NOTE_REGIONS(kind, images, info->source, info->target, info->regionCount, info->pRegions,      \
                 amount_of);                                                                       \
    buffer->next->name(handle, info);                                                              \
  }
// clang-format off
SECOND_VERSION_HOOK(CmdCopyBuffer2, VkCopyBufferInfo2, LAP_VK_COPY, 0, srcBuffer, dstBuffer, BYTES)
SECOND_VERSION_HOOK(CmdCopyImage2, VkCopyImageInfo2, LAP_VK_COPY, BOTH_IMAGES,
                    srcImage, dstImage, IMAGE_TEXELS)
SECOND_VERSION_HOOK(CmdCopyBufferToImage2, VkCopyBufferToImageInfo2, LAP_VK_COPY, LAP_VK_TO_IMAGE,
                    srcBuffer, dstImage, BUFFER_TEXELS)
SECOND_VERSION_HOOK(CmdCopyImageToBuffer2, VkCopyImageToBufferInfo2, LAP_VK_COPY, LAP_VK_FROM_IMAGE,
                    srcImage, dstBuffer, BUFFER_TEXELS)
SECOND_VERSION_HOOK(CmdBlitImage2, VkBlitImageInfo2, LAP_VK_BLIT, BOTH_IMAGES,
                    srcImage, dstImage, BLIT_TEXELS)
SECOND_VERSION_HOOK(CmdResolveImage2, VkResolveImageInfo2, LAP_VK_RESOLVE, BOTH_IMAGES,
                    srcImage, dstImage, IMAGE_TEXELS)
// clang-format on

void lap_hook_CmdUpdateBuffer(VkCommandBuffer handle, VkBuffer target, VkDeviceSize offset,
                              VkDeviceSize bytes, const void *data) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  note_transfer(buffer, (transfer){LAP_VK_COPY, 0, 0, LAP_VK_ID(target), (double)bytes});
  buffer->next->CmdUpdateBuffer(handle, target, offset, bytes, data);
}

void lap_hook_CmdFillBuffer(VkCommandBuffer handle, VkBuffer target, VkDeviceSize offset,
                            VkDeviceSize bytes, uint32_t value) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  note_transfer(buffer, (transfer){LAP_VK_CLEAR, 0, 0, LAP_VK_ID(target), (double)bytes});
  buffer->next->CmdFillBuffer(handle, target, offset, bytes, value);
}

static const lap_vk_device_functions *before_clear(VkCommandBuffer handle, VkImage target) {
  lap_vk_buffer *buffer = lap_vk_buffer_of(handle);
  note_transfer(buffer, (transfer){LAP_VK_CLEAR, LAP_VK_TO_IMAGE, 0, LAP_VK_ID(target), INFINITY});
  return buffer->next;
}

void lap_hook_CmdClearColorImage(VkCommandBuffer handle, VkImage target, VkImageLayout layout,
                                 const VkClearColorValue *value, uint32_t count,
                                 const VkImageSubresourceRange *ranges) {
  before_clear(handle, target)->CmdClearColorImage(handle, target, layout, value, count, ranges);
}

void lap_hook_CmdClearDepthStencilImage(VkCommandBuffer handle, VkImage target,
                                        VkImageLayout layout, const VkClearDepthStencilValue *value,
                                        uint32_t count, const VkImageSubresourceRange *ranges) {
  before_clear(handle, target)
      ->CmdClearDepthStencilImage(handle, target, layout, value, count, ranges);
}
