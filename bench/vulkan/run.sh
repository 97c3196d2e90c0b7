#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/../.."
cmake --preset release --log-level=WARNING >/dev/null
cmake --build build --target vulkan_passes >/dev/null
sizes=(20 400 500)
if [ ! -e /dev/dri ] && [ ! -e /dev/nvidiactl ]; then
  drivers=("$PWD"/.deps/webgpu/share/vulkan/icd.d/lvp_icd*.json)
  export VK_DRIVER_FILES=${drivers[0]}
  sizes=(3 10 2)
fi
shapes=(compute render dispatches draws)
if build/programs/vulkan_passes bare window 1 1 1 >/dev/null 2>&1; then
  shapes+=(window)
else
  echo "The driver cannot present without a display, so the frames with a present and MangoHud are left out."
fi
bench/webgpu/overhead.sh build vulkan "${sizes[@]}" "${shapes[@]}" |
  node bench/webgpu/summary.mjs
