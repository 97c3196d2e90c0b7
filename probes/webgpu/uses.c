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

void lap_use_attachments(const lap_probed_pass *pass, const wg_render_pass_descriptor *descriptor) {
  for (size_t i = 0; i < descriptor->colour_count; i++) {
    use_view(pass, descriptor->colours[i].view,
             lap_attachment_access(load_op(descriptor->colours[i].load), false, LAP_LOAD_OP_NONE,
                                   false));
    use_view(pass, descriptor->colours[i].resolve_view, LAP_ACCESS_WRITE);
  }
  const wg_depth_attachment *depth = descriptor->depth;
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

// ---- Drawing, in passes and in bundles ----

typedef enum { BINDS_GROUP, READS_BUFFER } drawing_step;

static void note_step(wg_handle handle, drawing_step step, wg_handle object, uint32_t index) {
  lap_probe_lock();
  lap_probed_pass *pass = lap_open_pass_of(handle);
  if (pass && pass->is_watched) {
    if (step == BINDS_GROUP) lap_use_bind_group(pass, index, object);
    if (step == READS_BUFFER)
      use(pass, lap_object_find(object, LAP_OBJECT_RESOURCE), LAP_ACCESS_READ);
  }
  lap_probe_unlock();
}

// `indirect` is the buffer with the draw's arguments, or NULL.
static void note_draw(wg_handle handle, wg_handle indirect, uint32_t vertices, uint32_t instances) {
  lap_probe_lock();
  lap_probed_pass *pass = lap_open_pass_of(handle);
  if (pass) {
    const uint32_t triangles = pass->topology == WG_TRIANGLE_LIST                    ? vertices / 3
                               : pass->topology == WG_TRIANGLE_STRIP && vertices > 2 ? vertices - 2
                                                                                     : 0;
    pass->counts.of[LAP_COUNT_DRAWS]++;
    pass->counts.of[LAP_COUNT_INDIRECT_DRAWS] += indirect != NULL;
    pass->counts.of[LAP_COUNT_TRIANGLES] += (double)triangles * instances;
    if (pass->is_watched) lap_use_bindings(pass, indirect);
  }
  lap_probe_unlock();
}

// clang-format off
#define DRAWING_HOOK(name, is_wanted, step, object, index, parameters, arguments) \
  void lap_hook_##name parameters { \
    if (is_wanted) note_step(pass, step, object, index); \
    wgpu.name arguments; \
  }
#define DRAW_HOOK(name, is_wanted, indirect, vertices, instances, parameters, arguments) \
  void lap_hook_##name parameters { \
    if (is_wanted) note_draw(pass, indirect, vertices, instances); \
    wgpu.name arguments; \
  }
#define INDIRECT_HOOK(name, is_wanted) \
  DRAW_HOOK(name, is_wanted, buffer, 0, 0, (wg_handle pass, wg_handle buffer, uint64_t offset), (pass, buffer, offset))
#define DRAWING_HOOKS(type, is_wanted, is_counted) \
  DRAWING_HOOK(type##SetBindGroup, is_wanted, BINDS_GROUP, group, index, \
    (wg_handle pass, uint32_t index, wg_handle group, size_t count, const uint32_t *offsets), (pass, index, group, count, offsets)) \
  DRAWING_HOOK(type##SetVertexBuffer, is_wanted, READS_BUFFER, buffer, 0, \
    (wg_handle pass, uint32_t slot, wg_handle buffer, uint64_t offset, uint64_t size), (pass, slot, buffer, offset, size)) \
  DRAWING_HOOK(type##SetIndexBuffer, is_wanted, READS_BUFFER, buffer, 0, \
    (wg_handle pass, wg_handle buffer, uint32_t format, uint64_t offset, uint64_t size), (pass, buffer, format, offset, size)) \
  DRAW_HOOK(type##Draw, is_counted, NULL, count, instances, \
    (wg_handle pass, uint32_t count, uint32_t instances, uint32_t first, uint32_t first_instance), (pass, count, instances, first, first_instance)) \
  DRAW_HOOK(type##DrawIndexed, is_counted, NULL, count, instances, \
    (wg_handle pass, uint32_t count, uint32_t instances, uint32_t first, int32_t base, uint32_t first_instance), (pass, count, instances, first, base, first_instance)) \
  INDIRECT_HOOK(type##DrawIndirect, is_counted) \
  INDIRECT_HOOK(type##DrawIndexedIndirect, is_counted)
#define MULTI_DRAW_HOOKS(name) \
  DRAW_HOOK(name, lap_probe_is_encoding(), buffer, 0, 0, (wg_handle pass, wg_handle buffer, uint64_t offset, uint32_t count), (pass, buffer, offset, count)) \
  void lap_hook_##name##Count(wg_handle pass, wg_handle buffer, uint64_t offset, wg_handle counts, uint64_t counts_offset, uint32_t most) { \
    if (lap_probe_is_encoding()) note_draw(pass, buffer, 0, 0), note_step(pass, READS_BUFFER, counts, 0); \
    wgpu.name##Count(pass, buffer, offset, counts, counts_offset, most); \
  }

DRAWING_HOOKS(RenderPassEncoder, lap_probe_is_watching(), lap_probe_is_encoding())
DRAWING_HOOKS(RenderBundleEncoder, true, true)
MULTI_DRAW_HOOKS(RenderPassEncoderMultiDrawIndirect)
MULTI_DRAW_HOOKS(RenderPassEncoderMultiDrawIndexedIndirect)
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

void lap_hook_RenderBundleEncoderSetPipeline(wg_handle handle, wg_handle pipeline) {
  lap_probe_lock();
  lap_pass_set_pipeline(lap_open_pass_of(handle), pipeline);
  lap_probe_unlock();
  wgpu.RenderBundleEncoderSetPipeline(handle, pipeline);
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
    *encoder->bundle = (lap_probed_bindings){.object = encoder->bundle->object};
  }
  lap_probe_unlock();
  return handle;
}

static void use_bundles(lap_probed_pass *pass, size_t count, const wg_handle *handles) {
  for (size_t i = 0; i < count; i++) {
    const lap_probed_bindings *bundle = lap_object_find(handles[i], LAP_OBJECT_BUNDLE);
    for (size_t kind = 0; bundle && kind < LAP_COUNT_OF(pass->counts.of); kind++)
      pass->counts.of[kind] += bundle->counts.of[kind];
    for (uint32_t at = 0; bundle && pass->is_watched && at < bundle->entries.count; at++)
      use(pass, bundle->entries.items[at].resource, bundle->entries.items[at].access);
  }
  pass->counted_pipeline = NULL;
  for (uint32_t group = 0; pass->is_watched && group < LAP_MOST_BIND_GROUPS; group++)
    lap_use_bind_group(pass, group, NULL);
}

void lap_hook_RenderPassEncoderExecuteBundles(wg_handle handle, size_t count,
                                              const wg_handle *bundles) {
  if (lap_probe_is_encoding()) {
    lap_probe_lock();
    lap_probed_pass *pass = lap_open_pass_of(handle);
    if (pass) use_bundles(pass, count, bundles);
    lap_probe_unlock();
  }
  wgpu.RenderPassEncoderExecuteBundles(handle, count, bundles);
}
