#include "wasm/bridge.h"

#include "base/utf8.h"

static lap_text input, converted, output;

// Room for the host to write to, aligned for 64-bit values. 0 if memory runs out.
LAP_EXPORT(char *, input)(uint32_t size_bytes) {
  lap_text_clear(&input);
  return lap_text_reserve(&input, size_bytes);
}

lap_str lap_js_input_bytes(uint32_t size_bytes) {
  return (lap_str){input.data, size_bytes};
}

lap_str lap_js_input_text(uint32_t unit_count) {
  const uint16_t *units = (const uint16_t *)input.data;
  lap_text_clear(&converted);
  for (uint32_t i = 0; i < unit_count; i++) {
    uint32_t code_point = units[i];
    if (lap_is_high_surrogate(code_point) && i + 1 < unit_count &&
        lap_is_low_surrogate(units[i + 1]))
      code_point = lap_join_surrogates(code_point, units[++i]);
    lap_utf8_append(&converted, code_point);
  }
  return lap_text_view(&converted);
}

lap_text *lap_js_output(void) {
  lap_text_clear(&output);
  return &output;
}

LAP_EXPORT(const char *, outputAddress)(void) {
  return output.data;
}
LAP_EXPORT(size_t, outputSize)(void) {
  return output.size;
}

int64_t lap_js_ms_to_ns(double ms) {
  return (int64_t)(ms * 1e6 + 0.5);
}
