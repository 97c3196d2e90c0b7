#!/usr/bin/env bash
# With HARDWARE=1 the pages must get a hardware GPU.
set -euo pipefail
cd "$(dirname "$0")/../.."
npx esbuild --bundle --format=esm --log-level=error --external:node:* --outdir=build/engines \
  tests/web/pages/hitches_{three,playcanvas,typegpu}.js
npx esbuild --bundle --format=esm --log-level=error --outdir=build/engines bench/stutter/many_draws.js
node bench/stutter/accuracy.mjs
node bench/stutter/overhead.mjs
