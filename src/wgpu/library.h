// Finds and loads wgpu-native.
#ifndef LAP_WGPU_LIBRARY_H
#define LAP_WGPU_LIBRARY_H

#include "base/error.h"
#include "wgpu/abi.h"

#define LAP_WGPU_VARIABLE "GPULAP_WGPU"

typedef struct {
  WG_INTERCEPTED(WG_MEMBER)
  WG_ONLY_CALLED(WG_MEMBER)
  WG_FOR_AGGREGATION(WG_MEMBER)
} lap_wgpu;

// Loads `path`. If that is NULL, it tries in order: the copy that the program has already loaded,
// the one named by LAP_WGPU_VARIABLE, the one that set-up fetched, and the system's. The library is
// never unloaded.
bool lap_wgpu_load(lap_wgpu *wgpu, const char *path, lap_error *error);

// Tells the Vulkan loader of the software driver that set-up fetched, if there is one and the user
// has named none. It changes the environment, so call it before any thread starts.
void lap_wgpu_offer_software_driver(void);

#endif
