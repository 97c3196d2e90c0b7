// A surface's size, and its present mode during a measurement.
#include "webgpu/probe.h"

// 0 if the surface has no mode that leaves frames unpaced.
static uint32_t unpaced_mode(wg_handle surface, wg_handle adapter) {
  wg_surface_capabilities offered = {0};
  if (wgpu.SurfaceGetCapabilities(surface, adapter, &offered) != WG_SUCCESS) return 0;
  uint32_t best = 0;
  for (size_t i = 0; i < offered.present_mode_count; i++)
    if (offered.present_modes[i] == WG_PRESENT_IMMEDIATE ||
        (offered.present_modes[i] == WG_PRESENT_MAILBOX && !best))
      best = offered.present_modes[i];
  wgpu.SurfaceCapabilitiesFreeMembers(offered);
  return best;
}

void lap_hook_SurfaceConfigure(wg_handle surface, const wg_surface_configuration *given) {
  wg_surface_configuration unpaced = {0};
  lap_probe_lock();
  const lap_probed_device *device =
      given ? lap_object_find(given->device, LAP_OBJECT_DEVICE) : NULL;
  if (device) lap_probe_send_surface(given->width, given->height);
  if (device && device->adapter && lap_probe.sender.settings->measure_ns) {
    unpaced = *given;
    unpaced.present_mode = unpaced_mode(surface, device->adapter);
    if (!unpaced.present_mode) lap_probe_notice_still_paced();
  }
  lap_probe_unlock();
  wgpu.SurfaceConfigure(surface, unpaced.present_mode ? &unpaced : given);
}
