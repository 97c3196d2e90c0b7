#!/usr/bin/env bash
# The peak memory and the file of `record --spikes`, for runs of growing length, and of a plain recording.
set -euo pipefail
cd "$(dirname "$0")/../.."
cmake --build build --target sdk_player >/dev/null
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

# One frame in 20,000 stalls. That also lets the command catch up with a million frames a second.
measure() {
  local frames=$1 steps=() i
  shift
  for ((i = 0; i < frames; i += 20000)); do steps+=(frames=19999 stall=40); done
  /usr/bin/time -f %M -o "$folder/kib" build/gpulap record --force -o "$folder/run.jsonl" "$@" -- \
    build/programs/sdk_player "${steps[@]}" 2>/dev/null
  printf '%-9s %9d frames %7d KiB at most %11d bytes\n' "${1:-plain}" "$frames" \
    "$(cat "$folder/kib")" "$(stat -c %s "$folder/run.jsonl")"
}

measure 200000
for frames in 200000 1000000; do measure $frames --spikes; done
