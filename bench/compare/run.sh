#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
if [ -n "${NATIVE:-}" ]; then cmake --build ../../build --target compare_scene >/dev/null; fi
node accuracy.mjs
./spike_memory.sh
