// NVIDIA's management library, which comes with its driver. Each call returns 0 on success.
#include "os/gpu_sensors.h"
#include "os/processes.h"

#include <dlfcn.h>
#include <unistd.h>

enum { GRAPHICS_CLOCK = 0, MEMORY_CLOCK = 2, CORE_SENSOR = 0, MOST_PROCESSES = 128 };
// The reasons for a lower clock that are limits of power or heat, and not idleness or a setting.
enum { THROTTLING_REASONS = 0x04 | 0x08 | 0x20 | 0x40 | 0x80 };

typedef struct {
  unsigned pid;
  unsigned long long memory_bytes;
  unsigned gpu_instance, compute_instance;
} process_info;

typedef struct {
  unsigned pid;
  unsigned long long time_us;
  unsigned busy_percent, memory_percent, encoder_percent, decoder_percent;
} process_sample;

typedef int list_function(void *device, unsigned *count, process_info *processes);

// An older driver may lack any function after the first six.
struct lap_nvml {
  void *library;
  int (*init)(void);
  int (*shut_down)(void);
  int (*get_count)(unsigned *count);
  int (*get_device)(unsigned index, void **device);
  int (*get_name)(void *device, char *name, unsigned size);
  int (*get_clock)(void *device, int clock, unsigned *mhz);
  int (*get_power)(void *device, unsigned *milliwatts);
  int (*get_temperature)(void *device, int sensor, unsigned *celsius);
  int (*get_load)(void *device, unsigned percents[2]);
  int (*get_reasons)(void *device, unsigned long long *reasons);
  int (*get_samples)(void *device, process_sample *samples, unsigned *count,
                     unsigned long long since_us);
  list_function *lists[2];
};

static bool find(const lap_nvml *nvml, const char *name, void *function) {
  const void *address = dlsym(nvml->library, name);
  memcpy(function, &address, sizeof address);
  return address;
}

lap_nvml *lap_nvml_open(lap_sensed_gpus *gpus) {
  lap_nvml found = {.library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)};
  if (!found.library || !find(&found, "nvmlInit_v2", &found.init) ||
      !find(&found, "nvmlShutdown", &found.shut_down) ||
      !find(&found, "nvmlDeviceGetCount_v2", &found.get_count) ||
      !find(&found, "nvmlDeviceGetHandleByIndex_v2", &found.get_device) ||
      !find(&found, "nvmlDeviceGetName", &found.get_name) ||
      !find(&found, "nvmlDeviceGetClockInfo", &found.get_clock))
    return NULL;
  find(&found, "nvmlDeviceGetPowerUsage", &found.get_power);
  find(&found, "nvmlDeviceGetTemperature", &found.get_temperature);
  find(&found, "nvmlDeviceGetUtilizationRates", &found.get_load);
  find(&found, "nvmlDeviceGetCurrentClocksThrottleReasons", &found.get_reasons);
  find(&found, "nvmlDeviceGetProcessUtilization", &found.get_samples);
  find(&found, "nvmlDeviceGetGraphicsRunningProcesses_v3", &found.lists[0]);
  find(&found, "nvmlDeviceGetComputeRunningProcesses_v3", &found.lists[1]);
  lap_nvml *nvml = malloc(sizeof *nvml);
  if (!nvml || found.init() != 0) {
    free(nvml);
    return NULL;
  }
  *nvml = found;
  unsigned count = 0;
  nvml->get_count(&count);
  for (unsigned i = 0; i < count; i++) {
    lap_sensed_gpu gpu = {.vendor = "nvidia"};
    if (nvml->get_device(i, &gpu.nvml_device) == 0 &&
        nvml->get_name(gpu.nvml_device, gpu.name, sizeof gpu.name) == 0)
      (void)LAP_APPEND(*gpus, gpu);
  }
  return nvml;
}

void lap_nvml_close(lap_nvml *nvml) {
  if (nvml) nvml->shut_down();
  free(nvml);
}

static bool is_ours(unsigned pid) {
  return lap_is_descendant((pid_t)pid, getpid());
}

// Returns whether any process on the GPU is ours. A process can be on both lists.
static bool count_other_processes(const lap_nvml *nvml, void *device, unsigned *other_count) {
  process_info processes[2 * MOST_PROCESSES];
  unsigned total = 0;
  for (size_t list = 0; list < LAP_COUNT_OF(nvml->lists); list++) {
    unsigned count = MOST_PROCESSES;
    if (nvml->lists[list] && nvml->lists[list](device, &count, processes + total) == 0)
      total += LAP_MIN(count, MOST_PROCESSES);
  }
  bool has_ours = false;
  for (unsigned i = 0; i < total; i++) {
    unsigned first = 0;
    while (processes[first].pid != processes[i].pid) first++;
    if (first < i) continue;
    if (is_ours(processes[i].pid))
      has_ours = true;
    else
      ++*other_count;
  }
  return has_ours;
}

static void read_other_load(const lap_nvml *nvml, lap_sensed_gpu *gpu, lap_gpu_reading *reading) {
  process_sample samples[MOST_PROCESSES];
  unsigned count = MOST_PROCESSES;
  const bool is_first = !gpu->last_sample_us; // it would cover the time before the recording
  if (!nvml->get_samples ||
      nvml->get_samples(gpu->nvml_device, samples, &count, gpu->last_sample_us) != 0)
    return;
  unsigned percent = 0;
  for (unsigned i = 0; i < LAP_MIN(count, MOST_PROCESSES); i++) {
    gpu->last_sample_us = LAP_MAX(gpu->last_sample_us, samples[i].time_us);
    if (samples[i].pid && !is_ours(samples[i].pid)) percent += samples[i].busy_percent;
  }
  if (!is_first) reading->other_busy_percent = LAP_MIN(percent, 100);
}

bool lap_nvml_read(const lap_nvml *nvml, lap_sensed_gpu *gpu, lap_gpu_reading *reading) {
  void *device = gpu->nvml_device;
  unsigned value, loads[2], other_count = 0;
  unsigned long long reasons;
  if (nvml->get_clock(device, GRAPHICS_CLOCK, &value) == 0) reading->clock_mhz = value;
  if (nvml->get_clock(device, MEMORY_CLOCK, &value) == 0) reading->memory_clock_mhz = value;
  if (nvml->get_power && nvml->get_power(device, &value) == 0) reading->power_w = value / 1e3;
  if (nvml->get_temperature && nvml->get_temperature(device, CORE_SENSOR, &value) == 0)
    reading->temperature_c = value;
  if (nvml->get_load && nvml->get_load(device, loads) == 0) reading->busy_percent = loads[0];
  if (nvml->get_reasons && nvml->get_reasons(device, &reasons) == 0)
    reading->is_throttled = (reasons & THROTTLING_REASONS) != 0;
  // In a container NVML gives the host's process ids. Ours then look like others', and neither is
  // known.
  if (!count_other_processes(nvml, device, &other_count)) return false;
  reading->other_processes = other_count;
  if (other_count)
    read_other_load(nvml, gpu, reading);
  else
    reading->other_busy_percent = 0;
  return true;
}
