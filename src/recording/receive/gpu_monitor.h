// Writes the `gpu_state` rows of a recording: what the GPU's sensors read, a few times a second.
#ifndef LAP_RECORDING_RECEIVE_GPU_MONITOR_H
#define LAP_RECORDING_RECEIVE_GPU_MONITOR_H

#include "os/gpu_sensors.h"

// Zeroed is ready. The sensors are opened at the first reading.
typedef struct {
  bool is_off;      // the GPU is a software one, or may be in another machine
  bool is_sparse;   // a reading is written only if the clock has changed, or after a while
  lap_text adapter; // the maker and name of the program's adapter; empty if unknown
  lap_gpu_sensors *sensors;
  int64_t read_ns, written_ns;
  double written_clock_mhz;
} lap_gpu_monitor;

// Call it often. It appends a row when one is due. `now_ns` is on the capture's clock.
void lap_gpu_monitor_poll(lap_gpu_monitor *monitor, int64_t now_ns, lap_text *rows);
void lap_gpu_monitor_free(lap_gpu_monitor *monitor);

#endif
