// What the WebGPU probe sends to `gpulap record`, as the records of a spool. Both come from one
// build.
#ifndef LAP_GAME_GPU_RECORDS_H
#define LAP_GAME_GPU_RECORDS_H

#include "channel/spool.h"

// With the payload of each.
typedef enum {
  LAP_PROBE_NOTICE = 1, // code, NUL, text
  LAP_PROBE_DEVICE, // lap_probe_device, then label, vendor, architecture, device and description,
                    // each with a NUL
  LAP_PROBE_FRAME,  // lap_probe_frame, then packed records
  LAP_PROBE_CLOCKS, // packed records
  LAP_PROBE_CLOCK_SYNC,  // lap_clock_sync
  LAP_PROBE_GRAPH,       // the text of lap_graph_take
  LAP_PROBE_MEASUREMENT, // the text of lap_measure_json
  LAP_PROBE_SURFACE,     // lap_probe_surface
  LAP_PROBE_ERROR,       // a lap_program_error_kind in 32 bits, then the message
} lap_probe_record_kind;

typedef struct {
  uint32_t device;
  uint32_t software;
  uint32_t timestamp_query;
} lap_probe_device;

typedef struct {
  uint32_t segment;
} lap_probe_frame;

typedef struct {
  uint32_t width, height;
} lap_probe_surface;

#endif
