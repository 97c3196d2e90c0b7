#include "probe/recorder/gpu_clock.h"

// Times stay below this, so that they are exact in a double for whoever reads the capture.
#define MOST_GAP_NS (INT64_C(1) << 51)
#define MOST_SPAN_NS (3600 * LAP_SECOND_NS)
// How far a span may exceed the CPU's bounds for it. Wide, as it must never reject a true one.
#define WINDOW_SLACK_NS LAP_SECOND_NS
enum { GAPS_TO_TRUST_STEP = 16 };

static int64_t ticks_to_ns(const lap_gpu_clock *clock, int64_t ticks) {
  if (clock->period_ns == 1) return ticks;
  const double ns = (double)ticks * clock->period_ns;
  if (ns > (double)MOST_GAP_NS || ns < -(double)MOST_GAP_NS) return 2 * MOST_GAP_NS;
  return (int64_t)(ns < 0 ? ns - 0.5 : ns + 0.5);
}

static void learn_step(lap_gpu_clock *clock, uint64_t ticks) {
  const uint64_t gap =
      ticks > clock->previous_ticks ? ticks - clock->previous_ticks : clock->previous_ticks - ticks;
  clock->previous_ticks = ticks;
  if (gap == 0 || gap > UINT32_MAX) return;
  uint32_t step = (uint32_t)gap;
  for (uint32_t rest = clock->step_ticks; rest;) {
    const uint32_t remainder = step % rest;
    step = rest;
    rest = remainder;
  }
  const bool is_news = step != clock->step_ticks || clock->facts.step_ns == 0;
  clock->step_ticks = step;
  if (clock->gap_count < GAPS_TO_TRUST_STEP) clock->gap_count++;
  if (is_news && clock->gap_count == GAPS_TO_TRUST_STEP) {
    clock->facts.step_ns = LAP_MAX(LAP_MIN(ticks_to_ns(clock, step), MOST_SPAN_NS), 1);
    clock->facts_changed = true;
  }
}

// Makes `ticks` follow on from the latest end, so that frames keep their order across a jump.
static void anchor(lap_gpu_clock *clock, uint64_t ticks) {
  if (clock->is_anchored)
    clock->facts.resets++;
  else
    clock->facts.origin_ticks = ticks;
  clock->facts_changed = clock->is_anchored = true;
  clock->anchor_ticks = clock->previous_ticks = ticks;
  clock->anchor_ns = clock->floor_ns = clock->latest_end_ns;
  clock->reference_ns = clock->frame_first_ns = LAP_UNKNOWN_NS;
}

// Between two frames the GPU's clock must advance by about what the CPU's did.
static void check_rate(lap_gpu_clock *clock) {
  if (clock->reference_ns == LAP_UNKNOWN_NS) {
    clock->reference_ns = clock->frame_first_ns;
    clock->reference_window = clock->window;
    return;
  }
  const int64_t gpu_ns = clock->frame_first_ns - clock->reference_ns;
  const int64_t least_ns = clock->window.opened_ns - clock->reference_window.read_back_ns;
  const int64_t most_ns = clock->window.read_back_ns - clock->reference_window.opened_ns;
  const bool is_wrong =
      gpu_ns + gpu_ns + WINDOW_SLACK_NS < least_ns || gpu_ns > most_ns + most_ns + WINDOW_SLACK_NS;
  if (is_wrong && !clock->facts.wrong_rate) clock->facts.wrong_rate = clock->facts_changed = true;
}

void lap_gpu_clock_begin_frame(lap_gpu_clock *clock, lap_cpu_window window) {
  if (clock->is_anchored && clock->frame_first_ns != LAP_UNKNOWN_NS) {
    check_rate(clock);
    clock->floor_ns = clock->frame_first_ns;
  }
  clock->frame_first_ns = LAP_UNKNOWN_NS;
  clock->window = window;
}

bool lap_gpu_clock_convert(lap_gpu_clock *clock, lap_command *command) {
  const uint64_t begin_ticks = (uint64_t)command->begin_ns;
  const uint64_t end_ticks = (uint64_t)command->end_ns;
  if (begin_ticks == 0 || end_ticks < begin_ticks || end_ticks - begin_ticks > MOST_GAP_NS)
    return false;
  const int64_t span_ns = ticks_to_ns(clock, (int64_t)(end_ticks - begin_ticks));
  if (span_ns > MOST_SPAN_NS ||
      span_ns > clock->window.read_back_ns - clock->window.opened_ns + WINDOW_SLACK_NS)
    return false;

  const int64_t gap_ns = ticks_to_ns(clock, (int64_t)(begin_ticks - clock->anchor_ticks));
  // Passes of neighbouring frames may overlap or swap, so a small step back is no reset.
  if (!clock->is_anchored || gap_ns > MOST_GAP_NS || gap_ns < -MOST_GAP_NS ||
      clock->anchor_ns + gap_ns + span_ns + 100 * LAP_MS_NS < clock->floor_ns) {
    anchor(clock, begin_ticks);
    command->begin_ns = clock->anchor_ns;
  } else {
    command->begin_ns = clock->anchor_ns + gap_ns;
  }
  command->end_ns = command->begin_ns + span_ns;
  if (command->end_ns > clock->latest_end_ns) clock->latest_end_ns = command->end_ns;
  if (clock->frame_first_ns == LAP_UNKNOWN_NS) clock->frame_first_ns = command->begin_ns;
  if (clock->step_ticks != 1 || clock->facts.step_ns == 0) {
    learn_step(clock, begin_ticks);
    learn_step(clock, end_ticks);
  }
  return true;
}

int64_t lap_gpu_clock_time_ns(const lap_gpu_clock *clock, uint64_t ticks) {
  const int64_t gap_ns = ticks_to_ns(clock, (int64_t)(ticks - clock->anchor_ticks));
  return clock->anchor_ns + LAP_MAX(LAP_MIN(gap_ns, MOST_GAP_NS), -MOST_GAP_NS);
}
