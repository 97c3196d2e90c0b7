#!/usr/bin/env bash
# Runs every formatter check, linter and type checker. With --fix-format, only rewrites formatting.
set -euo pipefail
cd "$(dirname "$0")/.."

# Prints the project's files that match a pattern, whether or not this is a git checkout.
files() {
  find . \( -name node_modules -o -name 'build' -o -name 'build-*' -o -name '.?*' \) -prune \
    -o -type f -name "$1" -print | sort
}

if [ "${1:-}" = --fix-format ]; then
  { files '*.[ch]' && files '*.cpp'; } | xargs clang-format -i
  npx prettier --log-level warn --write .
  exit
fi

{ files '*.[ch]' && files '*.cpp'; } | xargs clang-format --dry-run -Werror
npx prettier --log-level warn --check .
scripts/check-includes.sh
{ files '*.sh' && echo .ci/run; } | xargs shellcheck
if [ -x .deps/pygfx/bin/ruff ]; then
  files '*.py' | xargs .deps/pygfx/bin/ruff check --quiet --no-cache
fi
if [ -x .deps/actionlint/bin/actionlint ]; then node scripts/lint-action.mjs; fi
npx tsc --strict
npx eslint --max-warnings 0 .

cmake --preset asan -B build-lint --log-level=WARNING >/dev/null
cmake --build build-lint --target vulkan_shaders >/dev/null # headers that the tests include
# One compile to a process: the va_list checks keep stale names from one to the next.
node scripts/one-command-per-file.mjs build-lint/compile_commands.json
{ files '*.c' && files '*.cpp'; } | grep -Ev '^./(src/wasm|src/os/node|src/os/windows|tests/windows)/' |
  xargs -P "$(nproc)" -n 1 clang-tidy --quiet -p build-lint 2>&1 |
  { grep -v 'warnings\? generated' || true; }
files '*.c' | grep -E '^./src/(wasm/files|os/node)/' | xargs -I {} clang-tidy --quiet {} -- \
  --target=wasm32-wasi --sysroot=/usr -std=c11 -D_GNU_SOURCE -Isrc -Iinclude 2>&1 |
  { grep -v 'warnings\? generated' || true; }
files '*.c' | grep -E '^./(src/os|tests)/windows/' | xargs -I {} clang-tidy --quiet {} -- \
  --target=x86_64-w64-mingw32 -std=c11 -D_GNU_SOURCE -Isrc -Iinclude -Itests 2>&1 |
  { grep -v 'warnings\? generated' || true; }
files '*.c' | grep '^./src/wasm/' | grep -v /files/ | xargs -I {} clang-tidy --quiet {} -- \
  --target=wasm32 -std=c11 -ffreestanding -Isrc -Iinclude -isystem src/wasm/libc/include 2>&1 |
  { grep -v 'warnings\? generated' || true; }
