// Counts the draws of passes and bundles, and tells a frame capture what they read and write.
#include "webgpu/probe.h"

void lap_use_resource(lap_encoder_id encoder, lap_probed_resource *resource, lap_access access) {
  if (!resource || !lap_graph_is_listening(lap_probe.recorder)) return;
  if (resource->graph_serial != lap_webgpu.graph_serial) {
    resource->graph_serial = lap_webgpu.graph_serial;
    resource->graph_id = ++lap_webgpu.graph_resource_count;
  }
  lap_graph_use(lap_probe.recorder, encoder, resource->graph_id, resource->kind,
                lap_probe_name(lap_text_view(&resource->label)), access);
}

// A bundle keeps its uses for the passes that will run it.
static void use(const lap_probed_pass *pass, lap_probed_resource *resource, lap_access access) {
  if (!pass->bundle_serial) {
    lap_use_resource(pass->encoder, resource, access);
    return;
  }
  if (!resource || !pass->bundle) return;
  if (resource->bundle_serial != pass->bundle_serial) resource->bundle_access = 0;
  resource->bundle_serial = pass->bundle_serial;
  if (access & ~resource->bundle_access &&
      LAP_APPEND(pass->bundle->entries,
                 (lap_bound_resource){.resource = resource, .access = access}))
    lap_object_hold(resource);
  resource->bundle_access |= access;
}

static void use_view(const lap_probed_pass *pass, wg_handle handle, unsigned access) {
  const lap_probed_view *view = lap_object_find(handle, LAP_OBJECT_VIEW);
  if (view && access) use(pass, view->texture, (lap_access)access);
}

static lap_load_op load_op(uint32_t load) {
  return load == WG_LOAD ? LAP_LOAD_OP_LOAD : load ? LAP_LOAD_OP_CLEAR : LAP_LOAD_OP_NONE;
}

static void describe_target(const lap_probed_pass *pass, lap_target_role role, wg_handle handle) {
  const lap_probed_view *view = lap_object_find(handle, LAP_OBJECT_VIEW);
  const lap_probed_resource *texture = view ? view->texture : NULL;
  if (!texture) return;
  const uint32_t level = LAP_MIN(view->level, 31);
  lap_graph_target(
      lap_probe.recorder, pass->encoder, role,
      lap_probe_name(texture->kind == LAP_RESOURCE_CANVAS ? LAP_STR("canvas")
                                                          : lap_text_view(&texture->label)),
      lap_probe_name(lap_format_name(texture->format)), LAP_MAX(texture->width >> level, 1),
      LAP_MAX(texture->height >> level, 1), texture->samples);
}

void lap_use_attachments(const lap_probed_pass *pass, const wg_render_pass_descriptor *descriptor) {
  for (size_t i = 0; i < descriptor->colour_count; i++) {
    use_view(pass, descriptor->colours[i].view,
             lap_attachment_access(load_op(descriptor->colours[i].load), false, LAP_LOAD_OP_NONE,
                                   false));
    use_view(pass, descriptor->colours[i].resolve_view, LAP_ACCESS_WRITE);
    describe_target(pass, LAP_TARGET_COLOUR, descriptor->colours[i].view);
    describe_target(pass, LAP_TARGET_RESOLVE, descriptor->colours[i].resolve_view);
  }
  const wg_depth_attachment *depth = descriptor->depth;
  if (depth) describe_target(pass, LAP_TARGET_DEPTH, depth->view);
  if (depth)
    use_view(pass, depth->view,
             lap_attachment_access(load_op(depth->depth_load), depth->depth_is_read_only,
                                   load_op(depth->stencil_load), depth->stencil_is_read_only));
}

void lap_use_bind_group(lap_probed_pass *pass, uint32_t index, wg_handle handle) {
  if (index >= LAP_MOST_BIND_GROUPS) return;
  lap_probed_bindings *before = pass->groups[index];
  pass->groups[index] = lap_object_hold(lap_object_find(handle, LAP_OBJECT_GROUP));
  pass->has_new_bindings |= before != pass->groups[index];
  lap_object_let_go(before);
}

static void analyse(lap_probed_pipeline *pipeline) {
  pipeline->is_analysed = true;
  for (uint32_t i = 0; i < pipeline->stage_count; i++)
    lap_wgsl_accesses(pipeline->modules[i] ? lap_text_view(&pipeline->modules[i]->code)
                                           : LAP_STR(""),
                      lap_text_view(&pipeline->entry_points[i]), &pipeline->accesses);
}

void lap_use_bindings(lap_probed_pass *pass, wg_handle indirect) {
  if (!pass->bundle_serial && !lap_graph_is_listening(lap_probe.recorder)) return;
  use(pass, lap_object_find(indirect, LAP_OBJECT_RESOURCE), LAP_ACCESS_READ);
  if (!pass->has_new_bindings) return;
  pass->has_new_bindings = false;
  if (!pass->pipeline) return;
  if (!pass->pipeline->is_analysed) analyse(pass->pipeline);
  for (uint32_t group = 0; group < LAP_MOST_BIND_GROUPS; group++) {
    for (uint32_t i = 0; pass->groups[group] && i < pass->groups[group]->entries.count; i++) {
      const lap_bound_resource *bound = &pass->groups[group]->entries.items[i];
      const unsigned access =
          lap_bound_resource_access(&pass->pipeline->accesses, group, bound->binding, bound->facts);
      if (access) use(pass, bound->resource, (lap_access)access);
    }
  }
}

void lap_use_buffer(const lap_probed_pass *pass, wg_handle buffer) {
  if (pass->bundle_serial || lap_graph_is_listening(lap_probe.recorder))
    use(pass, lap_object_find(buffer, LAP_OBJECT_RESOURCE), LAP_ACCESS_READ);
}

double lap_pass_count_draw(lap_probed_pass *pass, wg_handle indirect, uint32_t vertices,
                           uint32_t instances) {
  const uint32_t triangles = pass->topology == WG_TRIANGLE_LIST                    ? vertices / 3
                             : pass->topology == WG_TRIANGLE_STRIP && vertices > 2 ? vertices - 2
                                                                                   : 0;
  pass->counts.of[LAP_COUNT_DRAWS]++;
  pass->counts.of[LAP_COUNT_INDIRECT_DRAWS] += indirect != NULL;
  pass->counts.of[LAP_COUNT_TRIANGLES] += (double)triangles * instances;
  if (pass->is_watched) lap_use_bindings(pass, indirect);
  return (double)triangles * instances;
}

// ---- Bundles ----

// clang-format off
#define BUNDLE_HOOK(name, note, parameters, arguments) \
  void lap_hook_RenderBundleEncoder##name parameters { \
    lap_probe_lock(); \
    lap_probed_pass *pass = lap_open_pass_of(handle); \
    if (pass) (note); \
    lap_probe_unlock(); \
    wgpu.RenderBundleEncoder##name arguments; \
  }

BUNDLE_HOOK(SetPipeline, lap_pass_set_pipeline(pass, pipeline), (wg_handle handle, wg_handle pipeline), (handle, pipeline))
BUNDLE_HOOK(SetBindGroup, lap_use_bind_group(pass, index, group),
  (wg_handle handle, uint32_t index, wg_handle group, size_t count, const uint32_t *offsets), (handle, index, group, count, offsets))
BUNDLE_HOOK(SetVertexBuffer, lap_use_buffer(pass, buffer),
  (wg_handle handle, uint32_t slot, wg_handle buffer, uint64_t offset, uint64_t size), (handle, slot, buffer, offset, size))
BUNDLE_HOOK(SetIndexBuffer, lap_use_buffer(pass, buffer),
  (wg_handle handle, wg_handle buffer, uint32_t format, uint64_t offset, uint64_t size), (handle, buffer, format, offset, size))
BUNDLE_HOOK(Draw, lap_pass_count_draw(pass, NULL, count, instances),
  (wg_handle handle, uint32_t count, uint32_t instances, uint32_t first, uint32_t first_instance), (handle, count, instances, first, first_instance))
BUNDLE_HOOK(DrawIndexed, lap_pass_count_draw(pass, NULL, count, instances),
  (wg_handle handle, uint32_t count, uint32_t instances, uint32_t first, int32_t base, uint32_t first_instance), (handle, count, instances, first, base, first_instance))
BUNDLE_HOOK(DrawIndirect, lap_pass_count_draw(pass, buffer, 0, 0), (wg_handle handle, wg_handle buffer, uint64_t offset), (handle, buffer, offset))
BUNDLE_HOOK(DrawIndexedIndirect, lap_pass_count_draw(pass, buffer, 0, 0), (wg_handle handle, wg_handle buffer, uint64_t offset), (handle, buffer, offset))
// clang-format on

// Bundles are followed at all times, since a later capture may need one.
wg_handle lap_hook_DeviceCreateRenderBundleEncoder(wg_handle device, const wg_head *descriptor) {
  wg_handle handle = wgpu.DeviceCreateRenderBundleEncoder(device, descriptor);
  lap_probe_lock();
  lap_probed_pass *encoder = LAP_OBJECT_NEW(lap_probed_pass, handle, LAP_OBJECT_PASS);
  if (encoder) {
    encoder->is_watched = true;
    encoder->bundle_serial = ++lap_webgpu.bundle_count;
    encoder->bundle = lap_object_hold(lap_counted(calloc(1, sizeof *encoder->bundle)));
    if (encoder->bundle) encoder->bundle->object.kind = LAP_OBJECT_BUNDLE;
  }
  lap_probe_unlock();
  return handle;
}

wg_handle lap_hook_RenderBundleEncoderFinish(wg_handle encoder_handle, const wg_head *descriptor) {
  wg_handle handle = wgpu.RenderBundleEncoderFinish(encoder_handle, descriptor);
  lap_probe_lock();
  const lap_probed_pass *encoder = lap_open_pass_of(encoder_handle);
  lap_probed_bindings *bundle = encoder && encoder->bundle
                                    ? LAP_OBJECT_NEW(lap_probed_bindings, handle, LAP_OBJECT_BUNDLE)
                                    : NULL;
  if (bundle) {
    bundle->entries = encoder->bundle->entries;
    bundle->counts = encoder->counts;
    if (!encoder->has_other_pipelines) bundle->only_pipeline = lap_object_hold(encoder->pipeline);
    if (descriptor) lap_text_set(&bundle->label, lap_str_of_wg(descriptor->label));
    *encoder->bundle = (lap_probed_bindings){.object = encoder->bundle->object};
  }
  lap_probe_unlock();
  return handle;
}

void lap_pass_use_bundle(lap_probed_pass *pass, const lap_probed_bindings *bundle) {
  for (size_t kind = 0; bundle && kind < LAP_COUNT_OF(pass->counts.of); kind++)
    pass->counts.of[kind] += bundle->counts.of[kind];
  for (uint32_t at = 0; bundle && pass->is_watched && at < bundle->entries.count; at++)
    use(pass, bundle->entries.items[at].resource, bundle->entries.items[at].access);
  pass->counted_pipeline = pass->vertex_buffer = NULL;
  for (uint32_t group = 0; pass->is_watched && group < LAP_MOST_BIND_GROUPS; group++)
    lap_use_bind_group(pass, group, NULL);
}
