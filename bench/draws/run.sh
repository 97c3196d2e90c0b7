#!/usr/bin/env bash
# With HARDWARE=1 the pages are as large as a game's, and must get a hardware GPU.
set -euo pipefail
cd "$(dirname "$0")/../.."
npx esbuild --bundle --format=esm --log-level=error --outdir=build/engines \
  tests/web/pages/{yard_three,yard_babylon,random_passes,draws_three}.js
node bench/draws/accuracy.mjs
