// Says what a script's thread ran during its long frames. The agent sends a sampled profile every
// few seconds (web/agent/sampling.ts). Each long frame in it gets a `samples` row, and the rest of
// the profile is dropped.
#ifndef LAP_RECORDING_RECEIVE_FRAME_SAMPLES_H
#define LAP_RECORDING_RECEIVE_FRAME_SAMPLES_H

#include "base/json_value.h"
#include "capture/frame.h"
#include "recording/cdp/built_scripts.h"
#include "recording/receive/sampled_profile.h"

// The parameters of Profiler.setSamplingInterval.
#define LAP_FRAME_SAMPLING "{\"interval\":2000}"

typedef struct {
  int64_t from_ns, to_ns;
  bool is_explained; // by the probe's own evidence; otherwise it is a frame callback
} lap_frame_stretch;

typedef struct {
  int64_t engine_frame, start_ns, end_ns;
  LAP_ARRAY(lap_frame_stretch) stretches;
  bool is_burst;
  bool has_tasks; // what ran outside its callbacks may have held it up
} lap_long_frame;

// Of one segment. Zeroed is ready.
typedef struct {
  LAP_ARRAY(lap_long_frame) waiting; // for the profile that holds them
  lap_text profile_json;             // the latest, until a frame needs it
  int64_t from_ns, to_ns;            // of that, on the program's clock
  lap_sampled_profile profile;
} lap_frame_samples;

void lap_frame_samples_free(lap_frame_samples *samples);
// After the frame has been written.
void lap_frame_samples_add_frame(lap_frame_samples *samples, const lap_frame *frame);
// For the params of Profiler.consoleProfileFinished. It ignores the program's own profiles.
void lap_frame_samples_add_profile(lap_frame_samples *samples, lap_json_value params);
// Writes the rows of the waiting frames that the latest profile holds.
void lap_frame_samples_write(lap_frame_samples *samples, lap_built_scripts *scripts,
                             uint32_t segment, lap_text *rows);

#endif
