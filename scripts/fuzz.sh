#!/usr/bin/env bash
# Runs fuzz targets under ASan and UBSan, one after another. Usage: scripts/fuzz.sh SECONDS [NAME...]
# What they learn stays in build-fuzz/corpus, and an input that fails in build-fuzz/findings.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=$1
shift
if [ $# -eq 0 ]; then mapfile -t names < <(ls tests/fuzz/seeds); else names=("$@"); fi

cmake --preset fuzz --log-level=WARNING >/dev/null
cmake --build build-fuzz --target fuzzers >/dev/null
status=0
for name in "${names[@]}"; do
  mkdir -p "build-fuzz/corpus/$name" build-fuzz/findings
  log=build-fuzz/$name.log
  # A zstd header may ask for a window of 2 GiB, which costs nothing until it is filled.
  if "build-fuzz/tests/${name}_fuzz" -max_total_time="$seconds" -timeout=60 -malloc_limit_mb=2200 \
    -artifact_prefix="build-fuzz/findings/$name-" "build-fuzz/corpus/$name" \
    "tests/fuzz/seeds/$name" 2>"$log"; then
    echo "$name: $(tail -n 1 "$log")"
  else
    echo "$name: failed; see $log"
    status=1
  fi
done
exit $status
