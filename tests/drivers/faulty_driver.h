// A Vulkan driver that is lavapipe until it is told to fail, so that the real wgpu-native meets a
// lost device and a lack of memory. A test finds `faults` in the loaded module.
#ifndef LAP_TESTS_FAULTY_DRIVER_H
#define LAP_TESTS_FAULTY_DRIVER_H

#include <stdint.h>

typedef struct {
  void *lavapipe;                 // the loaded driver to pass calls on to
  uint32_t submits_until_loss;    // 0 for never
  uint32_t waits_until_loss;      // 0 for never
  uint64_t most_allocation_bytes; // 0 for any
  uint32_t faults_given;
} driver_faults;

#endif
