// Packs frames for `gpulap record`, with what puts them on one timeline.
#include "base/base64.h"
#include "capture/packed/packed.h"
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

static lap_packer packer;
static lap_timeline timeline = {.cpu_step_ns = CPU_STEP_NS};
static LAP_ARRAY(readback) readbacks; // by set
static int64_t sync_due_ns;

LAP_EXPORT(void, expectEnd)(double now_ms) {
  lap_recorder_expect_end(lap_js_recorder, lap_js_ms_to_ns(now_ms));
}

LAP_EXPORT(void, programMarks)(lap_string_id name) {
  lap_program_marks(lap_js_recorder, name);
}

LAP_EXPORT(void, programMeasures)(lap_string_id name, double start_ms, double end_ms) {
  lap_program_measures(lap_js_recorder, name, lap_js_ms_to_ns(start_ms), lap_js_ms_to_ns(end_ms));
}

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

// Outputs the finished frames and changed clocks, packed and in base64. False if there are none.
LAP_EXPORT(bool, takeChunk)(void) {
  while (lap_js_next_live_frame())
    lap_pack_frame(&packer, &timeline.frame, lap_recorder_strings(lap_js_recorder));
  for (const lap_clock_facts *clock; (clock = lap_recorder_next_clock(lap_js_recorder));)
    lap_pack_clock(&packer, clock);
  if (!lap_js_recorder->is_recording || lap_js_recorder->now_ns >= sync_due_ns) {
    for (lap_clock_sync sync; lap_timeline_next_sync(&timeline, lap_js_recorder, &sync);) {
      lap_pack_clock_sync(&packer, &sync);
      sync_due_ns = lap_js_recorder->now_ns + SYNC_INTERVAL_NS;
    }
  }
  if (packer.chunk.size == 0) return false;
  lap_text *output = lap_js_output();
  lap_base64_encode(output, lap_text_view(&packer.chunk));
  if (output->failed) return false;
  lap_text_clear(&packer.chunk);
  return true;
}
