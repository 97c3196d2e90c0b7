// Keeps what the API does not give back later: labels, shader source and what is bound to what.
#include "base/hash.h"
#include "os/clock.h"
#include "probe/recorder/keyed.h"
#include "webgpu/probe.h"

wg_handle lap_hook_TextureCreateView(wg_handle texture, const wg_view_descriptor *descriptor) {
  wg_handle handle = wgpu.TextureCreateView(texture, descriptor);
  lap_probe_lock();
  lap_probed_view *view = LAP_OBJECT_NEW(lap_probed_view, handle, LAP_OBJECT_VIEW);
  if (view) view->texture = lap_object_hold(lap_object_find(texture, LAP_OBJECT_RESOURCE));
  if (view && descriptor) view->level = descriptor->level;
  lap_probe_unlock();
  return handle;
}

// ---- Shaders and pipelines ----

wg_handle lap_hook_DeviceCreateShaderModule(wg_handle device, const wg_head *descriptor) {
  const int64_t start_ns = lap_monotonic_ns();
  wg_handle handle = wgpu.DeviceCreateShaderModule(device, descriptor);
  const wg_chain *source = descriptor->chain;
  while (source && source->type != WG_SOURCE_WGSL) source = source->next;
  lap_probe_lock();
  lap_probed_module *module =
      source ? LAP_OBJECT_NEW(lap_probed_module, handle, LAP_OBJECT_MODULE) : NULL;
  if (module) lap_text_set(&module->label, lap_str_of_wg(descriptor->label));
  if (module) lap_text_set(&module->code, lap_str_of_wg(((const wg_wgsl_source *)source)->code));
  const lap_str label = lap_str_of_wg(descriptor->label);
  if (lap_probe.segment)
    lap_probe_note_call(LAP_CAUSE_COMPILE, lap_probe_name(label.size ? label : LAP_STR("shader")),
                        0, start_ns, lap_monotonic_ns());
  lap_probe_unlock();
  return handle;
}

static void add_stage(lap_probed_pipeline *pipeline, const wg_stage *stage, lap_shader_stage kind) {
  if (!stage) return;
  pipeline->is_compute = kind == LAP_STAGE_COMPUTE;
  const lap_probed_module *module = pipeline->modules[pipeline->stage_count] =
      lap_object_hold(lap_object_find(stage->module, LAP_OBJECT_MODULE));
  const lap_str named = lap_str_of_wg(stage->entry_point);
  lap_text_set(&pipeline->entry_points[pipeline->stage_count++],
               named.size || !module ? named
                                     : lap_wgsl_entry_point(lap_text_view(&module->code), kind));
}

static wg_handle add_pipeline(wg_handle handle, wg_text label, const wg_stage *first,
                              lap_shader_stage first_kind, const wg_stage *fragment,
                              uint32_t topology, int64_t start_ns) {
  const int64_t end_ns = lap_monotonic_ns();
  lap_probe_lock();
  lap_probed_pipeline *pipeline = LAP_OBJECT_NEW(lap_probed_pipeline, handle, LAP_OBJECT_PIPELINE);
  if (pipeline) {
    lap_text_set(&pipeline->label, lap_str_of_wg(label));
    pipeline->topology = topology ? topology : WG_TRIANGLE_LIST;
    add_stage(pipeline, first, first_kind);
    add_stage(pipeline, fragment, LAP_STAGE_FRAGMENT);
  }
  if (pipeline && lap_probe.segment) {
    double code_bytes = 1;
    for (uint32_t i = 0; i < pipeline->stage_count; i++)
      code_bytes += pipeline->modules[i] ? (double)pipeline->modules[i]->code.size : 0;
    lap_program_prepares(lap_probe.recorder, start_ns);
    lap_count(lap_probe.recorder, LAP_COUNT_PIPELINES_CREATED, 1);
    lap_probe_note_call(LAP_CAUSE_COMPILE, lap_pipeline_title(pipeline), code_bytes, start_ns,
                        end_ns);
  }
  lap_probe_unlock();
  return handle;
}

wg_handle lap_hook_DeviceCreateComputePipeline(wg_handle device,
                                               const wg_compute_pipeline_descriptor *descriptor) {
  const int64_t start_ns = lap_monotonic_ns();
  wg_handle handle = wgpu.DeviceCreateComputePipeline(device, descriptor);
  return add_pipeline(handle, descriptor->head.label, &descriptor->compute, LAP_STAGE_COMPUTE, NULL,
                      0, start_ns);
}

wg_handle lap_hook_DeviceCreateRenderPipeline(wg_handle device,
                                              const wg_render_pipeline_descriptor *descriptor) {
  const int64_t start_ns = lap_monotonic_ns();
  wg_handle handle = wgpu.DeviceCreateRenderPipeline(device, descriptor);
  return add_pipeline(handle, descriptor->head.label, &descriptor->vertex, LAP_STAGE_VERTEX,
                      descriptor->fragment, descriptor->topology, start_ns);
}

static lap_string_id find_name(const lap_probed_pipeline *pipeline, bool is_title) {
  lap_pipeline_facts facts = {.label = lap_probe_name(lap_text_view(&pipeline->label)),
                              .is_title = is_title};
  for (uint32_t stage = 0; stage < pipeline->stage_count; stage++) {
    const lap_probed_module *module = pipeline->modules[stage];
    facts.entry_points[stage] = lap_probe_name(lap_text_view(&pipeline->entry_points[stage]));
    if (!module) continue;
    const lap_str code = lap_text_view(&module->code);
    facts.shader_label = lap_probe_name(lap_text_view(&module->label));
    facts.code_hash = facts.code_hash * 31 + (uint32_t)lap_hash_bytes(code.data, code.size);
    if (pipeline->is_compute) facts.compute_code = code;
  }
  return lap_recorder_pipeline_name(lap_probe.recorder, &facts);
}

lap_string_id lap_pipeline_name(lap_probed_pipeline *pipeline) {
  if (!pipeline) return 0;
  const uint32_t epoch = lap_recorder_name_epoch(lap_probe.recorder);
  if (pipeline->name && pipeline->name_epoch == epoch) return pipeline->name;
  pipeline->name_epoch = epoch;
  return pipeline->name = find_name(pipeline, false);
}

void lap_describe_pipeline(lap_probed_pipeline *pipeline) {
  if (!pipeline || !lap_probe.recorder || !lap_graph_is_listening(lap_probe.recorder)) return;
  for (uint32_t i = 0; i < pipeline->stage_count; i++) {
    const lap_probed_module *module = pipeline->modules[i];
    lap_graph_stage(lap_probe.recorder, lap_pipeline_name(pipeline),
                    pipeline->is_compute ? LAP_STAGE_COMPUTE : (lap_shader_stage)i,
                    lap_probe_name(lap_text_view(&pipeline->entry_points[i])),
                    module ? lap_probe_name(lap_text_view(&module->label)) : 0,
                    module ? lap_text_view(&module->code) : LAP_STR(""));
  }
}

lap_string_id lap_pipeline_title(const lap_probed_pipeline *pipeline) {
  return find_name(pipeline, true);
}

// ---- Bind groups ----

static unsigned facts_of(const wg_layout_entry *entry) {
  return LAP_BINDING_HAS_LAYOUT |
         (entry->buffer_type == WG_BINDING_STORAGE ? LAP_BINDING_IS_STORAGE_BUFFER : 0U) |
         (entry->texture_access != WG_STORAGE_TEXTURE_UNUSED ? LAP_BINDING_IS_STORAGE_TEXTURE
                                                             : 0U) |
         (entry->texture_access == WG_STORAGE_TEXTURE_READ ? LAP_BINDING_TEXTURE_IS_READ_ONLY
                                                           : 0U) |
         (entry->texture_access == WG_STORAGE_TEXTURE_READ_WRITE ? LAP_BINDING_TEXTURE_IS_READ_WRITE
                                                                 : 0U);
}

wg_handle lap_hook_DeviceCreateBindGroupLayout(wg_handle device,
                                               const wg_layout_descriptor *descriptor) {
  wg_handle handle = wgpu.DeviceCreateBindGroupLayout(device, descriptor);
  lap_probe_lock();
  lap_probed_bindings *layout = LAP_OBJECT_NEW(lap_probed_bindings, handle, LAP_OBJECT_LAYOUT);
  for (size_t i = 0; layout && i < descriptor->count; i++)
    (void)LAP_APPEND(layout->entries,
                     (lap_bound_resource){.binding = descriptor->entries[i].binding,
                                          .facts = facts_of(&descriptor->entries[i])});
  lap_probe_unlock();
  return handle;
}

static void bind(lap_probed_bindings *group, const lap_probed_bindings *layout,
                 const wg_group_entry *entry) {
  const lap_probed_view *view = entry->view ? lap_object_find(entry->view, LAP_OBJECT_VIEW) : NULL;
  lap_bound_resource bound = {view ? view->texture
                                   : lap_object_find(entry->buffer, LAP_OBJECT_RESOURCE),
                              .binding = entry->binding};
  if (!bound.resource) return;
  if (!view)
    group->identity = lap_key_mix(group->identity,
                                  lap_resource_identity(bound.resource) + (uint32_t)entry->offset);
  if (bound.resource->is_storage) bound.facts = LAP_BINDING_HAS_STORAGE_USAGE;
  for (uint32_t i = 0; layout && i < layout->entries.count; i++)
    if (layout->entries.items[i].binding == entry->binding)
      bound.facts |= layout->entries.items[i].facts;
  if (LAP_APPEND(group->entries, bound)) lap_object_hold(bound.resource);
}

wg_handle lap_hook_DeviceCreateBindGroup(wg_handle device, const wg_group_descriptor *descriptor) {
  wg_handle handle = wgpu.DeviceCreateBindGroup(device, descriptor);
  lap_probe_lock();
  if (lap_probe.segment) lap_count(lap_probe.recorder, LAP_COUNT_BIND_GROUPS_CREATED, 1);
  lap_probed_bindings *group = LAP_OBJECT_NEW(lap_probed_bindings, handle, LAP_OBJECT_GROUP);
  const lap_probed_bindings *layout = lap_object_find(descriptor->layout, LAP_OBJECT_LAYOUT);
  for (size_t i = 0; group && i < descriptor->count; i++)
    bind(group, layout, &descriptor->entries[i]);
  lap_probe_unlock();
  return handle;
}
