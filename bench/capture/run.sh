#!/usr/bin/env bash
# Needs 3 GB of disk, in build-bench.
set -euo pipefail
cd "$(dirname "$0")/../.."
mkdir -p build-bench
cmake --build build --target gpulap bench_generate bench_capture >/dev/null
node bench/capture/run.mjs "$PWD/build" "$PWD/build-bench"
