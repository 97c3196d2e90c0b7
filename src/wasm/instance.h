// What one instance of the module holds. It is built twice: with agent/, which packs frames for
// `gpulap record`, and with library/, which shows them in the page.
#ifndef LAP_WASM_INSTANCE_H
#define LAP_WASM_INSTANCE_H

#include "capture/packed/packed.h"
#include "probe/panel/measure.h"
#include "wasm/bridge.h"

extern lap_recorder *lap_js_recorder;

// The next finished frame that is not a measurement's, or NULL.
const lap_frame *lap_js_next_live_frame(void);

// Packs that frame.
void lap_js_pack_frame(lap_packer *packer);
// Packs the clock estimates that have changed: every few seconds, or at once.
void lap_js_pack_syncs(lap_packer *packer, bool is_urgent);

// What the timeline must be told.
void lap_js_saw_submit(void);
void lap_js_saw_action(const lap_action *action);
void lap_js_saw_readback(lap_set_id set, double now_ms);
void lap_js_saw_frame(const lap_frame *frame);

#endif
