// probe/recorder/graph.h for a JavaScript host.
#include "probe/recorder/access.h"
#include "wasm/instance.h"

LAP_EXPORT(void, graphRequest)(bool may_be_empty) {
  lap_graph_request(lap_js_recorder, may_be_empty);
}
LAP_EXPORT(void, graphCancel)(void) {
  lap_graph_cancel(lap_js_recorder);
}
LAP_EXPORT(bool, graphIsListening)(void) {
  return lap_graph_is_listening(lap_js_recorder);
}
LAP_EXPORT(void, graphTransfer)(lap_encoder_id encoder, lap_string_id name) {
  lap_graph_transfer(lap_js_recorder, encoder, name);
}
LAP_EXPORT(void, graphUse)
(lap_encoder_id encoder, uint32_t resource, lap_resource_kind kind, lap_string_id label,
 lap_access access) {
  lap_graph_use(lap_js_recorder, encoder, resource, kind, label, access);
}

LAP_EXPORT(void, graphKeepSources)(bool keeps_sources) {
  lap_graph_keep_sources(lap_js_recorder, keeps_sources);
}

LAP_EXPORT(void, graphTarget)
(lap_encoder_id encoder, lap_target_role role, lap_string_id label, lap_string_id format,
 uint32_t width, uint32_t height, uint32_t samples) {
  lap_graph_target(lap_js_recorder, encoder, role, label, format, width, height, samples);
}

// The input is the shader's source.
LAP_EXPORT(void, graphStage)
(lap_string_id pipeline, lap_shader_stage stage, lap_string_id entry_point,
 lap_string_id shader_label, uint32_t unit_count) {
  lap_graph_stage(lap_js_recorder, pipeline, stage, entry_point, shader_label,
                  lap_js_input_text(unit_count));
}

// Whether there is a result, which is then the output.
LAP_EXPORT(bool, graphTake)(void) {
  const lap_str result = lap_graph_take(lap_js_recorder);
  if (result.size) lap_text_append(lap_js_output(), result);
  return result.size > 0;
}

// The input is WGSL. Outputs its lap_binding_access records, which the host keeps for
// bindingAccess.
LAP_EXPORT(void, shaderAccesses)(uint32_t unit_count, lap_string_id entry_point) {
  lap_binding_accesses accesses = {0};
  lap_wgsl_accesses(lap_js_input_text(unit_count),
                    lap_strings_get(lap_recorder_strings(lap_js_recorder), entry_point), &accesses);
  lap_text_append(lap_js_output(),
                  (lap_str){(const char *)accesses.items, accesses.count * sizeof *accesses.items});
  LAP_RELEASE(accesses);
}

// The input is the outputs of shaderAccesses for a pipeline's stages, joined.
LAP_EXPORT(uint32_t, bindingAccess)
(uint32_t size_bytes, uint32_t group, uint32_t binding, uint32_t facts) {
  const lap_binding_accesses shaders = {(void *)lap_js_input_bytes(size_bytes).data,
                                        size_bytes / sizeof(lap_binding_access), 0};
  return lap_bound_resource_access(&shaders, group, binding, facts);
}

LAP_EXPORT(uint32_t, attachmentAccess)
(lap_load_op load, bool is_read_only, lap_load_op stencil_load, bool stencil_is_read_only) {
  return lap_attachment_access(load, is_read_only, stencil_load, stencil_is_read_only);
}
