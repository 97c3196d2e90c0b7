#include "session/gpu_monitor.h"

#include "capture/rows.h"

#include <math.h>

#define INTERVAL_NS (250 * LAP_MS_NS)
#define SPARSE_INTERVAL_NS (10 * LAP_SECOND_NS)

static void write_row(lap_text *rows, int64_t now_ns, const char *name,
                      const lap_gpu_reading *reading) {
  lap_json_writer json = lap_row_open(rows, "gpu_state", 0);
  lap_json_put_int(&json, "at_usec", now_ns / LAP_US_NS);
  lap_json_put_string(&json, "name", name);
  lap_json_put_double(&json, "clock_mhz", reading->clock_mhz, 0);
  lap_json_put_double(&json, "memory_clock_mhz", reading->memory_clock_mhz, 0);
  lap_json_put_double(&json, "power_w", reading->power_w, 1);
  lap_json_put_double(&json, "temperature_c", reading->temperature_c, 1);
  lap_json_put_double(&json, "busy_percent", reading->busy_percent, 0);
  lap_json_put_double(&json, "other_processes", reading->other_processes, 0);
  lap_json_put_double(&json, "other_busy_percent", reading->other_busy_percent, 0);
  if (isnan(reading->is_throttled))
    lap_json_put_null(&json, "throttled");
  else
    lap_json_put_bool(&json, "throttled", reading->is_throttled > 0);
  lap_row_close(&json);
}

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
  write_row(rows, now_ns, name, &reading);
}

void lap_gpu_monitor_free(lap_gpu_monitor *monitor) {
  lap_gpu_sensors_close(monitor->sensors);
  lap_text_free(&monitor->adapter);
}
