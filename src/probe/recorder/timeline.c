#include "probe/recorder/timeline.h"

#include "probe/recorder/state.h"

// Crystals differ by tens of parts per million, and a slewed system clock by at most 500.
#define MOST_DRIFT 1e-3
#define FIRST_BUCKET_NS 1e7
enum { BELOW, ABOVE };

void lap_timeline_free(lap_timeline *timeline) {
  LAP_RELEASE(timeline->submits);
  LAP_RELEASE(timeline->devices);
  LAP_RELEASE(timeline->frame.submit_times);
}

void lap_timeline_submit(lap_timeline *timeline, const lap_recorder *recorder, lap_device_id device,
                         int64_t began_ns) {
  if (!recorder->open_frame || recorder->open_frame->frame.submits > LAP_MOST_FRAME_ITEMS ||
      !LAP_RESERVE(timeline->devices, device + 1))
    return;
  timeline->devices.count = LAP_MAX(timeline->devices.count, device + 1);
  const lap_frame *frame = &recorder->open_frame->frame;
  uint32_t first_command = 0;
  const uint32_t count = timeline->submits.count;
  if (count && timeline->submits.items[count - 1].frame == frame->index)
    first_command = timeline->submits.items[count - 1].end_command;
  const lap_timed_submit submit = {frame->index, first_command, frame->commands.count,
                                   device,       began_ns,      LAP_UNKNOWN_NS};
  (void)LAP_APPEND(timeline->submits, submit);
}

void lap_timeline_done(lap_timeline *timeline, lap_device_id device, uint64_t serial,
                       int64_t done_ns) {
  if (device >= timeline->devices.count) return;
  uint64_t *next = &timeline->devices.items[device].done_count;
  for (*next = LAP_MAX(*next, timeline->first_serial);
       *next < LAP_MIN(serial, lap_timeline_serial(timeline)); ++*next) {
    lap_timed_submit *submit = &timeline->submits.items[*next - timeline->first_serial];
    if (submit->device == device) submit->done_ns = done_ns;
  }
}

// ---- Bounds ----

static void keep_tighter(lap_clock_bound *kept, lap_clock_bound bound, int side) {
  if (bound.exists && (!kept->exists || (bound.distance_ns > kept->distance_ns) == (side == BELOW)))
    *kept = bound;
}

static void restart(lap_device_sync *sync) {
  *sync = (lap_device_sync){.resets = sync->resets, .done_count = sync->done_count};
}

static void add_bound(lap_device_sync *sync, int side, int64_t gpu_ns, int64_t cpu_ns) {
  if (sync->bucket_ns == 0) {
    sync->bucket_ns = FIRST_BUCKET_NS;
    sync->from_ns = sync->to_ns = gpu_ns;
    sync->base_ns = cpu_ns - gpu_ns;
  }
  const double at_ns = (double)(gpu_ns - sync->from_ns);
  for (; at_ns >= sync->bucket_ns * LAP_SYNC_BUCKETS; sync->bucket_ns *= 2) {
    for (int each = BELOW; each <= ABOVE; each++) {
      for (int bucket = 1; bucket < LAP_SYNC_BUCKETS; bucket++) {
        keep_tighter(&sync->bounds[each][bucket / 2], sync->bounds[each][bucket], each);
        sync->bounds[each][bucket].exists = false;
      }
    }
  }
  keep_tighter(&sync->bounds[side][at_ns > 0 ? (int)(at_ns / sync->bucket_ns) : 0],
               (lap_clock_bound){true, at_ns, (double)(cpu_ns - gpu_ns - sync->base_ns)}, side);
  sync->to_ns = LAP_MAX(sync->to_ns, gpu_ns);
  sync->has_changed = true;
}

bool lap_timeline_calibrate(lap_timeline *timeline, const lap_recorder *recorder,
                            lap_device_id device, uint64_t ticks, int64_t earliest_ns,
                            int64_t latest_ns) {
  lap_device_sync *sync =
      device < timeline->devices.count ? &timeline->devices.items[device] : NULL;
  if (!sync || sync->bucket_ns == 0) return false;
  const int64_t gpu_ns = lap_gpu_clock_time_ns(&lap_device_of(recorder, device)->clock, ticks);
  // A reading that contradicts the submits by far is of another clock.
  const int64_t error_ns = latest_ns - gpu_ns - sync->base_ns;
  if (error_ns < -LAP_SECOND_NS || error_ns > 60 * LAP_SECOND_NS) return true;
  add_bound(sync, BELOW, gpu_ns, earliest_ns);
  add_bound(sync, ABOVE, gpu_ns, latest_ns);
  return true;
}

static void learn_from(lap_timeline *timeline, const lap_recorder *recorder, const lap_frame *frame,
                       const lap_timed_submit *submit) {
  int64_t first_ns = INT64_MAX;
  int64_t last_ns = INT64_MIN;
  for (uint32_t i = submit->first_command; i < LAP_MIN(submit->end_command, frame->commands.count);
       i++) {
    const lap_command *command = &frame->commands.items[i];
    if (!lap_command_has_start(command) || command->device != submit->device) continue;
    first_ns = LAP_MIN(first_ns, command->begin_ns);
    last_ns = LAP_MAX(last_ns, command->end_ns);
  }
  if (first_ns == INT64_MAX) return;
  lap_device_sync *sync = &timeline->devices.items[submit->device];
  const uint32_t resets = lap_device_of(recorder, submit->device)->clock.facts.resets;
  if (resets != sync->resets) { // this frame may lie on both sides of the jump
    sync->resets = resets;
    restart(sync);
    return;
  }
  add_bound(sync, BELOW, first_ns, submit->began_ns);
  if (submit->done_ns != LAP_UNKNOWN_NS) add_bound(sync, ABOVE, last_ns, submit->done_ns);
}

lap_frame *lap_timeline_take_frame(lap_timeline *timeline, const lap_recorder *recorder,
                                   const lap_frame *frame) {
  lap_frame timed = *frame;
  timed.submit_times = timeline->frame.submit_times;
  timed.submit_times.count = 0;
  timeline->frame = timed;
  for (; timeline->taken_count < timeline->submits.count; timeline->taken_count++) {
    const lap_timed_submit *submit = &timeline->submits.items[timeline->taken_count];
    if (submit->frame != frame->index) break;
    (void)LAP_APPEND(
        timeline->frame.submit_times,
        (lap_submit_time){submit->began_ns, submit->end_command - submit->first_command});
    learn_from(timeline, recorder, frame, submit);
  }
  if (timeline->taken_count <= timeline->submits.count / 2) return &timeline->frame;
  timeline->submits.count -= timeline->taken_count;
  memmove(timeline->submits.items, timeline->submits.items + timeline->taken_count,
          timeline->submits.count * sizeof *timeline->submits.items);
  timeline->first_serial += timeline->taken_count;
  timeline->taken_count = 0;
  return &timeline->frame;
}

// ---- The estimate ----

// The least and the greatest drift of any line between the bounds. False if there is no such line.
static bool find_drifts(const lap_device_sync *sync, double slack_ns, double drifts[2]) {
  drifts[0] = -MOST_DRIFT;
  drifts[1] = MOST_DRIFT;
  for (const lap_clock_bound *low = sync->bounds[BELOW];
       low < sync->bounds[BELOW] + LAP_SYNC_BUCKETS; low++) {
    for (const lap_clock_bound *high = sync->bounds[ABOVE];
         low->exists && high < sync->bounds[ABOVE] + LAP_SYNC_BUCKETS; high++) {
      if (!high->exists) continue;
      const double room_ns = high->distance_ns - low->distance_ns + slack_ns;
      const double apart_ns = high->at_ns - low->at_ns;
      if (apart_ns > 0)
        drifts[1] = LAP_MIN(drifts[1], room_ns / apart_ns);
      else if (apart_ns < 0)
        drifts[0] = LAP_MAX(drifts[0], room_ns / apart_ns);
      else if (room_ns < 0)
        return false;
    }
  }
  return drifts[0] <= drifts[1];
}

// What one side's bounds say of the distance at `at_ns`, for any drift from `least` to `most`.
static lap_clock_bound bound_at(const lap_device_sync *sync, int side, double at_ns, double least,
                                double most) {
  lap_clock_bound tightest = {0};
  for (const lap_clock_bound *bound = sync->bounds[side];
       bound < sync->bounds[side] + LAP_SYNC_BUCKETS; bound++) {
    const double apart_ns = at_ns - bound->at_ns;
    keep_tighter(
        &tightest,
        (lap_clock_bound){bound->exists, at_ns,
                          bound->distance_ns +
                              apart_ns * ((apart_ns > 0) == (side == BELOW) ? least : most)},
        side);
  }
  return tightest;
}

static bool estimate(lap_device_sync *sync, double slack_ns, lap_clock_sync *result) {
  double drifts[2];
  if (!find_drifts(sync, slack_ns, drifts)) { // the rate has changed, so only later work can tell
    restart(sync);
    return false;
  }
  const double drift = (drifts[0] + drifts[1]) / 2;
  const lap_clock_bound low = bound_at(sync, BELOW, 0, drift, drift);
  const lap_clock_bound high = bound_at(sync, ABOVE, 0, drift, drift);
  if (!low.exists || !high.exists) return false;
  const double first_distance_ns = (low.distance_ns + high.distance_ns) / 2;
  // Two straight lines are furthest apart at an end.
  double uncertainty_ns = 0;
  for (int end = 0; end < 2; end++) {
    const double at_ns = end ? (double)(sync->to_ns - sync->from_ns) : 0;
    const double distance_ns = first_distance_ns + drift * at_ns;
    const double below_ns =
        distance_ns - bound_at(sync, BELOW, at_ns, drifts[0], drifts[1]).distance_ns;
    const double above_ns =
        bound_at(sync, ABOVE, at_ns, drifts[0], drifts[1]).distance_ns - distance_ns;
    uncertainty_ns = LAP_MAX(uncertainty_ns, LAP_MAX(below_ns, above_ns));
  }
  *result = (lap_clock_sync){
      .from_ns = sync->from_ns,
      .to_ns = sync->to_ns,
      .offset_ns = sync->base_ns + (int64_t)(first_distance_ns - drift * (double)sync->from_ns),
      .uncertainty_ns = (int64_t)(uncertainty_ns + slack_ns) + 1,
      .drift = drift,
      .drift_uncertainty = drifts[1] - drift};
  return true;
}

bool lap_timeline_next_sync(lap_timeline *timeline, const lap_recorder *recorder,
                            lap_clock_sync *result) {
  for (lap_device_id device = 1; device < timeline->devices.count; device++) {
    lap_device_sync *sync = &timeline->devices.items[device];
    if (!sync->has_changed) continue;
    sync->has_changed = false;
    const int64_t slack_ns =
        lap_device_of(recorder, device)->clock.facts.step_ns + timeline->cpu_step_ns;
    if (!estimate(sync, (double)slack_ns, result)) continue;
    result->device = device;
    return true;
  }
  return false;
}
