// What this computer offers a browser: a display, GPUs and their drivers.
#ifndef LAP_OS_DESKTOP_H
#define LAP_OS_DESKTOP_H

#include "base/text.h"

bool lap_has_x11(void);
bool lap_has_wayland(void);
bool lap_has_display(void);
// Whether the kernel offers any GPU. One that is there may still be unusable.
bool lap_has_gpu_device(void);
// Whether there are GPU devices that this user may not open, and none that they may.
bool lap_is_gpu_forbidden(void);
// Fills an empty text with the file names of the installed Vulkan drivers for real hardware.
void lap_list_vulkan_drivers(lap_text *names);

#endif
