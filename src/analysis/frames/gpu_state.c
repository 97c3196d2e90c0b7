// What the GPU's sensors read while the frames ran, and the warnings that follow from that.
#include "analysis/frames/summary.h"

#include <math.h>

#define STEADY_CLOCK_RATIO 1.05
#define SHARED_PERCENT 5.0

static void add_reading(lap_sensor_summary *sum, double value) {
  if (isnan(value)) return;
  sum->mean = sum->count++ ? sum->mean + (value - sum->mean) / sum->count : value;
  sum->min = fmin(sum->min, value);
  sum->max = fmax(sum->max, value);
}

static void find_time_range(const lap_summary *summary, int64_t *from_ns, int64_t *to_ns) {
  *from_ns = INT64_MAX, *to_ns = INT64_MIN;
  LAP_EACH (const uint32_t, index, summary->chosen) {
    const lap_table_frame *frame = lap_summary_frame(summary, *index);
    if (frame->start_ns == LAP_UNKNOWN_NS) continue;
    *from_ns = LAP_MIN(*from_ns, frame->start_ns);
    *to_ns = LAP_MAX(*to_ns, frame->start_ns + frame->frame_ns);
  }
  LAP_EACH (const uint32_t, index, summary->gaps) {
    const lap_gap_totals *gap = lap_summary_gap(summary, *index);
    if (gap->start_ns != LAP_UNKNOWN_NS) *from_ns = LAP_MIN(*from_ns, gap->start_ns);
    *to_ns = LAP_MAX(*to_ns, gap->end_ns);
  }
}

static void warn_of_state(const lap_gpu_state_summary *state, lap_warnings *warnings) {
  const lap_sensor_summary *clock = &state->clock_mhz, *memory = &state->memory_clock_mhz;
  const bool has_moved = clock->max > STEADY_CLOCK_RATIO * clock->min;
  if (has_moved || memory->max > STEADY_CLOCK_RATIO * memory->min)
    lap_warn(warnings, "gpu_clock_moved", 1,
             "The GPU's %sclock moved between %.0f and %.0f MHz, so the same work took different "
             "times in different frames. For steady times, lock the clock or use --measure.",
             has_moved ? "" : "memory ", has_moved ? clock->min : memory->min,
             has_moved ? clock->max : memory->max);
  lap_warn(warnings, "gpu_throttled", state->throttled_count > 0,
           "A power or heat limit held the GPU's clock down in %u of %u readings.",
           state->throttled_count, clock->count);
  lap_warn(warnings, "gpu_shared", state->other_busy_percent.mean >= SHARED_PERCENT,
           "Other programs kept the GPU %.0f%% busy, which can make passes look slower.",
           state->other_busy_percent.mean);
}

void lap_summarize_gpu_state(lap_summary *summary) {
  const lap_sensor_summary none = {NAN, NAN, NAN, 0};
  lap_gpu_state_summary *state = &summary->gpu_state;
  *state = (lap_gpu_state_summary){none, none, none, none, none, none, 0};
  if (!summary->table->gpu_states.count) return;
  int64_t from_ns, to_ns;
  find_time_range(summary, &from_ns, &to_ns);
  LAP_EACH (const lap_gpu_state, reading, summary->table->gpu_states) {
    if (reading->at_ns < from_ns || reading->at_ns > to_ns) continue;
    add_reading(&state->clock_mhz, reading->clock_mhz);
    add_reading(&state->memory_clock_mhz, reading->memory_clock_mhz);
    add_reading(&state->power_w, reading->power_w);
    add_reading(&state->temperature_c, reading->temperature_c);
    add_reading(&state->busy_percent, reading->busy_percent);
    add_reading(&state->other_busy_percent, reading->other_busy_percent);
    state->throttled_count += reading->is_throttled;
  }
  warn_of_state(state, &summary->warnings);
}
