// Moves a capture's GPU commands from their devices' clocks to the capture's. The best estimate of
// a clock comes after the frames that it covers, so commands wait here until the file has been
// read.
#ifndef LAP_ENGINE_IMPORT_CAPTURE_GPU_PLACEMENT_H
#define LAP_ENGINE_IMPORT_CAPTURE_GPU_PLACEMENT_H

#include "capture/clock_sync.h"
#include "engine/store/builder.h"

typedef struct {
  lap_row row;       // on the device's clock
  int64_t submit_ns; // LAP_UNKNOWN_NS if the capture does not say
  int64_t frame_start_ns;
  uint32_t thread, frame_thread;
} lap_gpu_span;

// To start, zero it and set `builder`.
typedef struct {
  lap_builder *builder;
  lap_text spans;                  // as varints: the changes from the span before
  lap_gpu_span latest;             // that was added
  LAP_ARRAY(lap_clock_sync) syncs; // `device` is the thread
} lap_gpu_placement;

// Call both in the order of the file. Times must be within LAP_FURTHEST_MOMENT_NS.
void lap_gpu_placement_add(lap_gpu_placement *placement, lap_gpu_span span);
void lap_gpu_placement_add_sync(lap_gpu_placement *placement, lap_clock_sync sync);
// Adds the spans, and a flow from each one's submit, to the builder; and frees the placement.
// Without `keeps_rows` the builder sees only their times.
void lap_gpu_placement_finish(lap_gpu_placement *placement, bool keeps_rows);

#endif
