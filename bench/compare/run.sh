#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
node accuracy.mjs
./spike_memory.sh
