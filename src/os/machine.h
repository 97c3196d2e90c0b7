// Facts about this computer.
#ifndef LAP_OS_MACHINE_H
#define LAP_OS_MACHINE_H

#include "base/text.h"

// Each appends a description, or nothing if there is none.
void lap_describe_os(lap_text *text);
void lap_describe_cpu(lap_text *text);

bool lap_has_x11(void);
bool lap_has_wayland(void);
bool lap_has_display(void);
// Whether the kernel offers any GPU. One that is there may still be unusable.
bool lap_has_gpu_device(void);
// Whether there are GPU devices that this user may not open, and none that they may.
bool lap_is_gpu_forbidden(void);
// Fills an empty text with the file names of the installed Vulkan drivers for real hardware.
void lap_list_vulkan_drivers(lap_text *names);

uint64_t lap_memory_bytes(void);
bool lap_is_root_user(void);
// Fills `bytes` with bytes that nobody can guess.
bool lap_random_bytes(void *bytes, size_t size);

// The number of CPU cores that are online.
int lap_cpu_count(void);

#endif
