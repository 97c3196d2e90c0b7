// The sensors of AMD and Intel GPUs, in a folder that is laid out as the kernel lays out sysfs.
#include "os/gpu_sensors.h"
#include "support/testing.h"

#include <math.h>

TEST(each_adapter_gets_its_own_card_in_the_units_of_the_capture) {
  lap_gpu_sensors *sensors = lap_gpu_sensors_open(LAP_TESTS_DIR "/cases/sysfs");
  lap_gpu_reading reading;
  assert_string_equal(lap_gpu_sensors_read(sensors, "amd Radeon", &reading), "amd card1");
  assert_true(reading.clock_mhz == 2100 && reading.memory_clock_mhz == 1000);
  assert_true(reading.power_w == 95.5 && reading.temperature_c == 61 && reading.busy_percent == 87);
  assert_string_equal(lap_gpu_sensors_read(sensors, "intel Iris", &reading), "intel card0");
  assert_true(reading.clock_mhz == 1300 && reading.is_throttled == 1 && isnan(reading.power_w));
  assert_null(lap_gpu_sensors_read(sensors, "qualcomm Adreno", &reading));
  lap_gpu_sensors_close(sensors);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_adapter_gets_its_own_card_in_the_units_of_the_capture)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
