#!/usr/bin/env bash
# Memory over a long recording. MINUTES sets its length.
set -euo pipefail
cd "$(dirname "$0")/../.."
cmake --build build --target sdk_player webgpu_guest >/dev/null
node bench/soak/run.mjs "${MINUTES:-20}"
