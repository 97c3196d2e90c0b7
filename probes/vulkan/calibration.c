// Reads a queue's clock and the CPU's at one moment, where the driver can.
//
// The program's own thread does this, in a submit. The layer's thread makes no Vulkan calls, since
// it may still run while exit handlers take the driver or another layer down.
#include "os/clock.h"
#include "vulkan/layer.h"

// Readings come often at first, so that a short run has several.
#define FIRST_INTERVAL_NS (10 * LAP_MS_NS)
#define LONGEST_INTERVAL_NS (500 * LAP_MS_NS)

void lap_vk_calibrate(lap_vk_queue *queue, int64_t now_ns) {
  const lap_vk_device *device = queue->device;
  if (!device->can_calibrate || now_ns - queue->calibrated_ns < queue->calibration_interval_ns)
    return;
  queue->calibrated_ns = now_ns;
  queue->calibration_interval_ns =
      LAP_MIN(2 * queue->calibration_interval_ns + FIRST_INTERVAL_NS, LONGEST_INTERVAL_NS);
  const VkCalibratedTimestampInfoEXT domains[] = {
      {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_DEVICE_EXT},
      {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT}};
  uint64_t times[2], deviation_ns;
  lap_vk_calibration reading = {queue, .earliest_ns = lap_monotonic_ns()};
  if (device->next.GetCalibratedTimestampsEXT(device->handle, 2, domains, times, &deviation_ns) !=
      VK_SUCCESS)
    return;
  reading.latest_ns = lap_monotonic_ns();
  reading.ticks = times[0];
  // In a sandbox the driver's monotonic clock may not be the program's. The call's own span holds.
  const int64_t cpu_ns = (int64_t)times[1];
  if (cpu_ns >= reading.earliest_ns && cpu_ns <= reading.latest_ns &&
      deviation_ns < (uint64_t)LAP_SECOND_NS) {
    reading.earliest_ns = LAP_MAX(reading.earliest_ns, cpu_ns - (int64_t)deviation_ns);
    reading.latest_ns = LAP_MIN(reading.latest_ns, cpu_ns + (int64_t)deviation_ns);
  }
  lap_vk_post(LAP_VK_CALIBRATION, &reading, sizeof reading, LAP_STR(""));
}
