#!/usr/bin/env bash
# With HARDWARE=1 the pages are as large as a game's, and must get a hardware GPU.
set -euo pipefail
cd "$(dirname "$0")/../.."
npx esbuild --bundle --format=esm --log-level=error --external:node:* --outdir=build/engines \
  tests/web/pages/{three_bloom,typegpu_waves,playcanvas_scene}.js
node bench/engines/accuracy.mjs
