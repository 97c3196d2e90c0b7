#!/usr/bin/env bash
# Usage: run.sh [load|protobuf|aggregate|scale]... Needs 5 GB of disk, in build-bench.
set -euo pipefail
cd "$(dirname "$0")/../.."
mkdir -p build-bench
cmake --build build --target gpulap bench_generate bench_aggregate >/dev/null
g++ -O3 -DNDEBUG -march=native -std=c++17 bench/trace/simdjson_totals.cpp -lsimdjson \
  -o build-bench/simdjson_totals
node bench/trace/run.mjs "$PWD/build" "$PWD/build-bench" "$@"
