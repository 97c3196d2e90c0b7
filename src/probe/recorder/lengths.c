#include "probe/recorder/lengths.h"

#include "probe/recorder/state.h"

// The host's clock is coarse, and a GPU's may run a little fast.
#define CLOCK_SLACK_NS (5 * LAP_MS_NS)

lap_device_id lap_device_add_for_lengths(lap_recorder *recorder, bool has_timers) {
  const lap_device_id id = lap_device_add(recorder, has_timers, 1);
  if (id) lap_device_of(recorder, id)->gives_lengths = true;
  return id;
}

// A pass begins no sooner than the frame's first call, and than the end of the pass before it. That
// gives the earliest time at which the GPU can have finished it.
void lap_length_settle(lap_device *device, const lap_pending_frame *pending, lap_command *command) {
  const int64_t verdict = command->begin_ns;
  command->own_ns = command->end_ns;
  command->begin_ns = command->end_ns = LAP_UNKNOWN_NS;
  if (verdict == LAP_LENGTH_IS_DISJOINT)
    command->timing = LAP_UNTIMED_DISJOINT;
  else if (verdict != LAP_LENGTH_IS_VALID || command->own_ns < 0 ||
           command->own_ns > pending->read_back_ns - pending->first_submit_ns + CLOCK_SLACK_NS)
    command->timing = LAP_UNTIMED_BAD_STAMP;
  else
    device->earliest_done_ns =
        LAP_MIN(LAP_MAX(device->earliest_done_ns, pending->first_submit_ns) + command->own_ns,
                pending->read_back_ns);
}
