#!/usr/bin/env bash
# Runs each variant of a frame of 200 passes in turn, and prints a line of JSON for each run.
# It needs nothing but the built programs.
# Usage: overhead.sh BUILD_FOLDER webgpu|vulkan RUNS FRAMES ITERATIONS [SHAPE...]
set -euo pipefail
build=$1 api=$2 runs=$3 frames=$4 iterations=$5
shift 5
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

play() {
  local variant=$1 shape=$2 timing=$3 result report=null
  shift 3
  rm -f "$folder/run.jsonl"
  result=$("$@" "$build/programs/${api}_passes" "$timing" "$shape" 200 "$frames" "$iterations" 2>"$folder/log") ||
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
    detail=dispatch
    if [ "$shape" = draws ]; then detail=draw; fi
    play recording "$shape" bare "${record[@]}" --detail "$detail" --
    # MangoHud draws on what is presented, so it has nothing to do in the other shapes.
    if [ "$shape" = window ] && command -v mangohud >/dev/null; then
      play MangoHud "$shape" bare env MANGOHUD=1
    fi
  done
done
