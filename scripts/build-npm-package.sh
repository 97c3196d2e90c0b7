#!/usr/bin/env bash
# Builds the npm package's files. npm runs this for `npm pack` and for an install from a git URL, so
# it installs nothing and prints only to standard error.
set -euo pipefail
cd "$(dirname "$0")/.."
exec >&2

for tool in cc cmake ninja clang wasm2js; do
  command -v "$tool" >/dev/null && continue
  echo "gpulap's recorder is C, and building it needs $tool. On Debian or Ubuntu:"
  echo "  sudo apt-get install gcc libc6-dev cmake ninja-build clang lld binaryen wasi-libc libclang-rt-dev-wasm32"
  echo "The file that 'npm pack' makes installs without these."
  exit 1
done
if [ ! -d node_modules/esbuild ]; then npm ci --prefer-offline --ignore-scripts --no-audit --no-fund --loglevel=error; fi
cmake --preset release --log-level=WARNING >/dev/null
cmake --build build --target npm_package
