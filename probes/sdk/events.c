// What a program adds to the frame in progress: markers, counters and observations.
#include "base/units.h"
#include "sdk/state.h"

// Takes the lock if a segment is open.
static bool lock_open_segment(void) {
  if (!lap_segment_is_open()) return false;
  lap_sdk_lock();
  if (lap_sdk.segment) return true;
  lap_sdk_unlock();
  return false;
}

// NULL for a name that cannot be recorded.
static lap_name_state *defined_state(lap_name name) {
  return lap_sdk_define_name(name) ? &lap_sdk.name_states.items[name] : NULL;
}

void lap_marker_add(lap_name name) {
  if (!lock_open_segment()) return;
  lap_name_state *state = defined_state(name);
  if (state && state->marked_in != lap_sdk.frame_count &&
      lap_sdk_record(LAP_GAME_MARKER, &name, sizeof name))
    state->marked_in = lap_sdk.frame_count;
  lap_sdk_unlock();
}

static void count(lap_name name, double value, bool adds) {
  if (!lock_open_segment()) return;
  lap_name_state *state = defined_state(name);
  if (state && state->counted_in == lap_sdk.frame_count) {
    state->counter = adds ? state->counter + value : value;
  } else if (state && LAP_APPEND(lap_sdk.counters, name)) {
    state->counted_in = lap_sdk.frame_count;
    state->counter = value;
  } else {
    lap_sdk.lost_records += state != NULL;
  }
  lap_sdk_unlock();
}

void lap_counter_add(lap_name name, double amount) {
  count(name, amount, true);
}

void lap_counter_set(lap_name name, double value) {
  count(name, value, false);
}

void lap_sdk_record_counters(void) {
  LAP_EACH (const lap_name, name, lap_sdk.counters) {
    const lap_game_counter counter = {*name, lap_sdk.name_states.items[*name].counter};
    lap_sdk_record(LAP_GAME_COUNTER, &counter, sizeof counter);
  }
  lap_sdk.counters.count = 0;
}

// Engines give 0 for a timer that they lack, and nonsense while one warms up.
static int64_t reading_ns(double ms) {
  const double longest_ms = 86400e3;
  return ms >= 0.5e-6 && ms <= longest_ms ? (int64_t)(ms * 1e6 + 0.5) : LAP_UNKNOWN_NS;
}

void lap_viewport_observe(const lap_observation *seen) {
  if (!seen || !lock_open_segment()) return;
  const lap_viewport_reading record = {
      seen->viewport_id, lap_sdk_now_ns(), reading_ns(seen->cpu_ms), reading_ns(seen->gpu_ms),
      seen->width,       seen->height,     seen->draw_requested};
  lap_sdk_record(LAP_GAME_OBSERVATION, &record, sizeof record);
  lap_sdk_unlock();
}

void lap_overhead_add(double ms) {
  const int64_t ns = reading_ns(ms);
  if (ns == LAP_UNKNOWN_NS || !lock_open_segment()) return;
  lap_sdk.recorder_ns += ns;
  lap_sdk_unlock();
}
