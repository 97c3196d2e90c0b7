#!/usr/bin/env bash
# Runs the `run.sh` of each named folder of bench/, or of all. Each prints its figures beside a
# peer's, measured in the same run. Use a quiet machine.
set -euo pipefail
cd "$(dirname "$0")"
if [ $# -eq 0 ]; then set -- */; fi
for folder in "$@"; do
  printf '\n== %s ==\n' "${folder%/}"
  "./${folder%/}/run.sh"
done
