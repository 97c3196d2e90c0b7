// The calls on a compute pass, which may go to one of several real passes (split_pass.h).
#include "webgpu/split_pass.h"

static void start_new_pass(lap_split_state *split, const wg_timestamp_writes *writes) {
  lap_split_end_piece(split);
  lap_split_begin_piece(
      split, wgpu.CommandEncoderBeginComputePass(
                 split->encoder,
                 &(wg_compute_pass_descriptor){{NULL, lap_wg_of_text(&split->label)}, writes}));
  lap_split_repeat_bindings(split);
}

void lap_hook_ComputePassEncoderSetPipeline(wg_handle handle, wg_handle pipeline) {
  const lap_pass_call call = lap_pass_enter(handle, lap_probe_is_encoding());
  lap_pass_set_pipeline(call.pass, pipeline);
  wgpu.ComputePassEncoderSetPipeline(lap_pass_leave(&call), pipeline);
  lap_split_keep_pipeline(call.split, pipeline);
}

void lap_hook_ComputePassEncoderSetBindGroup(wg_handle handle, uint32_t index, wg_handle group,
                                             size_t offset_count, const uint32_t *offsets) {
  const lap_pass_call call = lap_pass_enter(handle, lap_probe_is_watching());
  if (call.pass && call.pass->is_watched) lap_use_bind_group(call.pass, index, group);
  wgpu.ComputePassEncoderSetBindGroup(lap_pass_leave(&call), index, group, offset_count, offsets);
  lap_split_keep_group(call.split, index, group, offset_count, offsets);
}

void lap_hook_ComputePassEncoderSetPushConstants(wg_handle handle, uint32_t offset, uint32_t size,
                                                 const void *data) {
  const lap_pass_call call = lap_pass_enter(handle, lap_probe_is_watching());
  wgpu.ComputePassEncoderSetPushConstants(lap_pass_leave(&call), offset, size, data);
  lap_split_keep_constants(call.split, 0, offset, size, data);
}

// Returns the real pass for the dispatch.
static wg_handle prepare_dispatch(wg_handle handle, wg_handle indirect, uint32_t x, uint32_t y,
                                  uint32_t z) {
  const lap_pass_call call = lap_pass_enter(handle, lap_probe_is_encoding());
  if (!call.pass) return lap_pass_leave(&call);
  if (call.split && (call.split->must_stay_whole || call.split->doubtful_constants))
    lap_pass_keep_whole(lap_probe.recorder, call.pass->encoder);
  lap_pass_workgroups(lap_probe.recorder, call.pass->encoder, x, y, z);
  const wg_timestamp_writes writes =
      lap_writes_of_slot(lap_pass_dispatch(lap_probe.recorder, call.pass->encoder));
  call.pass->counts.of[LAP_COUNT_INDIRECT_DISPATCHES] += indirect != NULL;
  call.pass->has_new_bindings = true; // each dispatch is a command of its own
  if (call.pass->is_watched) lap_use_bindings(call.pass, indirect);
  lap_pass_leave(&call);
  if (!writes.set || !call.split) return call.real;
  start_new_pass(call.split, &writes);
  return call.split->pass;
}

void lap_hook_ComputePassEncoderDispatchWorkgroups(wg_handle handle, uint32_t x, uint32_t y,
                                                   uint32_t z) {
  wgpu.ComputePassEncoderDispatchWorkgroups(prepare_dispatch(handle, NULL, x, y, z), x, y, z);
}

void lap_hook_ComputePassEncoderDispatchWorkgroupsIndirect(wg_handle handle, wg_handle buffer,
                                                           uint64_t offset) {
  wgpu.ComputePassEncoderDispatchWorkgroupsIndirect(prepare_dispatch(handle, buffer, 0, 0, 0),
                                                    buffer, offset);
}

void lap_hook_ComputePassEncoderPushDebugGroup(wg_handle handle, wg_text label) {
  lap_forward_push_group(wgpu.ComputePassEncoderPushDebugGroup, handle, label);
}

void lap_hook_ComputePassEncoderPopDebugGroup(wg_handle handle) {
  lap_forward_pop_group(wgpu.ComputePassEncoderPopDebugGroup, handle);
}

void lap_hook_ComputePassEncoderEnd(wg_handle handle) {
  const lap_pass_call call = lap_pass_enter(handle, lap_probe_is_encoding());
  lap_pass_close(call.pass);
  wgpu.ComputePassEncoderEnd(lap_pass_leave(&call));
  lap_split_release(call.split);
}

static wg_handle real_pass_of(wg_handle handle, bool keeps_whole) {
  const lap_pass_call call = lap_pass_enter(handle, lap_probe_is_watching());
  if (call.split) call.split->must_stay_whole |= keeps_whole;
  return lap_pass_leave(&call);
}

void lap_hook_ComputePassEncoderInsertDebugMarker(wg_handle handle, wg_text label) {
  wgpu.ComputePassEncoderInsertDebugMarker(real_pass_of(handle, false), label);
}

// The program's own queries would measure the splitting, or could not span it.

void lap_hook_ComputePassEncoderWriteTimestamp(wg_handle handle, wg_handle set, uint32_t index) {
  wgpu.ComputePassEncoderWriteTimestamp(real_pass_of(handle, true), set, index);
}

void lap_hook_ComputePassEncoderBeginPipelineStatisticsQuery(wg_handle handle, wg_handle set,
                                                             uint32_t index) {
  wgpu.ComputePassEncoderBeginPipelineStatisticsQuery(real_pass_of(handle, true), set, index);
}

void lap_hook_ComputePassEncoderEndPipelineStatisticsQuery(wg_handle handle) {
  wgpu.ComputePassEncoderEndPipelineStatisticsQuery(real_pass_of(handle, true));
}
