#include "recording/receive/gpu_monitor.h"

#include "capture/machine/machine_rows.h"
#include "capture/write/rows.h"
#include <math.h>

#define INTERVAL_NS (250 * LAP_MS_NS)
#define SPARSE_INTERVAL_NS (10 * LAP_SECOND_NS)

void lap_gpu_monitor_poll(lap_gpu_monitor *monitor, int64_t now_ns, lap_text *rows) {
  if (monitor->is_off || (monitor->sensors && now_ns - monitor->read_ns < INTERVAL_NS)) return;
  if (!monitor->sensors) monitor->sensors = lap_gpu_sensors_open(LAP_SYSFS_GPU_FOLDER);
  monitor->is_off = !monitor->sensors;
  monitor->read_ns = now_ns;
  lap_gpu_reading reading;
  const char *name =
      monitor->sensors
          ? lap_gpu_sensors_read(monitor->sensors, lap_text_c_string(&monitor->adapter), &reading)
          : NULL;
  if (!name) return;
  const bool has_changed =
      fabs(reading.clock_mhz - monitor->written_clock_mhz) > 0.05 * monitor->written_clock_mhz;
  if (monitor->is_sparse && !has_changed && now_ns - monitor->written_ns < SPARSE_INTERVAL_NS)
    return;
  monitor->written_ns = now_ns;
  monitor->written_clock_mhz = reading.clock_mhz;
  lap_row_gpu_state(rows, now_ns, name, &reading);
}

void lap_gpu_monitor_free(lap_gpu_monitor *monitor) {
  lap_gpu_sensors_close(monitor->sensors);
  lap_text_free(&monitor->adapter);
}
