// How calls get to the probe, and on to the real library.
#ifndef LAP_WEBGPU_ROUTING_H
#define LAP_WEBGPU_ROUTING_H

#include "wgpu/abi.h"

// The library's own functions. They are set before any hook runs, and never change.
extern wg_functions wgpu;

// lap_hook_NAME runs in place of wgpuNAME, but only for a library whose interface is known.
#define WG_DECLARE_HOOK(name, result, ...) result lap_hook_##name(__VA_ARGS__);
WG_INTERCEPTED(WG_DECLARE_HOOK)

// Returns false if the program has a library that the probe knows. Otherwise the probe leaves alone
// any that comes later, as the Vulkan layer records its work.
bool lap_routing_give_way(void);

#endif
