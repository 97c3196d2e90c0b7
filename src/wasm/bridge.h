// What crosses between JavaScript and C. Only 32-bit integers and doubles are arguments; text and
// bytes go through two buffers. web/core/exports.ts declares each export.
#ifndef LAP_WASM_BRIDGE_H
#define LAP_WASM_BRIDGE_H

#include "base/text.h"

#define LAP_EXPORT(result, name) __attribute__((export_name(#name))) result lap_js_##name

// What the host last wrote to `input`, as bytes or as UTF-16 turned to UTF-8.
lap_str lap_js_input_bytes(uint32_t size_bytes);
lap_str lap_js_input_text(uint32_t unit_count);

// The emptied buffer that the host reads after a call.
lap_text *lap_js_output(void);

int64_t lap_js_ms_to_ns(double ms);

#endif
