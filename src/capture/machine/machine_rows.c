#include "capture/machine/machine_rows.h"

#include "os/clock.h"
#include "os/machine.h"

void lap_row_run(lap_text *out, const lap_run_facts *run) {
  lap_text started = {0}, os = {0}, cpu = {0};
  lap_text_put_utc(&started, run->started_wall_ns, "%Y-%m-%dT%H:%M:%SZ");
  lap_describe_os(&os);
  lap_describe_cpu(&cpu);
  lap_row_run_on(
      out, run,
      &(lap_machine_facts){started.data, os.data, cpu.data, run->pid ? lap_cpu_count() : 0});
  lap_text_free(&started);
  lap_text_free(&os);
  lap_text_free(&cpu);
}

void lap_row_gpu_state(lap_text *out, int64_t at_ns, const char *name,
                       const lap_gpu_reading *reading) {
  lap_json_writer json = lap_row_open(out, "gpu_state", 0);
  lap_json_put_int(&json, "at_usec", at_ns / LAP_US_NS);
  lap_json_put_string(&json, "name", name);
  lap_json_put_double(&json, "clock_mhz", reading->clock_mhz, 0);
  lap_json_put_double(&json, "memory_clock_mhz", reading->memory_clock_mhz, 0);
  lap_json_put_double(&json, "power_w", reading->power_w, 1);
  lap_json_put_double(&json, "temperature_c", reading->temperature_c, 1);
  lap_json_put_double(&json, "busy_percent", reading->busy_percent, 0);
  lap_json_put_double(&json, "other_processes", reading->other_processes, 0);
  lap_json_put_double(&json, "other_busy_percent", reading->other_busy_percent, 0);
  if (__builtin_isnan(reading->is_throttled))
    lap_json_put_null(&json, "throttled");
  else
    lap_json_put_bool(&json, "throttled", reading->is_throttled > 0);
  lap_row_close(&json);
}

uint64_t lap_count_frame_rows(const char *rows) {
  static const char START[] = "{\"type\":\"frame\",";
  uint64_t count = 0;
  for (const char *row = rows; *row; row += strcspn(row, "\n") + 1)
    count += strncmp(row, START, strlen(START)) == 0;
  return count;
}
