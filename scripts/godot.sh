#!/usr/bin/env bash
# Runs Godot 4 with the given arguments: $GODOT if that is set, else Debian's build with a software
# renderer, which the first call installs in .deps/godot. Installing needs root; running does not.
set -euo pipefail
if [ -n "${GODOT:-}" ]; then exec "$GODOT" "$@"; fi
root=$(cd "$(dirname "$0")/.." && pwd)/.deps/godot

# Debian 12 has only Godot 3, so a later suite goes into a folder of its own.
install() {
  local as_root=()
  if [ "$(id -u)" -ne 0 ]; then as_root=(sudo); fi
  echo "setup: installing Godot 4 into .deps/godot (1 GB)" >&2
  mkdir -p "$root"
  if [ ! -e "$root/.bootstrapped" ]; then
    "${as_root[@]}" find "$root" -xdev -mindepth 1 -delete
    "${as_root[@]}" debootstrap --variant=minbase forky "$root" "" sid
    "${as_root[@]}" touch "$root/.bootstrapped"
  fi
  "${as_root[@]}" chroot "$root" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends godot libgl1 libgl1-mesa-dri libglx-mesa0 \
    mesa-vulkan-drivers libxcursor1 libxinerama1 libxi6 libxrandr2 libxkbcommon0
  "${as_root[@]}" touch "$root/.installed"
}
if [ ! -e "$root/.installed" ]; then install >/dev/null; fi

# Its own loader runs it in place, where it sees this machine's display and files.
libraries=$root/usr/lib/$(uname -m)-linux-gnu
loaders=("$libraries"/ld-linux*.so.*)
drivers=("$root"/usr/share/vulkan/icd.d/lvp_icd*.json)
export VK_DRIVER_FILES=${drivers[0]} LIBGL_DRIVERS_PATH=$libraries/dri
exec "${loaders[0]}" --library-path "$libraries:$libraries/pulseaudio" "$root/usr/bin/godot" "$@"
