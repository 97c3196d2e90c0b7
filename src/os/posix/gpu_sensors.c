#include "os/gpu_sensors.h"

#include "os/files.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>

struct lap_gpu_sensors {
  lap_nvml *nvml;
  lap_sensed_gpus gpus;
  lap_sensed_gpu *used; // once a descendant has been seen on it
};

// The number in the first readable file that matches `pattern` below the folder, or NAN.
static double read_number(const lap_text *folder, const char *pattern) {
  lap_text text = {0};
  lap_text_printf(&text, "%s/%s", lap_text_c_string(folder), pattern);
  glob_t found = {0};
  glob(lap_text_c_string(&text), GLOB_BRACE, NULL, &found);
  double number = NAN;
  for (size_t i = 0; i < found.gl_pathc && isnan(number); i++)
    if (lap_read_file(found.gl_pathv[i], &text) && lap_is_digit(*lap_text_c_string(&text)))
      number = (double)strtoll(text.data, NULL, 0);
  globfree(&found);
  lap_text_free(&text);
  return number;
}

static void read_sysfs(const lap_sensed_gpu *gpu, lap_gpu_reading *reading) {
  const lap_text *folder = &gpu->folder;
  reading->clock_mhz = read_number(folder, "device/hwmon/hwmon*/freq1_input") / 1e6; // amdgpu
  // i915 and xe. Their actual clock reads 0 between frames, so this is the one that they ask for.
  if (isnan(reading->clock_mhz))
    reading->clock_mhz = read_number(folder, "{gt_cur_freq_mhz,device/tile0/gt0/freq0/cur_freq}");
  reading->memory_clock_mhz = read_number(folder, "device/hwmon/hwmon*/freq2_input") / 1e6;
  reading->power_w = read_number(folder, "device/hwmon/hwmon*/power1_{average,input}") / 1e6;
  reading->temperature_c = read_number(folder, "device/hwmon/hwmon*/temp[12]_input") / 1e3;
  reading->busy_percent = read_number(folder, "device/gpu_busy_percent");
  reading->is_throttled =
      read_number(folder, "{gt/gt0/throttle_reason_status,device/tile0/gt0/freq0/throttle/status}");
}

static void add_sysfs_gpus(lap_sensed_gpus *gpus, const char *sysfs_folder) {
  enum { AMD = 0x1002, INTEL = 0x8086 };
  lap_text pattern = {0};
  lap_text_printf(&pattern, "%s/card{[0-9],[0-9][0-9]}", sysfs_folder);
  glob_t cards = {0};
  glob(lap_text_c_string(&pattern), GLOB_BRACE, NULL, &cards);
  for (size_t i = 0; i < cards.gl_pathc; i++) {
    lap_sensed_gpu gpu = {0};
    lap_text_put(&gpu.folder, cards.gl_pathv[i]);
    const double vendor = read_number(&gpu.folder, "device/vendor");
    gpu.vendor = vendor == AMD ? "amd" : "intel";
    snprintf(gpu.name, sizeof gpu.name, "%s %s", gpu.vendor, basename(cards.gl_pathv[i]));
    if ((vendor != AMD && vendor != INTEL) || !LAP_APPEND(*gpus, gpu)) lap_text_free(&gpu.folder);
  }
  globfree(&cards);
  lap_text_free(&pattern);
}

lap_gpu_sensors *lap_gpu_sensors_open(const char *sysfs_folder) {
  lap_gpu_sensors *sensors = calloc(1, sizeof *sensors);
  if (!sensors) return NULL;
  sensors->nvml = lap_nvml_open(&sensors->gpus);
  add_sysfs_gpus(&sensors->gpus, sysfs_folder);
  if (sensors->gpus.count) return sensors;
  lap_gpu_sensors_close(sensors);
  return NULL;
}

void lap_gpu_sensors_close(lap_gpu_sensors *sensors) {
  if (!sensors) return;
  lap_nvml_close(sensors->nvml);
  LAP_EACH (lap_sensed_gpu, gpu, sensors->gpus) lap_text_free(&gpu->folder);
  LAP_RELEASE(sensors->gpus);
  free(sensors);
}

const char *lap_gpu_sensors_read(lap_gpu_sensors *sensors, const char *adapter,
                                 lap_gpu_reading *reading) {
  const lap_sensed_gpu *chosen = NULL;
  LAP_EACH (lap_sensed_gpu, gpu, sensors->gpus) {
    const bool fits = strcasestr(adapter, gpu->vendor) || strcasestr(adapter, gpu->name);
    if (sensors->used ? gpu != sensors->used : !fits && (*adapter || !gpu->nvml_device)) continue;
    lap_gpu_reading read = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    if (!gpu->nvml_device)
      read_sysfs(gpu, &read);
    else if (lap_nvml_read(sensors->nvml, gpu, &read))
      sensors->used = gpu;
    if (gpu == sensors->used || (fits && (!chosen || read.busy_percent > reading->busy_percent))) {
      chosen = gpu;
      *reading = read;
    }
  }
  return chosen && !isnan(reading->clock_mhz) ? chosen->name : NULL;
}
