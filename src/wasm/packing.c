// Packs frames together with what puts them on one timeline.
#include "probe/recorder/state.h"
#include "probe/recorder/timeline.h"
#include "wasm/instance.h"

#define SYNC_INTERVAL_NS (2 * LAP_SECOND_NS)
// Browsers round performance.now() to this, up or down.
#define CPU_STEP_NS (100 * LAP_US_NS)

// A readback is done only when all that was submitted before it is.
typedef struct {
  lap_device_id device;
  uint64_t submit_serial;
} readback;

static lap_timeline timeline = {.cpu_step_ns = CPU_STEP_NS};
static LAP_ARRAY(readback) readbacks; // by set
static int64_t sync_due_ns;

void lap_js_saw_submit(void) {
  if (!lap_js_recorder->boundaries.submit_is_placed) return;
  lap_timeline_submit(&timeline, lap_js_recorder, lap_js_recorder->submit_device,
                      lap_js_recorder->now_ns);
}

void lap_js_saw_action(const lap_action *action) {
  if (action->kind == LAP_ACTION_READ && LAP_RESERVE(readbacks, action->set + 1))
    readbacks.items[action->set] = (readback){action->device, lap_timeline_serial(&timeline)};
}

void lap_js_saw_readback(lap_set_id set, double now_ms) {
  if (set < readbacks.capacity)
    lap_timeline_done(&timeline, readbacks.items[set].device, readbacks.items[set].submit_serial,
                      lap_js_ms_to_ns(now_ms));
}

void lap_js_saw_frame(const lap_frame *frame) {
  lap_timeline_take_frame(&timeline, lap_js_recorder, frame);
}

void lap_js_pack_frame(lap_packer *packer) {
  lap_pack_frame(packer, &timeline.frame, lap_recorder_strings(lap_js_recorder));
}

void lap_js_pack_syncs(lap_packer *packer, bool is_urgent) {
  if (!is_urgent && lap_js_recorder->now_ns < sync_due_ns) return;
  for (lap_clock_sync sync; lap_timeline_next_sync(&timeline, lap_js_recorder, &sync);) {
    lap_pack_clock_sync(packer, &sync);
    sync_due_ns = lap_js_recorder->now_ns + SYNC_INTERVAL_NS;
  }
}
