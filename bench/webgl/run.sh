#!/usr/bin/env bash
# With HARDWARE=1 the pages must get a hardware GPU.
set -euo pipefail
cd "$(dirname "$0")/../.."
npx esbuild --bundle --format=esm --log-level=error --outdir=build/engines \
  tests/web/pages/webgl_{three,babylon,pixi}.js
npx esbuild --bundle --format=esm --log-level=error --outfile=build/engines/webgl_draws.js \
  bench/webgl/many_draws.js
node bench/webgl/accuracy.mjs
node bench/webgl/overhead.mjs
