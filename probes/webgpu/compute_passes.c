// Compute passes, and their splitting. The program keeps the handle of the first real pass, and its
// calls go to the latest. Each is forwarded once; a new real pass gets the state again.
//
// One thread uses a pass at a time, so its split state needs no lock.
#include "webgpu/probe.h"

enum { MOST_OFFSETS = 16, CONSTANT_WORDS = 64 };

typedef struct lap_split_state {
  wg_handle
      encoder; // this, the pipeline, the groups and a later pass are references of the probe's own
  wg_handle first_pass;
  wg_handle pass;
  lap_text label;
  wg_handle pipeline;
  struct {
    wg_handle handle;
    size_t offset_count;
    uint32_t offsets[MOST_OFFSETS];
  } groups[LAP_MOST_BIND_GROUPS];
  LAP_ARRAY(lap_text) debug_groups;
  uint32_t constants[CONSTANT_WORDS];
  uint64_t set_constants; // a bit a word: set under this pipeline
  uint64_t
      doubtful_constants; // set under an earlier one, so the library may or may not have cleared it
  bool must_stay_whole;
} lap_split_state;

lap_split_state *lap_split_create(wg_handle encoder, wg_handle pass, lap_str label) {
  lap_split_state *split = lap_counted(calloc(1, sizeof *split));
  if (!split) return NULL;
  wgpu.CommandEncoderAddRef(split->encoder = encoder);
  split->first_pass = split->pass = pass;
  lap_text_set(&split->label, label);
  return split;
}

static void release_state(lap_split_state *split) {
  if (split->encoder) wgpu.CommandEncoderRelease(split->encoder);
  if (split->pipeline) wgpu.ComputePipelineRelease(split->pipeline);
  split->encoder = split->pipeline = NULL;
  for (uint32_t i = 0; i < LAP_MOST_BIND_GROUPS; i++) {
    if (split->groups[i].handle) wgpu.BindGroupRelease(split->groups[i].handle);
    split->groups[i].handle = NULL;
  }
}

void lap_split_free(lap_split_state *split) {
  if (!split) return;
  if (split->pass != split->first_pass) wgpu.ComputePassEncoderRelease(split->pass);
  release_state(split);
  LAP_EACH (lap_text, label, split->debug_groups) lap_text_free(label);
  LAP_RELEASE(split->debug_groups);
  lap_text_free(&split->label);
  free(split);
}

static wg_text text_of(const lap_text *text) {
  return (wg_text){lap_text_c_string(text), text->size};
}

static void start_new_pass(lap_split_state *split, const wg_timestamp_writes *writes) {
  for (uint32_t i = 0; i < split->debug_groups.count; i++)
    wgpu.ComputePassEncoderPopDebugGroup(split->pass);
  wgpu.ComputePassEncoderEnd(split->pass);
  if (split->pass != split->first_pass) wgpu.ComputePassEncoderRelease(split->pass);
  wg_handle pass = split->pass = wgpu.CommandEncoderBeginComputePass(
      split->encoder, &(wg_compute_pass_descriptor){{NULL, text_of(&split->label)}, writes});
  LAP_EACH (const lap_text, label, split->debug_groups)
    wgpu.ComputePassEncoderPushDebugGroup(pass, text_of(label));
  if (split->pipeline) wgpu.ComputePassEncoderSetPipeline(pass, split->pipeline);
  for (uint32_t i = 0; i < LAP_MOST_BIND_GROUPS; i++)
    if (split->groups[i].handle)
      wgpu.ComputePassEncoderSetBindGroup(pass, i, split->groups[i].handle,
                                          split->groups[i].offset_count, split->groups[i].offsets);
  for (uint32_t word = 0; word < CONSTANT_WORDS; word++)
    if (split->set_constants >> word & 1)
      wgpu.ComputePassEncoderSetPushConstants(pass, 4 * word, 4, &split->constants[word]);
}

// One call of the program on a pass.
typedef struct {
  wg_handle real;
  lap_probed_pass *pass;  // NULL unless it is open and recorded
  lap_split_state *split; // NULL unless it is open and may be split
  bool is_locked;
} pass_call;

// Every pass that has been split is a watched one.
static pass_call enter(wg_handle handle, bool is_of_interest) {
  if (!is_of_interest) return (pass_call){.real = handle};
  lap_probe_lock();
  lap_probed_pass *pass = lap_object_find(handle, LAP_OBJECT_PASS);
  const bool is_open = pass && pass->encoder;
  return (pass_call){pass && pass->split ? pass->split->pass : handle, is_open ? pass : NULL,
                     is_open ? pass->split : NULL, true};
}

// Returns the real pass.
static wg_handle leave(const pass_call *call) {
  if (call->is_locked) lap_probe_unlock();
  return call->real;
}

void lap_hook_ComputePassEncoderSetPipeline(wg_handle handle, wg_handle pipeline) {
  const pass_call call = enter(handle, lap_probe_is_encoding());
  lap_pass_set_pipeline(call.pass, pipeline);
  wgpu.ComputePassEncoderSetPipeline(leave(&call), pipeline);
  lap_split_state *split = call.split;
  if (!split || pipeline == split->pipeline) return;
  wgpu.ComputePipelineAddRef(pipeline);
  if (split->pipeline) wgpu.ComputePipelineRelease(split->pipeline);
  split->pipeline = pipeline;
  split->doubtful_constants |= split->set_constants;
  split->set_constants = 0;
}

void lap_hook_ComputePassEncoderSetBindGroup(wg_handle handle, uint32_t index, wg_handle group,
                                             size_t offset_count, const uint32_t *offsets) {
  const pass_call call = enter(handle, lap_probe_is_watching());
  if (call.pass && call.pass->is_watched) lap_use_bind_group(call.pass, index, group);
  wgpu.ComputePassEncoderSetBindGroup(leave(&call), index, group, offset_count, offsets);
  lap_split_state *split = call.split;
  if (!split) return;
  split->must_stay_whole |= index >= LAP_MOST_BIND_GROUPS || offset_count > MOST_OFFSETS;
  if (split->must_stay_whole) return;
  if (group) wgpu.BindGroupAddRef(group);
  if (split->groups[index].handle) wgpu.BindGroupRelease(split->groups[index].handle);
  split->groups[index].handle = group;
  split->groups[index].offset_count = offset_count;
  if (offset_count) memcpy(split->groups[index].offsets, offsets, offset_count * sizeof *offsets);
}

void lap_hook_ComputePassEncoderSetPushConstants(wg_handle handle, uint32_t offset, uint32_t size,
                                                 const void *data) {
  const pass_call call = enter(handle, lap_probe_is_watching());
  wgpu.ComputePassEncoderSetPushConstants(leave(&call), offset, size, data);
  lap_split_state *split = call.split;
  if (!split || size == 0) return;
  split->must_stay_whole |=
      (offset | size) % 4 || (uint64_t)offset + size > sizeof split->constants;
  if (split->must_stay_whole) return;
  memcpy(&split->constants[offset / 4], data, size);
  const uint64_t words = UINT64_MAX >> (CONSTANT_WORDS - size / 4) << offset / 4;
  split->set_constants |= words;
  split->doubtful_constants &= ~words;
}

// Returns the real pass for the dispatch.
static wg_handle prepare_dispatch(wg_handle handle, wg_handle indirect) {
  const pass_call call = enter(handle, lap_probe_is_encoding());
  if (!call.pass) return leave(&call);
  if (call.split && (call.split->must_stay_whole || call.split->doubtful_constants))
    lap_pass_keep_whole(lap_probe.recorder, call.pass->encoder);
  const wg_timestamp_writes writes =
      lap_writes_of_slot(lap_pass_dispatch(lap_probe.recorder, call.pass->encoder));
  call.pass->counts.of[LAP_COUNT_INDIRECT_DISPATCHES] += indirect != NULL;
  call.pass->has_new_bindings = true; // each dispatch is a command of its own
  if (call.pass->is_watched) lap_use_bindings(call.pass, indirect);
  leave(&call);
  if (!writes.set || !call.split) return call.real;
  start_new_pass(call.split, &writes);
  return call.split->pass;
}

void lap_hook_ComputePassEncoderDispatchWorkgroups(wg_handle handle, uint32_t x, uint32_t y,
                                                   uint32_t z) {
  wgpu.ComputePassEncoderDispatchWorkgroups(prepare_dispatch(handle, NULL), x, y, z);
}

void lap_hook_ComputePassEncoderDispatchWorkgroupsIndirect(wg_handle handle, wg_handle buffer,
                                                           uint64_t offset) {
  wgpu.ComputePassEncoderDispatchWorkgroupsIndirect(prepare_dispatch(handle, buffer), buffer,
                                                    offset);
}

void lap_hook_ComputePassEncoderPushDebugGroup(wg_handle handle, wg_text label) {
  const pass_call call = enter(handle, lap_probe_is_encoding());
  if (call.pass)
    lap_group_push(lap_probe.recorder, call.pass->encoder, lap_probe_name(lap_str_of_wg(label)));
  wgpu.ComputePassEncoderPushDebugGroup(leave(&call), label);
  if (!call.split) return;
  if (LAP_APPEND(call.split->debug_groups, (lap_text){0}))
    lap_text_set(&call.split->debug_groups.items[call.split->debug_groups.count - 1],
                 lap_str_of_wg(label));
  else
    call.split->must_stay_whole = true;
}

void lap_hook_ComputePassEncoderPopDebugGroup(wg_handle handle) {
  const pass_call call = enter(handle, lap_probe_is_encoding());
  if (call.pass) lap_group_pop(lap_probe.recorder, call.pass->encoder);
  wgpu.ComputePassEncoderPopDebugGroup(leave(&call));
  if (!call.split) return;
  if (call.split->debug_groups.count)
    lap_text_free(&call.split->debug_groups.items[--call.split->debug_groups.count]);
  else
    call.split->must_stay_whole = true; // the program's own error
}

void lap_hook_ComputePassEncoderEnd(wg_handle handle) {
  const pass_call call = enter(handle, lap_probe_is_encoding());
  lap_pass_close(call.pass);
  wgpu.ComputePassEncoderEnd(leave(&call));
  if (call.split) release_state(call.split);
}

static wg_handle real_pass_of(wg_handle handle, bool keeps_whole) {
  const pass_call call = enter(handle, lap_probe_is_watching());
  if (call.split) call.split->must_stay_whole |= keeps_whole;
  return leave(&call);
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
