#!/usr/bin/env bash
# The npm package's command beside the native one.
set -euo pipefail
cd "$(dirname "$0")/../.."
mkdir -p build-bench
cmake --build build --target gpulap npm_package bench_generate >/dev/null
node bench/npm/run.mjs "$PWD"
