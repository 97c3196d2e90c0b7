// Picks the frames whose passes are split. Those are left out of the means, so they must be
// a fair sample: work that recurs with any period has to fall on them no more often than on others.
#include "probe/recorder/state.h"

// The interval is 8 or 9 frames, and 8.618 on average. As that is irrational, the split frames
// visit every phase of every period evenly.
#define GOLDEN_FRACTION UINT32_C(0x9E3779B9)
#define BACKLOG_NS (300 * LAP_MS_NS)
// A coarse clock needs many samples, and a measurement has them.
#define SHARE_MEMORY 0.25
#define LONG_SHARE_MEMORY 0.95
enum {
  LEAST_INTERVAL_FRAMES = 8,
  RARE_INTERVAL_FRAMES = 61,
  RARE_TURNS = 16,
  MOST_EARLY_TURNS = 4,
  FRAMES_AN_EARLY_TURN = 128
};

void lap_plan_next_frame(lap_recorder *recorder) {
  lap_split_plan *plan = &recorder->splits;
  if (plan->next_is_planned) return;
  plan->next_is_planned = true;
  plan->plan_count++;
  plan->pieces = plan->dispatch_runs = 0;
  plan->early_turns -= plan->early_turns && plan->plan_count % FRAMES_AN_EARLY_TURN == 0;
  lap_sets_plan_frame(recorder);
  if (plan->missed_turn) {
    plan->missed_turn = false;
    return;
  }
  if (plan->frames_until_turn > 0) {
    // While the GPU is far behind, the queries that are left are needed for whole passes.
    plan->frames_until_turn -=
        plan->frames_until_turn > 1 || recorder->history.unanswered_ns < BACKLOG_NS;
    return;
  }
  const bool carries = plan->phase > UINT32_MAX - GOLDEN_FRACTION;
  plan->phase += GOLDEN_FRACTION;
  plan->frames_until_turn =
      (plan->rare_turns ? RARE_INTERVAL_FRAMES - 1U : LEAST_INTERVAL_FRAMES - 1U) + carries;
  plan->rare_turns -= plan->rare_turns > 0;
}

bool lap_splits_now(const lap_recorder *recorder) {
  const lap_split_plan *plan = &recorder->splits;
  return plan->mode == LAP_SPLIT_SOMETIMES
             ? plan->frames_until_turn == 0 || lap_graph_is_listening(recorder)
             : plan->mode == LAP_SPLIT_ALWAYS;
}

// A split frame counts if it stalls, and not otherwise. Where stalls recur, that would give them
// too much weight, unless split frames are few.
void lap_split_rarely(lap_recorder *recorder) {
  recorder->splits.rare_turns = RARE_TURNS;
}

void lap_split_soon(lap_recorder *recorder) {
  lap_split_plan *plan = &recorder->splits;
  if (plan->frames_until_turn <= 2 || plan->early_turns == MOST_EARLY_TURNS) return;
  plan->frames_until_turn = 2;
  plan->early_turns++;
}

double lap_share_memory(const lap_recorder *recorder, lap_device_id device) {
  return recorder->splits.mode != LAP_SPLIT_SOMETIMES ||
                 lap_device_of(recorder, device)->clock.facts.step_ns >= LAP_COARSE_STEP_NS
             ? LONG_SHARE_MEMORY
             : SHARE_MEMORY;
}
