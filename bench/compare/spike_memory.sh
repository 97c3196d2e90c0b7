#!/usr/bin/env bash
# The peak memory and the file of `record --spikes`, for runs of growing length, and of a plain recording.
set -euo pipefail
cd "$(dirname "$0")/../.."
cmake --build build --target sdk_player >/dev/null
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

measure() {
  local frames=$1
  shift
  /usr/bin/time -f %M -o "$folder/kib" build/gpulap record --force -o "$folder/run.jsonl" "$@" -- \
    build/programs/sdk_player "frames=$((frames / 2))" stall=50 "frames=$((frames / 2))" 2>/dev/null
  printf '%-9s %9d frames %7d KiB at most %11d bytes\n' "${1:-plain}" "$frames" \
    "$(cat "$folder/kib")" "$(stat -c %s "$folder/run.jsonl")"
}

measure 200000
for frames in 200000 2000000 20000000; do measure $frames --spikes; done
