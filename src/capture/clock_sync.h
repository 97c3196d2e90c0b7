// Where a device's times lie on the CPU's clock: cpu_ns = gpu_ns + offset_ns + gpu_ns × drift.
#ifndef LAP_CAPTURE_CLOCK_SYNC_H
#define LAP_CAPTURE_CLOCK_SYNC_H

#include <stdint.h>

typedef struct {
  uint32_t device;
  int64_t from_ns; // the GPU times for which it holds
  int64_t to_ns;
  int64_t offset_ns;
  int64_t uncertainty_ns; // no time in that range is further off
  double drift;
  double drift_uncertainty;
} lap_clock_sync;

#endif
