#!/usr/bin/env bash
# Keeps its two traces in build-bench, which takes 3 GB of disk, and 6 GB of memory to make.
set -euo pipefail
cd "$(dirname "$0")/../.."
mkdir -p build-bench
cmake --build build --target gpulap bench_generate >/dev/null
# The generator writes about 157 bytes of JSON for each span.
for megabytes in 79 7950; do
  file=build-bench/view-$megabytes.lap
  [ -f "$file" ] ||
    build/bench_generate "$megabytes" /dev/stdout /dev/null 2>/dev/null |
    build/gpulap convert - -o "$file"
done
node bench/view/run.mjs build/gpulap build-bench/view-79.lap build-bench/view-7950.lap
