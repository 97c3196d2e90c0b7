#!/usr/bin/env bash
# Cross-builds the command and the C tests for 64-bit Arm in build-arm, and runs them under qemu-user.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD/.deps/arm64

# With package lists of its own, so that this machine's architectures stay as they are.
fetch_libraries() {
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures::=arm64
    -o "Dir::State::lists=$root/lists" -o "Dir::Cache=$root/cache" -o Dir::State::status=/dev/null
    -o "APT::Sandbox::User=$(id -un)")
  echo "setup: unpacking Debian's Arm libraries in .deps/arm64" >&2
  mkdir -p "$root/lists/partial" "$root/cache"
  cd "$root/cache"
  "${apt[@]}" update
  "${apt[@]}" download libcivetweb{1,-dev} libisal{2,-dev} libzstd{1,-dev} libcmocka{0,-dev} \
    libminizip{1,-dev} zlib1g{,-dev}
  for package in ./*.deb; do dpkg-deb --extract "$package" "$root"; done
  cp -a "$root/lib/aarch64-linux-gnu/." "$root/usr/lib/aarch64-linux-gnu" # zlib
  touch "$root/.fetched-2"
}
if [ ! -e "$root/.fetched-2" ]; then (fetch_libraries); fi

cmake --preset arm --no-warn-unused-cli --log-level=WARNING >/dev/null
# These need wgpu-native and a Vulkan driver for Arm.
left_out='gpu_|^scopes_|^backend_'
mapfile -t tests < <(basename -s .c tests/unit/*_test.c | grep -Ev "$left_out")
cmake --build build-arm --target gpulap "${tests[@]}"
ctest --test-dir build-arm --output-on-failure -j 2 -E "$left_out"

# The two builds of the command must print the same.
for file in tests/cases/{15,16,17,18,19,20,22}*; do
  diff <(build/gpulap stats "$file" --json) <(qemu-aarch64 -L /usr/aarch64-linux-gnu \
    -E "LD_LIBRARY_PATH=$root/usr/lib/aarch64-linux-gnu" build-arm/gpulap stats "$file" --json)
done
