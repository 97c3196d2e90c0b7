// The calls on a render pass. They are counted, and at the detail `draw` they may go to one of
// several real passes (divided_pass.h).
#include "probe/recorder/keyed.h"
#include "webgpu/divided_pass.h"

// ---- State ----

void lap_hook_RenderPassEncoderSetPipeline(wg_handle handle, wg_handle pipeline) {
  const lap_pass_call call = lap_pass_enter(handle, lap_probe_is_encoding());
  lap_pass_set_pipeline(call.pass, pipeline);
  wgpu.RenderPassEncoderSetPipeline(lap_pass_leave(&call), pipeline);
  lap_split_keep_pipeline(call.split, pipeline);
}

void lap_hook_RenderPassEncoderSetBindGroup(wg_handle handle, uint32_t index, wg_handle group,
                                            size_t offset_count, const uint32_t *offsets) {
  const lap_pass_call call = lap_pass_enter(handle, lap_probe_is_watching());
  if (call.pass && call.pass->is_watched) lap_use_bind_group(call.pass, index, group);
  if (call.pass && index < LAP_MOST_BIND_GROUPS) call.pass->has_offsets[index] = offset_count;
  if (call.split) lap_divided_use_group(call.split->divided, group, offset_count);
  wgpu.RenderPassEncoderSetBindGroup(lap_pass_leave(&call), index, group, offset_count, offsets);
  lap_split_keep_group(call.split, index, group, offset_count, offsets);
}

// Returns the real pass.
static wg_handle note_buffer(wg_handle handle, uint32_t slot, lap_bound_buffer buffer) {
  const lap_pass_call call = lap_pass_enter(handle, lap_probe_is_watching());
  if (call.pass && call.pass->is_watched) lap_use_buffer(call.pass, buffer.handle);
  if (call.pass && slot == 0) call.pass->vertex_buffer = buffer.handle;
  if (call.split && slot <= LAP_INDEX_SLOT)
    lap_divided_use_buffer(call.split, slot, buffer);
  else if (call.split)
    call.split->must_stay_whole = true;
  return lap_pass_leave(&call);
}

void lap_hook_RenderPassEncoderSetVertexBuffer(wg_handle handle, uint32_t slot, wg_handle buffer,
                                               uint64_t offset, uint64_t size) {
  wg_handle pass = note_buffer(handle, slot < LAP_MOST_VERTEX_BUFFERS ? slot : UINT32_MAX,
                               (lap_bound_buffer){buffer, 0, offset, size});
  wgpu.RenderPassEncoderSetVertexBuffer(pass, slot, buffer, offset, size);
}

void lap_hook_RenderPassEncoderSetIndexBuffer(wg_handle handle, wg_handle buffer, uint32_t format,
                                              uint64_t offset, uint64_t size) {
  wg_handle pass =
      note_buffer(handle, LAP_INDEX_SLOT, (lap_bound_buffer){buffer, format, offset, size});
  wgpu.RenderPassEncoderSetIndexBuffer(pass, buffer, format, offset, size);
}

// For a call that only a divided pass has to know of. It leaves the lock free.
static lap_pass_call find_divided(wg_handle handle) {
  const lap_pass_call call = lap_pass_enter(handle, lap_probe_is_watching());
  lap_pass_leave(&call);
  return call;
}

void lap_hook_RenderPassEncoderSetPushConstants(wg_handle handle, uint64_t stages, uint32_t offset,
                                                uint32_t size, const void *data) {
  const lap_pass_call call = find_divided(handle);
  wgpu.RenderPassEncoderSetPushConstants(call.real, stages, offset, size, data);
  lap_split_keep_constants(call.split, stages, offset, size, data);
}

void lap_hook_RenderPassEncoderSetViewport(wg_handle handle, float x, float y, float width,
                                           float height, float nearest, float furthest) {
  const lap_pass_call call = find_divided(handle);
  wgpu.RenderPassEncoderSetViewport(call.real, x, y, width, height, nearest, furthest);
  if (!call.split) return;
  call.split->divided->has_viewport = true;
  memcpy(call.split->divided->viewport, (float[]){x, y, width, height, nearest, furthest},
         sizeof call.split->divided->viewport);
}

void lap_hook_RenderPassEncoderSetScissorRect(wg_handle handle, uint32_t x, uint32_t y,
                                              uint32_t width, uint32_t height) {
  const lap_pass_call call = find_divided(handle);
  wgpu.RenderPassEncoderSetScissorRect(call.real, x, y, width, height);
  if (!call.split) return;
  call.split->divided->has_scissor = true;
  memcpy(call.split->divided->scissor, (uint32_t[]){x, y, width, height},
         sizeof call.split->divided->scissor);
}

void lap_hook_RenderPassEncoderSetBlendConstant(wg_handle handle, const double *colour) {
  const lap_pass_call call = find_divided(handle);
  wgpu.RenderPassEncoderSetBlendConstant(call.real, colour);
  if (!call.split) return;
  call.split->divided->has_blend_constant = true;
  memcpy(call.split->divided->blend_constant, colour, sizeof call.split->divided->blend_constant);
}

void lap_hook_RenderPassEncoderSetStencilReference(wg_handle handle, uint32_t reference) {
  const lap_pass_call call = find_divided(handle);
  wgpu.RenderPassEncoderSetStencilReference(call.real, reference);
  if (!call.split) return;
  call.split->divided->has_stencil_reference = true;
  call.split->divided->stencil_reference = reference;
}

void lap_hook_RenderPassEncoderPushDebugGroup(wg_handle handle, wg_text label) {
  lap_forward_push_group(wgpu.RenderPassEncoderPushDebugGroup, handle, label);
}

void lap_hook_RenderPassEncoderPopDebugGroup(wg_handle handle) {
  lap_forward_pop_group(wgpu.RenderPassEncoderPopDebugGroup, handle);
}

void lap_hook_RenderPassEncoderInsertDebugMarker(wg_handle handle, wg_text label) {
  wgpu.RenderPassEncoderInsertDebugMarker(find_divided(handle).real, label);
}

// ---- The program's own queries ----

void lap_hook_RenderPassEncoderBeginOcclusionQuery(wg_handle handle, uint32_t index) {
  const lap_pass_call call = find_divided(handle);
  if (call.split)
    lap_divided_begin_query(call.split, index);
  else
    wgpu.RenderPassEncoderBeginOcclusionQuery(call.real, index);
}

void lap_hook_RenderPassEncoderEndOcclusionQuery(wg_handle handle) {
  const lap_pass_call call = find_divided(handle);
  if (call.split) lap_divided_flush_query(call.split);
  wgpu.RenderPassEncoderEndOcclusionQuery(call.real);
  if (call.split) call.split->divided->is_in_query = false;
}

// These would measure the dividing, or could not span it. Returns the real pass.
static wg_handle leave_whole(wg_handle handle) {
  const lap_pass_call call = lap_pass_enter(handle, lap_probe_is_watching());
  if (call.pass) lap_pass_leave_whole(lap_probe.recorder, call.pass->encoder, LAP_NOTE_OWN_QUERIES);
  return lap_pass_leave(&call);
}

void lap_hook_RenderPassEncoderWriteTimestamp(wg_handle handle, wg_handle set, uint32_t index) {
  wgpu.RenderPassEncoderWriteTimestamp(leave_whole(handle), set, index);
}

void lap_hook_RenderPassEncoderBeginPipelineStatisticsQuery(wg_handle handle, wg_handle set,
                                                            uint32_t index) {
  wgpu.RenderPassEncoderBeginPipelineStatisticsQuery(leave_whole(handle), set, index);
}

void lap_hook_RenderPassEncoderEndPipelineStatisticsQuery(wg_handle handle) {
  wgpu.RenderPassEncoderEndPipelineStatisticsQuery(leave_whole(handle));
}

// ---- Draws ----

static uint32_t identity_of(const lap_probed_pass *pass, const lap_probed_resource *vertex_buffer) {
  uint32_t identity = vertex_buffer ? lap_resource_identity(vertex_buffer) : 0;
  for (uint32_t i = 0; i < LAP_MOST_BIND_GROUPS; i++)
    if (pass->groups[i] && !pass->has_offsets[i])
      identity = lap_key_mix(identity, pass->groups[i]->identity);
  return identity;
}

// Tells the recorder of the draw, frees the lock, and returns the real pass that the draw goes to.
static wg_handle begin_draw(const lap_pass_call *call, lap_draw draw) {
  lap_split_state *split = call->split;
  if (split && split->must_stay_whole)
    lap_pass_leave_whole(lap_probe.recorder, call->pass->encoder, LAP_NOTE_UNKNOWN_FEATURE);
  draw.stays_in_piece = split && (split->divided->is_in_query || split->doubtful_constants);
  const wg_timestamp_writes writes =
      lap_writes_of_slot(lap_pass_draw(lap_probe.recorder, call->pass->encoder, &draw));
  lap_pass_leave(call);
  if (!split) return call->real;
  if (writes.set) lap_divided_cut(split, &writes);
  lap_divided_flush_query(split);
  return split->pass;
}

// `indirect` and `counts` are the buffers with the draw's arguments, or NULL. Returns the real
// pass.
static wg_handle prepare_draw(wg_handle handle, wg_handle indirect, wg_handle counts,
                              uint32_t vertices, uint32_t instances) {
  const lap_pass_call call = lap_pass_enter(handle, lap_probe_is_encoding());
  if (!call.pass) return lap_pass_leave(&call);
  const double triangles = lap_pass_count_draw(call.pass, indirect, vertices, instances);
  if (!call.pass->follows_draws) return lap_pass_leave(&call);
  if (counts) lap_use_buffer(call.pass, counts);
  if (call.split && indirect) {
    lap_divided_use_apart(call.split->divided, lap_object_find(indirect, LAP_OBJECT_RESOURCE),
                          LAP_ACCESS_READ);
    lap_divided_use_apart(call.split->divided, lap_object_find(counts, LAP_OBJECT_RESOURCE),
                          LAP_ACCESS_READ);
  }
  const lap_probed_resource *buffer =
      lap_object_find(call.pass->vertex_buffer, LAP_OBJECT_RESOURCE);
  const bool needs_label = buffer && (call.split || lap_webgpu.is_listening);
  return begin_draw(
      &call, (lap_draw){.label = needs_label ? lap_probe_name(lap_text_view(&buffer->label)) : 0,
                        .identity = identity_of(call.pass, buffer),
                        .calls = 1,
                        .vertices = vertices,
                        .instances = instances,
                        .triangles = triangles});
}

void lap_hook_RenderPassEncoderDraw(wg_handle handle, uint32_t count, uint32_t instances,
                                    uint32_t first, uint32_t first_instance) {
  wgpu.RenderPassEncoderDraw(prepare_draw(handle, NULL, NULL, count, instances), count, instances,
                             first, first_instance);
}

void lap_hook_RenderPassEncoderDrawIndexed(wg_handle handle, uint32_t count, uint32_t instances,
                                           uint32_t first, int32_t base, uint32_t first_instance) {
  wgpu.RenderPassEncoderDrawIndexed(prepare_draw(handle, NULL, NULL, count, instances), count,
                                    instances, first, base, first_instance);
}

// clang-format off
#define INDIRECT_HOOKS(name) \
  void lap_hook_RenderPassEncoder##name(wg_handle handle, wg_handle buffer, uint64_t offset) { \
    wgpu.RenderPassEncoder##name(prepare_draw(handle, buffer, NULL, 0, 0), buffer, offset); \
  } \
  void lap_hook_RenderPassEncoderMulti##name(wg_handle handle, wg_handle buffer, uint64_t offset, uint32_t count) { \
    wgpu.RenderPassEncoderMulti##name(prepare_draw(handle, buffer, NULL, 0, 0), buffer, offset, count); \
  } \
  void lap_hook_RenderPassEncoderMulti##name##Count(wg_handle handle, wg_handle buffer, uint64_t offset, wg_handle counts, uint64_t counts_offset, uint32_t most) { \
    wgpu.RenderPassEncoderMulti##name##Count(prepare_draw(handle, buffer, counts, 0, 0), buffer, offset, counts, counts_offset, most); \
  }

INDIRECT_HOOKS(DrawIndirect)
INDIRECT_HOOKS(DrawIndexedIndirect)
// clang-format on

// Returns the real pass that the bundle goes to.
static wg_handle prepare_bundle(wg_handle handle, wg_handle bundle_handle) {
  const lap_pass_call call = lap_pass_enter(handle, lap_probe_is_encoding());
  if (!call.pass) return lap_pass_leave(&call);
  const lap_probed_bindings *bundle = lap_object_find(bundle_handle, LAP_OBJECT_BUNDLE);
  lap_pass_use_bundle(call.pass, bundle);
  if (call.split) lap_split_clear_bindings(call.split);
  if (!bundle || !call.pass->follows_draws) return lap_pass_leave(&call);
  for (uint32_t i = 0; call.split && i < bundle->entries.count; i++)
    lap_divided_use_apart(call.split->divided, bundle->entries.items[i].resource,
                          bundle->entries.items[i].access);
  const lap_string_id label = lap_probe_name(lap_text_view(&bundle->label));
  lap_describe_pipeline(bundle->only_pipeline);
  return begin_draw(&call,
                    (lap_draw){.bundle = bundle->only_pipeline
                                             ? lap_pipeline_name(bundle->only_pipeline)
                                             : lap_recorder_bundle_name(lap_probe.recorder, label),
                               .label = bundle->only_pipeline ? label : 0,
                               .identity = (uint32_t)(uintptr_t)bundle_handle,
                               .calls = (uint32_t)bundle->counts.of[LAP_COUNT_DRAWS],
                               .triangles = bundle->counts.of[LAP_COUNT_TRIANGLES]});
}

void lap_hook_RenderPassEncoderExecuteBundles(wg_handle handle, size_t count,
                                              const wg_handle *bundles) {
  const lap_pass_call call = find_divided(handle);
  if (call.split && count) {
    for (size_t i = 0; i < count; i++)
      wgpu.RenderPassEncoderExecuteBundles(prepare_bundle(handle, bundles[i]), 1, &bundles[i]);
    return;
  }
  for (size_t i = 0; i < count && lap_probe_is_encoding(); i++) prepare_bundle(handle, bundles[i]);
  wgpu.RenderPassEncoderExecuteBundles(call.real, count, bundles);
}

void lap_hook_RenderPassEncoderEnd(wg_handle handle) {
  const lap_pass_call call = lap_pass_enter(handle, lap_probe_is_encoding());
  wg_timestamp_writes writes[2] = {0};
  for (size_t i = 0; call.split && i < LAP_COUNT_OF(writes); i++)
    writes[i] = lap_writes_of_slot(lap_pass_empty_piece(lap_probe.recorder, call.pass->encoder));
  if (call.split && call.split->divided->is_unsafe)
    lap_pass_leave_whole(lap_probe.recorder, call.pass->encoder, LAP_NOTE_SHARED_BUFFER);
  lap_pass_close(call.pass);
  lap_pass_leave(&call);
  if (call.split) lap_divided_close(call.split, &writes[0], &writes[1]);
  wgpu.RenderPassEncoderEnd(call.split ? call.split->pass : call.real);
  lap_split_release(call.split);
}
