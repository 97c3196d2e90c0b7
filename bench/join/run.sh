#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
node trace_memory.mjs
