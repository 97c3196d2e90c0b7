#include "recording/cdp/gpu_flags.h"

#include "base/array.h"

#define X11 "--ozone-platform=x11"
#define WAYLAND "--ozone-platform=wayland"
#define ANGLE_ON_VULKAN "Vulkan,VulkanFromANGLE,DefaultANGLEVulkan"
// The GPU renders, and the CPU composes the page. This needs nothing of the window system.
#define CPU_COMPOSITING "--use-angle=vulkan --disable-vulkan-surface --disable-gpu-compositing"

// With fewer of these, drawing to a canvas loses the device.
const lap_gpu_flags LAP_SOFTWARE_FLAGS = {
    LAP_NO_WINDOW, "SwiftShader",
    "--use-vulkan=swiftshader --use-angle=swiftshader --use-webgpu-adapter=swiftshader", "Vulkan"};

// In a window, the sets that compose on the GPU come first, because users' browsers do that.
static const lap_gpu_flags SETS[] = {
    {LAP_NO_WINDOW, "headless, Vulkan with CPU compositing", CPU_COMPOSITING, "Vulkan"},
    {LAP_NO_WINDOW, "headless, Vulkan", "--use-angle=vulkan --disable-vulkan-surface",
     ANGLE_ON_VULKAN},
    {LAP_NO_WINDOW, "headless, the browser's defaults", "--enable-gpu --ignore-gpu-blocklist", ""},
    {LAP_WINDOW_ON_X11, "X11, ANGLE on Vulkan", X11 " --use-angle=vulkan", ANGLE_ON_VULKAN},
    {LAP_WINDOW_ON_WAYLAND, "Wayland, the browser's defaults", WAYLAND, ""},
    {LAP_WINDOW_ON_WAYLAND, "Wayland, ANGLE on Vulkan", WAYLAND " --use-angle=vulkan",
     ANGLE_ON_VULKAN},
    {LAP_WINDOW_ON_X11, "X11, Vulkan", X11, "Vulkan"},
    {LAP_WINDOW_ON_X11, "X11, Vulkan with CPU compositing", X11 " " CPU_COMPOSITING, "Vulkan"},
    {LAP_WINDOW_ON_WAYLAND, "Wayland, Vulkan with CPU compositing", WAYLAND " " CPU_COMPOSITING,
     "Vulkan"},
    // These suit a window and none. Without --enable-gpu, a headless browser takes SwiftShader.
    {LAP_ON_MACOS, "macOS, the browser's defaults", "--enable-gpu", ""},
    {LAP_ON_MACOS, "macOS, ANGLE on Metal", "--enable-gpu --use-angle=metal --ignore-gpu-blocklist",
     ""},
    {LAP_ON_WINDOWS, "Windows, the browser's defaults", "--enable-gpu", ""},
    {LAP_ON_WINDOWS, "Windows, ANGLE on Direct3D 11",
     "--enable-gpu --use-angle=d3d11 --ignore-gpu-blocklist", ""},
};

static bool suits(const lap_gpu_flags *flags, lap_display_facts display) {
  if (display.system != LAP_LINUX)
    return flags->window_system == (display.system == LAP_MACOS ? LAP_ON_MACOS : LAP_ON_WINDOWS);
  if (display.headless) return flags->window_system == LAP_NO_WINDOW;
  return (flags->window_system == LAP_WINDOW_ON_X11 && display.has_x11) ||
         (flags->window_system == LAP_WINDOW_ON_WAYLAND && display.has_wayland);
}

const lap_gpu_flags *lap_next_gpu_flags(const lap_gpu_flags *previous, lap_display_facts display) {
  for (const lap_gpu_flags *flags = previous ? previous + 1 : SETS;
       flags < SETS + LAP_COUNT_OF(SETS); flags++)
    if (suits(flags, display)) return flags;
  return NULL;
}
