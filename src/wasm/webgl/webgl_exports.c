// probe/recorder/webgl.h and lengths.h for a JavaScript host. Only the builds that have the WebGL
// host link this.
#include "probe/recorder/lengths.h"
#include "probe/recorder/webgl.h"
#include "wasm/instance.h"

LAP_EXPORT(lap_device_id, glDeviceAdd)(bool has_timers) {
  return lap_device_add_for_lengths(lap_js_recorder, has_timers);
}

LAP_EXPORT(double, glTexelBytes)(uint32_t format, uint32_t type) {
  return lap_gl_texel_bytes(format, type);
}

// Outputs the text.
LAP_EXPORT(void, glShape)(uint32_t width, uint32_t height, uint32_t format, uint32_t type) {
  lap_gl_put_shape(lap_js_output(), (lap_gl_shape){width, height, format, type});
}

// The input is a shader's SHADER_NAME, a line break, and its SHADER_TYPE. Outputs its name.
LAP_EXPORT(void, glShaderName)(uint32_t unit_count) {
  const lap_str text = lap_js_input_text(unit_count);
  size_t size = 0;
  while (size < text.size && text.data[size] != '\n') size++;
  const size_t type_at = LAP_MIN(size + 1, text.size);
  lap_text_append(lap_js_output(),
                  lap_gl_shader_name((lap_str){text.data, size},
                                     (lap_str){text.data + type_at, text.size - type_at}));
}

LAP_EXPORT(void, glPassEnd)
(lap_encoder_id encoder, lap_string_id framebuffer_label, lap_string_id attachment_label,
 lap_string_id shape, unsigned target_facts, lap_string_id program, uint32_t draws,
 double triangles, bool is_part) {
  lap_gl_pass_end(lap_js_recorder, encoder,
                  &(lap_gl_pass){framebuffer_label, attachment_label, shape, target_facts, program,
                                 draws, triangles, is_part});
}
