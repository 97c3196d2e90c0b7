#!/usr/bin/env bash
# Aggregation on the GPU. It runs on any adapter; torch.bincount is timed where python3 has it.
# GROUP_ROWS and REFRESH_ROWS set the sizes. The full ones need 20 GB of host and 14 GB of GPU memory.
set -euo pipefail
cd "$(dirname "$0")/../.."
cmake --build build --target bench_gpu >/dev/null
if [ -e /dev/nvidiactl ] || [ -e /dev/dri ]; then
  sizes=("${GROUP_ROWS:-400000000}" "${REFRESH_ROWS:-1000000000}")
else
  sizes=("${GROUP_ROWS:-8000000}" "${REFRESH_ROWS:-8000000}")
fi
read -rd '' -a peer < <(python3 bench/gpu/peer.py "${sizes[0]}") || true
build/bench_gpu "${sizes[@]}" "${peer[@]}"
