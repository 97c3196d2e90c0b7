// probe/panel/panel_data.h for a JavaScript host. Results are in the output.
#include "probe/panel/measure.h"
#include "probe/panel/panel_data.h"
#include "wasm/instance.h"

static lap_live live;
static uint32_t first_frame; // earlier ones belong to a recording that has stopped

// The whole run is kept too, in packed blocks. Each can be unpacked without the others.
enum { BLOCK_BYTES = 16 << 10 };
static lap_packer block;
static LAP_ARRAY(lap_clock_facts) clocks; // by device, as a clock tells only of its changes

static void start_block(void) {
  lap_packer_free(&block);
  block = (lap_packer){0};
}

// Outputs the block if it is full, or else if it is the last before a save.
LAP_EXPORT(bool, liveTakeBlock)(bool is_last) {
  lap_js_pack_syncs(&block, is_last);
  if (!is_last && block.chunk.size < BLOCK_BYTES) return false;
  for (const lap_clock_facts *clock; (clock = lap_recorder_next_clock(lap_js_recorder));)
    if (LAP_RESERVE(clocks, clock->device + 1)) clocks.items[clock->device] = *clock;
  for (uint32_t device = 1; is_last && device < clocks.capacity; device++)
    if (clocks.items[device].device) lap_pack_clock(&block, &clocks.items[device]);
  lap_text_append(lap_js_output(), lap_text_view(&block.chunk));
  start_block();
  return true;
}

LAP_EXPORT(void, liveReset)(void) {
  start_block();
  lap_live_free(&live);
  first_frame = lap_recorder_frames_opened(lap_js_recorder);
}

// Takes in the next finished frame, and outputs it on request. False if there is none.
LAP_EXPORT(bool, liveTakeFrame)(bool wants_json) {
  const lap_frame *frame;
  while ((frame = lap_js_next_live_frame()) && frame->index < first_frame) continue;
  if (!frame) return false;
  lap_js_pack_frame(&block);
  lap_live_add(&live, frame, lap_recorder_strings(lap_js_recorder), 0);
  if (wants_json)
    lap_live_frame_json(frame, lap_recorder_strings(lap_js_recorder), lap_js_output());
  return true;
}

LAP_EXPORT(void, liveView)(uint32_t since_column, bool by_span, lap_detail detail) {
  lap_live_view(&live, since_column, by_span, detail, lap_js_output());
}
LAP_EXPORT(void, liveSummary)(void) {
  lap_live_summary(&live, lap_js_output());
}
LAP_EXPORT(void, liveTrace)(void) {
  lap_live_trace(&live, lap_js_output());
}

static lap_text *text;

// Starts the output, to which measureTextPart adds.
LAP_EXPORT(void, measureTextTotals)
(double frames, double dt_ms, double median_ms, double p10_ms, double p90_ms, double wall_ms,
 double cpu_ms) {
  lap_measure_put_totals(
      text = lap_js_output(),
      &(lap_measured_totals){frames, dt_ms, median_ms, p10_ms, p90_ms, wall_ms, cpu_ms});
}

LAP_EXPORT(void, measureTextPart)(uint32_t unit_count, double ms, double calls) {
  lap_put_part_line(text, LAP_LIVE_GPU, lap_js_input_text(unit_count), ms, calls);
}
