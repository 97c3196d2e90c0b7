#include "webgpu/divided_pass.h"

enum { MOST_QUERIES = 4096 };

static lap_pass_note_kind reason_to_stay_whole(const wg_render_pass_descriptor *given) {
  if (given->head.chain)
    return given->head.chain->type == WG_MAX_DRAW_COUNT ? LAP_NOTE_DRAW_LIMIT
                                                        : LAP_NOTE_UNKNOWN_FEATURE;
  bool is_known = given->colour_count <= LAP_MOST_COLOURS && (!given->depth || given->depth->view);
  for (size_t i = 0; is_known && i < given->colour_count; i++) is_known = !given->colours[i].chain;
  return is_known ? LAP_NOTE_NONE : LAP_NOTE_UNKNOWN_FEATURE;
}

// The program may release its own references as soon as the pass has begun.
static void count_attachments(const lap_divided_state *divided, void (*count_view)(wg_handle),
                              void (*count_set)(wg_handle)) {
  for (size_t i = 0; i < divided->colour_count; i++) {
    if (divided->colours[i].view) count_view(divided->colours[i].view);
    if (divided->colours[i].resolve_view) count_view(divided->colours[i].resolve_view);
  }
  if (divided->depth.view) count_view(divided->depth.view);
  if (divided->occlusion_set) count_set(divided->occlusion_set);
}

lap_split_state *lap_divided_create(wg_handle encoder, const wg_render_pass_descriptor *given,
                                    lap_pass_note_kind *reason) {
  *reason = reason_to_stay_whole(given);
  lap_divided_state *divided = *reason ? NULL : lap_counted(calloc(1, sizeof *divided));
  lap_split_state *split =
      divided ? lap_split_create(encoder, NULL, lap_str_of_wg(given->head.label)) : NULL;
  if (!split) {
    free(divided);
    return NULL;
  }
  split->divided = divided;
  divided->piece = 1;
  divided->serial = ++lap_webgpu.divided_count;
  divided->colour_count = given->colour_count;
  for (size_t i = 0; i < given->colour_count; i++) {
    divided->colours[i] = given->colours[i];
    const lap_probed_view *view = lap_object_find(given->colours[i].resolve_view, LAP_OBJECT_VIEW);
    if (view) divided->resolve_targets[i] = view->texture;
  }
  if (given->depth) divided->depth = *given->depth;
  divided->occlusion_set = given->occlusion_set;
  count_attachments(divided, wgpu.TextureViewAddRef, wgpu.QuerySetAddRef);
  return split;
}

static void adapt_operations(uint32_t *load, uint32_t *store, bool is_first, bool is_last) {
  if (!is_first && *load == WG_CLEAR) *load = WG_LOAD;
  if (!is_last && *store == WG_DISCARD) *store = WG_STORE;
}

const wg_render_pass_descriptor *lap_divided_describe(const lap_split_state *split, bool is_first,
                                                      bool is_last,
                                                      const wg_timestamp_writes *writes,
                                                      lap_piece_descriptor *room) {
  const lap_divided_state *divided = split->divided;
  for (size_t i = 0; i < divided->colour_count; i++) {
    room->colours[i] = divided->colours[i];
    adapt_operations(&room->colours[i].load, &room->colours[i].store, is_first, is_last);
    if (!is_last) room->colours[i].resolve_view = NULL;
  }
  room->depth = divided->depth;
  adapt_operations(&room->depth.depth_load, &room->depth.depth_store, is_first, is_last);
  adapt_operations(&room->depth.stencil_load, &room->depth.stencil_store, is_first, is_last);
  room->descriptor = (wg_render_pass_descriptor){{NULL, lap_wg_of_text(&split->label)},
                                                 divided->colour_count,
                                                 room->colours,
                                                 divided->depth.view ? &room->depth : NULL,
                                                 divided->occlusion_set,
                                                 writes->set ? writes : NULL};
  return &room->descriptor;
}

// ---- Uses ----

static bool is_resolve_target(const lap_divided_state *divided,
                              const lap_probed_resource *resource) {
  for (size_t i = 0; i < divided->colour_count; i++)
    if (resource == divided->resolve_targets[i]) return true;
  return false;
}

// Returns whether the resource is one whose uses may conflict.
static bool note_use(lap_divided_state *divided, lap_probed_resource *resource,
                     lap_divided_use use) {
  if (!resource || !(resource->is_storage || is_resolve_target(divided, resource))) return false;
  if (resource->divided_serial != divided->serial) resource->divided_uses = 0;
  resource->divided_serial = divided->serial;
  resource->divided_uses |= use;
  divided->is_unsafe |= resource->divided_uses == (LAP_USED_IN_GROUP | LAP_USED_APART);
  return true;
}

void lap_divided_use_group(lap_divided_state *divided, wg_handle handle, size_t offset_count) {
  lap_probed_bindings *group = lap_object_find(handle, LAP_OBJECT_GROUP);
  if (!group || group->divided_serial == divided->serial || offset_count > LAP_MOST_OFFSETS) return;
  group->divided_serial = divided->serial;
  bool may_conflict = false;
  LAP_EACH (const lap_bound_resource, bound, group->entries)
    may_conflict |= note_use(divided, bound->resource, LAP_USED_IN_GROUP);
  if (may_conflict &&
      LAP_APPEND(divided->shared_uses, (lap_shared_use){handle, .offset_count = offset_count}))
    wgpu.BindGroupAddRef(handle);
}

void lap_divided_use_buffer(lap_split_state *split, uint32_t slot, lap_bound_buffer buffer) {
  lap_divided_state *divided = split->divided;
  lap_bound_buffer *bound = &divided->buffers[slot];
  const lap_probed_resource *resource =
      buffer.handle == bound->handle ? NULL : lap_object_find(buffer.handle, LAP_OBJECT_RESOURCE);
  if (resource && resource->is_storage &&
      LAP_APPEND(divided->shared_uses, (lap_shared_use){.buffer = buffer}))
    wgpu.BufferAddRef(buffer.handle);
  if (buffer.handle) wgpu.BufferAddRef(buffer.handle);
  if (bound->handle) wgpu.BufferRelease(bound->handle);
  *bound = buffer;
}

void lap_divided_use_apart(lap_divided_state *divided, lap_probed_resource *resource,
                           lap_access access) {
  if (note_use(divided, resource, LAP_USED_APART))
    divided->is_unsafe |= (access & LAP_ACCESS_WRITE) || is_resolve_target(divided, resource);
}

void lap_divided_clear_buffers(lap_divided_state *divided) {
  for (size_t slot = 0; slot < LAP_COUNT_OF(divided->buffers); slot++) {
    if (divided->buffers[slot].handle) wgpu.BufferRelease(divided->buffers[slot].handle);
    divided->buffers[slot].handle = NULL;
  }
}

void lap_divided_release(lap_divided_state *divided) {
  count_attachments(divided, wgpu.TextureViewRelease, wgpu.QuerySetRelease);
  LAP_EACH (const lap_shared_use, use, divided->shared_uses) {
    if (use->group)
      wgpu.BindGroupRelease(use->group);
    else
      wgpu.BufferRelease(use->buffer.handle);
  }
  LAP_RELEASE(divided->shared_uses);
  LAP_RELEASE(divided->query_pieces);
}

// ---- Occlusion queries ----

void lap_divided_begin_query(lap_split_state *split, uint32_t index) {
  lap_divided_state *divided = split->divided;
  lap_divided_flush_query(split);
  divided->has_waiting_query = true;
  divided->waiting_query = index;
  if (divided->is_in_query) lap_divided_flush_query(split);
}

void lap_divided_flush_query(lap_split_state *split) {
  lap_divided_state *divided = split->divided;
  const uint32_t index = divided->waiting_query;
  if (!divided->has_waiting_query) return;
  if (index < MOST_QUERIES && LAP_RESERVE(divided->query_pieces, index + 1)) {
    uint32_t *piece = &divided->query_pieces.items[index];
    // To use a query twice in one pass is an error, so it must be used twice in this piece.
    if (*piece && *piece != divided->piece) {
      wgpu.RenderPassEncoderBeginOcclusionQuery(split->pass, index);
      wgpu.RenderPassEncoderEndOcclusionQuery(split->pass);
    }
    *piece = divided->piece;
  }
  wgpu.RenderPassEncoderBeginOcclusionQuery(split->pass, index);
  divided->has_waiting_query = false;
  divided->is_in_query = true;
}

// ---- Pieces ----

static void begin_piece(lap_split_state *split, bool is_last, const wg_timestamp_writes *writes) {
  lap_piece_descriptor room;
  lap_split_end_piece(split);
  lap_split_begin_piece(
      split, wgpu.CommandEncoderBeginRenderPass(
                 split->encoder, lap_divided_describe(split, false, is_last, writes, &room)));
  split->divided->piece++;
}

static void bind_buffer(wg_handle pass, uint32_t slot, const lap_bound_buffer *buffer) {
  if (buffer->index_format)
    wgpu.RenderPassEncoderSetIndexBuffer(pass, buffer->handle, buffer->index_format, buffer->offset,
                                         buffer->size);
  else
    wgpu.RenderPassEncoderSetVertexBuffer(pass, slot, buffer->handle, buffer->offset, buffer->size);
}

void lap_divided_cut(lap_split_state *split, const wg_timestamp_writes *writes) {
  const lap_divided_state *divided = split->divided;
  begin_piece(split, false, writes);
  lap_split_repeat_bindings(split);
  wg_handle pass = split->pass;
  for (uint32_t slot = 0; slot < LAP_COUNT_OF(divided->buffers); slot++)
    if (divided->buffers[slot].handle) bind_buffer(pass, slot, &divided->buffers[slot]);
  const float *view = divided->viewport;
  const uint32_t *box = divided->scissor;
  if (divided->has_viewport)
    wgpu.RenderPassEncoderSetViewport(pass, view[0], view[1], view[2], view[3], view[4], view[5]);
  if (divided->has_scissor)
    wgpu.RenderPassEncoderSetScissorRect(pass, box[0], box[1], box[2], box[3]);
  if (divided->has_blend_constant)
    wgpu.RenderPassEncoderSetBlendConstant(pass, divided->blend_constant);
  if (divided->has_stencil_reference)
    wgpu.RenderPassEncoderSetStencilReference(pass, divided->stencil_reference);
}

void lap_divided_close(lap_split_state *split, const wg_timestamp_writes *empty,
                       const wg_timestamp_writes *last) {
  static const uint32_t NO_OFFSETS[LAP_MOST_OFFSETS];
  lap_divided_flush_query(split);
  if (empty->set) begin_piece(split, false, empty);
  begin_piece(split, true, last);
  LAP_EACH (const lap_shared_use, use, split->divided->shared_uses) {
    if (use->group)
      wgpu.RenderPassEncoderSetBindGroup(split->pass, 0, use->group, use->offset_count, NO_OFFSETS);
    else
      bind_buffer(split->pass, 0, &use->buffer);
  }
}
