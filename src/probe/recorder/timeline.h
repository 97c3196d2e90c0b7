// Puts submits and GPU work on the CPU's clock. The rules of recorder.h apply.
//
// GPU work begins after its submit, which gives a lower bound on the offset between the two clocks.
// It ends before the host learns that it is done, which gives an upper bound. The estimate is the
// straight line midway between the tightest bounds, and its uncertainty is the room between them.
#ifndef LAP_PROBE_RECORDER_TIMELINE_H
#define LAP_PROBE_RECORDER_TIMELINE_H

#include "capture/clock_sync.h"
#include "probe/recorder/recorder.h"

enum { LAP_SYNC_BUCKETS = 32 };

// A bound: at the GPU time `at_ns`, CPU time minus GPU time is at least, or at most, `distance_ns`.
typedef struct {
  bool exists;
  double at_ns;
  double distance_ns;
} lap_clock_bound;

typedef struct {
  // The tightest lower and upper bounds, kept for stretches of GPU time that double in length as
  // the run goes on.
  lap_clock_bound bounds[2][LAP_SYNC_BUCKETS];
  double bucket_ns; // 0 before the first bound
  int64_t from_ns;
  int64_t to_ns;
  int64_t base_ns; // distances count from this, so that doubles hold them exactly
  uint32_t resets;
  bool has_changed;
  uint64_t done_count; // submits before this serial are known to be done, or are another device's
} lap_device_sync;

typedef struct {
  uint32_t frame;
  uint32_t first_command;
  uint32_t end_command;
  lap_device_id device;
  int64_t began_ns;
  int64_t done_ns; // unknown at first
} lap_timed_submit;

// Zeroed is ready.
typedef struct {
  LAP_ARRAY(lap_timed_submit) submits; // of frames that are not finished, from `taken_count` on
  uint32_t taken_count;
  uint64_t first_serial;              // of the array's first
  LAP_ARRAY(lap_device_sync) devices; // by id
  lap_frame frame;     // a copy of the latest taken, which owns only its `submit_times`
  int64_t cpu_step_ns; // how far off a reading of the host's clock can be
} lap_timeline;

void lap_timeline_free(lap_timeline *timeline);
// After a submit's encoders. `began_ns` is from before the program's call.
void lap_timeline_submit(lap_timeline *timeline, const lap_recorder *recorder, lap_device_id device,
                         int64_t began_ns);
// The serial of the next submit.
static inline uint64_t lap_timeline_serial(const lap_timeline *timeline) {
  return timeline->first_serial + timeline->submits.count;
}
// The device's submits before `serial` were all done at `done_ns`.
void lap_timeline_done(lap_timeline *timeline, lap_device_id device, uint64_t serial,
                       int64_t done_ns);
// The device's clock read `ticks` at some moment between those two CPU times. Returns false, and
// does nothing, until a frame of that device has been taken.
bool lap_timeline_calibrate(lap_timeline *timeline, const lap_recorder *recorder,
                            lap_device_id device, uint64_t ticks, int64_t earliest_ns,
                            int64_t latest_ns);
// For each finished frame in order. Returns the frame with the times of its submits.
lap_frame *lap_timeline_take_frame(lap_timeline *timeline, const lap_recorder *recorder,
                                   const lap_frame *frame);
// An estimate that has changed since it was last taken. False if there is none.
bool lap_timeline_next_sync(lap_timeline *timeline, const lap_recorder *recorder,
                            lap_clock_sync *sync);

#endif
