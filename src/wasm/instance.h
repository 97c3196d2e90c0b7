// What one instance of the module holds. It is built twice: with agent/, which packs frames for
// `gpulap record`, and with library/, which shows them in the page.
#ifndef LAP_WASM_INSTANCE_H
#define LAP_WASM_INSTANCE_H

#include "live/measure.h"
#include "wasm/bridge.h"

extern lap_recorder *lap_js_recorder;

// The next finished frame that is not a measurement's, or NULL.
const lap_frame *lap_js_next_live_frame(void);

#endif
