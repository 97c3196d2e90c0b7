#!/usr/bin/env bash
# Runs each variant of a frame of 200 passes in turn, and prints a line of JSON for each run.
# It needs nothing but the built programs. Usage: overhead.sh BUILD_FOLDER RUNS FRAMES ITERATIONS [SHAPE...]
set -euo pipefail
build=$1 runs=$2 frames=$3 iterations=$4
shift 4
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

play() {
  local variant=$1 shape=$2 timing=$3 result report=null
  shift 3
  rm -f "$folder/run.jsonl"
  result=$("$@" "$build/programs/webgpu_passes" "$timing" "$shape" 200 "$frames" "$iterations" 2>"$folder/log") ||
    { cat "$folder/log" >&2 && exit 1; }
  if [ -e "$folder/run.jsonl" ]; then report=$("$build/gpulap" report --json "$folder/run.jsonl"); fi
  echo "{\"variant\":\"$variant\",\"shape\":\"$shape\",\"result\":$result,\"report\":$report}"
}

record=("$build/gpulap" record -o "$folder/run.jsonl")
for ((run = 0; run < runs; run++)); do
  for shape in "$@"; do
    play bare "$shape" bare
    play paused "$shape" bare "${record[@]}" --paused --
    play hand "$shape" hand
    play recording "$shape" bare "${record[@]}" --
  done
done
