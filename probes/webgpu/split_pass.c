#include "webgpu/divided_pass.h"

// The function of that name for the kind of pass that `split` is.
#define OF_KIND(split, name) ((split)->divided ? wgpu.Render##name : wgpu.Compute##name)

lap_split_state *lap_split_create(wg_handle encoder, wg_handle pass, lap_str label) {
  lap_split_state *split = lap_counted(calloc(1, sizeof *split));
  if (!split) return NULL;
  wgpu.CommandEncoderAddRef(split->encoder = encoder);
  split->first_pass = split->pass = pass;
  lap_text_set(&split->label, label);
  return split;
}

void lap_split_keep_pipeline(lap_split_state *split, wg_handle pipeline) {
  if (!split || pipeline == split->pipeline) return;
  if (pipeline) OF_KIND(split, PipelineAddRef)(pipeline);
  if (split->pipeline) OF_KIND(split, PipelineRelease)(split->pipeline);
  split->pipeline = pipeline;
  split->doubtful_constants |= split->set_constants;
  split->set_constants = 0;
}

void lap_split_keep_group(lap_split_state *split, uint32_t index, wg_handle group,
                          size_t offset_count, const uint32_t *offsets) {
  if (!split) return;
  if (index >= LAP_MOST_BIND_GROUPS || offset_count > LAP_MOST_OFFSETS) {
    split->must_stay_whole = true;
    return;
  }
  if (group) wgpu.BindGroupAddRef(group);
  if (split->groups[index].handle) wgpu.BindGroupRelease(split->groups[index].handle);
  split->groups[index].handle = group;
  split->groups[index].offset_count = offset_count;
  if (offset_count) memcpy(split->groups[index].offsets, offsets, offset_count * sizeof *offsets);
}

void lap_split_keep_constants(lap_split_state *split, uint64_t stages, uint32_t offset,
                              uint32_t size, const void *data) {
  if (!split || size == 0) return;
  split->must_stay_whole |=
      (offset | size) % 4 || (uint64_t)offset + size > sizeof split->constants;
  if (split->must_stay_whole) return;
  memcpy(&split->constants[offset / 4], data, size);
  memset(&split->constant_stages[offset / 4], (uint8_t)stages, size / 4);
  const uint64_t words = UINT64_MAX >> (LAP_CONSTANT_WORDS - size / 4) << offset / 4;
  split->set_constants |= words;
  split->doubtful_constants &= ~words;
}

void lap_forward_push_group(void (*push)(wg_handle, wg_text), wg_handle handle, wg_text label) {
  const lap_pass_call call = lap_pass_enter(handle, lap_probe_is_encoding());
  if (call.pass)
    lap_group_push(lap_probe.recorder, call.pass->encoder, lap_probe_name(lap_str_of_wg(label)));
  push(lap_pass_leave(&call), label);
  lap_split_state *split = call.split;
  if (!split) return;
  if (LAP_APPEND(split->debug_groups, (lap_text){0}))
    lap_text_set(&split->debug_groups.items[split->debug_groups.count - 1], lap_str_of_wg(label));
  else
    split->must_stay_whole = true;
}

void lap_forward_pop_group(void (*pop)(wg_handle), wg_handle handle) {
  const lap_pass_call call = lap_pass_enter(handle, lap_probe_is_encoding());
  if (call.pass) lap_group_pop(lap_probe.recorder, call.pass->encoder);
  pop(lap_pass_leave(&call));
  lap_split_state *split = call.split;
  if (!split) return;
  if (split->debug_groups.count)
    lap_text_free(&split->debug_groups.items[--split->debug_groups.count]);
  else
    split->must_stay_whole = true; // the program's own error
}

void lap_split_end_piece(lap_split_state *split) {
  for (uint32_t i = 0; i < split->debug_groups.count; i++)
    OF_KIND(split, PassEncoderPopDebugGroup)(split->pass);
  OF_KIND(split, PassEncoderEnd)(split->pass);
  if (split->pass != split->first_pass) OF_KIND(split, PassEncoderRelease)(split->pass);
}

void lap_split_begin_piece(lap_split_state *split, wg_handle pass) {
  split->pass = pass;
  LAP_EACH (const lap_text, label, split->debug_groups)
    OF_KIND(split, PassEncoderPushDebugGroup)(pass, lap_wg_of_text(label));
}

void lap_split_repeat_bindings(const lap_split_state *split) {
  if (split->pipeline) OF_KIND(split, PassEncoderSetPipeline)(split->pass, split->pipeline);
  for (uint32_t i = 0; i < LAP_MOST_BIND_GROUPS; i++)
    if (split->groups[i].handle) OF_KIND(split, PassEncoderSetBindGroup)
  (split->pass, i, split->groups[i].handle, split->groups[i].offset_count,
   split->groups[i].offsets);
  for (uint32_t word = 0; word < LAP_CONSTANT_WORDS; word++) {
    if (!(split->set_constants >> word & 1)) continue;
    if (split->divided)
      wgpu.RenderPassEncoderSetPushConstants(split->pass, split->constant_stages[word], 4 * word, 4,
                                             &split->constants[word]);
    else
      wgpu.ComputePassEncoderSetPushConstants(split->pass, 4 * word, 4, &split->constants[word]);
  }
}

void lap_split_clear_bindings(lap_split_state *split) {
  lap_split_keep_pipeline(split, NULL);
  for (uint32_t i = 0; i < LAP_MOST_BIND_GROUPS; i++) lap_split_keep_group(split, i, NULL, 0, NULL);
  if (split->divided) lap_divided_clear_buffers(split->divided);
}

void lap_split_release(lap_split_state *split) {
  if (!split || !split->encoder) return;
  wgpu.CommandEncoderRelease(split->encoder);
  split->encoder = NULL;
  lap_split_clear_bindings(split);
  if (split->divided) lap_divided_release(split->divided);
}

void lap_split_free(lap_split_state *split) {
  if (!split) return;
  if (split->pass != split->first_pass) OF_KIND(split, PassEncoderRelease)(split->pass);
  lap_split_release(split);
  LAP_EACH (lap_text, label, split->debug_groups) lap_text_free(label);
  LAP_RELEASE(split->debug_groups);
  lap_text_free(&split->label);
  free(split->divided);
  free(split);
}
