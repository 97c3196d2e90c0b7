// NVIDIA's management library, for a machine with one GPU whose clock halves after a few readings.
#include <stdio.h>
#include <unistd.h>

int nvmlInit_v2(void);
int nvmlShutdown(void);
int nvmlDeviceGetCount_v2(unsigned *count);
int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device);
int nvmlDeviceGetName(void *device, char *name, unsigned size);
int nvmlDeviceGetClockInfo(void *device, int clock, unsigned *mhz);

int nvmlDeviceGetGraphicsRunningProcesses_v3(void *device, unsigned *count, unsigned *pid);

static unsigned reading_count;

int nvmlInit_v2(void) {
  return 0;
}

int nvmlShutdown(void) {
  return 0;
}

int nvmlDeviceGetCount_v2(unsigned *count) {
  *count = 1;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device) {
  *device = &reading_count;
  return (int)index;
}

int nvmlDeviceGetName(void *device, char *name, unsigned size) {
  snprintf(name, size, "Test GPU");
  return !device;
}

int nvmlDeviceGetClockInfo(void *device, int clock, unsigned *mhz) {
  *mhz = clock ? 3000 : reading_count++ < 3 ? 1800 : 900;
  return !device;
}

// The process id is the first member of an entry.
int nvmlDeviceGetGraphicsRunningProcesses_v3(void *device, unsigned *count, unsigned *pid) {
  *count = 1;
  *pid = (unsigned)getpid();
  return !device;
}
