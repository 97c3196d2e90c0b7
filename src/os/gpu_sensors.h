// Reads a GPU's clock, power, temperature and load: through NVML for NVIDIA, which is loaded at run
// time, and through sysfs for AMD and Intel. It never changes a setting. Not thread-safe.
#ifndef LAP_OS_GPU_SENSORS_H
#define LAP_OS_GPU_SENSORS_H

#include "base/array.h"
#include "base/text.h"

#define LAP_SYSFS_GPU_FOLDER "/sys/class/drm"

// A figure that the driver does not give is NAN.
typedef struct {
  double clock_mhz;
  double memory_clock_mhz;
  double power_w;
  double temperature_c;
  double busy_percent;
  double other_processes;    // that have the GPU open, and are not this process's descendants
  double other_busy_percent; // their share of the GPU's time
  double is_throttled;       // 1 if a power or heat limit holds the clock down, else 0
} lap_gpu_reading;

typedef struct lap_gpu_sensors lap_gpu_sensors;

// NULL if no GPU has a clock to read.
lap_gpu_sensors *lap_gpu_sensors_open(const char *sysfs_folder);
void lap_gpu_sensors_close(lap_gpu_sensors *sensors);

// Reads the GPU that the recorded program uses, and returns its name; or NULL if that GPU cannot be
// told. It is the one on which a descendant of this process runs, else the busiest whose maker or
// name occurs in `adapter`, which may be empty.
const char *lap_gpu_sensors_read(lap_gpu_sensors *sensors, const char *adapter,
                                 lap_gpu_reading *reading);

// ---- Between the files that implement this ----

typedef struct {
  char name[96];
  const char *vendor;      // in lower case, as WebGPU names it
  void *nvml_device;       // NULL for a GPU in sysfs
  lap_text folder;         // in sysfs
  uint64_t last_sample_us; // of NVML's figures for each process
} lap_sensed_gpu;

typedef LAP_ARRAY(lap_sensed_gpu) lap_sensed_gpus;
typedef struct lap_nvml lap_nvml;

// NULL without NVML. Adds its GPUs to the list.
lap_nvml *lap_nvml_open(lap_sensed_gpus *gpus);
void lap_nvml_close(lap_nvml *nvml);
// Fills in what NVML knows, and returns whether a descendant of this process uses the GPU.
bool lap_nvml_read(const lap_nvml *nvml, lap_sensed_gpu *gpu, lap_gpu_reading *reading);

#endif
